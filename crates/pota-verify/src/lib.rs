//! Runs a goal's checks, judges whether their results are fresh, and reaches a verdict.
//!
//! `pota-goal` holds the rules and `pota-tree` reads the files; this joins the two. Checks run
//! with no shell, no stdin and no lock held. Nothing here prints or knows a host.

mod advice;
mod brief;
mod log;
mod models;
mod report;
mod run;
mod survey;
mod verifier;

pub use advice::{command_for, task_argument};
pub use brief::Brief;
pub use models::{Catalogue, Routing, catalogues};
pub use report::{CheckReport, GoalReport, Report, TaskReport};
pub use run::{Attempt, Finished, Job, Observer, Runner, Verified};
pub use survey::Survey;
pub use verifier::{Verifier, home};

use pota_goal::{Refusal, StoreError, TreePath};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Tree(#[from] pota_tree::Error),
    #[error(transparent)]
    File(#[from] pota_fs::Error),
    #[error("{0} cannot be watched, because it does not exist")]
    WatchMissing(TreePath),
    #[error("neither POTA_HOME nor HOME is set")]
    NoHome,
    #[error("POTA_HOME has to be an absolute path")]
    RelativeHome,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Store(refusal.into())
    }
}
