//! Decides which commands have to run, for which checks, and on which files.

use std::collections::HashMap;

use crate::input::{distinct, is_blank, non_empty_if_given};
use crate::{
    Check, CheckKind, CheckSettings, CheckStatus, Coverage, Facts, GoalId, Refusal, State, Target,
    Task, TaskId, TaskStatus, TreePath,
};

/// What the agent asked to have run. The default runs the pinned commands that are due.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunRequest {
    /// The checks to run, even if they are fresh.
    pub kinds: Vec<CheckKind>,
    /// The command to run. It is pinned for the checks that have no command yet.
    pub argv: Option<Vec<String>>,
    /// Why `argv` may replace a pinned command. Using it is a waiver. It is not needed for a
    /// command that has never started; see [`State::may_correct`].
    pub amend: Option<String>,
    /// Paths that count even if git ignores them. If this is empty, the check keeps those of its
    /// last run.
    pub watch: Vec<TreePath>,
}

impl RunRequest {
    fn validate(&self) -> Result<(), Refusal> {
        for path in &self.watch {
            if matches!(path.as_str().split('/').next(), Some(".git" | ".pota")) {
                return Err(Refusal::WatchReserved { path: path.clone() });
            }
        }
        match &self.argv {
            None if self.amend.is_some() => Err(Refusal::Empty { what: "the command to amend to" }),
            Some(argv) if is_blank(argv) => Err(Refusal::Empty { what: "the command" }),
            _ => Ok(()),
        }
    }
}

/// One command to run, once, for all of its targets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedRun {
    /// The program and its arguments, to be run without a shell.
    pub argv: Vec<String>,
    /// Where and how to run it.
    pub settings: CheckSettings,
    /// The files to fingerprint before and after.
    pub coverage: Coverage,
    /// The checks that the run is evidence for.
    pub targets: Vec<Target>,
    pub(crate) goal: GoalId,
    pub(crate) amend: Option<String>,
    /// The state of each target when the run was planned. If it changes meanwhile, the run is not
    /// recorded.
    pub(crate) target_states: Vec<TargetState>,
}

impl PlannedRun {
    /// Makes this the run of a plain command on the whole tree, so that a check whose settings can
    /// no longer be met has a way out. That is a waiver, so without a reason to amend this changes
    /// nothing and returns `false`.
    pub fn drop_settings(&mut self) -> bool {
        if self.amend.is_some() {
            self.settings = CheckSettings::default();
            self.coverage.inputs.clear();
        }
        self.amend.is_some()
    }
}

/// The parts of a goal that a run of one check depends on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TargetState {
    pub(crate) pinned: Option<Vec<String>>,
    pub(crate) settings_digest: Option<String>,
    pub(crate) task: Option<TaskState>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TaskState {
    status: TaskStatus,
    agent: Option<String>,
    write_scope: Option<Vec<TreePath>>,
}

/// A check that has to run. Checks with the same command are later merged into one [`PlannedRun`].
struct CheckToRun<'a> {
    task: Option<&'a Task>,
    kind: &'a CheckKind,
    argv: &'a [String],
    coverage: Coverage,
}

impl State {
    /// Returns the [`PlannedRun`]s for an active or completed task.
    ///
    /// A task is normally checked against the whole tree. If another task is active, or if the
    /// check watches paths, it is checked against its write scope, so that another task's edits
    /// cannot make its evidence stale.
    pub fn orders_for_task(
        &self,
        id: &TaskId,
        request: &RunRequest,
        facts: &Facts,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        let task = self.started_task(id)?;
        let is_parallel = self.tasks_with(TaskStatus::Active).any(|other| other.id != *id);
        if is_parallel && let Some(scope) = &task.write_scope {
            for path in &request.watch {
                if !scope.iter().any(|folder| folder.contains(path)) {
                    return Err(Refusal::WatchOutsideScope {
                        task: id.clone(),
                        path: path.clone(),
                    });
                }
            }
        }
        let has_not_passed = |check: &Check| check.standing != CheckStatus::Passed;
        let mut checks = self.requested_checks(Some(task), request, facts, has_not_passed)?;
        for check in &mut checks {
            if is_parallel || !check.coverage.watch.is_empty() {
                check.coverage.scope.clone_from(&task.write_scope);
            }
        }
        self.merge_by_command(checks, request)
    }

