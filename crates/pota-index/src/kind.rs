//! The two kinds of index, and the names of their files.

use serde::Serialize;

/// This file in the folder of plans holds the entries that no longer fit in `PLAN.md`.
pub(crate) const ARCHIVE: &str = "ARCHIVE.md";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IndexKind {
    Memory,
    Plan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PlanStatus {
    Active,
    Completed,
}

impl IndexKind {
    /// Returns the name of the index file, which is at the root of the repository.
    pub fn index(self) -> &'static str {
        match self {
            Self::Memory => "MEMORY.md",
            Self::Plan => "PLAN.md",
        }
    }

    pub fn directory(self) -> &'static str {
        match self {
            Self::Memory => "docs/memory",
            Self::Plan => "docs/plan",
        }
    }

    /// Returns the path of the note or plan `name`, relative to the root of the repository.
    pub fn path(self, name: &str) -> String {
        format!("{}/{name}.md", self.directory())
    }

    /// Like [`Self::path`], but `file` includes its extension.
    pub(crate) fn path_of_file(self, file: &str) -> String {
        format!("{}/{file}", self.directory())
    }

    /// Whether `file` has a job of its own in the folder, and so is not a note or a plan.
    pub(crate) fn is_reserved(self, file: &str) -> bool {
        file.eq_ignore_ascii_case("README.md")
            || (self == Self::Plan && file.eq_ignore_ascii_case(ARCHIVE))
    }
}
