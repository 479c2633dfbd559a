//! `pota goal receipt`.

use pota_goal::{CheckKind, Declaration, EvidencePolicy, Timestamp};

use super::change::{self, GoalUpdate, Subject};
use crate::actor::Actor;
use crate::error::Error;
use crate::msg;
use crate::outcome::Outcome;
use crate::workspace::Workspace;

/// A run that the agent says it made.
#[derive(Clone, Debug)]
pub struct DeclaredPass {
    pub subject: Subject,
    pub kind: CheckKind,
    pub command: String,
    pub exit_code: i32,
    pub timestamp: Option<Timestamp>,
    /// If this is given, the open goal has to have this id.
    pub goal_id: Option<String>,
    /// If this is given, the open goal has to have this plan.
    pub plan: Option<String>,
}

/// Records a pass on the agent's word. It counts only under the `declared` evidence policy.
pub fn receipt(
    workspace: &Workspace,
    actor: &Actor,
    pass: DeclaredPass,
) -> Result<Outcome<GoalUpdate>, Error> {
    change::not_for_workers(workspace, actor, || {
        if pass.exit_code != 0 {
            return Err(Error::failed(msg!(error_receipt_not_a_pass)));
        }
        let state = workspace.open_goal()?;
        let goal = state.goal();
        let is_other_goal = pass.goal_id.is_some_and(|id| id != goal.id.as_str());
        if is_other_goal || (pass.plan.is_some() && pass.plan != goal.plan_id) {
            return Err(Error::failed(msg!(error_receipt_other_goal)));
        }
        let mut declaration =
            Declaration::new(pass.subject.resolve(&state)?, pass.kind, pass.command);
        declaration.timestamp = pass.timestamp;
        let mut outcome = change::apply(workspace, |state, now| state.declare(&declaration, now))?;
        if goal.evidence_policy != EvidencePolicy::Declared {
            outcome.warnings.push(msg!(receipt_proves_nothing));
        }
        Ok(outcome)
    })
}
