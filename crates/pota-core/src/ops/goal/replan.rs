//! `pota goal replan`.

use pota_goal::TaskSpec;

use super::change::{self, GoalUpdate};
use super::plan_checks;
use crate::actor::Actor;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::workspace::Workspace;

/// Replaces the tasks that are not completed. Dropping a check that has failed needs a `reason`.
pub fn replan(
    workspace: &Workspace,
    actor: &Actor,
    tasks: &[TaskSpec],
    reason: Option<&str>,
) -> Result<Outcome<GoalUpdate>, Error> {
    change::not_for_workers(workspace, actor, || {
        plan_checks::refuse_bad_commands(tasks, &[])?;
        let warnings = plan_checks::validate_settings(workspace, &workspace.open_goal()?, tasks)?;
        let outcome = change::apply(workspace, |state, now| state.replan(tasks, reason, now))?;
        Ok(outcome.with_warnings(warnings))
    })
}
