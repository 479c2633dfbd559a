use serde::{Deserialize, Serialize};

use crate::state::stated;
use crate::{AuditFinding, EvidencePolicy, Refusal, State, Task, TaskId, Timestamp};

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
        /// A finding of the audit was accepted.
        Finding = "finding",
        /// A check that seems to prove nothing was kept.
        Hollow = "hollow",
        /// The goal takes the agent's word as evidence.
        Declared = "declared",
    }
}

/// A shortcut that was taken through pota, for a person to judge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Waiver {
    /// Which shortcut.
    pub kind: WaiverKind,
    /// `None` if it concerns the goal as a whole.
    pub task_id: Option<TaskId>,
    /// The id of the finding, or the command of the hollow check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// What was given up, in pota's words.
    pub detail: String,
    /// Why, in the agent's.
    pub reason: String,
    /// When.
    pub at: Timestamp,
}

impl State {
    /// Accepts a finding, until the code that it is about changes again.
    pub fn waive(
        &mut self,
        finding: &AuditFinding,
        reason: &str,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        self.accept(WaiverKind::Finding, &finding.id, finding.to_string(), reason, now)
    }

    /// Lets a command earn a pass though it seems to prove nothing. `why` says how it seems so.
    pub fn keep_hollow(
        &mut self,
        argv: &[String],
        why: &str,
        reason: &str,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        let command = pota_text::command_line(argv);
        self.accept(
            WaiverKind::Hollow,
            &command,
            format!("`{command}` counts as a check, though {why}"),
            reason,
            now,
        )
    }

    /// Whether [`State::keep_hollow`] was called for this command.
    pub fn keeps_hollow(&self, argv: &[String]) -> bool {
        self.is_waived(WaiverKind::Hollow, &pota_text::command_line(argv))
    }

    pub(crate) fn is_waived(&self, kind: WaiverKind, subject: &str) -> bool {
        self.waivers
            .iter()
            .any(|waiver| waiver.kind == kind && waiver.subject.as_deref() == Some(subject))
    }

    fn accept(
        &mut self,
        kind: WaiverKind,
        subject: &str,
        detail: String,
        reason: &str,
        at: Timestamp,
    ) -> Result<(), Refusal> {
        let waiver = Waiver {
            kind,
            task_id: None,
            subject: Some(subject.to_owned()),
            detail,
            reason: stated("the reason", reason)?,
            at,
        };
        self.change(at, |state| {
            state.waivers.extend((!state.is_waived(kind, subject)).then_some(waiver));
            Ok(())
        })
    }

    /// Every shortcut taken in this goal.
    pub fn waivers(&self) -> Vec<Waiver> {
        let declared = (self.goal.evidence_policy == EvidencePolicy::Declared).then(|| Waiver {
            kind: WaiverKind::Declared,
            subject: None,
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
        Some(Waiver {
            kind,
            task_id,
            subject: None,
            detail,
            reason: reason.clone()?,
            at: task.updated_at,
        })
    })
}
