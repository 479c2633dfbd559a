//! Fingerprints a working tree, and names the files by which two states of it differ.
//!
//! Git only says which paths belong to the tree. What they hold is read from the disk, behind a
//! cache keyed on size, inode, mtime and ctime, so neither `assume-unchanged` nor a restored mtime
//! hides an edit. Nothing is written in the tree or in `.git`. Nothing here knows of goals.

mod codec;
mod digest;
mod entry;
mod git;
mod listing;
mod manifest;
mod origins;
mod parallel;
mod recall;
mod revert;
mod revision;
mod snapshot;
mod tree;

pub use entry::NOTE_AND_PLAN_PATHS;
pub use manifest::{Digest, Manifest, Selection};
pub use recall::ManifestHistory;
pub use revision::{ChangedPath, CommitDiff};
pub use snapshot::{Difference, Snapshot};
pub use tree::{Clock, Tree};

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
    NoFork(String),
    #[error("reading the working tree took too long")]
    TimedOut,
    #[error("the working tree has more than {limit} files")]
    TooMany { limit: usize },
}
