//! What an audit of the goal's changes found, and the gate that this makes.

use serde::{Deserialize, Serialize};

use crate::{Facts, Refusal, State, Task, TaskStatus, TreePath, WaiverKind};

/// The tree as it is, against the tree that the goal started with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AuditResult {
    /// How many files differ.
    pub file_count: usize,
    /// The first thousand of them.
    pub files: Vec<ChangedFile>,
    /// The blocking ones first.
    pub findings: Vec<AuditFinding>,
}

/// A file that the work has touched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ChangedFile {
    /// From the root.
    pub path: String,
    /// How.
    pub change: FileChange,
}

words! {
    /// What happened to a file.
    FileChange {
        /// It is new.
        Added = "added",
        /// Its content or mode differs.
        Modified = "modified",
        /// It is gone.
        Removed = "removed",
    }
}

/// A change that makes a check easier to pass, or that a reviewer should see.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AuditFinding {
    /// It stays the same until the code that it is about changes.
    pub id: String,
    /// Such as `test-skipped`.
    pub rule: String,
    /// Whether it keeps work from completing until it is undone or waived.
    pub blocking: bool,
    /// From the root.
    pub path: String,
    /// In the file as it is, or as it was if the code is gone.
    pub line: usize,
    /// What was found.
    pub message: String,
}

impl ChangedFile {
    /// By whether the file was there before, and whether it is now.
    pub fn new(path: String, existed: bool, exists: bool) -> Self {
        let change = match (existed, exists) {
            (false, _) => FileChange::Added,
            (_, false) => FileChange::Removed,
            _ => FileChange::Modified,
        };
        Self { path, change }
    }
}

impl std::fmt::Display for AuditFinding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (path, message) =
            (pota_text::name(&self.path, 200), pota_text::clip(&self.message, 400));
        write!(f, "{} {path}:{}: {message}", pota_text::name(&self.id, 40), self.line)
    }
}

impl State {
    /// The review with which the goal was completed.
    pub fn review(&self) -> Option<&AuditResult> {
        self.review.as_ref()
    }

    /// The blocking findings that are not waived. For a task, that leaves out the files that
    /// another active task is at work on.
    fn standing_findings<'a>(
        &self,
        review: &'a AuditResult,
        task: Option<&Task>,
    ) -> Vec<&'a AuditFinding> {
        let neighbours = self
            .tasks_with(TaskStatus::Active)
            .filter(|other| task.is_some_and(|task| task.id != other.id));
        let theirs: Vec<_> =
            neighbours.flat_map(|other| other.write_scope.iter().flatten()).collect();
        let is_theirs = |path: &str| {
            path.parse::<TreePath>()
                .is_ok_and(|path| theirs.iter().any(|scope| scope.contains(&path)))
        };
        let stands = |finding: &&AuditFinding| {
            finding.blocking
                && !self.is_waived(WaiverKind::Finding, &finding.id)
                && !is_theirs(&finding.path)
        };
        review.findings.iter().filter(stands).collect()
    }

    /// Refuses while a finding stands.
    pub fn ensure_no_findings(&self, task: Option<&Task>, facts: &Facts) -> Result<(), Refusal> {
        let findings: Vec<_> = facts
            .review
            .iter()
            .flat_map(|review| self.standing_findings(review, task))
            .cloned()
            .collect();
        if findings.is_empty() { Ok(()) } else { Err(Refusal::Findings { findings }) }
    }
}
