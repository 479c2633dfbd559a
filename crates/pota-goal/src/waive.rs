//! Records and lists waivers, and refuses work while a finding of the audit is not waived.

use crate::input::non_empty;
use crate::{
    AuditFinding, EvidencePolicy, Facts, Refusal, State, Task, TaskStatus, Timestamp, TreePath,
    Waiver, WaiverKind,
};

impl State {
    /// The result of the audit with which the goal was completed.
    pub fn review(&self) -> Option<&crate::AuditResult> {
        self.audit.as_ref()
    }

    /// Refuses if the audit has a blocking [`AuditFinding`] that is not waived.
    ///
    /// For a task, findings in the write scope of another active task do not count.
    pub fn ensure_no_findings(&self, task: Option<&Task>, facts: &Facts) -> Result<(), Refusal> {
        let Some(audit) = &facts.audit else { return Ok(()) };
        let mut findings = Vec::new();
        for finding in &audit.findings {
            if finding.blocking
                && !self.is_waived(WaiverKind::Finding, &finding.id)
                && !task.is_some_and(|task| self.belongs_to_another_task(&finding.path, task))
            {
                findings.push(finding.clone());
            }
        }
        if findings.is_empty() { Ok(()) } else { Err(Refusal::Findings { findings }) }
    }

    /// Whether `path` is in the write scope of an active task other than `task`.
    fn belongs_to_another_task(&self, path: &str, task: &Task) -> bool {
        // A path that is not valid cannot be in any write scope.
        let Ok(path) = path.parse::<TreePath>() else { return false };
        self.tasks_with(TaskStatus::Active)
            .filter(|other| other.id != task.id)
            .flat_map(|other| other.write_scope.iter().flatten())
            .any(|scope| scope.contains(&path))
    }

    /// Accepts a finding, until the code that it is about changes again.
    pub fn waive(
        &mut self,
        finding: &AuditFinding,
        reason: &str,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        self.add_waiver(WaiverKind::Finding, &finding.id, finding.to_string(), reason, now)
    }

    /// Lets a command count as a check although it seems to prove nothing. `why` says what is wrong
    /// with the command, and `reason` says why it is kept.
    pub fn keep_hollow(
        &mut self,
        argv: &[String],
        why: &str,
        reason: &str,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        let command = pota_text::command_line(argv);
        self.add_waiver(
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

    fn add_waiver(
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
            reason: non_empty("the reason", reason)?,
            at,
        };
        self.change(at, |state| {
            if !state.is_waived(kind, subject) {
                state.waivers.push(waiver);
            }
            Ok(())
        })
    }

    /// Every waiver of this goal, including those implied by its evidence policy and its tasks.
    pub fn waivers(&self) -> Vec<Waiver> {
        let mut waivers = Vec::new();
        if self.goal.evidence_policy == EvidencePolicy::Declared {
            waivers.push(Waiver {
                kind: WaiverKind::Declared,
                subject: None,
                task_id: None,
                detail: "evidence need not be run by pota, or be fresh".to_owned(),
                reason: "the goal was started with the declared evidence policy".to_owned(),
                at: self.goal.created_at,
            });
        }
        waivers.extend_from_slice(&self.waivers);
        waivers.extend(self.tasks.iter().flat_map(gate_waivers));
        waivers.extend(self.known_failure_waivers());
        waivers
    }

    /// One waiver for each final check whose newest run has known failures. The repository's checks
    /// are among the final ones, and no other check can have any.
    fn known_failure_waivers(&self) -> Vec<Waiver> {
        let mut waivers = Vec::new();
        for kind in &self.goal.required_evidence {
            let newest = self.receipts.iter().rfind(|receipt| receipt.key() == (None, kind));
            if let Some(receipt) = newest
                && let Some(count) = &receipt.known_failures
            {
                let name = kind.repository_name().unwrap_or(kind.as_str());
                waivers.push(Waiver::of_known_failures(name, count, receipt.timestamp));
            }
        }
        waivers
    }
}

fn gate_waivers(task: &Task) -> impl Iterator<Item = Waiver> {
    let gates = [
        (WaiverKind::Effort, "no effort was passed to its agent", &task.effort_waiver),
        (WaiverKind::Design, "no design on the strongest model", &task.design_waiver),
    ];
    gates.into_iter().filter_map(|(kind, detail, reason)| {
        Some(Waiver {
            kind,
            task_id: Some(task.id.clone()),
            subject: None,
            detail: detail.to_owned(),
            reason: reason.clone()?,
            at: task.updated_at,
        })
    })
}
