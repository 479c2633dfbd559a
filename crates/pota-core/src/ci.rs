//! The audit for CI. It needs no goal and no stored state, and takes its policy from the base.

use std::time::{Duration, Instant};

use pota_audit::{Change, Rule, TestCounter};
use pota_exec::{Supervisor, Termination};
use pota_goal::{AuditFinding, ChangedFile, RunOutcome};
use serde::Serialize;

use crate::policy::POLICY_FILE;
use crate::review::{summary, text};
use crate::{Error, Policy, Workspace};

const TRAILER: &str = "pota-waiver:";

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    schema_version: u32,
    pub ok: bool,
    pub base: String,
    pub file_count: usize,
    pub findings: Vec<Judged>,
    pub checks: Vec<CheckRun>,
    #[serde(skip)]
    pending: Vec<(String, Vec<String>)>,
    #[serde(skip)]
    trailers: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub finding: AuditFinding,
    /// The reason for which it was accepted.
    pub waiver: Option<String>,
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

impl Judged {
    pub fn stands(&self) -> bool {
        self.finding.blocking && self.waiver.is_none()
    }
}

impl Workspace {
    /// The findings. [`Workspace::run_audit_checks`] does the rest.
    pub fn audit(&self, base: &str) -> Result<Audit, Error> {
        let divergence = self.tree.diff_from_merge_base(base, self.deadline())?;
        let stored =
            self.tree.blobs(&[&format!("{}:./{POLICY_FILE}", divergence.base)], self.deadline())?;
        let policy = Policy::parse(
            &stored.into_iter().flatten().map(|bytes| text(&bytes)).collect::<String>(),
        )?;
        let (is_ignored, name) =
            (policy.ignorer(), |path| String::from_utf8_lossy(path).into_owned());
        let files: Vec<_> = divergence
            .files
            .iter()
            .map(|file| (name(&file.path), file))
            .filter(|(path, _)| !is_ignored(path))
            .collect();
        let wanted: Vec<_> = files
            .iter()
            .filter(|(path, _)| pota_audit::reads(path))
            .filter_map(|(_, file)| file.blob.as_deref())
            .collect();
        let blobs: std::collections::HashMap<_, _> =
            wanted.iter().zip(self.tree.blobs(&wanted, self.deadline())?).collect();
        let (mut changes, mut found) = (Vec::new(), Vec::new());
        for (path, file) in &files {
            let is_read = pota_audit::reads(path);
            let before =
                file.blob.as_deref().map(|blob| blobs.get(&blob).and_then(Option::as_deref));
            if is_read && before == Some(None) {
                found.push(Rule::BaselineLost.at(
                    path,
                    1,
                    "git does not have its earlier text; clone with no filter".to_owned(),
                    "",
                ));
            }
            let after = file.exists.then(|| {
                is_read.then(|| self.tree.read_file(&file.path)).flatten().unwrap_or_default()
            });
            changes.push(Change {
                path: path.clone(),
                before: before.map(|bytes| text(bytes.unwrap_or_default())),
                after: after.map(|bytes| text(&bytes)),
            });
        }
        found.extend(pota_audit::audit(&changes));
        let trailer = |line: &str| {
            let rest = line
                .get(..TRAILER.len())
                .filter(|key| key.eq_ignore_ascii_case(TRAILER))
                .map(|_| line[TRAILER.len()..].trim())?;
            rest.split_once(char::is_whitespace)
                .map(|(id, reason)| (id.to_owned(), reason.trim().to_owned()))
        };
        let mut audit = Audit {
            schema_version: 1,
            ok: true,
            base: divergence.fork,
            file_count: divergence.files.len(),
            findings: Vec::new(),
            checks: Vec::new(),
            pending: policy.checks().map(|(name, argv)| (name.to_owned(), argv.to_vec())).collect(),
            trailers: divergence.messages.lines().map(str::trim).filter_map(trailer).collect(),
        };
        audit.add(found);
        Ok(audit)
    }

    /// Runs every check of the base's policy, and gives `sink` their output.
    pub fn run_audit_checks(
        &self,
        audit: &mut Audit,
        supervisor: &Supervisor,
        timeout: Duration,
        sink: &mut dyn FnMut(&[u8]),
    ) {
        for (name, argv) in std::mem::take(&mut audit.pending) {
            let (started, mut tally) = (Instant::now(), TestCounter::of(&argv));
            let ending =
                pota_exec::stream(self.command(&argv), timeout, Some(supervisor), &mut |chunk| {
                    tally.push(chunk);
                    sink(chunk);
                });
            let (outcome, exit_code) = crate::run::outcome_of(&ending);
            let hollow = pota_audit::hollow(&argv)
                .map(|why| why.to_string())
                .or_else(|| tally.found_none().map(|_| "it ran no test".to_owned()));
            let finding = hollow.filter(|_| outcome == RunOutcome::Passed).map(|why| {
                Rule::HollowCheck.at(
                    POLICY_FILE,
                    1,
                    format!("the check {} proves nothing: {why}", pota_text::name(&name, 64)),
                    &argv.join("\0"),
                )
            });
            audit.add(finding.into_iter().collect());
            audit.ok &= outcome == RunOutcome::Passed;
            audit.checks.push(CheckRun {
                name,
                argv,
                outcome,
                exit_code,
                duration_ms: started.elapsed().as_millis() as u64,
            });
            if matches!(ending, Ok(Termination::Interrupted)) {
                break;
            }
        }
    }
}

impl Audit {
    fn add(&mut self, found: Vec<pota_audit::Finding>) {
        for finding in summary(Vec::<ChangedFile>::new(), found).findings {
            let waiver = self
                .trailers
                .iter()
                .find(|(id, _)| *id == finding.id)
                .map(|(_, reason)| reason.clone());
            let judged = Judged { finding, waiver };
            self.ok &= !judged.stands();
            self.findings.push(judged);
        }
    }
}
