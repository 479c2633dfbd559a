//! `pota goal verify`.

use indexmap::IndexSet;
use pota_goal::{
    CheckKind, Fingerprint, GateWaivers, Receipt, Run, RunOutcome, RunRequest, Scope, State, Step,
    Target, TaskId,
};
use serde::Serialize;

use super::change::{self, Subject};
use super::{failure, plan_checks, task};
use crate::actor::Actor;
use crate::command::PotaCommand;
use crate::error::Error;
use crate::goal_checks::{Batch, Execution, Expectation, FinishedBatch};
use crate::message::Message;
use crate::outcome::Outcome;
use crate::workspace::Workspace;
use crate::{msg, scan, wording};

/// The part of a receipt that `verify` prints.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    id: String,
    scope: Scope,
    kind: CheckKind,
    exit_code: Option<i32>,
    output_digest: Option<String>,
    workspace_fingerprint: Option<Fingerprint>,
}

#[derive(Debug)]
pub struct ExpectedFailures {
    pub runs: Vec<RunSummary>,
    /// For each failure, its command and the end of its output.
    pub accounts: Vec<Message>,
}

/// The runs of one call, after they have been recorded.
struct Recorded {
    task: Option<TaskId>,
    state: State,
    batch: FinishedBatch,
    is_worker: bool,
}

/// Runs the checks of a task, or the final ones. It is an error unless all of them pass.
pub fn verify(
    workspace: &Workspace,
    actor: &Actor,
    subject: Subject,
    request: &RunRequest,
    execution: Execution,
) -> Result<Outcome<Vec<RunSummary>>, Error> {
    run_and_judge(workspace, actor, subject, request, Expectation::Pass, execution, |recorded| {
        recorded.ensure_passed()?;
        let passed = failure::passed(&recorded.batch.runs);
        let next = Message::join([passed, next_after_pass(recorded)?], "; ");
        Ok(Outcome::new(newest_passes(recorded, request)?).with_next(next))
    })
}

/// Like [`verify`]. If the checks pass, it also completes the task, which activates the next.
pub fn verify_and_complete(
    workspace: &Workspace,
    actor: &Actor,
    task: Option<TaskId>,
    request: &RunRequest,
    waivers: &GateWaivers,
    execution: Execution,
) -> Result<Outcome<Vec<RunSummary>>, Error> {
    let subject = Subject::Task(task);
    // A worker may well follow a hint that was written for the goal's owner.
    if actor.is_worker() || workspace.worker_tree().is_some() {
        let outcome = verify(workspace, actor, subject, request, execution)?;
        return Ok(outcome.with_warnings([msg!(worker_does_not_complete)]));
    }
    run_and_judge(workspace, actor, subject, request, Expectation::Pass, execution, |recorded| {
        recorded.ensure_passed()?;
        let id = recorded.task.as_ref().expect("the subject is a task");
        let completed = task::complete_task(workspace, id, waivers)?;
        let next = [
            failure::passed(&recorded.batch.runs),
            msg!(task_is_completed, task = id.to_string()),
            completed.next.into(),
        ];
        Ok(Outcome::new(newest_passes(recorded, request)?)
            .with_warnings(completed.warnings)
            .with_next(Message::join(next, "; ")))
    })
}

/// Runs the checks before the change that is to make them pass. It is an error unless one fails.
pub fn expect_failure(
    workspace: &Workspace,
    actor: &Actor,
    subject: Subject,
    request: &RunRequest,
    execution: Execution,
) -> Result<Outcome<ExpectedFailures>, Error> {
    run_and_judge(workspace, actor, subject, request, Expectation::Fail, execution, |recorded| {
        let mut failures = Vec::new();
        let mut warnings = Vec::new();
        for finished in &recorded.batch.runs {
            let target = &finished.run.order.targets[0];
            match finished.run.outcome {
                RunOutcome::Failed => failures.push(finished),
                RunOutcome::Passed => {
                    warnings.push(msg!(check_passes_already, target = target.to_string()));
                }
                _ => {
                    let retry = recorded.command_for(target);
                    return Err(failure::failed(finished, &recorded.state, retry));
                }
            }
        }
        let Some(first) = failures.first() else {
            return Err(Error::failed(msg!(error_no_failure)).with_hint(msg!(hint_no_failure)));
        };
        let command = recorded.command_for(&first.run.order.targets[0]);
        let is_of_a_failure = |receipt: &&Receipt| {
            let is_same = |run: &Run| run.log == receipt.log && run.ended_at == receipt.timestamp;
            failures.iter().any(|failed| is_same(&failed.run))
        };
        let receipts = recorded.state.receipts().iter().filter(is_of_a_failure);
        let expected = ExpectedFailures {
            runs: receipts.map(RunSummary::of).collect(),
            accounts: failures.iter().map(|failed| failure::failed_as_expected(failed)).collect(),
        };
        let next = msg!(check_make_the_change, command);
        Ok(Outcome::new(expected).with_warnings(warnings).with_next(next))
    })
}

/// Checks the parts of a request that depend on the tree, and leaves `--amend` in it only if there
/// is a command to change to. Otherwise that reason is for keeping a command that seems hollow.
pub(super) fn prepare(workspace: &Workspace, request: &RunRequest) -> Result<RunRequest, Error> {
    workspace.store().ensure_writable()?;
    if let Some(argv) = &request.argv {
        plan_checks::refuse_shell_operator(argv)?;
    }
    if let Some(path) = request.watch.iter().find(|path| !workspace.tree().contains(path.as_str()))
    {
        let message = msg!(error_watch_missing, path = path.to_string());
        return Err(Error::failed(message).with_hint(msg!(hint_path_from_root)));
    }
    let mut prepared = request.clone();
    if prepared.argv.is_none() {
        prepared.amend = None;
    }
    Ok(prepared)
}