    /// What to run for the final checks. Once every task is completed, that includes the tasks'
    /// checks that have not passed on the whole tree as it is.
    pub fn orders_for_goal(
        &self,
        request: &RunRequest,
        facts: &Facts,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        self.ensure_open()?;
        let final_checks =
            self.requested_checks(None, request, facts, |check| !self.passed_on_whole_tree(check))?;
        let mut checks = Vec::new();
        if self.open_tasks().next().is_none() {
            checks = self.unproven_task_checks(facts)?;
        }
        checks.extend(final_checks);
        self.merge_by_command(checks, request)
    }

    /// What to run before [`State::finish`]: the tasks' checks that have not passed on the whole
    /// tree as it is, and then the final checks, fresh or not.
    pub fn orders_to_finish(
        &self,
        request: &RunRequest,
        facts: &Facts,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        self.last_task(facts)?;
        let mut checks = self.unproven_task_checks(facts)?;
        let requested = self.requested_checks(None, request, facts, |_| true)?;
        for check in self.required_checks(None, &self.latest_receipts(), facts) {
            if !requested.iter().any(|other| other.kind == check.kind) {
                checks.push(with_pinned_command(None, &check, &request.watch)?);
            }
        }
        checks.extend(requested);
        self.merge_by_command(checks, request)
    }

    /// What to run again: the checks that are stale or failed, of the goal and of its started tasks.
    pub fn orders_to_recheck(
        &self,
        request: &RunRequest,
        facts: &Facts,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        let latest = self.latest_receipts();
        let all_tasks_completed = self.open_tasks().next().is_none();
        let started = self
            .tasks
            .iter()
            .filter(|task| matches!(task.status, TaskStatus::Active | TaskStatus::Completed));
        let mut checks = Vec::new();
        // `None` stands for the goal, whose final checks come last.
        for task in started.map(Some).chain([None]) {
            for check in self.required_checks(task, &latest, facts) {
                let has_to_run = match check.standing {
                    CheckStatus::Stale | CheckStatus::Failed => true,
                    CheckStatus::NotRun | CheckStatus::Passed => {
                        all_tasks_completed
                            && check.argv.is_some()
                            && !self.passed_on_whole_tree(&check)
                    }
                };
                if has_to_run {
                    checks.push(with_pinned_command(task, &check, &[])?);
                }
            }
        }
        self.merge_by_command(checks, request)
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

    pub(crate) fn target_state(&self, task: Option<&Task>, kind: &CheckKind) -> TargetState {
        let pinned = self.pinned_commands(task).get(kind).cloned();
        TargetState {
            pinned,
            settings_digest: self.settings_digest(task, kind),
            task: task.map(|task| TaskState {
                status: task.status,
                agent: task.assigned_agent_id.clone(),
                write_scope: task.write_scope.clone(),
            }),
        }
    }

    /// The checks of every task that have not passed on the whole tree as it is now.
    fn unproven_task_checks(&self, facts: &Facts) -> Result<Vec<CheckToRun<'_>>, Refusal> {
        let latest = self.latest_receipts();
        let mut checks = Vec::new();
        for task in &self.tasks {
            for check in self.required_checks(Some(task), &latest, facts) {
                if !self.passed_on_whole_tree(&check) {
                    checks.push(with_pinned_command(Some(task), &check, &[])?);
                }
            }
        }
        Ok(checks)
    }

