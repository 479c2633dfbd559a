//! `pota goal claim`, `pause`, `resume`, `block` and `cancel`, each of which is one rule of `pota-goal`.

use pota_fs::ok_or_log;
use pota_goal::{Refusal, State, Timestamp};

use super::change::{self, GoalUpdate};
use crate::actor::Actor;
use crate::change::observe::observe_now;
use crate::change::trigger::Trigger;
use crate::error::Error;
use crate::msg;
use crate::outcome::Outcome;
use crate::session_worktrees;
use crate::workspace::Workspace;

type Changed = Result<Outcome<GoalUpdate>, Error>;

/// Makes `session`, or else the actor's session, the one that hooks hold to the goal.
pub fn claim(workspace: &Workspace, actor: &Actor, session: Option<&str>) -> Changed {
    change::not_for_workers(workspace, actor, || {
        let session = session.or(actor.session_id());
        let session = session.ok_or_else(|| Error::usage(msg!(error_no_session)))?;
        let claimed = change::apply(workspace, |state, now| state.claim(session, now))?;
        session_worktrees::remember(workspace.store(), session);
        Ok(claimed)
    })
}

pub fn pause(workspace: &Workspace, actor: &Actor, reason: Option<&str>) -> Changed {
    transition(workspace, actor, |state, now| state.pause(reason, now))
}

pub fn resume(workspace: &Workspace, actor: &Actor) -> Changed {
    transition(workspace, actor, State::resume)
}

pub fn block(workspace: &Workspace, actor: &Actor, reason: &str) -> Changed {
    transition(workspace, actor, |state, now| state.block(reason, now))
}

pub fn cancel(workspace: &Workspace, actor: &Actor, reason: Option<&str>) -> Changed {
    // What was changed under the goal is recorded while it is still known to be the agent's.
    if !actor.is_worker() && workspace.store().load().is_ok_and(|goal| goal.is_some()) {
        let observed = observe_now(workspace, Trigger::Command(actor));
        ok_or_log(observed, "a goal can be cancelled even if the tree cannot be read");
    }
    transition(workspace, actor, |state, now| state.cancel(reason, now))
}

fn transition(
    workspace: &Workspace,
    actor: &Actor,
    change: impl FnOnce(&mut State, Timestamp) -> Result<(), Refusal>,
) -> Changed {
    change::not_for_workers(workspace, actor, || change::apply(workspace, change))
}
