//! Runs a task's checks. What the worker claims plays no part.

use pota_core::ops::goal::{self, Subject};
use pota_core::{Actor, ErrorCode, FailureSummary, Message, Workspace};
use pota_goal::{RunRequest, TaskId};

use crate::error::Error;
use crate::event::EventKind;
use crate::runner::Runner;

/// Runs all of the task's checks in `workspace`, and returns the failure if there is one.
pub(crate) fn run(
    runner: &Runner,
    workspace: &Workspace,
    id: &TaskId,
) -> Result<Option<FailureSummary>, Error> {
    runner.emit(EventKind::Checking, Some(id), Message::default());
    // A check that is named runs again even if the worker has recorded a pass of it.
    let mut request = RunRequest::default();
    request.kinds = workspace.open_goal()?.task(id)?.required_evidence.clone();
    let subject = Subject::Task(Some(id.clone()));
    let verified =
        goal::verify(workspace, &Actor::Person, subject, &request, runner.execution(&mut ()));
    if runner.cancel.is_cancelled() {
        return Err(Error::Interrupted);
    }
    let Err(error) = verified else { return Ok(None) };
    match error.code() {
        ErrorCode::CheckFailed(failure) => Ok(Some(failure.clone())),
        _ => Err(error.into()),
    }
}
