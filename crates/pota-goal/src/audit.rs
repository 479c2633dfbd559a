//! What an audit of the goal's changes found.

use serde::{Deserialize, Serialize};

/// The result of comparing the working tree with the tree that the goal started on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AuditResult {
    /// How many files differ.
    pub file_count: usize,
    /// The first thousand files that differ.
    pub files: Vec<ChangedFile>,
    /// What the audit found, with the blocking findings first.
    pub findings: Vec<AuditFinding>,
}

/// A file that the work has touched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ChangedFile {
    /// The path, relative to the root of the worktree.
    pub path: String,
    /// What happened to the file.
    pub change: FileChange,
}

string_enum! {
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
    /// An id that stays the same until the code that the finding is about changes.
    pub id: String,
    /// The name of the rule, such as `test-skipped`.
    pub rule: String,
    /// Whether the finding keeps work from completing until it is undone or waived.
    pub blocking: bool,
    /// The path, relative to the root of the worktree.
    pub path: String,
    /// The line in the current file, or in the earlier file if the code was removed.
    pub line: usize,
    /// What was found.
    pub message: String,
}

impl ChangedFile {
    /// Describes a file by whether it existed before and whether it exists now.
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
        let path = pota_text::name(&self.path, 200);
        let message = pota_text::clip(&self.message, 400);
        write!(f, "{} {path}:{}: {message}", pota_text::name(&self.id, 40), self.line)
    }
}
