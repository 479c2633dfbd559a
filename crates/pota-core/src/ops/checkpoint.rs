//! `pota checkpoint`.

use crate::checkpoints::{self, Checkpoint, CheckpointKind};
use crate::error::Error;
use crate::outcome::Outcome;
use crate::workspace::Workspace;

/// The checkpoints, oldest first.
pub fn list(workspace: &Workspace) -> Result<Outcome<Vec<Checkpoint>>, Error> {
    let all = checkpoints::list(workspace)?;
    Ok(Outcome::new(all).with_warnings(checkpoints::damage_warning(workspace)))
}

/// Takes a snapshot of the tree as it is.
pub fn take(workspace: &Workspace, note: Option<&str>) -> Result<Outcome<Checkpoint>, Error> {
    let goal_id = checkpoints::open_goal_id(workspace);
    let note = note.map(|note| pota_text::clip(note, 500));
    let scan = workspace.scan()?;
    let checkpoint =
        checkpoints::take(workspace, &scan, CheckpointKind::Manual, goal_id.as_ref(), note)?;
    let warning = checkpoint.omission_warning();
    Ok(Outcome::new(checkpoint)
        .with_warnings(warning)
        .with_warnings(checkpoints::damage_warning(workspace)))
}
