//! Puts paths back as a checkpoint has them.
//!
//! [`Tree::revert`] takes a [`Held`], which only [`Tree::hold`] makes. So a file is never replaced
//! or removed before pota's own store has its bytes. Git's copy does not count, because a filter may
//! have changed it, and git may prune it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use pota_fs::{Durability, FileKind, Found, NewFile, is_version_control_path};

use crate::details::{Details, HeldFile};
use crate::snapshot::{MAX_COPIED_BYTES, MAX_FILE_BYTES, OBJECTS, SNAPSHOTS, read_copy};
use crate::{Comparison, Difference, Error, Tree};

/// Why a path is left as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// An ignored file is there now.
    Ignored,
    TooLarge,
    /// The copies for one restore have reached their limit.
    NoRoom,
    /// It has the setuid, setgid or sticky bit, which a restore never sets.
    SpecialMode,
    VersionControl,
    /// It cannot be read, or has changed since the scan.
    Changed,
    /// The system's own words.
    Io(String),
}

/// The files of which pota has synced copies, and why it has none of the others.
#[derive(Debug, Default)]
pub struct Held {
    pub copied_bytes: u64,
    files: BTreeMap<Box<[u8]>, Option<HeldFile>>,
    obstacles: HashMap<Box<[u8]>, Obstacle>,
}

/// A file as it is on the disk.
struct Present {
    found: Found,
    file: HeldFile,
    bytes: Vec<u8>,
}

impl Tree {
    /// Refuses what [`Tree::hold`] would refuse for this file alone.
    pub fn ensure_revertible(
        &self,
        comparison: &Comparison,
        difference: &Difference,
    ) -> Result<(), Obstacle> {
        self.read_present(comparison, difference).map(drop)
    }

    /// Copies what is at each path to pota's store, and syncs it. The caller must hold the lock of
    /// [`Tree::snapshot`] until it has stored [`Details`] that [`Held::add_to`] has filled in.
    pub fn hold(&self, comparison: &Comparison, paths: &[Difference]) -> Result<Held, Error> {
        let objects = self.create_state()?.create_child(SNAPSHOTS)?.create_child(OBJECTS)?;
        let mut held = Held::default();
        let mut names = HashSet::new();
        for difference in paths {
            let path = difference.path.clone();
            let Present { file, bytes, .. } = match self.read_present(comparison, difference) {
                Ok(Some(present)) => present,
                Ok(None) => {
                    held.files.insert(path, None);
                    continue;
                }
                Err(obstacle) => {
                    held.obstacles.insert(path, obstacle);
                    continue;
                }
            };
            let name = blake3::Hash::from(file.digest).to_hex();
            // An earlier copy is read, because it may have been damaged since.
            if !names.contains(&name) && read_copy(&objects, file.digest).is_none() {
                if held.copied_bytes + bytes.len() as u64 > MAX_COPIED_BYTES {
                    held.obstacles.insert(path, Obstacle::NoRoom);
                    continue;
                }
                objects.replace(&name, &bytes, Durability::Cached)?;
                held.copied_bytes += bytes.len() as u64;
            }
            names.insert(name);
            held.files.insert(path, Some(file));
        }
        objects.sync_files(&Vec::from_iter(names))?;
        Ok(held)
    }

    /// Writes `bytes`, the path's earlier content. A path that did not exist earlier is removed.
    pub fn revert(
        &self,
        comparison: &Comparison,
        held: &Held,
        difference: &Difference,
        bytes: &[u8],
    ) -> Result<(), Obstacle> {
        let path = &difference.path;
        if let Some(obstacle) = held.obstacles.get(path) {
            return Err(obstacle.clone());
        }
        let present = self.read_present(comparison, difference)?;
        if held.files.get(path) != Some(&present.as_ref().map(|present| present.file)) {
            return Err(Obstacle::Changed);
        }
        let found = present.map(|present| present.found);
        let mode_of = |path: &[u8], kind| comparison.details.as_ref()?.mode_of(path, kind);
        match (difference.before, found) {
            (Some(before), _) => {
                let folder_mode = &|folder: &[u8]| mode_of(folder, FileKind::Directory);
                let mode = mode_of(path, before.kind);
                let new = NewFile { kind: before.kind, bytes, mode, folder_mode };
                Ok(self.checkout.put(path, new, found)?)
            }
            (None, Some(found)) => {
                Ok(self.checkout.delete(path, found, |folder| comparison.had_folder(folder))?)
            }
            (None, None) => Ok(()),
        }
    }

    /// Reads the file that the scan saw at a path, if it saw one.
    fn read_present(
        &self,
        comparison: &Comparison,
        difference: &Difference,
    ) -> Result<Option<Present>, Obstacle> {
        let path = &difference.path;
        if is_version_control_path(path) {
            return Err(Obstacle::VersionControl);
        }
        if comparison.occupied.contains(path) {
            return Err(Obstacle::Ignored);
        }
        let Some(seen) = difference.after else { return Ok(None) };
        let found = self.checkout.examine(path)?.filter(|found| found.stat.kind == seen.kind);
        let found = found.ok_or(Obstacle::Changed)?;
        if found.stat.stamp.size > MAX_FILE_BYTES {
            return Err(Obstacle::TooLarge);
        }
        if found.mode > 0o777 {
            return Err(Obstacle::SpecialMode);
        }
        let bytes = self.read_content(path, seen.kind);
        let bytes = bytes.filter(|bytes| blake3::hash(bytes) == seen.digest);
        let file = HeldFile { kind: seen.kind, digest: seen.digest, mode: found.mode };
        Ok(Some(Present { found, file, bytes: bytes.ok_or(Obstacle::Changed)? }))
    }
}

impl Held {
    /// Records the files in the details of the checkpoint that undoes the restore.
    pub fn add_to(&self, details: &mut Details) {
        details.held.clone_from(&self.files);
    }
}

impl From<io::Error> for Obstacle {
    fn from(error: io::Error) -> Self {
        Self::Io(error.to_string())
    }
}
