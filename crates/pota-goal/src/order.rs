//! Decides which commands have to run, for which checks, and on which files.

use std::collections::HashMap;

use crate::plan::{FINAL_REVIEW, distinct, is_blank};
use crate::state::stated_if_given;
use crate::{
    Check, CheckKind, CheckStatus, Coverage, Facts, GoalId, Refusal, State, Target, Task, TaskId,
    TaskStatus, TreePath,
};

/// What the agent asked to have run. The default runs the pinned commands that are due.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunRequest {
    /// Run these checks, fresh or not.
    pub kinds: Vec<CheckKind>,
    /// Run this command. It is pinned for the kinds that have none yet.
    pub argv: Option<Vec<String>>,
    /// Why `argv` may replace a pinned command. Using it is a waiver.
    pub amend: Option<String>,
    /// Paths that count even if git ignores them. Empty keeps those of the check's last run.
    pub watch: Vec<TreePath>,
}

/// One command to run, once, for all of its targets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedRun {
    /// The program and its arguments. No shell is meant.
    pub argv: Vec<String>,
    /// The files to fingerprint before and after.
    pub coverage: Coverage,
    /// The checks that the run is evidence for.
    pub targets: Vec<Target>,
    pub(crate) goal: GoalId,
    pub(crate) amend: Option<String>,
    /// How things stood for each target, so that a run that was overtaken is not recorded.
    pub(crate) premises: Vec<Premise>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Premise {
    pub(crate) pinned: Option<Vec<String>>,
    pub(crate) task: Option<(TaskStatus, Option<String>, Option<Vec<TreePath>>)>,
}

/// A check that is due, before those with one command are merged.
struct Due<'a> {
    task: Option<&'a Task>,
    kind: &'a CheckKind,
    argv: &'a [String],
    coverage: Coverage,
}

impl State {
    /// What to run for an active or completed task.
    ///
    /// A task alone is checked against the whole tree. Beside other active tasks, or when it
    /// watches paths, its write scope stands in for the tree, so that a neighbour cannot stale it.
    pub fn orders_for_task(
        &self,
        id: &TaskId,
        request: &RunRequest,
        facts: &Facts,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        let task = self.started_task(id)?;
        let has_neighbour = self.tasks_with(TaskStatus::Active).any(|other| other.id != *id);
        if let Some(scope) = task.write_scope.as_ref().filter(|_| has_neighbour)
            && let Some(path) =
                request.watch.iter().find(|path| !scope.iter().any(|outer| outer.contains(path)))
        {
            return Err(Refusal::WatchOutsideScope { task: id.clone(), path: path.clone() });
        }
        let mut due =
            self.due(Some(task), request, facts, |check| check.standing != CheckStatus::Passed)?;
        for due in due.iter_mut().filter(|due| has_neighbour || !due.coverage.watch.is_empty()) {
            due.coverage.scope.clone_from(&task.write_scope);
        }
        self.merge(due, request)
    }

    /// What to run for the final checks. Once every task is completed, that includes the tasks'
    /// checks that have not passed on the whole tree as it is.
    pub fn orders_for_goal(
        &self,
        request: &RunRequest,
        facts: &Facts,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        self.ensure_open()?;
        let finals = self.due(None, request, facts, |check| !self.holds_for_goal(check))?;
        let mut due =
            if self.open_tasks().next().is_none() { self.lapsed(facts)? } else { Vec::new() };
        due.extend(finals);
        self.merge(due, request)
    }

    /// What to run before [`State::finish`]: the tasks' checks that have not passed on the whole
    /// tree as it is, and then the final checks, fresh or not.
    pub fn orders_to_finish(
        &self,
        request: &RunRequest,
        facts: &Facts,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        self.last_task(facts)?;
        let mut due = self.lapsed(facts)?;
        let named = self.due(None, request, facts, |_| true)?;
        let ledger = self.ledger();
        for check in self.required_checks(None, &ledger, facts) {
            if !named.iter().any(|due| due.kind == check.kind) {
                due.push(pinned(None, &check, &request.watch)?);
            }
        }
        due.extend(named);
        self.merge(due, request)
    }

    /// What to run again: the checks that are stale or failed, of the goal and of its started tasks.
    pub fn orders_to_recheck(
        &self,
        request: &RunRequest,
        facts: &Facts,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        let (ledger, is_done) = (self.ledger(), self.open_tasks().next().is_none());
        let started = self
            .tasks
            .iter()
            .filter(|task| matches!(task.status, TaskStatus::Active | TaskStatus::Completed));
        let mut due = Vec::new();
        for task in started.map(Some).chain([None]) {
            let is_due = |check: &&Check| match check.standing {
                CheckStatus::Stale | CheckStatus::Failed => true,
                _ => is_done && check.argv.is_some() && !self.holds_for_goal(check),
            };
            for check in self.required_checks(task, &ledger, facts).iter().filter(is_due) {
                due.push(pinned(task, check, &[])?);
            }
        }
        self.merge(due, request)
    }

    pub(crate) fn started_task(&self, id: &TaskId) -> Result<&Task, Refusal> {
        self.ensure_open()?;
        let task = self.task(id)?;
        match task.status {
            TaskStatus::Active | TaskStatus::Completed => Ok(task),
            status @ (TaskStatus::Pending | TaskStatus::Blocked) => {
                Err(Refusal::TaskNotStarted { task: id.clone(), status })
            }
        }
    }

