//! `pota goal`: JSON on stdout, and one line on stderr that names the next command.

mod args;
mod attempt;
mod history;
mod stats;
mod task;
mod task_list;
mod verify;

use pota_core::{TreeScan, Workspace, command_for};
use pota_goal::{
    GoalSpec, GoalStatus, MemoryPromotion, Refusal, State, StoreError, Timestamp, Updated,
};
use pota_index::{IndexDir, IndexKind, ListedFile, PlanStatus};
use pota_text::{count, names};
use serde::Serialize;

pub(crate) use args::{DEFAULT_TIMEOUT_MS, GoalCommand, Output, TaskArgs, timeout_ms};
use args::{PipeList, Reason, StartArgs, Surplus};

use crate::app::{App, set_aside};
use crate::console;
use crate::failure::Failure;

/// A command at work on one worktree's goal.
struct Desk {
    workspace: Workspace,
    output: Output,
}

pub(crate) fn run(app: &App, output: Output, command: GoalCommand) -> Result<(), Failure> {
    match &command {
        GoalCommand::Status(_)
        | GoalCommand::Ready(_)
        | GoalCommand::Brief(_)
        | GoalCommand::Stats(_) => {}
        GoalCommand::Verify(arguments) if arguments.run.amend.is_none() => {}
        _ => app.refuse_worker("amend, waive or otherwise change the goal")?,
    }
    let workspace = match command {
        GoalCommand::Start(_) => app.nearest_verifier(),
        _ => app.workspace(),
    }?;
    let desk = Desk { workspace, output };
    desk.dispatch(app, command)
        .or_else(|failure| Err(Failure::other(set_aside(&desk.workspace, failure)?)))
}

impl Desk {
    fn dispatch(&self, app: &App, command: GoalCommand) -> Result<(), Failure> {
        let load = |surplus: Surplus| {
            ignore(surplus.words);
            self.workspace.store().load()
        };
        match command {
            GoalCommand::Start(arguments) => self.start(app, arguments),
            GoalCommand::Status(surplus) => console::json(&load(surplus)?),
            GoalCommand::Ready(surplus) => {
                console::json(&load(surplus)?.as_ref().map(State::queue).unwrap_or_default())
            }
            GoalCommand::Task(arguments) => self.task(arguments),
            GoalCommand::Brief(arguments) => self.brief(app, arguments),
            GoalCommand::Assign(arguments) => self.assign(arguments),
            GoalCommand::Verify(arguments) => self.verify(arguments),
            GoalCommand::Finish(arguments) => self.finish(arguments),
            GoalCommand::Recheck { timeout_ms } => self.recheck(timeout_ms),
            GoalCommand::Waive { ids, reason } => self.waive(&ids, &reason),
            GoalCommand::Receipt(arguments) => self.receipt(arguments),
            GoalCommand::Stats(arguments) => self.stats(arguments),
            GoalCommand::Replan { argv, .. } if !argv.is_empty() => Err(Failure::usage(
                "a replan cannot change the final check; `pota goal finish --amend REASON -- <command>` can",
            )),
            GoalCommand::Replan { tasks, reason, .. } => {
                let specs = task_list::read(tasks)?;
                pota_core::refuse_hollow(&specs, None)?;
                self.change(Vec::new(), |state, now| state.replan(&specs, reason.as_deref(), now))
            }
            GoalCommand::Claim { session, surplus } => {
                let session = session.or_else(|| app.session());
                let session = session
                    .ok_or_else(|| Failure::usage("no session is known here; give --session ID"))?;
                self.change(surplus.words, |state, now| state.claim(&session, now))
            }
            GoalCommand::Pause(Reason { reason, surplus }) => {
                self.change(surplus.words, |state, now| state.pause(reason.as_deref(), now))
            }
            GoalCommand::Cancel(Reason { reason, surplus }) => {
                self.change(surplus.words, |state, now| state.cancel(reason.as_deref(), now))
            }
            GoalCommand::Resume(surplus) => self.change(surplus.words, State::resume),
            GoalCommand::Block { reason, surplus } => {
                self.change(surplus.words, |state, now| state.block(&reason, now))
            }
            GoalCommand::Complete(surplus) => {
                ignore(surplus.words);
                let updated =
                    self.workspace.complete().map_err(|error| self.explain(error.into()))?;
                self.announce(updated, &TreeScan::blind())
            }
        }
    }

    fn start(&self, app: &App, arguments: StartArgs) -> Result<(), Failure> {
        let id = format!("goal-{}", uuid::Uuid::new_v4()).parse().map_err(Failure::usage)?;
        let mut spec = GoalSpec::new(id, arguments.goal, task_list::read(arguments.tasks)?);
        spec.plan_id = arguments.plan;
        spec.criteria = PipeList::items(arguments.criteria);
        spec.required_evidence = PipeList::items(arguments.required_evidence);
        spec.final_check = Some(arguments.argv).filter(|argv| !argv.is_empty());
        spec.evidence_policy = arguments.evidence_policy;
        spec.owner = arguments.session.or_else(|| app.session());
        let (started, unkept) = self.workspace.start(spec.clone()).or_else(|error| {
            console::warn(set_aside(&self.workspace, error.into())?);
            Ok::<_, Failure>(self.workspace.start(spec)?)
        })?;
        crate::checkpoint::warn_of_unkept(&unkept);
        if started.state.goal().owner_session_id.is_none() {
            console::warn(
                "no session is known, so no agent is held to this goal until one runs `pota goal claim`",
            );
        }
        self.announce(started, &TreeScan::blind())
    }

