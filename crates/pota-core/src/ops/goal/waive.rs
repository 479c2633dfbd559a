//! `pota goal waive`.

use pota_goal::State;

use super::change;
use crate::actor::Actor;
use crate::command::PotaCommand;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::workspace::Workspace;
use crate::{audit, msg, scan};

/// Accepts blocking findings of the open goal, or of the last completed one.
pub fn waive(
    workspace: &Workspace,
    actor: &Actor,
    ids: &[String],
    reason: &str,
) -> Result<Outcome<State>, Error> {
    change::not_for_workers(workspace, actor, || {
        let state = workspace.store().revisable()?;
        let scan = workspace.scan_for(&state, &[])?;
        let present = audit::audit_goal(workspace, &state, &scan)?.unwrap_or_default().findings;
        let mut findings = Vec::new();
        for id in ids {
            let Some(finding) = present.iter().find(|found| found.blocking && found.id == *id)
            else {
                let message = msg!(error_no_such_finding, id = pota_text::name(id, 40));
                return Err(Error::failed(message).with_hint(msg!(hint_finding_ids)));
            };
            findings.push(finding);
        }
        let waive_all = |state: &mut State| {
            findings.iter().try_for_each(|finding| state.waive(finding, reason, workspace.now()))
        };
        let state = workspace.store().revise(waive_all)?.state;
        let step = state.next_step(&scan::facts(&state, Some(&scan)));
        let command = step.map_or_else(PotaCommand::recheck, PotaCommand::for_step);
        Ok(Outcome::new(state).with_next(msg!(finding_waived, command)))
    })
}
