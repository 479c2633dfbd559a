//! A task from the start of its first attempt until it is completed or blocked.

use pota_core::FailureSummary;
use pota_goal::{Task, TaskId, TreePath};

pub(crate) struct RunningTask {
    pub(crate) id: TaskId,
    pub(crate) phase: Phase,
    /// The id of the checkpoint that was taken before the first attempt.
    pub(crate) checkpoint: u64,
    /// The paths that the task may write. This is empty if it may write anywhere.
    pub(crate) scope: Vec<TreePath>,
    /// The scopes of all other tasks that have been running since the checkpoint.
    pub(crate) other_scopes: Vec<TreePath>,
    /// Whether another task was running at any time during the present attempt.
    pub(crate) ran_in_parallel: bool,
    /// Files outside every scope changed during the present attempt, and any worker may be the cause.
    pub(crate) may_have_left_scope: bool,
    /// Why each of the earlier attempts failed.
    pub(crate) failures: Vec<FailureSummary>,
    has_scope: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The next attempt can start.
    Ready,
    Working,
    Checking,
    /// The checks failed beside other tasks, and will run again once nothing else is running.
    WaitingToCheckAlone,
    /// The next attempt will start once nothing else is running.
    WaitingToWorkAlone,
    /// No other worker may start until this one has exited.
    WorkingAlone,
}

impl RunningTask {
    pub(crate) fn new(task: &Task, checkpoint: u64) -> Self {
        Self {
            id: task.id.clone(),
            phase: Phase::Ready,
            checkpoint,
            scope: task.write_scope.clone().unwrap_or_default(),
            other_scopes: Vec::new(),
            ran_in_parallel: false,
            may_have_left_scope: false,
            failures: Vec::new(),
            has_scope: task.write_scope.is_some(),
        }
    }

    /// Whether the task's worker or one of its checks is running.
    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.phase, Phase::Working | Phase::Checking | Phase::WorkingAlone)
    }

    pub(crate) fn may_write(&self, path: &TreePath) -> bool {
        self.scope.is_empty() || self.scope.iter().any(|scope| scope.contains(path))
    }

    /// Whether neither this task nor one that ran beside it was allowed to change `path`.
    pub(crate) fn is_outside_every_scope(&self, path: &TreePath) -> bool {
        let mut scopes = self.scope.iter().chain(&self.other_scopes);
        self.has_scope && !scopes.any(|scope| scope.contains(path))
    }
}
