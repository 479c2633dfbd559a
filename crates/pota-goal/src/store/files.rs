//! Finds, locks and reads the files in a worktree's state folder.

use std::time::Duration;

use camino::Utf8Path;
use pota_fs::{Cause, Dir, Durability};

use super::error::StoreError;
use crate::State;
use crate::format::{self, FormatError, PLAIN_SCHEMA};

/// Holds the open goal. After a crash it may hold a goal that ended and was not archived.
pub(super) const STATE_FILE: &str = "state.json";
/// Holds the goal that ended last.
pub(super) const LAST_FILE: &str = "last.json";
pub(super) const READ_LIMIT: u64 = 64 << 20;
const LOCK_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Loaded {
    pub(super) state: State,
    /// The file's bytes, if they are in an older schema.
    original: Option<Vec<u8>>,
}

impl Loaded {
    pub(super) fn is_open(&self) -> bool {
        !self.state.goal.status.has_ended()
    }
}

pub(super) fn locked<T>(
    dir: &Dir,
    work: impl FnOnce() -> Result<T, StoreError>,
) -> Result<T, StoreError> {
    dir.with_lock("lock", LOCK_TIMEOUT, work).map_err(StoreError::writing)?
}

/// Reads the goal in the file `name`, if that file exists.
pub(super) fn read(dir: &Dir, name: &str) -> Result<Option<Loaded>, StoreError> {
    let path = dir.path().join(name);
    let bytes = match dir.read(name, READ_LIMIT) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => {
            log::debug!("there is no goal file at {path:?}");
            return Ok(None);
        }
        Err(error @ pota_fs::Error { cause: Cause::Io(_), .. }) => {
            return Err(StoreError::other(error));
        }
        Err(error) => return Err(StoreError::Corrupt { path, problem: error.cause.to_string() }),
    };
    match format::parse(&bytes) {
        Ok((state, schema)) => {
            log::debug!(
                "read {path:?}: goal {} is {}, at revision {}, and its owner is {:?}",
                state.goal.id,
                state.goal.status,
                state.revision,
                state.goal.owner_session_id
            );
            Ok(Some(Loaded { state, original: (schema < PLAIN_SCHEMA).then_some(bytes) }))
        }
        Err(FormatError::Newer { schema }) => Err(StoreError::Newer { path, schema }),
        Err(FormatError::Corrupt(problem)) => Err(StoreError::Corrupt { path, problem }),
    }
}

/// Keeps a copy of a goal that was stored in an older schema, before it is written in the new one.
pub(super) fn back_up_old_schema(dir: &Dir, loaded: &Loaded) -> Result<(), StoreError> {
    let Some(bytes) = &loaded.original else { return Ok(()) };
    let name = format!("{STATE_FILE}.{}.original", loaded.state.goal.id);
    dir.replace(&name, bytes, Durability::Synced).map_err(StoreError::writing)
}

/// Calls `visit` with the state folder of each worktree under `home`, and collects what it finds.
pub(super) fn collect_from_worktrees<T>(
    home: &Utf8Path,
    visit: impl Fn(&Dir) -> Result<Option<T>, StoreError>,
) -> Result<Vec<T>, StoreError> {
    let mut found = Vec::new();
    let Some(projects) = Dir::open(home, "projects".into()).map_err(StoreError::other)? else {
        return Ok(found);
    };
    for name in projects.names().map_err(StoreError::other)? {
        let Some(project) = subfolder(&projects, &name) else { continue };
        let Some(worktrees) = subfolder(&project, "worktrees") else { continue };
        for name in worktrees.names().map_err(StoreError::other)? {
            if let Some(dir) = subfolder(&worktrees, &name)
                && let Some(item) = visit(&dir)?
            {
                found.push(item);
            }
        }
    }
    Ok(found)
}

fn subfolder(dir: &Dir, name: &str) -> Option<Dir> {
    dir.child(name).unwrap_or_else(|error| {
        log::debug!("skipping an entry, since a link or a stray file holds no goal: {error}");
        None
    })
}
