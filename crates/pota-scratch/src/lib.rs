//! Builds scratch trees: copies of a checkout with some files replaced, in which checks can run.
//!
//! [`with_scratch_tree`] plans what the tree has to hold, changes only what differs from the last
//! use, and lends the tree to its caller. Nothing here writes in the checkout or in its `.git`.
//! Whatever leads back to the checkout is pointed at the scratch tree, and
//! [`ScratchTree::isolation`] says whether that can be shown to have worked. The crate knows nothing
//! of goals or of results.
//!
//! This crate is internal to pota, and its interface may change in any release.

mod built_files;
mod cargo;
mod checkout_watch;
mod doubts;
mod error;
mod file_writer;
mod gather;
mod git_folder;
mod ignored;
mod layout;
mod paths;
mod plan;
mod prepare;
mod python;
mod record;
mod redirects;
mod request;
mod scratch_tree;
mod slots;
mod suspect_watch;
mod sync;
mod variables;
mod worker_tree;

pub use error::Error;
pub use request::{Replacement, Request};
pub use scratch_tree::{Isolation, ScratchTree, with_scratch_tree};
pub use slots::{DISK_CAP, StoredTree, remove_stored_tree, stored_trees};
pub use worker_tree::{WorkerTree, remove_worker_trees, with_worker_tree};
