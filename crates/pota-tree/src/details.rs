//! What a checkpoint knows beyond its snapshot: modes, the files that it left out, and the exact
//! state of each path that a restore was about to change.
//!
//! A file in `snapshots/details/` is named after its checkpoint. It holds a version line, the
//! caller's label, three usual modes, a record for each path, and a checksum. A record is a tag, the
//! path, and what that tag needs. The first released checkpoints have no such file.

use std::collections::{BTreeMap, BTreeSet};

use pota_fs::{Dir, Durability, FileKind};

use crate::codec::{FILE_LIMIT, kind_byte, put_bytes, take, take_bytes, without_checksum};
use crate::entry::folders_above;
use crate::snapshot::SNAPSHOTS;
use crate::{Error, Tree};

const FOLDER: &str = "details";
const VERSION: &[u8] = b"pota details 1\n";
pub(crate) const KINDS_WITH_MODES: [FileKind; 3] =
    [FileKind::File, FileKind::Executable, FileKind::Directory];

/// The path of a folder ends in a slash here.
#[derive(Debug, Default)]
pub struct Details {
    /// The caller's description of the checkpoint.
    pub label: Box<[u8]>,
    /// The most frequent mode of each of the [`KINDS_WITH_MODES`], or 0 if there is none.
    pub(crate) usual_modes: [u32; 3],
    /// The modes that are not the usual one, and those of all folders with no file in the snapshot.
    pub(crate) modes: BTreeMap<Box<[u8]>, u32>,
    /// The files that existed outside the snapshot, and the folders that may have held any file.
    pub(crate) left_out: BTreeSet<Box<[u8]>>,
    /// What was at each path that a restore was about to change.
    pub(crate) held: BTreeMap<Box<[u8]>, Option<HeldFile>>,
}

/// A file or link of which pota has its own copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HeldFile {
    pub(crate) kind: FileKind,
    pub(crate) digest: [u8; 32],
    pub(crate) mode: u32,
}

impl Tree {
    pub fn store_details(
        &self,
        id: u64,
        details: &Details,
        durability: Durability,
    ) -> Result<(), Error> {
        let dir = self.create_state()?.create_child(SNAPSHOTS)?;
        dir.create_child(FOLDER)?.replace(&id.to_string(), &details.encode(), durability)?;
        if durability == Durability::Synced {
            dir.sync_files(&[""; 0])?;
        }
        Ok(())
    }

    /// The details of a checkpoint, or `None` if they are missing or damaged.
    pub fn details(&self, id: u64) -> Result<Option<Details>, Error> {
        let Some(dir) = self.details_dir()? else { return Ok(None) };
        let Some(bytes) = dir.read(&id.to_string(), FILE_LIMIT)? else { return Ok(None) };
        let details = Details::decode(&bytes);
        if details.is_none() {
            log::debug!("the details of checkpoint {id} are damaged, so only its snapshot is used");
        }
        Ok(details)
    }

    /// The checkpoints that have details.
    pub fn ids_with_details(&self) -> Result<Vec<u64>, Error> {
        let Some(dir) = self.details_dir()? else { return Ok(Vec::new()) };
        Ok(dir.names()?.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// Removes the details of every other checkpoint, and returns the hashes of the copies that
    /// the rest need.
    pub fn keep_only_details(&self, kept: &[u64]) -> Result<Vec<[u8; 32]>, Error> {
        let Some(dir) = self.details_dir()? else { return Ok(Vec::new()) };
        dir.prune(0, |name| name.parse().is_ok_and(|id| kept.contains(&id)))?;
        let mut needed = Vec::new();
        for &id in kept {
            if let Some(details) = self.details(id)? {
                needed.extend(details.held.values().flatten().map(|file| file.digest));
            }
        }
        Ok(needed)
    }

    fn details_dir(&self) -> Result<Option<Dir>, Error> {
        Ok(Dir::open(self.home(), &self.state_path().join(SNAPSHOTS).join(FOLDER))?)
    }
}

impl Details {
    /// The mode that a file or folder had, if that is known.
    pub(crate) fn mode_of(&self, path: &[u8], kind: FileKind) -> Option<u32> {
        let usual = self.usual_modes[KINDS_WITH_MODES.iter().position(|known| *known == kind)?];
        let own = match self.held.get(path) {
            _ if kind == FileKind::Directory => self.modes.get(&as_folder(path)).copied(),
            Some(Some(held)) => Some(held.mode),
            // The file may have changed between the scan and the reading of its mode.
            _ => (self.modes.get(path).copied())
                .filter(|mode| (mode & 0o100 != 0) == (kind == FileKind::Executable)),
        };
        own.or((usual != 0).then_some(usual))
    }

    /// Whether a file may have been at `path` although the snapshot has none.
    pub(crate) fn left_out(&self, path: &[u8]) -> bool {
        self.left_out.contains(path)
            || folders_above(path)
                .chain([&b""[..]])
                .any(|folder| self.left_out.contains(&as_folder(folder)))
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = VERSION.to_vec();
        put_bytes(&mut bytes, &self.label);
        bytes.extend(self.usual_modes.map(u32::to_le_bytes).as_flattened());
        let mut put_record = |tag: u8, path: &[u8], rest: &[&[u8]]| {
            bytes.push(tag);
            put_bytes(&mut bytes, path);
            bytes.extend(rest.concat());
        };
        for (path, mode) in &self.modes {
            put_record(b'm', path, &[&mode.to_le_bytes()]);
        }
        for path in &self.left_out {
            put_record(b'o', path, &[]);
        }
        for (path, held) in &self.held {
            match held {
                Some(HeldFile { kind, digest, mode }) => {
                    put_record(kind_byte(*kind), path, &[digest, &mode.to_le_bytes()]);
                }
                None => put_record(b'-', path, &[]),
            }
        }
        let checksum = blake3::hash(&bytes);
        bytes.extend(checksum.as_bytes());
        bytes
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let take_mode = |rest: &mut &[u8]| take(rest).map(u32::from_le_bytes);
        let mut rest = without_checksum(bytes)?.strip_prefix(VERSION)?;
        let mut details = Self { label: take_bytes(&mut rest)?, ..Self::default() };
        for mode in &mut details.usual_modes {
            *mode = take_mode(&mut rest)?;
        }
        while let Some([tag]) = take(&mut rest) {
            let path = take_bytes(&mut rest)?;
            match tag {
                b'm' => _ = details.modes.insert(path, take_mode(&mut rest)?),
                b'o' => _ = details.left_out.insert(path),
                b'-' => _ = details.held.insert(path, None),
                _ => {
                    let kinds = [FileKind::File, FileKind::Executable, FileKind::Link];
                    let kind = kinds.into_iter().find(|kind| kind_byte(*kind) == tag)?;
                    let (digest, mode) = (take(&mut rest)?, take_mode(&mut rest)?);
                    details.held.insert(path, Some(HeldFile { kind, digest, mode }));
                }
            }
        }
        Some(details)
    }
}

/// The form in which [`Details`] name a folder.
pub(crate) fn as_folder(path: &[u8]) -> Box<[u8]> {
    [path, b"/"].concat().into()
}
