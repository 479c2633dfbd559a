//! Finds the edits that were made while a task ran, and takes them out of the tree.

use pota_core::checkpoints::CheckpointRef;
use pota_core::restore::{self, RestoreMode, RestoreResult};
use pota_core::{Message, msg};
use pota_goal::TreePath;
use pota_text::names;

use crate::error::Error;
use crate::event::EventKind;
use crate::runner::Runner;
use crate::running_task::RunningTask;

/// The files that differ from before the task's first attempt, except plans, notes and the files
/// that were already there and ignored.
pub(crate) fn changed_paths(runner: &Runner, task: &RunningTask) -> Result<Vec<TreePath>, Error> {
    let comparison = restore::compare(runner.workspace, CheckpointRef::Id(task.checkpoint), &[])?;
    let mut paths = Vec::new();
    for difference in &comparison.files.differences {
        if difference.is_note_or_plan() || comparison.files.was_left_out(difference) {
            continue;
        }
        let name = difference.name();
        match name.parse() {
            Ok(path) => paths.push(path),
            Err(error) => log::debug!("no scope can name {name:?}, so it is left alone: {error}"),
        }
    }
    Ok(paths)
}

/// Puts `paths` back as they were before the task's first attempt. If that changed any file, the
/// result tells the user how to get the edits back.
pub(crate) fn set_aside(
    runner: &Runner,
    task: &RunningTask,
    paths: &[TreePath],
) -> Result<Option<Message>, Error> {
    let restored = restore(runner, task.checkpoint, paths)?;
    let files = [restored.written, restored.removed].concat();
    let Some(checkpoint) = restored.undo else { return Ok(None) };
    if files.is_empty() {
        return Ok(None);
    }
    let notice = msg!(run_edits_set_aside, paths = names(&files, 4, 80), checkpoint);
    runner.emit(EventKind::SetAside, Some(&task.id), notice.clone());
    Ok(Some(notice))
}

/// Empty `paths` mean the whole tree.
pub(crate) fn restore(
    runner: &Runner,
    checkpoint: u64,
    paths: &[TreePath],
) -> Result<RestoreResult, Error> {
    let checkpoint = CheckpointRef::Id(checkpoint);
    Ok(restore::restore(runner.workspace, checkpoint, paths, RestoreMode::Apply)?)
}
