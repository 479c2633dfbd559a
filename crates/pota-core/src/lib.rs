//! Runs a goal's checks, judges whether their results are fresh, and reaches a verdict.
//!
//! `pota-goal` holds the rules and `pota-tree` reads the files; this joins the two. Checks run
//! with no shell, no stdin and no lock held. Nothing here prints or knows a host.

mod advice;
mod brief;
mod checkpoint;
mod ci;
mod handoff;
mod models;
mod output_log;
mod policy;
mod proof;
mod reflection;
mod report;
mod restore;
mod review;
mod run;
#[cfg(all(test, feature = "schema"))]
mod schemas;
mod settings;
mod start;
mod survey;
mod workspace;

pub use advice::{command_for, task_argument};
pub use brief::Brief;
pub use checkpoint::{Checkpoint, CheckpointKind, CheckpointRef};
pub use ci::{Audit, CheckRun, Judged};
pub use handoff::Handoff;
pub use models::{Catalogue, Routing, catalogues};
pub use output_log::Log;
pub use policy::{POLICY_FILE, Policy, PolicyError};
pub use pota_tree::NOTE_AND_PLAN_PATHS;
pub use proof::{CheckProof, Proof, RunProof, TaskProof};
pub use reflection::{Decision, FailedCommand, Reflection};
pub use report::{CheckReport, GoalReport, Report, TaskReport};
pub use restore::{Comparison, Restoration};
pub use run::{Attempt, Finished, Job, Observer, Runner, Verified};
pub use settings::{Consent, SETTINGS_FILE, Settings, SettingsError};
pub use start::refuse_hollow;
pub use survey::TreeScan;
pub use workspace::{Workspace, home};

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
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error("`{}` is no check: {why}", pota_text::clip(&pota_text::command_line(argv), 200))]
    Hollow { argv: Vec<String>, why: pota_audit::Hollow, is_planned: bool },
    #[error("there is no checkpoint `{0}`")]
    NoCheckpoint(CheckpointRef),
    #[error("neither POTA_HOME nor HOME is set")]
    NoHome,
    #[error("POTA_HOME has to be an absolute path")]
    RelativeHome,
}

impl Error {
    /// For a failure to write pota's state, which the hint for a sandbox then explains.
    pub fn naming_a_sandbox(self) -> Self {
        match self {
            Self::File(error) | Self::Tree(pota_tree::Error::File(error)) => {
                StoreError::writing(error).into()
            }
            other => other,
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Store(refusal.into())
    }
}