    fn waive(&self, ids: &[String], reason: &str) -> Result<(), Failure> {
        let (workspace, state) = (&self.workspace, self.workspace.store().revisable()?);
        let survey = workspace.survey(&state, &[])?;
        let review = workspace.review(&state, &survey).unwrap_or_default();
        let find = |id: &String| {
            review.findings.iter().find(|finding| finding.blocking && finding.id == *id).ok_or_else(|| Failure::Other {
                message: format!("there is no blocking finding {} now", pota_text::name(id, 40)),
                hint: Some("an id changes with the code that it is about; `pota report` lists the present ones".to_owned()),
            })
        };
        let findings = ids.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let waive = |state: &mut State| {
            findings.iter().try_for_each(|finding| state.waive(finding, reason, workspace.now()))
        };
        let Updated { state, .. } = workspace.store().revise(waive)?;
        let next = state
            .next_step(&survey.facts(&state))
            .map_or("pota goal recheck".to_owned(), command_for);
        console::tell("Pota", format!("waived, and the user will be shown it; next, run `{next}`"));
        self.print(&state)
    }

    fn open_goal(&self) -> Result<State, Failure> {
        Ok(self.workspace.store().load()?.ok_or(StoreError::NoGoal)?)
    }

    /// A change that does not depend on the tree.
    fn change(
        &self,
        surplus: Vec<String>,
        change: impl FnOnce(&mut State, Timestamp) -> Result<(), Refusal>,
    ) -> Result<(), Failure> {
        ignore(surplus);
        let updated = self.workspace.store().update(|state| change(state, self.workspace.now()))?;
        self.announce(updated, &TreeScan::blind())
    }

    fn announce<T>(&self, updated: Updated<T>, survey: &TreeScan) -> Result<(), Failure> {
        let Updated { state, memory_promotion, warnings, .. } = updated;
        warnings.iter().for_each(console::warn);
        console::tell("Pota", outlook(&state, survey));
        self.remind(&state, memory_promotion);
        self.print(&state)
    }

    /// What is left to tidy once a goal is completed.
    fn remind(&self, state: &State, promotion: Option<MemoryPromotion>) {
        let goal = state.goal();
        let Some(plan) = goal.plan_id.as_deref().filter(|_| goal.status == GoalStatus::Completed)
        else {
            return;
        };
        if promotion == Some(MemoryPromotion::Missing) {
            let advice = "if this work taught something that will matter again, keep it with `pota memory new`. \
                          Then add a `Memory promotion:` line to the plan, with the note's name or `none`";
            console::tell("Pota memory", advice);
        }
        let plans = IndexDir::open(self.workspace.store().root(), IndexKind::Plan)
            .and_then(|shelf| shelf.recall());
        let is_it = |listed: &ListedFile| {
            [&IndexKind::Plan.path(&listed.name), &listed.name]
                .iter()
                .any(|name| *name == plan.trim_start_matches("./"))
        };
        if let Some(listed) = plans.into_iter().flat_map(|plans| plans.files).find(is_it)
            && listed.standing == Some(PlanStatus::Active)
        {
            let command = pota_text::command_line(&["pota", "plan", "complete", &listed.name]);
            console::tell("Pota plan", format!("it is still under Active Plans; run `{command}`"));
        }
    }

    fn print(&self, result: &impl Serialize) -> Result<(), Failure> {
        if self.output.quiet { Ok(()) } else { console::json(result) }
    }
}

/// Where the goal stands, or what moves it on.
fn outlook(state: &State, survey: &TreeScan) -> String {
    let next = state.next_step(&survey.facts(state)).map(command_for).unwrap_or_default();
    match (state.goal().status, state.waivers().len()) {
        (GoalStatus::Active, _) => format!("next, run `{next}`"),
        (GoalStatus::Completed, 0) => "the goal is verified".to_owned(),
        (GoalStatus::Completed, waivers) => {
            format!(
                "the goal is finished with {}; tell the user, as `pota status` lists them",
                count(waivers, "waiver")
            )
        }
        (GoalStatus::Cancelled, _) => "the goal is cancelled, and not done".to_owned(),
        (status, _) => format!("the goal is {status}, and not done. `{next}` takes it up again"),
    }
}

fn ignore(surplus: impl IntoIterator<Item = String>) {
    let words: Vec<_> = surplus.into_iter().collect();
    if !words.is_empty() {
        console::warn(format!("these arguments were ignored: {}", names(&words, 4, 40)));
    }
}