    /// The checks of a task, or of the goal, that `request` asks for. If it names no check, command
    /// or watched path, those are the required checks for which `has_to_run` is true.
    fn requested_checks<'a>(
        &'a self,
        task: Option<&'a Task>,
        request: &'a RunRequest,
        facts: &Facts,
        has_to_run: impl Fn(&Check) -> bool,
    ) -> Result<Vec<CheckToRun<'a>>, Refusal> {
        request.validate()?;
        let kinds = if !request.kinds.is_empty() {
            distinct(&request.kinds)
        } else if let Some(argv) = &request.argv {
            self.kinds_for_command(task, argv, request.amend.is_some())?
        } else {
            self.required_kinds(task).iter().collect()
        };
        let latest = self.latest_receipts();
        let is_forced = !request.kinds.is_empty() || !request.watch.is_empty();
        let mut checks = Vec::new();
        for kind in kinds {
            let check = self.check(task, kind, &latest, facts);
            if let Some(argv) = &request.argv {
                if let Some(pinned) = self.pinned_commands(task).get(kind)
                    && pinned != argv
                    && request.amend.is_none()
                    && !self.has_never_started(task, kind)
                {
                    let target = Target::new(check.task, kind);
                    return Err(Refusal::Pinned { target, pinned: pinned.clone() });
                }
                let coverage = whole_tree_coverage(&check, &request.watch);
                checks.push(CheckToRun { task, kind, argv, coverage });
            } else if is_forced || has_to_run(&check) {
                checks.push(with_pinned_command(task, &check, &request.watch)?);
            }
        }
        Ok(checks)
    }

    /// Works out which checks a command is for, when the request names none. They are the checks
    /// that are pinned to it, or else those that have no command yet, or else those whose command has
    /// never started, or else all of them.
    fn kinds_for_command<'a>(
        &'a self,
        task: Option<&'a Task>,
        argv: &Vec<String>,
        is_amending: bool,
    ) -> Result<Vec<&'a CheckKind>, Refusal> {
        let pins = self.pinned_commands(task);
        let mut candidates: Vec<_> = self.required_kinds(task).iter().collect();
        // Such a command never replaces one of the repository's checks.
        candidates.retain(|kind| !kind.is_from_repository() || pins.get(*kind) == Some(argv));
        if candidates.is_empty() {
            match task {
                Some(_) => candidates.extend(CheckKind::task_defaults()),
                None => candidates.push(CheckKind::final_check()),
            }
        }
        for pin in [Some(argv), None] {
            let matching: Vec<_> =
                candidates.iter().copied().filter(|kind| pins.get(*kind) == pin).collect();
            if !matching.is_empty() {
                return Ok(matching);
            }
        }
        let is_correcting = candidates.iter().any(|kind| self.has_never_started(task, kind));
        if is_correcting {
            candidates.retain(|kind| self.has_never_started(task, kind));
        }
        let commands = distinct(candidates.iter().map(|kind| pins.get(*kind)));
        if (is_amending || is_correcting) && commands.len() > 1 {
            return Err(Refusal::AmbiguousKind {
                kinds: candidates.into_iter().cloned().collect(),
            });
        }
        Ok(candidates)
    }

    /// Plans one run for each distinct definition, which covers the files of all of its checks.
    fn merge_by_command(
        &self,
        checks: Vec<CheckToRun>,
        request: &RunRequest,
    ) -> Result<Vec<PlannedRun>, Refusal> {
        let amend = non_empty_if_given("the reason to amend", request.amend.as_deref())?;
        let mut runs: Vec<PlannedRun> = Vec::new();
        let mut positions = HashMap::new();
        for CheckToRun { task, kind, argv, mut coverage } in checks {
            let settings = self.settings_in(task, kind);
            coverage.inputs = self.input_lists(task, kind);
            // In each task, a name in `after` may mean another check.
            let names_siblings = !settings.after.is_empty() && !kind.is_from_repository();
            let owner = task.filter(|_| names_siblings).map(|task| &task.id);
            let index = *positions.entry((argv, settings, owner)).or_insert(runs.len());
            if index == runs.len() {
                runs.push(PlannedRun {
                    argv: argv.to_vec(),
                    settings: settings.clone(),
                    coverage: coverage.clone(),
                    targets: Vec::new(),
                    goal: self.goal.id.clone(),
                    amend: amend.clone(),
                    target_states: Vec::new(),
                });
            }
            let run = &mut runs[index];
            if coverage.scope.is_none() {
                run.coverage.scope = None;
            }
            run.coverage.watch.extend(coverage.watch);
            run.targets.push(Target::new(task.map(|task| &task.id), kind));
            run.target_states.push(self.target_state(task, kind));
        }
        Ok(runs)
    }
}

fn with_pinned_command<'a>(
    task: Option<&'a Task>,
    check: &Check<'a>,
    watch: &[TreePath],
) -> Result<CheckToRun<'a>, Refusal> {
    let argv = check.argv.filter(|argv| !is_blank(argv));
    let argv =
        argv.ok_or_else(|| Refusal::NoCommand { target: Target::new(check.task, check.kind) })?;
    Ok(CheckToRun { task, kind: check.kind, argv, coverage: whole_tree_coverage(check, watch) })
}

/// Covers the whole tree and `watch`. If `watch` is empty, the paths that the last run watched are used.
fn whole_tree_coverage(check: &Check, watch: &[TreePath]) -> Coverage {
    match (watch, check.receipt) {
        ([], Some(receipt)) => Coverage::new(None, receipt.coverage().watch),
        _ => Coverage::new(None, watch.iter().cloned()),
    }
}
