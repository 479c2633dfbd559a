//! `pota goal task`.

use pota_goal::{GateWaivers, Task, TaskId, TaskStatus};

use super::change::{self, GoalUpdate};
use crate::actor::Actor;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::workspace::Workspace;
use crate::{goal_audit, msg};

#[derive(Clone, Debug)]
pub enum TaskChange {
    Start,
    Complete(GateWaivers),
    Block {
        reason: String,
    },
    /// Puts the task back to pending.
    Release,
}

/// The task with this id, or else the first active one. It is `None` if there is no goal.
pub fn show_task(
    workspace: &Workspace,
    actor: &Actor,
    task: Option<&TaskId>,
) -> Result<Option<Task>, Error> {
    change::without_taking_over(workspace, actor, || {
        let Some(state) = workspace.store().load()? else { return Ok(None) };
        Ok(match task {
            Some(id) => Some(state.task(id)?.clone()),
            None => state.tasks_with(TaskStatus::Active).next().cloned(),
        })
    })
}

/// Changes `task`, or else the one task that is active.
pub fn change_task(
    workspace: &Workspace,
    actor: &Actor,
    task: Option<TaskId>,
    change: TaskChange,
) -> Result<Outcome<GoalUpdate>, Error> {
    change::not_for_workers(workspace, actor, || {
        let id = match (task, &change) {
            (Some(id), _) => id,
            (None, TaskChange::Start) => return Err(Error::usage(msg!(error_name_task_to_start))),
            (None, _) => change::task_or_active(None, &workspace.open_goal()?)?,
        };
        match change {
            TaskChange::Start => {
                change::apply(workspace, |state, now| state.activate_task(&id, now))
            }
            TaskChange::Release => {
                change::apply(workspace, |state, now| state.release_task(&id, now))
            }
            TaskChange::Block { reason } => {
                change::apply(workspace, |state, now| state.block_task(&id, &reason, now))
            }
            TaskChange::Complete(waivers) => complete_task(workspace, &id, &waivers),
        }
    })
}

pub(super) fn complete_task(
    workspace: &Workspace,
    id: &TaskId,
    waivers: &GateWaivers,
) -> Result<Outcome<GoalUpdate>, Error> {
    let state = workspace.open_goal()?;
    let scan = workspace.scan_for(&state, &[])?;
    let facts = goal_audit::audited_facts(workspace, &state, &scan)?;
    match workspace
        .store()
        .update(|state| state.complete_task(id, waivers, &facts, workspace.now()))
    {
        Ok(updated) => Ok(change::describe(workspace, updated, Some(&scan))),
        Err(error) => Err(change::explain_missing_pass(workspace, error.into())),
    }
}
