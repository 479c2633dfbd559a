//! The folders in which scratch trees are kept: their locks, their sizes and their removal.
//!
//! A checkout has a few numbered slots, and a caller takes the first that is free. The lock of a slot
//! lies beside it, and is never removed.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::CancelToken;
use pota_fs::{Cause, Dir, Durability, ScratchFolder, ok_or_log};

use crate::error::Error;

/// The bytes that all scratch trees of all projects may take together while none is in use.
pub const DISK_CAP: u64 = 10_000_000_000;
pub(crate) const FOLDER: &str = "projects/scratch";
const LOCK_SUFFIX: &str = ".lock";
const SIZE_FILE: &str = "size";
const SLOTS_PER_CHECKOUT: usize = 16;
const UNUSED_LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

/// A scratch tree on the disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredTree {
    pub path: Utf8PathBuf,
    /// Its size after its last use.
    pub bytes: u64,
    name: String,
    last_used: Option<SystemTime>,
}

/// Runs `work` in a slot of the checkout at `root`, and then brings all slots under the cap.
pub(crate) fn with_slot<T>(
    home: &Utf8Path,
    root: &Utf8Path,
    cancel: &CancelToken,
    work: impl FnOnce(&Dir) -> Result<T, Error>,
) -> Result<T, Error> {
    with_named_slot(home, &prefix_of(root), cancel, work)
}

/// How the names of a checkout's slots start.
pub(crate) fn prefix_of(root: &Utf8Path) -> String {
    blake3::hash(root.as_str().as_bytes()).to_hex()[..12].to_owned()
}

