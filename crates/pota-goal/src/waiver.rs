//! The record of the rules that were relaxed for a goal.

use serde::{Deserialize, Serialize};

use crate::{TaskId, Timestamp};

string_enum! {
    /// Which rule a waiver relaxes.
    WaiverKind {
        /// A pinned command was replaced.
        Amend = "amend",
        /// A replan dropped a check whose last run had failed.
        Replan = "replan",
        /// A heavy task may complete on inherited effort.
        Effort = "effort",
        /// Heavy work may complete without a design on the strongest model.
        Design = "design",
        /// A finding of the audit was accepted.
        Finding = "finding",
        /// A check that seems to prove nothing was kept.
        Hollow = "hollow",
        /// The goal takes the agent's word as evidence.
        Declared = "declared",
        /// A check of the repository counts as passed, because it fails only as it did before.
        KnownFailures = "known-failures",
    }
}

/// A rule that was relaxed through pota. It is recorded so that a person can judge it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Waiver {
    /// Which rule was relaxed.
    pub kind: WaiverKind,
    /// The task that the waiver is for, or `None` if it is for the whole goal.
    pub task_id: Option<TaskId>,
    /// The id of the finding, or the command of the check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// What was given up, in pota's words.
    pub detail: String,
    /// The reason that the agent gave.
    pub reason: String,
    /// When the waiver was recorded.
    pub at: Timestamp,
}

impl Waiver {
    /// The waiver for the check `name`. `count` says in words how many known failures it has.
    pub fn of_known_failures(name: &str, count: &str, at: Timestamp) -> Self {
        Self {
            kind: WaiverKind::KnownFailures,
            task_id: None,
            subject: Some(name.to_owned()),
            detail: format!("the check {} has {count}", pota_text::name(name, 64)),
            reason: "it failed in the same ways before this work".to_owned(),
            at,
        }
    }
}
