//! `task`, `brief`, `assign` and `receipt`: the commands that are about one task and run nothing.

use pota_core::{Error, Routing, TreeScan, command_for};
use pota_goal::{
    Assignment, Declaration, EvidencePolicy, ModelHost, Refusal, Scope, State, Step, StoreError,
    Target, TaskId, TaskStatus,
};
use pota_hosts::SESSION_VARIABLES;

use super::args::{AssignArgs, BriefArgs, ReceiptArgs, Subject, TaskArgs};
use super::{Desk, ignore};
use crate::app::App;
use crate::console;
use crate::failure::{Failure, verify_command};

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Show,
    Start,
    Complete,
    Block,
    Release,
}

impl Desk {
    pub(super) fn task(&self, arguments: TaskArgs) -> Result<(), Failure> {
        let TaskArgs { words, task, status, reason, waivers } = arguments;
        let (action, id) = action_and_id(words, status, task)?;
        let has_waiver =
            waivers.allow_inherited_effort.is_some() || waivers.allow_no_design_model.is_some();
        if has_waiver && action != Action::Complete {
            return Err(Failure::usage("the --allow options go with completing a task"));
        }
        let task = || id.clone().map_or_else(|| sole_active(&self.open_goal()?), Ok);
        let change = |change: &dyn Fn(&mut State, &TaskId, _) -> _| {
            let id = task()?;
            self.change(Vec::new(), |state, now| change(state, &id, now))
        };
        match action {
            Action::Show => match (self.workspace.store().load()?, &id) {
                (Some(state), Some(id)) => console::json(state.task(id)?),
                (state, _) => console::json(
                    &state.as_ref().and_then(|state| state.tasks_with(TaskStatus::Active).next()),
                ),
            },
            Action::Start if id.is_none() => {
                Err(Failure::usage("name the task to start; `pota goal ready` lists them"))
            }
            Action::Start => change(&State::activate_task),
            Action::Release => change(&State::release_task),
            Action::Block => {
                let reason =
                    reason.ok_or_else(|| Failure::usage("blocking a task needs --reason TEXT"))?;
                change(&|state, id, now| state.block_task(id, &reason, now))
            }
            Action::Complete => {
                let (id, waivers) = (task()?, waivers.into());
                let before = self.open_goal()?;
                let survey = self.workspace.survey(&before, &[])?;
                let facts = self.workspace.audited_facts(&before, &survey);
                let complete = |state: &mut State| {
                    state.complete_task(&id, &waivers, &facts, self.workspace.now())
                };
                let updated = self
                    .workspace
                    .store()
                    .update(complete)
                    .map_err(|error| self.explain(error.into()))?;
                self.announce(updated, &survey)
            }
        }
    }

    pub(super) fn assign(&self, arguments: AssignArgs) -> Result<(), Failure> {
        let mut words = arguments.words.into_iter();
        let task = task_id(arguments.task, &mut words)?
            .ok_or_else(|| Failure::usage("name the task to assign"))?;
        let mut assignment = Assignment::default();
        assignment.agent = arguments.agent.or_else(|| words.next());
        (assignment.route, assignment.kind, assignment.host) =
            (arguments.route, arguments.kind, arguments.host);
        (assignment.effort, assignment.effort_source) = (arguments.effort, arguments.effort_source);
        (assignment.model, assignment.model_source) = (arguments.model, arguments.model_source);
        (assignment.effective_model, assignment.waivers) =
            (arguments.effective_model, arguments.waivers.into());
        ignore(words);
        let updated = self
            .workspace
            .store()
            .update(|state| state.assign(&task, &assignment, self.workspace.now()))?;
        updated.value.iter().for_each(console::warn);
        self.announce(updated, &TreeScan::blind())
    }

    pub(super) fn brief(&self, app: &App, arguments: BriefArgs) -> Result<(), Failure> {
        let state = self.open_goal()?;
        let task = state
            .task(&arguments.id.or(arguments.task).map_or_else(|| sole_active(&state), Ok)?)?;
        let hosts = SESSION_VARIABLES.iter().zip([ModelHost::Codex, ModelHost::ClaudeCode]);
        let here = hosts.filter_map(|(name, host)| app.environment.get(name).map(|_| host)).next();
        let brief = self.workspace.brief(&state, task, arguments.host.or(here));
        if arguments.json {
            return console::json(&brief);
        }
        let Routing { model, effort } = &brief.routing;
        let model = model.as_deref().unwrap_or("inherited");
        if task.status != TaskStatus::Active {
            console::warn(format!(
                "task {} is {}; start it first with `{}`",
                task.id,
                task.status,
                command_for(Step::Activate(&task.id))
            ));
        }
        console::print(&console::respelled(&format!(
            "{}\nDispatch: pota's worker, model {model}, effort {effort}\n",
            brief.brief
        )))
    }