/// Runs and records the checks, and lets `judge` say what came of them.
fn run_and_judge<T>(
    workspace: &Workspace,
    actor: &Actor,
    subject: Subject,
    request: &RunRequest,
    expectation: Expectation,
    mut execution: Execution,
    judge: impl FnOnce(&Recorded) -> Result<Outcome<T>, Error>,
) -> Result<Outcome<T>, Error> {
    if request.amend.is_some() {
        actor.refuse_worker(msg!(error_worker_changes_goal))?;
    }
    change::for_anyone(workspace, || {
        crate::ownership::take_over_if_successor(workspace, actor)?;
        let state = workspace.open_goal()?;
        let task = subject.resolve(&state)?;
        let warnings = unrequired_kinds(&state, task.as_ref(), request)?;
        let recorded = run(workspace, actor, state, task, request, expectation, &mut execution);
        match recorded.and_then(|recorded| judge(&recorded)) {
            Ok(outcome) => Ok(outcome.with_warnings(warnings)),
            Err(error) => Err(error.with_warnings(warnings)),
        }
    })
}

fn run(
    workspace: &Workspace,
    actor: &Actor,
    state: State,
    task: Option<TaskId>,
    request: &RunRequest,
    expectation: Expectation,
    execution: &mut Execution,
) -> Result<Recorded, Error> {
    let prepared = prepare(workspace, request)?;
    let scan = workspace.scan_for(&state, &[])?;
    let facts = scan::facts(&state, Some(&scan));
    let runs = match &task {
        Some(task) => state.orders_for_task(task, &prepared, &facts)?,
        None => state.orders_for_goal(&prepared, &facts)?,
    };
    let is_worker = actor.is_worker();
    let force = is_worker || !request.kinds.is_empty();
    let batch = Batch { state: &state, runs, expectation, reason: request.amend.as_deref(), force };
    batch.refuse_hollow_commands()?;
    let batch = batch.run(workspace, scan, execution)?;
    let state = batch.store(workspace, &state)?;
    Ok(Recorded { task, state, batch, is_worker })
}

fn required_kinds<'a>(state: &'a State, task: Option<&TaskId>) -> Result<&'a [CheckKind], Error> {
    Ok(match task {
        Some(id) => &state.task(id)?.required_evidence,
        None => &state.goal().required_evidence,
    })
}

fn unrequired_kinds(
    state: &State,
    task: Option<&TaskId>,
    request: &RunRequest,
) -> Result<Vec<Message>, Error> {
    let labels: Vec<_> = required_kinds(state, task)?.iter().map(CheckKind::label).collect();
    let task = task.map(|id| state.task(id)).transpose()?;
    let mut warnings = Vec::new();
    for kind in request.kinds.iter().filter(|kind| !state.would_require(task, kind)) {
        let required = pota_text::names(&labels, 6, 64);
        warnings.push(msg!(check_not_required, kind = kind.safe_label(200), required));
    }
    Ok(warnings)
}

fn next_after_pass(recorded: &Recorded) -> Result<Message, Error> {
    let Recorded { task, state, batch, .. } = recorded;
    let active = state.queue().active;
    // Beside other tasks, the goal's next step may be about another task than the caller's.
    if let Some(id) = task
        && active.len() > 1
        && active.contains(&id)
    {
        let step = state.next_step_for(state.task(id)?, &scan::facts(state, Some(&batch.scan)));
        return Ok(msg!(goal_next, command = PotaCommand::for_step(step)));
    }
    Ok(wording::goal_position(state, Some(&batch.scan)))
}

/// The passes of the kinds that were named, or else of those that ran, or else of all required ones.
fn newest_passes(recorded: &Recorded, request: &RunRequest) -> Result<Vec<RunSummary>, Error> {
    let Recorded { task, state, batch, .. } = recorded;
    let mut kinds: IndexSet<_> = request.kinds.iter().collect();
    if kinds.is_empty() {
        let ran: Vec<&Target> =
            batch.runs.iter().flat_map(|finished| &finished.run.order.targets).collect();
        for kind in required_kinds(state, task.as_ref())? {
            if ran.is_empty() || ran.iter().any(|ran| ran.kind == *kind && ran.task == *task) {
                kinds.insert(kind);
            }
        }
    }
    let newest = |kind: &CheckKind| {
        state.receipts().iter().rfind(|receipt| receipt.task_id == *task && receipt.kind == *kind)
    };
    Ok(kinds.into_iter().filter_map(newest).map(RunSummary::of).collect())
}

impl Recorded {
    fn ensure_passed(&self) -> Result<(), Error> {
        let Some(failed) = self.batch.first_failure() else { return Ok(()) };
        Err(failure::failed(failed, &self.state, self.command_for(&failed.run.order.targets[0])))
    }

    /// The command that runs the target again. A task that was given to an agent is completed by
    /// whoever gave it.
    fn command_for(&self, target: &Target) -> PotaCommand {
        let is_assigned = |id| self.state.task(id).is_ok_and(|it| it.assigned_agent_id.is_some());
        match &target.task {
            Some(id) if self.is_worker || is_assigned(id) => {
                PotaCommand::for_worker(Step::Verify(id))
            }
            _ => PotaCommand::verify(target),
        }
    }
}

impl RunSummary {
    fn of(receipt: &Receipt) -> Self {
        Self {
            id: receipt.id.clone(),
            scope: receipt.scope,
            kind: receipt.kind.clone(),
            exit_code: receipt.exit_code,
            output_digest: receipt.output_digest.clone(),
            workspace_fingerprint: receipt.workspace_fingerprint.clone(),
        }
    }
}