/// Like [`with_slot`], for the slots whose names are `prefix` and a number.
pub(crate) fn with_named_slot<T>(
    home: &Utf8Path,
    prefix: &str,
    cancel: &CancelToken,
    work: impl FnOnce(&Dir) -> Result<T, Error>,
) -> Result<T, Error> {
    let slots = Dir::create(home, FOLDER.into())?;
    let mut work = Some(work);
    loop {
        for number in 0..SLOTS_PER_CHECKOUT {
            let name = format!("{prefix}-{number}");
            let done = if_free(&slots, &name, || {
                ScratchFolder::of(&slots)?.create_child(name.as_bytes())?;
                let slot = slots.create_child(&name)?;
                // A slot without a size is measured, which covers a use that fails or is killed.
                ScratchFolder::of(&slot)?.remove_all(SIZE_FILE.as_bytes())?;
                work.take().expect("the first free slot ends the loop")(&slot)
            })?;
            if let Some(result) = done {
                ok_or_log(shrink_to(home, DISK_CAP), "scratch trees may be above their cap");
                return result;
            }
        }
        if cancel.is_cancelled() {
            return Err(Error::Interrupted);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Removes the slots whose names start with `prefix`, except those that are in use.
pub(crate) fn remove_named_slots(home: &Utf8Path, prefix: &str) -> Result<(), pota_fs::Error> {
    let Some(slots) = Dir::open(home, FOLDER.into())? else { return Ok(()) };
    for name in slots.names()? {
        if name.starts_with(prefix) && !name.ends_with(LOCK_SUFFIX) {
            let remove = || ScratchFolder::of(&slots)?.remove_all(name.as_bytes());
            if_free(&slots, &name, remove)?.transpose()?;
        }
    }
    Ok(())
}

pub(crate) fn store_size(slot: &Dir, bytes: u64) -> Result<(), pota_fs::Error> {
    slot.replace(SIZE_FILE, bytes.to_string().as_bytes(), Durability::Cached)
}

/// The scratch trees of all projects that are not in use, with the least recently used first.
pub fn stored_trees(home: &Utf8Path) -> Result<Vec<StoredTree>, pota_fs::Error> {
    let Some(slots) = Dir::open(home, FOLDER.into())? else { return Ok(Vec::new()) };
    let mut trees = Vec::new();
    for name in slots.names()?.into_iter().filter(|name| !name.ends_with(LOCK_SUFFIX)) {
        let bytes = match stored_size(&slots, &name) {
            Some(bytes) => Some(bytes),
            None => if_free(&slots, &name, || measure(&slots, &name))?.transpose()?,
        };
        if let Some(bytes) = bytes {
            let (path, last_used) = (slots.path().join(&name), slots.modified(&name));
            trees.push(StoredTree { path, bytes, name, last_used });
        }
    }
    trees.sort_by_key(|tree| tree.last_used);
    Ok(trees)
}

/// Removes a scratch tree, and returns `false` if it is in use.
pub fn remove_stored_tree(home: &Utf8Path, tree: &StoredTree) -> Result<bool, pota_fs::Error> {
    let Some(slots) = Dir::open(home, FOLDER.into())? else { return Ok(true) };
    let remove = || ScratchFolder::of(&slots)?.remove_all(tree.name.as_bytes());
    Ok(if_free(&slots, &tree.name, remove)?.transpose()?.is_some())
}

/// Removes the trees that have long been unused, and then the oldest until the rest fit in `cap`.
fn shrink_to(home: &Utf8Path, cap: u64) -> Result<(), pota_fs::Error> {
    let mut trees = stored_trees(home)?;
    // A tree that cannot fit goes first, so that the others are not removed in vain.
    trees.sort_by_key(|tree| tree.bytes <= cap);
    let mut total: u128 = trees.iter().map(|tree| u128::from(tree.bytes)).sum();
    for tree in &trees {
        let is_old = tree.last_used.is_some_and(|time| time + UNUSED_LIFETIME < SystemTime::now());
        if (is_old || total > cap.into())
            && ok_or_log(remove_stored_tree(home, tree), "a scratch tree stays") == Some(true)
        {
            log::debug!("removed the scratch tree {}, of {} bytes", tree.path, tree.bytes);
            total -= u128::from(tree.bytes);
        }
    }
    Ok(())
}

fn stored_size(slots: &Dir, name: &str) -> Option<u64> {
    let consequence = "the scratch tree is measured";
    let slot = ok_or_log(slots.child(name), consequence)??;
    let bytes = ok_or_log(slot.read(SIZE_FILE, 32), consequence)??;
    ok_or_log(String::from_utf8_lossy(&bytes).parse(), consequence)
}

fn measure(slots: &Dir, name: &str) -> Result<u64, pota_fs::Error> {
    let bytes = ScratchFolder::of(slots)?.disk_usage(name.as_bytes())?;
    let stored = slots.child(name).and_then(|slot| slot.map_or(Ok(()), |s| store_size(&s, bytes)));
    ok_or_log(stored, "the scratch tree will be measured again");
    Ok(bytes)
}

/// Runs `work` with the lock of a slot, or returns `None` if another caller holds it.
fn if_free<T>(
    slots: &Dir,
    name: &str,
    work: impl FnOnce() -> T,
) -> Result<Option<T>, pota_fs::Error> {
    match slots.with_lock(&format!("{name}{LOCK_SUFFIX}"), Duration::ZERO, work) {
        Err(pota_fs::Error { cause: Cause::Busy, .. }) => Ok(None),
        result => result.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store(home: &Utf8Path, root: &str, bytes: u64) {
        with_slot(home, root.into(), &CancelToken::default(), |slot| {
            store_size(slot, bytes)?;
            crate::sync::await_next_tick(&ScratchFolder::of(slot)?)
        })
        .unwrap();
    }

    fn sizes(home: &Utf8Path) -> Vec<u64> {
        stored_trees(home).unwrap().iter().map(|tree| tree.bytes).collect()
    }

    #[test]
    fn the_least_recently_used_trees_make_room() {
        let scratch = pota_testkit::Scratch::folder();
        let (home, tenth) = (scratch.pota_home(), DISK_CAP / 10);
        store(&home, "/a", 3 * tenth);
        store(&home, "/b", 4 * tenth);
        store(&home, "/a", 3 * tenth);
        store(&home, "/c", 5 * tenth);
        assert_eq!(sizes(&home), [3 * tenth, 5 * tenth]);
        store(&home, "/d", 11 * tenth);
        assert_eq!(sizes(&home), [3 * tenth, 5 * tenth]);
    }

    #[test]
    fn a_tree_that_has_long_been_unused_is_removed() {
        let scratch = pota_testkit::Scratch::folder();
        store(&scratch.pota_home(), "/a", 1);
        scratch.sh("touch -t 200101010000 ~/.pota/projects/scratch/*-0");
        store(&scratch.pota_home(), "/b", 2);
        assert_eq!(sizes(&scratch.pota_home()), [2]);
    }
}