    pub(super) fn receipt(&self, arguments: ReceiptArgs) -> Result<(), Failure> {
        if arguments.exit_code != 0 {
            return Err(Failure::other(
                "only a pass can be declared, so the exit code has to be 0".into(),
            ));
        }
        let state = self.open_goal()?;
        let goal = state.goal();
        let is_other_goal = arguments.goal_id.is_some_and(|id| id != goal.id.as_str());
        if is_other_goal || (arguments.plan.is_some() && arguments.plan != goal.plan_id) {
            return Err(Failure::other("--goal-id or --plan is not that of the open goal".into()));
        }
        if goal.evidence_policy != EvidencePolicy::Declared {
            console::warn(
                "this goal counts only the runs of `pota goal verify`, so the receipt proves nothing",
            );
        }
        let mut declaration = Declaration::new(
            subject(arguments.subject, &state)?,
            arguments.kind,
            arguments.command,
        );
        declaration.timestamp = arguments.timestamp;
        self.change(Vec::new(), |state, now| state.declare(&declaration, now))
    }

    /// Adds the changed files, and the step that helps, to a refusal over missing evidence.
    pub(super) fn explain(&self, failure: Failure) -> Failure {
        let Failure::Core(Error::Store(StoreError::Refused(
            refusal @ Refusal::Unproven { checks, .. },
        ))) = &failure
        else {
            return failure;
        };
        let explained = || {
            let (state, first) = (self.open_goal().ok()?, &checks.first()?.0);
            let report =
                self.workspace.report(&state, &self.workspace.survey_evidence(&state).ok()?);
            let check = |target: &Target| {
                report
                    .checks_of(target.task.as_ref())
                    .iter()
                    .find(|check| *check.kind == target.kind)
            };
            let changed = checks.iter().find_map(|(target, _)| check(target)?.changed(5, 120));
            let changed = changed.map(|paths| format!(" (changed: {paths})")).unwrap_or_default();
            let argv = if check(first)?.argv.is_none() { " -- <command>" } else { "" };
            let hint = Some(format!("run `{}{argv}`", verify_command(first)));
            Some(Failure::Other { message: format!("{refusal}{changed}"), hint })
        };
        explained().unwrap_or(failure)
    }
}

/// The task that is meant, or `None` for the goal.
pub(super) fn subject(subject: Subject, state: &State) -> Result<Option<TaskId>, Failure> {
    let mut words = subject.ids.into_iter();
    let task = task_id(subject.task, &mut words)?;
    ignore(words);
    match (subject.scope, task) {
        (Scope::Goal, task) => {
            ignore(task.map(|task| task.as_str().to_owned()));
            Ok(None)
        }
        (_, None) => sole_active(state).map(Some),
        (_, task) => Ok(task),
    }
}

fn sole_active(state: &State) -> Result<TaskId, Failure> {
    match state.queue().active.as_slice() {
        [task] => Ok((*task).clone()),
        [] => Err(Failure::usage(
            "no task is active; name one, or see `pota status` for the next command",
        )),
        tasks => Err(Failure::usage(format!(
            "name one of the active tasks: {}",
            pota_text::names(tasks, 4, 64)
        ))),
    }
}

fn task_id(
    option: Option<TaskId>,
    words: &mut impl Iterator<Item = String>,
) -> Result<Option<TaskId>, Failure> {
    option
        .map(Ok)
        .or_else(|| words.next().map(|word| word.parse().map_err(Failure::usage)))
        .transpose()
}

/// `ACTION ID` or `ID STATUS`, and either may be an option instead.
fn action_and_id(
    mut words: Vec<String>,
    status: Option<String>,
    task: Option<TaskId>,
) -> Result<(Action, Option<TaskId>), Failure> {
    let parse = |word: &String| match word.to_lowercase().as_str() {
        "status" => Some(Action::Show),
        "start" | "activate" | "active" => Some(Action::Start),
        "complete" | "completed" => Some(Action::Complete),
        "block" | "blocked" => Some(Action::Block),
        "pending" => Some(Action::Release),
        _ => None,
    };
    let word = status.or_else(|| {
        Some(words.remove(words.iter().take(2).position(|word| parse(word).is_some())?))
    });
    let action = word.as_ref().and_then(parse);
    let action = action.ok_or_else(|| {
        Failure::usage("say what to do with the task: start, complete, block, pending or status")
    })?;
    let mut words = words.into_iter();
    let id = task_id(task, &mut words)?;
    ignore(words);
    Ok((action, id))
}
