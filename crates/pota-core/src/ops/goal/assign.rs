//! `pota goal assign`.

use pota_goal::{Assignment, TaskId};

use super::change::{self, GoalUpdate};
use crate::actor::Actor;
use crate::error::Error;
use crate::message::Message;
use crate::outcome::Outcome;
use crate::workspace::Workspace;

/// Records which agent has a task, with which model and effort.
pub fn assign(
    workspace: &Workspace,
    actor: &Actor,
    task: &TaskId,
    assignment: &Assignment,
) -> Result<Outcome<GoalUpdate>, Error> {
    change::not_for_workers(workspace, actor, || {
        let store = workspace.store();
        let updated = store.update(|state| state.assign(task, assignment, workspace.now()))?;
        let warnings: Vec<Message> =
            updated.value.iter().map(|warning| warning.to_string().into()).collect();
        Ok(change::describe(workspace, updated, None).with_warnings(warnings))
    })
}
