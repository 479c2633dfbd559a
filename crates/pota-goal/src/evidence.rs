//! Judges the record of runs against the tree as it is now. The newest run of a check decides.

use std::collections::{BTreeMap, HashMap};

use crate::input::distinct;
use crate::{
    CheckKind, CheckSettings, CheckStatus, Coverage, EvidencePolicy, Fingerprint, GoalStatus,
    ModelHost, Receipt, Refusal, Source, State, Target, Task, TaskId,
};

/// What is true outside the goal, as the caller found it.
///
/// It needs a fingerprint for each of [`State::coverages`]. Evidence that lacks one is stale.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    fingerprints: HashMap<Coverage, Fingerprint>,
    design_models: Vec<(ModelHost, String)>,
    pub(crate) audit: Option<crate::AuditResult>,
}

impl Facts {
    /// Gives the current fingerprint of the files in `coverage`.
    #[must_use]
    pub fn with(mut self, coverage: Coverage, fingerprint: Fingerprint) -> Self {
        self.fingerprints.insert(coverage, fingerprint);
        self
    }

    /// Names a model as strong enough for a design task on `host`.
    #[must_use]
    pub fn with_design_model(mut self, host: ModelHost, model: &str) -> Self {
        self.design_models.push((host, model.to_lowercase()));
        self
    }

    /// Gives the [`AuditResult`](crate::AuditResult) for the tree. Without one, nothing is refused
    /// for a finding.
    #[must_use]
    pub fn with_review(self, audit: crate::AuditResult) -> Self {
        Self { audit: Some(audit), ..self }
    }

    pub(crate) fn fingerprint(&self, coverage: &Coverage) -> Option<&Fingerprint> {
        self.fingerprints.get(coverage)
    }

    pub(crate) fn design_models(&self, host: Option<ModelHost>) -> Vec<String> {
        let of_host =
            self.design_models.iter().filter(|(of, _)| host.is_none_or(|host| host == *of));
        of_host.map(|(_, model)| model.clone()).collect()
    }
}

string_enum! {
    /// The answer to "is it done?".
    Verdict {
        /// There is no goal, or it was cancelled.
        None = "none",
        /// The goal is being worked on.
        Open = "open",
        /// The goal was paused on purpose.
        Paused = "paused",
        /// The goal waits for something that is outside the agent's control.
        Blocked = "blocked",
        /// The goal was completed on the tree as it is now.
        Verified = "verified",
        /// The goal was completed on the tree as it is now, but with waivers.
        Waived = "waived",
        /// The goal was completed, but the tree has changed since.
        Stale = "stale",
    }
}

/// A required check and its status.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Check<'a> {
    /// The task that the check belongs to, or `None` for a final check.
    pub task: Option<&'a TaskId>,
    /// The name of the check.
    pub kind: &'a CheckKind,
    /// The pinned command, or else the one that Pota Harness 1.0 last ran for it.
    pub argv: Option<&'a [String]>,
    /// The settings that are pinned with the command.
    pub settings: &'a CheckSettings,
    /// The newest run that counts as evidence.
    pub receipt: Option<&'a Receipt>,
    /// The status of the check.
    pub standing: CheckStatus,
}

/// The newest receipt that counts as evidence, for each check of each task and of the goal.
pub(crate) type LatestReceipts<'a> = HashMap<(Option<&'a TaskId>, &'a CheckKind), &'a Receipt>;

impl State {
    /// The coverages whose fingerprints decide this goal's evidence. The whole tree is first.
    pub fn coverages(&self) -> Vec<Coverage> {
        let latest = self.latest_receipts();
        let mut coverages = vec![Coverage::default()];
        for task in self.tasks.iter().map(Some).chain([None]) {
            for kind in self.required_kinds(task) {
                let receipt = latest.get(&(task.map(|task| &task.id), kind));
                if let Some(pass) = receipt.filter(|run| run.is_pass()) {
                    coverages.push(self.coverage_in(task, pass));
                }
            }
        }
        distinct(coverages)
    }

