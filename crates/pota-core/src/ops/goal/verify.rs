//! `pota goal verify`.

use indexmap::IndexSet;
use pota_goal::{
    CheckKind, Fingerprint, Receipt, RunOutcome, RunRequest, Scope, State, Target, TaskId,
};
use serde::Serialize;

use super::change::{self, Subject};
use super::failure;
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
        if let Some(failed) = recorded.batch.first_failure() {
            let retry = PotaCommand::verify(&failed.run.order.targets[0]);
            return Err(failure::failed(failed, &recorded.state, retry));
        }
        let passed = failure::passed(&recorded.batch.runs);
        let next = Message::join([passed, next_after_pass(recorded)?], "; ");
        Ok(Outcome::new(newest_passes(recorded, request)?).with_next(next))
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
                    let retry = PotaCommand::verify(target);
                    return Err(failure::failed(finished, &recorded.state, retry));
                }
            }
        }
        let Some(first) = failures.first() else {
            return Err(Error::failed(msg!(error_no_failure)).with_hint(msg!(hint_no_failure)));
        };
        let command = PotaCommand::verify(&first.run.order.targets[0]);
        let is_of_a_failure =
            |receipt: &&Receipt| failures.iter().any(|failed| failed.run.log == receipt.log);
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
        let warnings = unrequired_kinds(required_kinds(&state, task.as_ref())?, request);
        let recorded = run(workspace, state, task, request, expectation, &mut execution);
        match recorded.and_then(|recorded| judge(&recorded)) {
            Ok(outcome) => Ok(outcome.with_warnings(warnings)),
            Err(error) => Err(error.with_warnings(warnings)),
        }
    })
}

fn run(
    workspace: &Workspace,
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
    let batch = Batch { state: &state, runs, expectation, reason: request.amend.as_deref() };
    batch.refuse_hollow_commands()?;
    let batch = batch.run(workspace, scan, execution)?;
    let state = batch.store(workspace, &state)?;
    Ok(Recorded { task, state, batch })
}

fn required_kinds<'a>(state: &'a State, task: Option<&TaskId>) -> Result<&'a [CheckKind], Error> {
    Ok(match task {
        Some(id) => &state.task(id)?.required_evidence,
        None => &state.goal().required_evidence,
    })
}

fn unrequired_kinds(required: &[CheckKind], request: &RunRequest) -> Vec<Message> {
    let warn = |kind: &CheckKind| {
        let required = pota_text::names(required, 6, 64);
        msg!(check_not_required, kind = kind.to_string(), required)
    };
    request.kinds.iter().filter(|kind| !required.contains(kind)).map(warn).collect()
}

fn next_after_pass(Recorded { task, state, batch }: &Recorded) -> Result<Message, Error> {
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
    let Recorded { task, state, batch } = recorded;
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
