//! Decides whether an attempt has completed its task. What the worker claims plays no part.

use pota_core::ops::goal::{self, Subject, TaskChange};
use pota_core::{Actor, ErrorCode, FailureSummary, Message};
use pota_goal::{GateWaivers, RunRequest, TaskId};

use crate::edits;
use crate::error::Error;
use crate::runner::Runner;
use crate::running_task::RunningTask;

pub(crate) enum AttemptOutcome {
    Completed,
    Failed(FailureSummary),
}

impl AttemptOutcome {
    /// A failure that has no output of a check to show.
    pub(crate) fn failed(headline: impl Into<Message>) -> Self {
        Self::Failed(FailureSummary { headline: headline.into(), output: String::new() })
    }
}

/// Runs all of the task's checks, and completes the task if they and the audit pass.
pub(crate) fn check_and_complete(runner: &Runner, id: &TaskId) -> Result<AttemptOutcome, Error> {
    let workspace = runner.workspace;
    // A check that is named runs again even if the worker has recorded a pass of it.
    let mut request = RunRequest::default();
    request.kinds = workspace.open_goal()?.task(id)?.required_evidence.clone();
    let subject = Subject::Task(Some(id.clone()));
    let verified =
        goal::verify(workspace, &Actor::Person, subject, &request, runner.execution(&mut ()));
    if runner.cancel.is_cancelled() {
        return Err(Error::Interrupted);
    }
    if let Err(error) = verified {
        return match error.code() {
            ErrorCode::CheckFailed(failure) => Ok(AttemptOutcome::Failed(failure.clone())),
            _ => Err(error.into()),
        };
    }
    let change = TaskChange::Complete(GateWaivers::default());
    match goal::change_task(workspace, &Actor::Person, Some(id.clone()), change) {
        Ok(_) => Ok(AttemptOutcome::Completed),
        Err(error) => match error.code() {
            ErrorCode::Refused(refusal) => Ok(AttemptOutcome::failed(refusal.to_string())),
            _ => Err(error.into()),
        },
    }
}

/// Like [`check_and_complete`], on a tree without the unfinished edits of `others`. Those edits
/// are put back afterwards, also after an error.
pub(crate) fn check_and_complete_without(
    runner: &Runner,
    id: &TaskId,
    others: &[&RunningTask],
) -> Result<AttemptOutcome, Error> {
    let mut to_put_back = Vec::new();
    let mut revert_and_check = || {
        for other in others {
            if let Some(undo) = edits::restore(runner, other.checkpoint, &other.scope)?.undo {
                to_put_back.push((undo, &other.scope));
            }
        }
        check_and_complete(runner, id)
    };
    let outcome = revert_and_check();
    for (undo, scope) in to_put_back {
        edits::restore(runner, undo, scope)?;
    }
    outcome
}