    /// Every required check: those of each task in turn, then the final ones.
    pub fn checks(&self, facts: &Facts) -> Vec<Check<'_>> {
        let latest = self.latest_receipts();
        let owners = self.tasks.iter().map(Some).chain([None]);
        owners.flat_map(|task| self.required_checks(task, &latest, facts)).collect()
    }

    /// Says whether the goal is done, and whether its evidence is still fresh.
    pub fn verdict(&self, facts: &Facts) -> Verdict {
        let is_same_tree = || {
            let now = facts.fingerprint(&Coverage::default());
            now.is_some() && now == self.goal.final_fingerprint.as_ref()
        };
        match self.goal.status {
            GoalStatus::Active => Verdict::Open,
            GoalStatus::Paused => Verdict::Paused,
            GoalStatus::Blocked => Verdict::Blocked,
            GoalStatus::Cancelled => Verdict::None,
            GoalStatus::Completed if !is_same_tree() || self.ensure_goal_proven(facts).is_err() => {
                Verdict::Stale
            }
            GoalStatus::Completed if self.waivers().is_empty() => Verdict::Verified,
            GoalStatus::Completed => Verdict::Waived,
        }
    }

    /// How many runs for this task did not pass. A run counts once, however many checks it was for.
    pub fn failed_runs(&self, task: &TaskId) -> usize {
        let failures = self.receipts.iter().filter(|run| {
            run.task_id.as_ref() == Some(task) && !run.is_pass() && !run.expected_to_fail
        });
        distinct(failures.map(|run| (run.timestamp, &run.command, &run.log))).len()
    }

    pub(crate) fn latest_receipts(&self) -> LatestReceipts<'_> {
        let counts = |receipt: &&Receipt| receipt.source == Source::Tool || self.is_declared();
        self.receipts.iter().filter(counts).map(|receipt| (receipt.key(), receipt)).collect()
    }

    /// The checks that a task requires, or the final checks if `task` is `None`.
    pub(crate) fn required_kinds<'a>(&'a self, task: Option<&'a Task>) -> &'a [CheckKind] {
        match task {
            Some(task) => &task.required_evidence,
            None => &self.goal.required_evidence,
        }
    }

    /// The commands that are pinned for a task, or for the final checks if `task` is `None`.
    pub(crate) fn pinned_commands<'a>(
        &'a self,
        task: Option<&'a Task>,
    ) -> &'a BTreeMap<CheckKind, Vec<String>> {
        match task {
            Some(task) => &task.checks,
            None => &self.goal.checks,
        }
    }

    pub(crate) fn required_checks<'a>(
        &'a self,
        task: Option<&'a Task>,
        latest: &LatestReceipts<'a>,
        facts: &Facts,
    ) -> Vec<Check<'a>> {
        self.required_kinds(task).iter().map(|kind| self.check(task, kind, latest, facts)).collect()
    }

    pub(crate) fn check<'a>(
        &'a self,
        task: Option<&'a Task>,
        kind: &'a CheckKind,
        latest: &LatestReceipts<'a>,
        facts: &Facts,
    ) -> Check<'a> {
        let id = task.map(|task| &task.id);
        let receipt = latest.get(&(id, kind)).copied();
        let pinned = self.pinned_commands(task).get(kind);
        let is_fresh = |receipt: &Receipt| {
            let now = facts.fingerprint(&self.coverage_in(task, receipt));
            now.is_some()
                && now == receipt.workspace_fingerprint.as_ref()
                && receipt.argv.as_ref() == pinned
                && receipt.settings_digest == self.settings_digest(task, kind)
        };
        let standing = match receipt {
            None => CheckStatus::NotRun,
            Some(receipt) if !receipt.is_pass() => CheckStatus::Failed,
            Some(receipt) if self.is_declared() || is_fresh(receipt) => CheckStatus::Passed,
            Some(_) => CheckStatus::Stale,
        };
        let argv = pinned.or(receipt.and_then(|receipt| receipt.argv.as_ref())).map(Vec::as_slice);
        Check { task: id, kind, argv, settings: self.settings_in(task, kind), receipt, standing }
    }

    /// Whether a check's pass counts for the goal. A pass on a task's write scope is enough to
    /// complete that task, but the goal needs a pass on the whole tree.
    pub(crate) fn passed_on_whole_tree(&self, check: &Check) -> bool {
        let is_whole = check.receipt.is_some_and(|receipt| receipt.scope_paths.is_none());
        check.standing == CheckStatus::Passed && (is_whole || self.is_declared())
    }

    pub(crate) fn ensure_task_proven(&self, task: &Task, facts: &Facts) -> Result<(), Refusal> {
        let checks = self.required_checks(Some(task), &self.latest_receipts(), facts);
        refuse_any(checks.iter().filter(|check| check.standing != CheckStatus::Passed))
    }

    pub(crate) fn ensure_goal_proven(&self, facts: &Facts) -> Result<(), Refusal> {
        refuse_any(self.checks(facts).iter().filter(|check| !self.passed_on_whole_tree(check)))
    }

    fn is_declared(&self) -> bool {
        self.goal.evidence_policy == EvidencePolicy::Declared
    }
}

fn refuse_any<'a>(unproven: impl Iterator<Item = &'a Check<'a>>) -> Result<(), Refusal> {
    let checks: Vec<_> =
        unproven.map(|check| (Target::new(check.task, check.kind), check.standing)).collect();
    if checks.is_empty() { Ok(()) } else { Err(Refusal::Unproven { checks }) }
}
