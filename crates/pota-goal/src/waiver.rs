use serde::{Deserialize, Serialize};

use crate::{EvidencePolicy, State, Task, TaskId, Timestamp};

words! {
    /// A kind of shortcut.
    WaiverKind {
        /// A pinned command was replaced.
        Amend = "amend",
        /// A replan dropped a check whose last run had failed.
        Replan = "replan",
        /// A heavy task may complete on inherited effort.
        Effort = "effort",
        /// Heavy work may complete without a design on the strongest model.
        Design = "design",
        /// The goal takes the agent's word as evidence.
        Declared = "declared",
    }
}

/// A shortcut that was taken through pota, for a person to judge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Waiver {
    /// Which shortcut.
    pub kind: WaiverKind,
    /// `None` if it concerns the goal as a whole.
    pub task_id: Option<TaskId>,
    /// What was given up, in pota's words.
    pub detail: String,
    /// Why, in the agent's.
    pub reason: String,
    /// When.
    pub at: Timestamp,
}

impl State {
    /// Every shortcut taken in this goal.
    pub fn waivers(&self) -> Vec<Waiver> {
        let declared = (self.goal.evidence_policy == EvidencePolicy::Declared).then(|| Waiver {
            kind: WaiverKind::Declared,
            task_id: None,
            detail: "evidence need not be run by pota, or be fresh".to_owned(),
            reason: "the goal was started with the declared evidence policy".to_owned(),
            at: self.goal.created_at,
        });
        declared
            .into_iter()
            .chain(self.waivers.clone())
            .chain(self.tasks.iter().flat_map(gate_waivers))
            .collect()
    }
}

fn gate_waivers(task: &Task) -> impl Iterator<Item = Waiver> {
    let gates = [
        (WaiverKind::Effort, "no effort was passed to its agent", &task.effort_waiver),
        (WaiverKind::Design, "no design on the strongest model", &task.design_waiver),
    ];
    gates.into_iter().filter_map(|(kind, detail, reason)| {
        let (task_id, detail) = (Some(task.id.clone()), detail.to_owned());
        Some(Waiver { kind, task_id, detail, reason: reason.clone()?, at: task.updated_at })
    })
}
