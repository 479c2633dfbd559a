//! `pota audit`: the gate for CI. It needs no goal, reads no stored state, and takes its policy
//! from the base commit.

use std::time::Duration;

use pota_audit::Rule;
use pota_check::{CheckExit, CheckOutcome, Job, OrderedOutput, RunOptions, Schedule};
use pota_config::{POLICY_FILE, Policy};
use pota_exec::CancelToken;
use pota_goal::RunOutcome;
use serde::Serialize;

use crate::audit::{self, AuditedFile, FindingWithWaiver};
use crate::error::Error;
use crate::goal_checks::outcome_of;
use crate::msg;
use crate::workspace::Workspace;

const WAIVER_TRAILER: &str = "pota-waiver:";

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditReport {
    schema_version: u32,
    pub ok: bool,
    pub base: String,
    pub file_count: usize,
    pub findings: Vec<FindingWithWaiver>,
    pub checks: Vec<CheckRun>,
    /// The checks that did not run, because they come after one that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped_checks: Vec<String>,
    /// The name of each check that did not start, with the reason.
    #[serde(skip)]
    pub start_errors: Vec<(String, String)>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckRun {
    pub name: String,
    pub argv: Vec<String>,
    pub outcome: RunOutcome,
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
}

/// How to run the checks of the base's policy.
pub struct CheckOptions<'a> {
    pub timeout: Duration,
    pub cancel: &'a CancelToken,
    pub on_output: &'a mut dyn FnMut(&[u8]),
}

/// A `Pota-Waiver: ID REASON` line of a commit message.
struct Trailer<'a> {
    finding_id: &'a str,
    reason: &'a str,
}

/// Audits what has changed since the branch left `base`. Without `checks`, none is run.
pub fn audit(
    workspace: &Workspace,
    base: &str,
    checks: Option<CheckOptions>,
) -> Result<AuditReport, Error> {
    let tree = workspace.tree();
    let diff = tree.diff_from_merge_base(base, workspace.deadline())?;
    let policy_blob = format!("{}:./{POLICY_FILE}", diff.base);
    let policy = match tree.blobs(&[&policy_blob], workspace.deadline())?.pop().flatten() {
        Some(bytes) => Policy::parse(&audit::text_of(&bytes))?,
        None => Policy::default(),
    };
    let files: Vec<_> = diff
        .files
        .iter()
        .map(|file| AuditedFile {
            path: &file.path,
            existed: file.blob.is_some(),
            exists: file.exists,
        })
        .collect();
    let load_old = |indexes: &[usize]| {
        let blobs = indexes.iter().filter_map(|&index| diff.files[index].blob.as_deref());
        Ok(tree.blobs(&blobs.collect::<Vec<_>>(), workspace.deadline())?)
    };
    let lost = msg!(finding_blob_missing);
    let findings = audit::audit_files(workspace, &policy, &files, load_old, &lost)?;

    let trailers: Vec<_> = diff.messages.lines().filter_map(parse_trailer).collect();
    let mut report = AuditReport {
        schema_version: 1,
        ok: true,
        base: diff.merge_base.clone(),
        file_count: diff.files.len(),
        findings: Vec::new(),
        checks: Vec::new(),
        skipped_checks: Vec::new(),
        start_errors: Vec::new(),
    };
    report.add_findings(findings, &trailers);
    if let Some(options) = checks {
        run_checks(workspace, &policy, options, &trailers, &mut report);
    }
    Ok(report)
}

fn run_checks(
    workspace: &Workspace,
    policy: &Policy,
    CheckOptions { timeout, cancel, on_output }: CheckOptions,
    trailers: &[Trailer],
    report: &mut AuditReport,
) {
    // A hollow check is run, and then reported as a finding that a commit can waive.
    let mut jobs = Job::list(&policy.checks);
    for job in &mut jobs {
        job.allow_hollow = true;
    }
    let schedule = Schedule {
        jobs: &jobs,
        selected: None,
        run: RunOptions {
            root: workspace.root(),
            environment: workspace.environment(),
            timeout,
            cancel,
        },
        parallel: policy.gate.jobs,
        force: true,
        stop_at_first_failure: false,
        logs: None,
        tracking: None,
    };
    for check in schedule.run(&mut OrderedOutput::new(on_output)).checks {
        let spec = &policy.checks[check.index];
        report.ok &= check.has_passed();
        let Some(result) = check.result else {
            if let CheckOutcome::Skipped { after: Some(_) } = check.outcome {
                report.skipped_checks.push(check.name);
            }
            continue;
        };
        let outcome = match check.outcome {
            CheckOutcome::Interrupted => RunOutcome::Interrupted,
            _ => outcome_of(&result.exit),
        };
        if let CheckExit::NotStarted(reason) | CheckExit::ServiceFailed(reason) = &result.exit {
            report.start_errors.push((spec.name.clone(), reason.clone()));
        }
        let hollow = match pota_check::hollow(&spec.argv) {
            Some(why) => Some(why.to_string().into()),
            None => result.no_tests_line.as_ref().map(|_| msg!(hollow_no_tests)),
        };
        if let Some(why) = hollow.filter(|_| outcome == RunOutcome::Passed) {
            let message = msg!(finding_hollow_check, name = pota_text::name(&spec.name, 64), why);
            let code = spec.argv.join("\0");
            let finding = Rule::HollowCheck.at(POLICY_FILE, 1, message.to_string(), &code);
            report.add_findings(vec![finding], trailers);
        }
        report.checks.push(CheckRun {
            name: spec.name.clone(),
            argv: spec.argv.clone(),
            outcome,
            exit_code: result.exit.code(),
            duration_ms: result.duration.as_millis() as u64,
        });
    }
}

fn parse_trailer(line: &str) -> Option<Trailer<'_>> {
    let (key, rest) = line.trim().split_at_checked(WAIVER_TRAILER.len())?;
    if !key.eq_ignore_ascii_case(WAIVER_TRAILER) {
        return None;
    }
    let (finding_id, reason) = rest.trim().split_once(char::is_whitespace)?;
    Some(Trailer { finding_id, reason: reason.trim() })
}

impl AuditReport {
    fn add_findings(&mut self, findings: Vec<pota_audit::Finding>, trailers: &[Trailer]) {
        for finding in audit::audit_result(Vec::new(), findings).findings {
            let trailer = trailers.iter().find(|trailer| trailer.finding_id == finding.id);
            let waiver = trailer.map(|trailer| trailer.reason.to_owned());
            let finding = FindingWithWaiver { finding, waiver };
            self.ok &= !finding.blocks();
            self.findings.push(finding);
        }
    }
}