    pub(crate) fn premise(&self, task: Option<&Task>, kind: &CheckKind) -> Premise {
        let pinned = self.terms(task).1.get(kind).cloned();
        Premise {
            pinned,
            task: task.map(|task| {
                (task.status, task.assigned_agent_id.clone(), task.write_scope.clone())
            }),
        }
    }

    fn lapsed(&self, facts: &Facts) -> Result<Vec<Due<'_>>, Refusal> {
        let ledger = self.ledger();
        let mut due = Vec::new();
        for task in &self.tasks {
            for check in self
                .required_checks(Some(task), &ledger, facts)
                .iter()
                .filter(|check| !self.holds_for_goal(check))
            {
                due.push(pinned(Some(task), check, &[])?);
            }
        }
        Ok(due)
    }

    fn due<'a>(
        &'a self,
        task: Option<&'a Task>,
        request: &'a RunRequest,
        facts: &Facts,
        is_due: impl Fn(&Check) -> bool,
    ) -> Result<Vec<Due<'a>>, Refusal> {
        let is_reserved =
            |path: &&TreePath| matches!(path.as_str().split('/').next(), Some(".git" | ".pota"));
        if let Some(path) = request.watch.iter().find(is_reserved) {
            return Err(Refusal::WatchReserved { path: path.clone() });
        }
        let (required, pins) = self.terms(task);
        let kinds = match (request.kinds.as_slice(), &request.argv) {
            (_, None) if request.amend.is_some() => {
                return Err(Refusal::Empty { what: "the command to amend to" });
            }
            (_, Some(argv)) if is_blank(argv) => {
                return Err(Refusal::Empty { what: "the command" });
            }
            ([], None) => required.iter().collect(),
            ([], Some(argv)) => {
                // A command that names no kind never replaces one of the repository's checks.
                let is_open_to =
                    |kind: &&CheckKind| !kind.is_the_repositorys() || pins.get(*kind) == Some(argv);
                let mut required: Vec<_> = required.iter().filter(is_open_to).collect();
                required.extend(required.is_empty().then_some(&*FINAL_REVIEW));
                let pinned_to = |pin| {
                    required
                        .iter()
                        .copied()
                        .filter(|kind| pins.get(*kind) == pin)
                        .collect::<Vec<_>>()
                };
                let found = [pinned_to(Some(argv)), pinned_to(None)]
                    .into_iter()
                    .find(|kinds| !kinds.is_empty());
                let is_ambiguous = distinct(required.iter().map(|kind| pins.get(*kind))).len() > 1;
                match found {
                    Some(kinds) => kinds,
                    None if is_ambiguous && request.amend.is_some() => {
                        return Err(Refusal::AmbiguousKind {
                            kinds: required.into_iter().cloned().collect(),
                        });
                    }
                    None => required,
                }
            }
            (kinds, _) => distinct(kinds),
        };
        let ledger = self.ledger();
        let is_named = !request.kinds.is_empty() || !request.watch.is_empty();
        let mut due = Vec::new();
        for check in kinds.into_iter().map(|kind| self.check(task, kind, &ledger, facts)) {
            match (&request.argv, pins.get(check.kind)) {
                (Some(argv), Some(pinned)) if argv != pinned && request.amend.is_none() => {
                    return Err(Refusal::Pinned {
                        target: Target::new(check.task, check.kind),
                        pinned: pinned.clone(),
                    });
                }
                (Some(argv), _) => due.push(Due {
                    task,
                    kind: check.kind,
                    argv,
                    coverage: whole(&check, &request.watch),
                }),
                (None, _) if is_named || is_due(&check) => {
                    due.push(pinned(task, &check, &request.watch)?)
                }
                (None, _) => {}
            }
        }
        Ok(due)
    }

    fn merge(&self, due: Vec<Due>, request: &RunRequest) -> Result<Vec<PlannedRun>, Refusal> {
        let amend = stated_if_given("the reason to amend", request.amend.as_deref())?;
        let mut orders: Vec<PlannedRun> = Vec::new();
        let mut positions = HashMap::new();
        for Due { task, kind, argv, coverage } in due {
            let index = *positions.entry(argv).or_insert(orders.len());
            if index == orders.len() {
                orders.push(PlannedRun {
                    argv: argv.to_vec(),
                    coverage: coverage.clone(),
                    targets: Vec::new(),
                    goal: self.goal.id.clone(),
                    amend: amend.clone(),
                    premises: Vec::new(),
                });
            }
            let order = &mut orders[index];
            order.coverage.scope.take_if(|_| coverage.scope.is_none());
            order.coverage.watch.extend(coverage.watch);
            order.targets.push(Target::new(task.map(|task| &task.id), kind));
            order.premises.push(self.premise(task, kind));
        }
        Ok(orders)
    }
}

fn pinned<'a>(
    task: Option<&'a Task>,
    check: &Check<'a>,
    watch: &[TreePath],
) -> Result<Due<'a>, Refusal> {
    let argv = check.argv.filter(|argv| !is_blank(argv));
    let argv =
        argv.ok_or_else(|| Refusal::NoCommand { target: Target::new(check.task, check.kind) })?;
    Ok(Due { task, kind: check.kind, argv, coverage: whole(check, watch) })
}

/// The whole tree, and what the check is to watch.
fn whole(check: &Check, watch: &[TreePath]) -> Coverage {
    match (watch, check.receipt) {
        ([], Some(receipt)) => Coverage::new(None, receipt.coverage().watch),
        _ => Coverage::new(None, watch.iter().cloned()),
    }
}
