//! `pota goal brief`.

use pota_goal::{ModelHost, Step, TaskId, TaskStatus};

use super::change;
use crate::actor::Actor;
use crate::brief::Brief;
use crate::command::PotaCommand;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::workspace::Workspace;
use crate::{models, msg};

/// What to tell the agent that is to do `task`, with the models of `host` or else of the actor's.
pub fn brief(
    workspace: &Workspace,
    actor: &Actor,
    task: Option<TaskId>,
    host: Option<ModelHost>,
) -> Result<Outcome<Brief>, Error> {
    change::for_anyone(workspace, || {
        let state = workspace.open_goal()?;
        let task = state.task(&change::task_or_active(task, &state)?)?;
        let host = host.or_else(|| models::model_host(actor.host()?));
        let brief = crate::brief::brief(workspace, &state, task, host);
        let model = brief.routing.model.as_deref().unwrap_or("inherited");
        let next = msg!(brief_dispatch, model, effort = brief.routing.effort.to_string());
        let mut outcome = Outcome::new(brief).with_next(next);
        if task.status != TaskStatus::Active {
            outcome.warnings.push(msg!(
                brief_task_not_active,
                task = task.id.to_string(),
                status = task.status.to_string(),
                command = PotaCommand::for_step(Step::Activate(&task.id)),
            ));
        }
        Ok(outcome)
    })
}
