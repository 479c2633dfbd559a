//! Gives changed files to the audit, for a goal and for CI alike.

use pota_audit::{Change, Rule};
use pota_config::Policy;
use pota_goal::{AuditFinding, AuditResult, ChangedFile};
use serde::Serialize;

use crate::error::Error;
use crate::message::Message;
use crate::workspace::Workspace;

const MAX_LISTED_FILES: usize = 1000;
pub(crate) const MAX_LISTED_NOTES: usize = 200;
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
