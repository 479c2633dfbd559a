use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::format::Unknown;
use crate::{CheckKind, TaskId, Timestamp, TreePath};

words! {
    /// Where a task stands.
    #[derive(Default)]
    TaskStatus {
        /// Not begun, or put back.
        #[default]
        Pending = "pending",
        /// Being worked on.
        Active = "active",
        /// Waiting for something that the agent cannot bring about.
        Blocked = "blocked",
        /// Done. Final, though its checks have to pass again before the goal completes.
        Completed = "completed",
    }
}

words! {
    /// How much care a task calls for.
    Route {
        /// A narrow change inside existing layers.
        Light = "light",
        /// Work that needs a design first, and a deliberate choice of effort.
        Heavy = "heavy",
    }
}

words! {
    /// A part that a task plays in its goal.
    TaskKind {
        /// Designs the heavy work, on the host's strongest model.
        Design = "design",
    }
}

words! {
    /// The reasoning effort asked of a task's agent.
    Effort {
        /// The least.
        Low = "low",
        /// For light work.
        Medium = "medium",
        /// For heavy work.
        High = "high",
        /// For final review.
        ExtraHigh = "xhigh",
        /// The most.
        Max = "max",
        /// Whatever the parent session has.
        Inherited = "inherited",
    }
}

words! {
    /// How a model or effort reached the agent.
    SettingSource {
        /// Passed in the dispatch.
        HostOption = "host-option",
        /// Taken over from the parent session.
        Inherited = "inherited",
        /// Asked for, without effect.
        NotApplied = "not-applied",
    }
}

words! {
    /// The client whose catalogue a model's name is from.
    ModelHost {
        /// Claude Code.
        ClaudeCode = "claude-code",
        /// Codex.
        Codex = "codex",
        /// Antigravity.
        Antigravity = "antigravity",
    }
}

/// One step towards a goal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Task {
    /// Unique within the goal.
    pub id: TaskId,
    /// One line.
    pub title: String,
    /// Where it stands.
    pub status: TaskStatus,
    /// The subagent that works on it.
    pub assigned_agent_id: Option<String>,
    /// The kinds of check that have to pass.
    pub required_evidence: Vec<CheckKind>,
    /// Tasks that have to be completed before this one starts.
    #[serde(default)]
    pub depends_on: Vec<TaskId>,
    /// Where it writes. Needed to run beside another task.
    pub write_scope: Option<Vec<TreePath>>,
    /// How much care it calls for.
    pub route: Option<Route>,
    /// The effort asked for.
    pub effort: Option<Effort>,
    /// How that effort was passed.
    pub effort_source: Option<SettingSource>,
    /// Why a heavy task may complete on inherited effort.
    pub effort_waiver: Option<String>,
    /// The part it plays.
    pub kind: Option<TaskKind>,
    /// The model asked for.
    pub model: Option<String>,
    /// How that model was passed.
    pub model_source: Option<SettingSource>,
    /// Why it may complete without a design on the strongest model.
    pub design_waiver: Option<String>,
    /// Whose name [`Task::model`] is.
    pub model_host: Option<ModelHost>,
    /// The model that the host says answered.
    pub effective_model: Option<String>,
    /// Why it is blocked.
    pub blocker: Option<String>,
    /// When it was planned.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// What the title leaves out.
    pub description: Option<String>,
    /// The command pinned for each kind.
    #[serde(default)]
    pub checks: BTreeMap<CheckKind, Vec<String>>,
    /// Whether a hook or `pota run` saw the model and effort being passed. Otherwise an agent said so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dispatch_observed: bool,
    #[serde(flatten)]
    pub(crate) unknown: Unknown,
}
