use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::format::Unknown;
use crate::{CheckKind, Fingerprint, GoalId, Timestamp};

words! {
    /// Where a goal stands.
    GoalStatus {
        /// Being worked on.
        Active = "active",
        /// Set down on purpose.
        Paused = "paused",
        /// Waiting for something that the agent cannot bring about.
        Blocked = "blocked",
        /// Given up. Final.
        Cancelled = "cancelled",
        /// Done, with evidence. Final.
        Completed = "completed",
    }
}

impl GoalStatus {
    /// Whether the goal can no longer change.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Cancelled | Self::Completed)
    }
}

words! {
    /// What counts as evidence for a goal.
    #[derive(Default)]
    EvidencePolicy {
        /// Only a run that pota saw, on the tree as it is now.
        #[default]
        ToolBound = "tool-bound",
        /// Any pass, however old, and the agent's word for one. This is itself a waiver.
        Declared = "declared",
    }
}

/// What is to be achieved, and on what terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Goal {
    /// Unique among all goals.
    pub id: GoalId,
    /// The goal in the user's words.
    pub title: String,
    /// Names the plan, usually by its path from the root.
    pub plan_id: Option<String>,
    /// Where it stands.
    pub status: GoalStatus,
    /// Prose for a reviewer. Never checked.
    #[serde(default)]
    pub completion_criteria: Vec<String>,
    /// The kinds of the final checks.
    pub required_evidence: Vec<CheckKind>,
    /// What counts as evidence.
    #[serde(default)]
    pub evidence_policy: EvidencePolicy,
    /// The worktree that stores it.
    pub worktree_id: Option<String>,
    /// Where that worktree was when the goal last changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree_root: Option<String>,
    /// The only session that hooks hold to it.
    pub owner_session_id: Option<String>,
    /// Why it is blocked.
    pub blocker: Option<String>,
    /// When it started.
    pub created_at: Timestamp,
    /// When anything in it last changed.
    pub updated_at: Timestamp,
    /// The command pinned for each final check.
    #[serde(default)]
    pub checks: BTreeMap<CheckKind, Vec<String>>,
    /// Why it was paused or cancelled.
    pub reason: Option<String>,
    /// When [`Goal::status`] last changed.
    pub status_since: Option<Timestamp>,
    /// The whole tree at the moment of completion.
    pub final_fingerprint: Option<Fingerprint>,
    /// Names the snapshot of the tree that it started on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Fingerprint>,
    /// The text of the `pota.toml` that it started with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    #[serde(flatten)]
    pub(crate) unknown: Unknown,
}
