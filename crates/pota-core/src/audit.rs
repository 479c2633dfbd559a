//! Gives changed files to the audit, for a goal and for CI alike.

use std::collections::HashSet;

use pota_audit::{Change, Rule};
use pota_config::Policy;
use pota_goal::{AuditFinding, AuditResult, ChangedFile, Facts, State};
use pota_tree::Difference;
use serde::Serialize;

use crate::error::Error;
use crate::message::Message;
use crate::msg;
use crate::scan::{self, TreeScan, digest_of};
use crate::workspace::Workspace;

const MAX_LISTED_FILES: usize = 1000;
const MAX_LISTED_NOTES: usize = 200;
/// A larger file is generated, or is data, so only its start is read.
const MAX_TEXT_BYTES: usize = 8 << 20;

/// A finding, with the reason for which it was accepted if it was.
#[derive(Clone, Debug, Serialize)]
pub struct FindingWithWaiver {
    #[serde(flatten)]
    pub finding: AuditFinding,
    pub waiver: Option<String>,
}

impl FindingWithWaiver {
    pub fn blocks(&self) -> bool {
        self.finding.blocking && self.waiver.is_none()
    }
}

/// A file that differs from its earlier version.
pub(crate) struct AuditedFile<'a> {
    pub(crate) path: &'a [u8],
    pub(crate) existed: bool,
    pub(crate) exists: bool,
}

/// Audits `files`. `load_old` is given the indexes of those whose earlier text is needed, and
/// returns that text where it can. A file whose text is lost gets a finding with the message `lost`.
pub(crate) fn audit_files(
    workspace: &Workspace,
    policy: &Policy,
    files: &[AuditedFile],
    load_old: impl FnOnce(&[usize]) -> Result<Vec<Option<Vec<u8>>>, Error>,
    lost: &Message,
) -> Result<Vec<pota_audit::Finding>, Error> {
    let mut changes = Vec::new();
    let mut needs_old_text = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let path = String::from_utf8_lossy(file.path).into_owned();
        if policy.audit_ignores(&path) {
            continue;
        }
        let is_read = pota_audit::needs_text(&path);
        if is_read && file.existed {
            needs_old_text.push((index, changes.len()));
        }
        let after = match (file.exists, is_read) {
            (false, _) => None,
            (true, false) => Some(String::new()),
            (true, true) => Some(current_text(workspace, file.path)),
        };
        changes.push(Change { path, before: file.existed.then(String::new), after });
    }
    let (file_indexes, change_indexes): (Vec<_>, Vec<_>) = needs_old_text.into_iter().unzip();
    let mut findings = Vec::new();
    for (index, old) in change_indexes.into_iter().zip(load_old(&file_indexes)?) {
        let change = &mut changes[index];
        match old {
            Some(bytes) => change.before = Some(text_of(&bytes)),
            None => findings.push(Rule::BaselineLost.at(&change.path, 1, lost.to_string(), "")),
        }
    }
    findings.extend(pota_audit::audit(&changes));
    Ok(findings)
}

/// The goal's facts, with what an audit of its changes finds.
pub fn audited_facts(
    workspace: &Workspace,
    state: &State,
    scan: &TreeScan,
) -> Result<Facts, Error> {
    let facts = scan::facts(state, Some(scan));
    Ok(match audit_goal(workspace, state, scan)? {
        Some(result) => facts.with_review(result),
        None => facts,
    })
}

/// Audits the tree against the one that the goal started with. The result is `None` for a goal that
/// has no baseline, such as one that Pota Harness 1.0 started.
pub fn audit_goal(
    workspace: &Workspace,
    state: &State,
    scan: &TreeScan,
) -> Result<Option<AuditResult>, Error> {
    let Some(baseline) = &state.goal().baseline else { return Ok(None) };
    let tree = workspace.tree();
    let Some(old_tree) = digest_of(baseline).and_then(|id| tree.snapshot_manifest(id)) else {
        let message = msg!(finding_snapshot_gone).to_string();
        let finding = Rule::BaselineLost.at(".", 1, message, baseline.as_str());
        return Ok(Some(audit_result(Vec::new(), vec![finding])));
    };
    let mut differences = scan.manifest().differences_from(&old_tree);
    differences.retain(|difference| !difference.is_note_or_plan());
    let policy = Policy::parse(state.goal().policy.as_deref().unwrap_or_default())?;
    let files: Vec<_> = differences
        .iter()
        .map(|file| AuditedFile {
            path: &file.path,
            existed: file.existed(),
            exists: file.exists(),
        })
        .collect();
    let load_old = |indexes: &[usize]| {
        let wanted: Vec<_> = indexes.iter().map(|&index| &differences[index]).collect();
        Ok(tree.old_contents(&wanted, workspace.deadline()))
    };
    let mut findings = audit_files(workspace, &policy, &files, load_old, &msg!(finding_text_lost))?;
    findings.extend(outside_write_scopes(state, &differences));
    let changed =
        differences.iter().map(|file| ChangedFile::new(file.name(), file.existed(), file.exists()));
    Ok(Some(audit_result(changed.collect(), findings)))
}

/// Lists every blocking finding, and a bounded number of files and of other findings.
pub(crate) fn audit_result(
    mut files: Vec<ChangedFile>,
    findings: Vec<pota_audit::Finding>,
) -> AuditResult {
    let (blocking, noted): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.blocking);
    let mut result = AuditResult::default();
    result.file_count = files.len();
    files.truncate(MAX_LISTED_FILES);
    result.files = files;
    for found in blocking.into_iter().chain(noted.into_iter().take(MAX_LISTED_NOTES)) {
        let mut finding = AuditFinding::default();
        finding.id = found.id;
        finding.rule = found.rule.to_owned();
        finding.blocking = found.blocking;
        finding.path = found.path;
        finding.line = found.line;
        finding.message = found.message;
        result.findings.push(finding);
    }
    result
}

pub(crate) fn text_of(bytes: &[u8]) -> String {
    pota_text::decode(&bytes[..bytes.len().min(MAX_TEXT_BYTES)]).into_owned()
}

fn current_text(workspace: &Workspace, path: &[u8]) -> String {
    match workspace.tree().read_file(path) {
        Some(bytes) => text_of(&bytes),
        None => {
            let path = String::from_utf8_lossy(path);
            log::debug!("{path} cannot be read, so any test that it held counts as removed");
            String::new()
        }
    }
}

fn outside_write_scopes(state: &State, differences: &[Difference]) -> Vec<pota_audit::Finding> {
    let mut scopes = HashSet::new();
    for task in state.tasks() {
        // A task with no write scope may write anywhere.
        let Some(scope) = &task.write_scope else { return Vec::new() };
        scopes.extend(scope.iter().map(|path| path.as_str().to_lowercase()));
    }
    // A goal can have 10,000 scopes, so each folder of a path is looked up among them.
    let is_outside = |path: &String| {
        let path = path.to_lowercase() + "/";
        !path.match_indices('/').any(|(end, _)| scopes.contains(&path[..end]))
    };
    let outside = differences.iter().map(Difference::name).filter(is_outside);
    let note =
        |path: String| Rule::OutsideScope.at(&path, 1, msg!(finding_outside_scope).to_string(), "");
    outside.take(MAX_LISTED_NOTES).map(note).collect()
}
