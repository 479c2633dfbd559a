//! A task from its first dispatch until it is completed or blocked.

use pota_goal::{TaskId, TreePath};

pub(crate) struct RunningTask {
    pub(crate) id: TaskId,
    pub(crate) scope: Option<Vec<TreePath>>,
    pub(crate) phase: Phase,
    /// The checkpoint from before its first attempt.
    pub(crate) base: u64,
    /// The scopes of the others that have been in flight since.
    pub(crate) neighbours: Vec<TreePath>,
    /// Whether another agent has worked during this attempt.
    pub(crate) had_company: bool,
    /// Files outside every scope changed while it worked, and it may be the one.
    pub(crate) is_suspect: bool,
    /// The accounts of the attempts that failed.
    pub(crate) failures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// For an attempt.
    Due,
    Working,
    Checking,
    /// For its checks to run again while no agent works.
    AwaitsQuiet,
    /// For an attempt with no other agent at work.
    AwaitsSolitude,
    Alone,
}

impl RunningTask {
    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.phase, Phase::Working | Phase::Checking | Phase::Alone)
    }

    /// Empty for the whole tree.
    pub(crate) fn paths(&self) -> &[TreePath] {
        self.scope.as_deref().unwrap_or_default()
    }

    pub(crate) fn is_stray(&self, path: &TreePath) -> bool {
        self.scope.as_ref().is_some_and(|own| {
            !own.iter().chain(&self.neighbours).any(|scope| scope.contains(path))
        })
    }
}
