//! `pota restore`.

use camino::{Utf8Path, Utf8PathBuf};

use crate::checkpoints::{self, CheckpointRef};
use crate::error::Error;
use crate::msg;
use crate::outcome::Outcome;
use crate::restore::{self, RestoreMode, RestoreResult};
use crate::workspace::Workspace;

/// Puts `paths`, which are relative to `current`, back as the checkpoint has them.
pub fn restore(
    workspace: &Workspace,
    to: CheckpointRef,
    current: &Utf8Path,
    paths: &[Utf8PathBuf],
    mode: RestoreMode,
) -> Result<Outcome<RestoreResult>, Error> {
    let paths = restore::resolve_paths(workspace, current, paths)?;
    let result = restore::restore(workspace, to, &paths, mode)?;
    let count = result.written.len() + result.removed.len();
    let id = result.checkpoint;
    let next = match result.undo {
        _ if count == 0 && result.skipped.is_empty() => msg!(restore_nothing_differs, id),
        Some(undo) => msg!(restore_done, files = msg!(count_files, count), id, undo),
        None => msg!(restore_preview, files = msg!(count_files, count), id),
    };
    let mut warnings = Vec::from_iter(checkpoints::damage_warning(workspace));
    if !matches!(to, CheckpointRef::Id(_)) && checkpoints::open_goal_id(workspace).is_none() {
        warnings.push(msg!(restore_goal_ended, name = to.to_string()));
    }
    if !result.ignored.is_empty() {
        warnings.push(msg!(restore_ignored_then, paths = pota_text::names(&result.ignored, 4, 80)));
    }
    Ok(Outcome::new(result).with_warnings(warnings).with_next(next))
}
