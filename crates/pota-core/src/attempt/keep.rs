//! Keeps the files of an attempt that was not applied.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::{Checkout, Dir, Durability, NewFile, ScratchFolder};
use pota_goal::TaskId;

use super::changes::{Content, FileChange};
use crate::error::Error;
use crate::workspace::Workspace;

/// The folder of a worktree's state that has one folder for each such attempt.
const FOLDER: &str = "attempts";
const ATTEMPTS_KEPT: usize = 500;

/// Returns a new folder. Its `files` has the written files, and `removed.txt` lists the others.
pub(super) fn keep(
    checkout: &Workspace,
    tree: &Utf8Path,
    task: &TaskId,
    changes: &[FileChange],
) -> Result<Utf8PathBuf, Error> {
    let attempts = checkout.state_dir()?.create_child(FOLDER)?;
    let dir =
        attempts.with_lock("lock", checkout.lock_timeout(), || add_folder(&attempts, task))??;
    let files = dir.create_child("files")?;
    let folder = Checkout::open(files.path())?;
    let mut removed = Vec::new();
    for FileChange { path, content, .. } in changes {
        let put = |kind, bytes| {
            let new = NewFile { kind, bytes, mode: None, folder_mode: &|_| None };
            folder.put(path, new, None).map_err(|error| folder.error("write", path, error))
        };
        match content {
            Content::Removed => removed.extend([path, &b"\n"[..]].concat()),
            Content::Written(kind, bytes) => put(*kind, bytes)?,
            Content::Unread => {
                // The empty file brings the folders above it, and the large one is moved over it.
                put(pota_fs::FileKind::File, b"")?;
                let from = tree.as_std_path().join(OsStr::from_bytes(path));
                let moved = std::fs::rename(from, folder.absolute(path));
                moved.map_err(|error| folder.error("write", path, error))?;
            }
        }
    }
    if !removed.is_empty() {
        dir.replace("removed.txt", &removed, Durability::Cached)?;
    }
    Ok(dir.path().to_owned())
}

/// The folders are numbered in the order in which they were added, and the oldest make room.
fn add_folder(attempts: &Dir, task: &TaskId) -> Result<Dir, pota_fs::Error> {
    let mut numbered: Vec<(u64, String)> = Vec::new();
    for name in attempts.names()? {
        if let Some(Ok(number)) = name.split('-').next().map(str::parse) {
            numbered.push((number, name));
        }
    }
    numbered.sort();
    for (_, name) in numbered.iter().rev().skip(ATTEMPTS_KEPT - 1) {
        ScratchFolder::of(attempts)?.remove_all(name.as_bytes())?;
    }
    let number = numbered.last().map_or(1, |(number, _)| number.saturating_add(1));
    let task: String = task.as_str().chars().filter(char::is_ascii_alphanumeric).take(40).collect();
    attempts.create_child(&format!("{number}-{task}"))
}
