//! `pota goal complete`.

use pota_goal::Coverage;

use super::change::{self, GoalUpdate};
use crate::actor::Actor;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::workspace::Workspace;
use crate::{goal_audit, goal_checks};

/// Completes a goal whose checks have all passed on the tree as it is. It runs nothing.
pub fn complete(workspace: &Workspace, actor: &Actor) -> Result<Outcome<GoalUpdate>, Error> {
    change::not_for_workers(workspace, actor, || {
        let state = workspace.open_goal()?;
        let scan = workspace.scan_for(&state, &[])?;
        let facts = goal_audit::audited_facts(workspace, &state, &scan)?;
        goal_checks::save_manifest(workspace, &scan, &Coverage::default());
        change::apply(workspace, |state, now| state.complete(&facts, now))
            .map_err(|error| change::explain_missing_pass(workspace, error))
    })
}
