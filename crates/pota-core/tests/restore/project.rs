//! A project in which checkpoints are taken and restored.

use std::time::SystemTime;

use camino::Utf8PathBuf;
use pota_core::checkpoints::CheckpointRef;
use pota_core::restore::{RestoreMode, RestoreResult};
use pota_core::{Context, Error, Workspace, ops};
use pota_testkit::{DirSnapshot, Scratch};

/// Takes away every blob that only amended commits or the index ever had.
pub(crate) const PRUNE: &str = "git reflog expire --expire=now --all && git gc -q --prune=now";

pub(crate) fn workspace(scratch: &Scratch) -> Workspace {
    let environment = scratch.variables().collect();
    let context = Context { environment, clock: SystemTime::now, has_terminal: false };
    Workspace::find(context, &scratch.root()).unwrap()
}

pub(crate) fn checkpoint(scratch: &Scratch) -> u64 {
    ops::checkpoint::take(&workspace(scratch), None).unwrap().value.id
}

pub(crate) fn try_restore(
    scratch: &Scratch,
    id: u64,
    paths: &[&str],
    mode: RestoreMode,
) -> Result<RestoreResult, Error> {
    let paths: Vec<_> = paths.iter().map(Utf8PathBuf::from).collect();
    let to = CheckpointRef::Id(id);
    Ok(ops::restore::restore(&workspace(scratch), to, &scratch.root(), &paths, mode)?.value)
}

pub(crate) fn restore(scratch: &Scratch, id: u64, paths: &[&str]) -> RestoreResult {
    try_restore(scratch, id, paths, RestoreMode::Apply).unwrap()
}

pub(crate) fn picture(scratch: &Scratch) -> DirSnapshot {
    DirSnapshot::of(&scratch.root()).without(".git")
}

/// Lets the file times of the next write differ from those of the last, so that git's index and
/// pota's cache are trusted.
pub(crate) fn settle() {
    std::thread::sleep(std::time::Duration::from_millis(60));
}
