//! Goals that cannot be read. They are renamed, never deleted, and never taken for done.

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::Dir;

use super::{LAST, STATE, Store, StoreError, locked, read};
use crate::Timestamp;

impl Store {
    /// Renames a corrupt goal out of the way, and returns where it went. Anything else is left alone.
    pub fn set_aside(&self, now: Timestamp) -> Result<Option<Utf8PathBuf>, StoreError> {
        Ok(self.dir()?.map(|dir| set_aside(&dir, now)).transpose()?.flatten())
    }

    /// The corrupt goals of every worktree under `home`.
    #[doc(hidden)]
    pub fn corrupt_files(home: &Utf8Path) -> Result<Vec<Utf8PathBuf>, StoreError> {
        visit(home, |dir| Ok(corrupt(dir).map(|name| dir.path().join(name))))
    }

    /// [`Store::set_aside`] for every worktree under `home`.
    #[doc(hidden)]
    pub fn set_aside_all(home: &Utf8Path, now: Timestamp) -> Result<Vec<Utf8PathBuf>, StoreError> {
        visit(home, |dir| corrupt(dir).map_or(Ok(None), |_| set_aside(dir, now)))
    }
}

/// What `look` finds in the folder of each worktree. A link, or a stray file, is no such folder.
pub(super) fn visit<T>(
    home: &Utf8Path,
    look: impl Fn(&Dir) -> Result<Option<T>, StoreError>,
) -> Result<Vec<T>, StoreError> {
    let child = |dir: &Dir, name: &str| dir.child(name).ok().flatten();
    let mut found = Vec::new();
    let Some(projects) = Dir::open(home, "projects".into()).map_err(StoreError::other)? else {
        return Ok(found);
    };
    for name in projects.names().map_err(StoreError::other)? {
        let Some(project) = child(&projects, &name).and_then(|dir| child(&dir, "worktrees")) else {
            continue;
        };
        for name in project.names().map_err(StoreError::other)? {
            found.extend(child(&project, &name).map_or(Ok(None), |dir| look(&dir))?);
        }
    }
    Ok(found)
}

fn corrupt(dir: &Dir) -> Option<&'static str> {
    let name = if dir.contains(STATE) { STATE } else { LAST };
    matches!(read(dir, name), Err(StoreError::Corrupt { .. })).then_some(name)
}

fn set_aside(dir: &Dir, now: Timestamp) -> Result<Option<Utf8PathBuf>, StoreError> {
    locked(dir, || {
        let Some(name) = corrupt(dir) else { return Ok(None) };
        let stem = format!("{name}.corrupt-{}", now.to_string().replace(':', ""));
        let aside = std::iter::successors(Some(stem), |name| Some(format!("{name}+")))
            .find(|name| !dir.contains(name));
        let aside = aside.unwrap_or_default();
        // An earlier goal's verdict must not be taken for this one's.
        if name == STATE {
            dir.remove(LAST).map_err(StoreError::writing)?;
        }
        dir.rename(name, &aside).map_err(StoreError::writing)?;
        Ok(Some(dir.path().join(aside)))
    })
}
