//! A goal without its tasks and evidence.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::unknown_fields::UnknownFields;
use crate::{CheckKind, CheckSettings, Fingerprint, GoalId, Timestamp};

string_enum! {
    /// The status of a goal.
    GoalStatus {
        /// The goal is being worked on.
        Active = "active",
        /// The goal was paused on purpose.
        Paused = "paused",
        /// The goal waits for something that is outside the agent's control.
        Blocked = "blocked",
        /// The goal was abandoned, and can no longer change.
        Cancelled = "cancelled",
        /// The goal was completed with evidence, and can no longer change.
        Completed = "completed",
    }
}

impl GoalStatus {
    /// Whether the goal can no longer change.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Cancelled | Self::Completed)
    }
}

string_enum! {
    /// What counts as evidence for a goal.
    #[derive(Default)]
    EvidencePolicy {
        /// Only a check that pota ran on the current tree counts.
        #[default]
        ToolBound = "tool-bound",
        /// Any pass counts, however old, and so does a pass that the agent only reports. This
        /// policy is itself a waiver.
        Declared = "declared",
    }
}

/// What is to be achieved, and which checks have to pass for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Goal {
    /// An id that is unique among all goals.
    pub id: GoalId,
    /// The goal in the user's words.
    pub title: String,
    /// The name of the plan, usually its path from the root of the worktree.
    pub plan_id: Option<String>,
    /// The status of the goal.
    pub status: GoalStatus,
    /// Criteria in prose, for a reviewer. Pota does not check them.
    #[serde(default)]
    pub completion_criteria: Vec<String>,
    /// The kinds of the final checks.
    pub required_evidence: Vec<CheckKind>,
    /// What counts as evidence.
    #[serde(default)]
    pub evidence_policy: EvidencePolicy,
    /// The id of the worktree that the goal belongs to.
    pub worktree_id: Option<String>,
    /// Where that worktree was when the goal last changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree_root: Option<String>,
    /// The only session that the hooks keep working on this goal.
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
    /// The settings of the checks that were given as tables.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub check_settings: BTreeMap<CheckKind, CheckSettings>,
    /// Why it was paused or cancelled.
    pub reason: Option<String>,
    /// When [`Goal::status`] last changed.
    pub status_since: Option<Timestamp>,
    /// The fingerprint of the whole tree when the goal was completed.
    pub final_fingerprint: Option<Fingerprint>,
    /// The id of the snapshot of the tree that the goal started on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Fingerprint>,
    /// The text of the `pota.toml` that it started with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    #[serde(flatten)]
    pub(crate) unknown: UnknownFields,
}
