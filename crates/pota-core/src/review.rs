//! Audits the tree against the one that the goal started with.

use pota_audit::{Change, Rule};
use pota_goal::{AuditFinding, AuditResult, ChangedFile, Facts, State, TreePath};
use pota_tree::Difference;

use crate::{Policy, TreeScan, Workspace};

const FILES_LISTED: usize = 1000;
const NOTES_LISTED: usize = 200;
/// A larger file is generated, or data.
const TEXT_LIMIT: usize = 8 << 20;

impl Workspace {
    /// What the survey says, and what an audit of it finds.
    pub fn audited_facts(&self, state: &State, survey: &TreeScan) -> Facts {
        let facts = survey.facts(state);
        self.review(state, survey).into_iter().fold(facts, Facts::with_review)
    }

    /// `None` for a goal that has no baseline, as one that Pota Harness 1.0 started.
    pub fn review(&self, state: &State, survey: &TreeScan) -> Option<AuditResult> {
        let (baseline, now) = state.goal().baseline.as_ref().zip(survey.manifest.as_ref())?;
        let Some(then) =
            baseline.as_str().parse().ok().and_then(|id| self.tree.snapshot_manifest(id))
        else {
            let message =
                "the snapshot of the goal's start is gone, so nothing can be audited".to_owned();
            return Some(summary(
                Vec::new(),
                vec![Rule::BaselineLost.at(".", 1, message, baseline.as_str())],
            ));
        };
        let mut differences = now.differences_from(&then);
        differences.retain(|difference| !difference.is_note_or_plan());
        let policy =
            Policy::parse(state.goal().policy.as_deref().unwrap_or_default()).unwrap_or_default();
        let is_ignored = policy.ignorer();
        let (read, unread): (Vec<&Difference>, Vec<_>) = differences
            .iter()
            .filter(|difference| !is_ignored(&difference.name()))
            .partition(|difference| pota_audit::reads(&difference.name()));
        let (mut changes, mut findings) = (Vec::new(), Vec::new());
        for (difference, before) in read.iter().zip(self.tree.old_contents(&read, self.deadline()))
        {
            let (path, after) = (
                difference.name(),
                difference.exists().then(|| self.tree.read_file(&difference.path)),
            );
            if difference.existed() && before.is_none() {
                findings.push(Rule::BaselineLost.at(
                    &path,
                    1,
                    "it has changed, and its earlier text was not kept".to_owned(),
                    "",
                ));
            }
            changes.push(Change {
                before: before.map(|bytes| text(&bytes)),
                after: after.map(|bytes| text(&bytes.unwrap_or_default())),
                path,
            });
        }
        let blank = |is_there: bool| is_there.then(String::new);
        changes.extend(unread.iter().map(|other| Change {
            path: other.name(),
            before: blank(other.existed()),
            after: blank(other.exists()),
        }));
        findings.extend(pota_audit::audit(&changes));
        findings.extend(strays(state, &differences));
        let files = differences.iter().map(|difference| {
            ChangedFile::new(difference.name(), difference.existed(), difference.exists())
        });
        Some(summary(files.collect(), findings))
    }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(TEXT_LIMIT)]).0.into_owned()
}

pub(crate) fn summary(mut files: Vec<ChangedFile>, found: Vec<pota_audit::Finding>) -> AuditResult {
    let (blocking, noted): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|finding| finding.blocking);
    let convert = |found: pota_audit::Finding| {
        let mut finding = AuditFinding::default();
        (finding.id, finding.rule, finding.blocking) =
            (found.id, found.rule.to_owned(), found.blocking);
        (finding.path, finding.line, finding.message) = (found.path, found.line, found.message);
        finding
    };
    let mut review = AuditResult::default();
    review.file_count = files.len();
    files.truncate(FILES_LISTED);
    review.files = files;
    review.findings =
        blocking.into_iter().chain(noted.into_iter().take(NOTES_LISTED)).map(convert).collect();
    review
}

/// A task with no write scope may write anywhere.
fn strays(state: &State, differences: &[Difference]) -> Vec<pota_audit::Finding> {
    let scopes: Option<Vec<_>> =
        state.tasks().iter().map(|task| task.write_scope.as_ref()).collect();
    let Some(scopes) = scopes else { return Vec::new() };
    let folders: std::collections::HashSet<_> = scopes
        .into_iter()
        .flatten()
        .map(|scope: &TreePath| scope.as_str().to_lowercase())
        .collect();
    let is_outside = |path: &String| {
        let path = path.to_lowercase() + "/";
        !path.match_indices('/').any(|(end, _)| folders.contains(&path[..end]))
    };
    let note = |path: String| {
        Rule::OutsideScope.at(&path, 1, "it is in no task's write scope".to_owned(), "")
    };
    differences
        .iter()
        .map(Difference::name)
        .filter(is_outside)
        .take(NOTES_LISTED)
        .map(note)
        .collect()
}
