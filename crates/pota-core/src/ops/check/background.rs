//! Runs `pota check` in a process that outlives the command that started it.
//!
//! The starter locks a file and makes it the new process's stdin, so the lock is held from before
//! the starter returns until that process ends, however it ends. The process removes the file when
//! it has finished. A file that nobody holds is therefore the trace of a run that was killed.

use std::process::Command;
use std::time::Duration;

use pota_exec::CancelToken;
use pota_fs::{Cause, Dir};

use crate::error::{Error, ErrorCode};
use crate::message::Message;
use crate::msg;
use crate::workspace::Workspace;

const MARKER: &str = "background";
const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub enum BackgroundStart {
    Started,
    AlreadyRunning,
    /// Nothing was started, for this reason. The caller runs the checks itself.
    Impossible(Message),
}

/// Starts `command`, which has to be a `pota check` that knows that it is in the background.
pub fn start_in_background(
    workspace: &Workspace,
    command: Command,
) -> Result<BackgroundStart, Error> {
    if pota_exec::ends_with_its_sandbox() {
        return Ok(BackgroundStart::Impossible(msg!(background_ends_with_sandbox)));
    }
    let created = workspace.result_store().create_folder().and_then(|folder| {
        if folder.contains(MARKER) {
            folder.with_lock(MARKER, Duration::ZERO, || folder.remove(MARKER))??;
        }
        folder.create_file(MARKER)
    });
    let marker = match created {
        Ok(marker) => marker,
        Err(error) if matches!(error.cause, Cause::Busy) => {
            return Ok(BackgroundStart::AlreadyRunning);
        }
        Err(error) => {
            let error = error.to_string();
            return Ok(BackgroundStart::Impossible(msg!(background_cannot_store, error)));
        }
    };
    let started = marker.lock().and_then(|()| pota_exec::detach_with_input(command, marker.into()));
    started.map_err(|error| Error::failed(msg!(error_background, error = error.to_string())))?;
    Ok(BackgroundStart::Started)
}

/// Waits for a run in the background, if there is one, and calls `on_wait` when the wait begins.
/// It returns a warning if that run was killed.
pub fn await_background(
    workspace: &Workspace,
    cancel: &CancelToken,
    on_wait: &mut dyn FnMut(),
) -> Result<Option<Message>, Error> {
    let Some(folder) = workspace.result_store().existing_folder() else { return Ok(None) };
    let mut is_waiting = false;
    while folder.contains(MARKER) {
        if cancel.is_cancelled() {
            let error = Error::new(ErrorCode::Interrupted, msg!(error_wait_interrupted));
            return Err(error.with_hint(msg!(hint_wait_again)));
        }
        match folder.with_lock(MARKER, POLL_INTERVAL, || remove_if_left(&folder)) {
            Ok(true) => return Ok(Some(msg!(background_was_killed))),
            Ok(false) => break,
            Err(error) if matches!(error.cause, Cause::Busy) => {}
            Err(error) => {
                log::debug!("the run in the background cannot be awaited: {error}");
                break;
            }
        }
        if !is_waiting {
            on_wait();
            is_waiting = true;
        }
    }
    Ok(None)
}

pub(super) fn mark_finished(workspace: &Workspace) {
    if let Some(folder) = workspace.result_store().existing_folder() {
        remove_if_left(&folder);
    }
}

/// Returns whether the marker was still there.
fn remove_if_left(folder: &Dir) -> bool {
    let was_left = folder.contains(MARKER);
    if let Err(error) = folder.remove(MARKER) {
        log::debug!("the next run will take the one in the background for killed: {error}");
    }
    was_left
}
