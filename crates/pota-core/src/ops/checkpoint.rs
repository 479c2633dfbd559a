//! `pota checkpoint`.

use crate::checkpoints::{self, Checkpoint, CheckpointKind};
use crate::error::Error;
use crate::outcome::Outcome;
use crate::workspace::Workspace;

pub use crate::checkpoints::list;

/// Takes a snapshot of the tree as it is.
pub fn take(workspace: &Workspace, note: Option<&str>) -> Result<Outcome<Checkpoint>, Error> {
    let state = workspace.store().load().unwrap_or_else(|error| {
        log::debug!("the checkpoint is taken without the goal's id: {error}");
        None
    });
    let goal_id = state.as_ref().map(|state| &state.goal().id);
    let note = note.map(|note| pota_text::clip(note, 500));
    let scan = workspace.scan()?;
    let checkpoint = checkpoints::take(workspace, &scan, CheckpointKind::Manual, goal_id, note)?;
    let warning = checkpoint.omission_warning();
    Ok(Outcome::new(checkpoint).with_warnings(warning))
}
