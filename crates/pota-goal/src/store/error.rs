//! The errors of the store.

use camino::Utf8PathBuf;

use crate::format::SCHEMA;
use crate::{GoalStatus, Refusal};

/// Why a goal could not be read or changed. The message of each variant says what its fields are.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StoreError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("this worktree has no open goal")]
    NoGoal,
    #[error(
        "this worktree already has a goal, {}, which is {status}",
        pota_text::quoted(title, 80)
    )]
    #[non_exhaustive]
    GoalExists { title: String, status: GoalStatus },
    #[error("`{path}` is corrupt: {problem}")]
    #[non_exhaustive]
    Corrupt { path: Utf8PathBuf, problem: String },
    #[error(
        "`{path}` has schema {schema}, from a newer pota; this one reads up to {SCHEMA}, and left it untouched"
    )]
    #[non_exhaustive]
    Newer { path: Utf8PathBuf, schema: u64 },
    #[error("the goal would grow past its limit of {} MB", limit >> 20)]
    #[non_exhaustive]
    TooLarge { limit: usize },
    #[error("pota's state at `{path}` is read-only here")]
    #[non_exhaustive]
    ReadOnly { path: Utf8PathBuf },
    #[error(transparent)]
    Io(Box<dyn std::error::Error + Send + Sync>),
}

impl StoreError {
    pub(super) fn other(error: pota_fs::Error) -> Self {
        Self::Io(error.into())
    }

    /// Wraps a failed write. It returns [`StoreError::ReadOnly`] if a sandbox or the folder's mode
    /// forbade the write.
    #[doc(hidden)]
    pub fn writing(error: pota_fs::Error) -> Self {
        if error.is_read_only() { Self::ReadOnly { path: error.path } } else { Self::other(error) }
    }
}
