//! Judges the record of runs against the tree as it is now. The newest run of a check decides.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::plan::distinct;
use crate::{
    CheckKind, EvidencePolicy, Fingerprint, GoalStatus, ModelHost, Receipt, Refusal, Source, State,
    Target, Task, TaskId, TreePath,
};

/// The files that a run speaks for. The default is the whole tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Coverage {
    /// If set, only the tree's files at or below these paths count.
    pub scope: Option<Vec<TreePath>>,
    /// Files and folders that count besides, even if git ignores them.
    pub watch: BTreeSet<TreePath>,
}

impl Coverage {
    pub(crate) fn new(
        scope: Option<Vec<TreePath>>,
        watch: impl IntoIterator<Item = TreePath>,
    ) -> Self {
        Self { scope, watch: watch.into_iter().collect() }
    }
}

/// What is true outside the goal, as the caller found it.
///
/// It needs a fingerprint for each of [`State::coverages`]. Evidence that lacks one is stale.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    fingerprints: HashMap<Coverage, Fingerprint>,
    design_models: Vec<(ModelHost, String)>,
    pub(crate) review: Option<crate::AuditResult>,
}

impl Facts {
    /// Says what the files of `coverage` are like now.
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

    /// Says what an audit of the tree found. Without this, nothing is refused for a finding.
    #[must_use]
    pub fn with_review(self, review: crate::AuditResult) -> Self {
        Self { review: Some(review), ..self }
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

words! {
    /// Where one check stands.
    CheckStatus {
        /// No run of it counts.
        NotRun = "not-run",
        /// Its newest run was no pass.
        Failed = "failed",
        /// Its newest run passed, on files that have changed since.
        Stale = "stale",
        /// Its newest run passed, on the files as they are.
        Passed = "passed",
    }
}

words! {
    /// The answer to "is it done?".
    Verdict {
        /// There is no goal, or it was cancelled.
        None = "none",
        /// Being worked on.
        Open = "open",
        /// Set down on purpose.
        Paused = "paused",
        /// Waiting for something that the agent cannot bring about.
        Blocked = "blocked",
        /// Finished, on the tree as it is now.
        Verified = "verified",
        /// The same, with waivers.
        Waived = "waived",
        /// Finished, but the tree has changed since.
        Stale = "stale",
    }
}

/// A required check, and where it stands.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Check<'a> {
    /// `None` for a final check.
    pub task: Option<&'a TaskId>,
    /// Which check.
    pub kind: &'a CheckKind,
    /// The pinned command, or else the one that Pota Harness 1.0 last ran for it.
    pub argv: Option<&'a [String]>,
    /// The run that decides.
    pub receipt: Option<&'a Receipt>,
    /// Where it stands.
    pub standing: CheckStatus,
}

/// The deciding receipt of each check.
pub(crate) type Ledger<'a> = HashMap<(Option<&'a TaskId>, &'a CheckKind), &'a Receipt>;

impl State {
    /// The coverages whose fingerprints decide this goal's evidence. The whole tree is first.
    pub fn coverages(&self) -> Vec<Coverage> {
        let passes = self
            .checks(&Facts::default())
            .into_iter()
            .filter_map(|check| check.receipt.filter(|run| run.is_pass()));
        distinct([Coverage::default()].into_iter().chain(passes.map(Receipt::coverage)))
    }

    /// Every required check: those of each task in turn, then the final ones.
    pub fn checks(&self, facts: &Facts) -> Vec<Check<'_>> {
        let ledger = self.ledger();
        let owners = self.tasks.iter().map(Some).chain([None]);
        owners.flat_map(|task| self.required_checks(task, &ledger, facts)).collect()
    }

    /// Whether the goal is done, and still is.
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

    /// How many runs for this task earned no pass. One run counts once, however many kinds it was for.
    pub fn failed_runs(&self, task: &TaskId) -> usize {
        let failures = self.receipts.iter().filter(|run| {
            run.task_id.as_ref() == Some(task) && !run.is_pass() && !run.expected_to_fail
        });
        distinct(failures.map(|run| (run.timestamp, &run.command, &run.log))).len()
    }

    pub(crate) fn ledger(&self) -> Ledger<'_> {
        let counts = |receipt: &&Receipt| receipt.source == Source::Tool || self.is_declared();
        self.receipts.iter().filter(counts).map(|receipt| (receipt.key(), receipt)).collect()
    }

    /// The required kinds and the pins of a task, or of the goal.
    pub(crate) fn terms<'a>(
        &'a self,
        task: Option<&'a Task>,
    ) -> (&'a [CheckKind], &'a BTreeMap<CheckKind, Vec<String>>) {
        match task {
            Some(task) => (&task.required_evidence, &task.checks),
            None => (&self.goal.required_evidence, &self.goal.checks),
        }
    }

    pub(crate) fn required_checks<'a>(
        &'a self,
        task: Option<&'a Task>,
        ledger: &Ledger<'a>,
        facts: &Facts,
    ) -> Vec<Check<'a>> {
        self.terms(task).0.iter().map(|kind| self.check(task, kind, ledger, facts)).collect()
    }

    pub(crate) fn check<'a>(
        &'a self,
        task: Option<&'a Task>,
        kind: &'a CheckKind,
        ledger: &Ledger<'a>,
        facts: &Facts,
    ) -> Check<'a> {
        let id = task.map(|task| &task.id);
        let receipt = ledger.get(&(id, kind)).copied();
        let pinned = self.terms(task).1.get(kind);
        let is_fresh = |receipt: &Receipt| {
            let now = facts.fingerprint(&receipt.coverage());
            now.is_some()
                && now == receipt.workspace_fingerprint.as_ref()
                && receipt.argv.as_ref() == pinned
        };
        let standing = match receipt {
            None => CheckStatus::NotRun,
            Some(receipt) if !receipt.is_pass() => CheckStatus::Failed,
            Some(receipt) if self.is_declared() || is_fresh(receipt) => CheckStatus::Passed,
            Some(_) => CheckStatus::Stale,
        };
        let argv = pinned.or(receipt.and_then(|receipt| receipt.argv.as_ref())).map(Vec::as_slice);
        Check { task: id, kind, argv, receipt, standing }
    }

    /// A pass on a task's own files will do for that task. The goal needs one on the whole tree.
    pub(crate) fn holds_for_goal(&self, check: &Check) -> bool {
        let is_whole = check.receipt.is_some_and(|receipt| receipt.scope_paths.is_none());
        check.standing == CheckStatus::Passed && (is_whole || self.is_declared())
    }

    pub(crate) fn ensure_task_proven(&self, task: &Task, facts: &Facts) -> Result<(), Refusal> {
        let checks = self.required_checks(Some(task), &self.ledger(), facts);
        refuse_any(checks.iter().filter(|check| check.standing != CheckStatus::Passed))
    }

    pub(crate) fn ensure_goal_proven(&self, facts: &Facts) -> Result<(), Refusal> {
        refuse_any(self.checks(facts).iter().filter(|check| !self.holds_for_goal(check)))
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
