use serde::{Deserialize, Serialize};

use crate::format::Unknown;
use crate::{CheckKind, Coverage, Fingerprint, GoalId, TaskId, Timestamp, TreePath};

words! {
    /// What a receipt is evidence for.
    Scope {
        /// One task.
        Task = "task",
        /// The goal as a whole.
        Goal = "goal",
    }
}

words! {
    /// Who vouches for a receipt.
    #[derive(Default)]
    Source {
        /// Pota ran the command.
        Tool = "tool",
        /// The agent says that it did.
        #[default]
        Declared = "declared",
    }
}

words! {
    /// How a run ended. Only one of these is a pass.
    #[derive(Default)]
    RunOutcome {
        /// It exited with 0 and left the tree as it found it.
        #[default]
        Passed = "passed",
        /// It exited with another code, or was killed.
        Failed = "failed",
        /// It ran out of time.
        TimedOut = "timed-out",
        /// Pota was told to stop.
        Interrupted = "interrupted",
        /// It exited with 0, but the tree changed while it ran.
        TreeChanged = "tree-changed",
        /// It exited with 0, but its test runner said that no test ran.
        NoTests = "no-tests",
        /// Its program could not be started.
        NotStarted = "not-started",
    }
}

/// One run of one check, whatever came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Receipt {
    /// Unique among all receipts.
    pub id: String,
    /// What it is evidence for.
    pub scope: Scope,
    /// Which check.
    pub kind: CheckKind,
    /// Absent at goal scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<TaskId>,
    /// The goal that it belongs to.
    pub goal_id: GoalId,
    /// That goal's plan.
    pub plan_id: Option<String>,
    /// Each argument as a JSON string, or for a declared receipt the agent's text.
    pub command: String,
    /// `None` if the command did not exit by itself.
    pub exit_code: Option<i32>,
    /// When it ended.
    pub timestamp: Timestamp,
    /// Who vouches for it.
    #[serde(default)]
    pub source: Source,
    /// The command that pota ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argv: Option<Vec<String>>,
    /// A digest of all of its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_digest: Option<String>,
    /// The size of its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// The files of [`Receipt::coverage`] when it started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace_fingerprint: Option<Fingerprint>,
    // Plain text, because Pota Harness 1.0 also let `.` be watched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) watch_paths: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scope_paths: Option<Vec<TreePath>>,
    /// How it ended.
    #[serde(default)]
    pub outcome: RunOutcome,
    /// How long it ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// The name of the file that holds its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// Whether it was run in order to see it fail.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub expected_to_fail: bool,
    #[serde(flatten)]
    pub(crate) unknown: Unknown,
}

impl Receipt {
    /// The files that this run speaks for.
    pub fn coverage(&self) -> Coverage {
        let watch = self.watch_paths.iter().flatten().filter_map(|path| path.parse().ok());
        Coverage::new(self.scope_paths.clone(), watch)
    }

    pub(crate) fn is_pass(&self) -> bool {
        self.outcome == RunOutcome::Passed && self.exit_code == Some(0)
    }

    pub(crate) fn key(&self) -> (Option<&TaskId>, &CheckKind) {
        (self.task_id.as_ref(), &self.kind)
    }
}
