//! Handles goals that cannot be read. They are renamed, never deleted, and never count as done.

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::Dir;

use super::files::{LAST_FILE, STATE_FILE, collect_from_worktrees, locked, read};
use super::{Store, StoreError};
use crate::Timestamp;

impl Store {
    /// Renames a corrupt goal out of the way, and returns where it went. Anything else is left alone.
    pub fn set_aside(&self, now: Timestamp) -> Result<Option<Utf8PathBuf>, StoreError> {
        let Some(dir) = self.dir()? else { return Ok(None) };
        set_aside(&dir, now)
    }

    /// The corrupt goals of every worktree under `home`.
    #[doc(hidden)]
    pub fn corrupt_files(home: &Utf8Path) -> Result<Vec<Utf8PathBuf>, StoreError> {
        collect_from_worktrees(home, |dir| Ok(corrupt_file(dir).map(|name| dir.path().join(name))))
    }

    /// [`Store::set_aside`] for every worktree under `home`.
    #[doc(hidden)]
    pub fn set_aside_all(home: &Utf8Path, now: Timestamp) -> Result<Vec<Utf8PathBuf>, StoreError> {
        collect_from_worktrees(home, |dir| match corrupt_file(dir) {
            Some(_) => set_aside(dir, now),
            None => Ok(None),
        })
    }
}

/// The name of the file that holds the latest goal, if that file is corrupt.
fn corrupt_file(dir: &Dir) -> Option<&'static str> {
    let name = if dir.contains(STATE_FILE) { STATE_FILE } else { LAST_FILE };
    matches!(read(dir, name), Err(StoreError::Corrupt { .. })).then_some(name)
}

fn set_aside(dir: &Dir, now: Timestamp) -> Result<Option<Utf8PathBuf>, StoreError> {
    locked(dir, || {
        let Some(name) = corrupt_file(dir) else { return Ok(None) };
        let mut aside = format!("{name}.corrupt-{}", now.to_string().replace(':', ""));
        while dir.contains(&aside) {
            aside.push('+');
        }
        // An earlier goal's verdict must not be taken for this one's.
        if name == STATE_FILE {
            dir.remove(LAST_FILE).map_err(StoreError::writing)?;
        }
        dir.rename(name, &aside).map_err(StoreError::writing)?;
        Ok(Some(dir.path().join(aside)))
    })
}
