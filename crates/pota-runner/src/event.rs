//! What a run says as it goes.

use pota_goal::{TaskId, Timestamp};
use serde::Serialize;

use crate::Run;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub event: EventKind,
    pub at: Timestamp,
    pub task_id: Option<TaskId>,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    Started,
    Checking,
    /// For its turn, or for a tree that no neighbour is editing.
    Waiting,
    /// An attempt or a check did.
    Failed,
    Passed,
    Completed,
    Blocked,
    /// Edits were taken out of the tree, and are in a checkpoint.
    SetAside,
    Reviewing,
    Finishing,
    /// The goal's status has changed.
    Goal,
}

impl EventKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Started => "started",
            Self::Checking => "checking",
            Self::Waiting => "waiting",
            Self::Failed => "failed",
            Self::Passed => "passed",
            Self::Completed => "completed",
            Self::Blocked => "blocked",
            Self::SetAside => "set-aside",
            Self::Reviewing => "reviewing",
            Self::Finishing => "finishing",
            Self::Goal => "goal",
        }
    }
}

impl Run<'_> {
    pub(crate) fn tell(&self, event: EventKind, task: Option<&TaskId>, detail: String) {
        (self.listener)(Event { event, at: self.workspace.now(), task_id: task.cloned(), detail });
    }
}
