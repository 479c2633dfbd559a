//! Checks and edits `MEMORY.md` and `PLAN.md`, the indexes of a repository's notes and plans.
//!
//! Markdown is parsed only to locate lines. Every edit is a splice, so all other bytes stay, and no
//! entry is ever deleted. No link in the repository is followed. Nothing here knows of goals.

mod archive;
mod check;
mod document;
mod edit;
mod index_dir;
mod item;
mod page;
mod recall;
mod report;
mod update;

use camino::Utf8PathBuf;
use serde::Serialize;

pub use index_dir::{IndexDir, MAX_FILES};
pub use recall::{IndexSummary, ListedFile, PlanStatus};
pub use report::{Changes, Code, IndexProblem, IndexReport};
pub use update::IndexOptions;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IndexKind {
    Memory,
    Plan,
}

impl IndexKind {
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

    /// The file of the note or plan `name`, from the root.
    pub fn path(self, name: &str) -> String {
        format!("{}/{name}.md", self.directory())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] pota_fs::Error),
    #[error("`{0}` is not UTF-8, so pota cannot change it without harm; save it as UTF-8")]
    Encoding(Utf8PathBuf),
    #[error("`{0}` has more than the limit of {MAX_FILES} files")]
    TooMany(&'static str),
    #[error("`{0}` has an open code fence or comment where the line belongs; nothing was written")]
    Unclosed(String),
    #[error("{} cannot be a name: use up to 64 letters, digits, `-` and `_`", pota_text::quoted(.0, 80))]
    Name(String),
    #[error("`{0}` exists already")]
    Exists(String),
    #[error("{} is not listed under Active Plans in `PLAN.md`", pota_text::name(.0, 200))]
    NotActive(String),
}
