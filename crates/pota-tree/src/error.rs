//! The errors of this crate.

/// Why a working tree could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] pota_fs::Error),
    #[error("git is not on PATH, and pota needs it to list this repository's files")]
    NoGit,
    #[error("git could not list the files: {0}")]
    Git(String),
    #[error("git knows no commit {}", pota_text::name(.0, 200))]
    NoRevision(String),
    #[error("HEAD and {} have no commit in common here", pota_text::name(.0, 200))]
    NoMergeBase(String),
    #[error("reading the working tree took too long")]
    TimedOut,
    #[error("the working tree has more than {limit} files")]
    TooMany { limit: usize },
}
