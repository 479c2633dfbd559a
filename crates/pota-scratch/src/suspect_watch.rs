//! Notices that a run has read a file which may have been built from the checkout's code.
//!
//! Such a file is written with an access time long past, which the first read changes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use camino::Utf8PathBuf;
use pota_fs::{FileKind, FileStamp, OpenWatch, ScratchFolder, ok_or_log};

use crate::error::Error;
use crate::file_writer::{NEVER_READ, never_read};
use crate::layout::{Layout, TREE};
use crate::paths::{as_path, extension, join, shown, split};
use crate::plan::{Item, Plan};

// At its start, Jest reads every script of a project to index it. Two decoys beside the suspects
// tell that from a use: Jest reads the first as often as any other script, and never the second.
pub(crate) const DECOY_SCRIPT: &str = ".pota-decoy.cjs";
pub(crate) const DECOY_DATA: &str = ".pota-decoy";
const INDEXED_BY_JEST: [&str; 8] = ["cjs", "cts", "js", "jsx", "mjs", "mts", "ts", "tsx"];

#[derive(Debug)]
pub(crate) struct SuspectWatch {
    slot: ScratchFolder,
    slot_path: Utf8PathBuf,
    /// The path of the root below the slot.
    root: Vec<u8>,
    /// Each suspect's path below the slot, with the stamp that it was written with.
    suspects: Vec<(Vec<u8>, FileStamp)>,
    records_reads: bool,
    /// The watch on the decoys, and on the suspects beside them.
    opens: Option<OpenWatch>,
}

pub(crate) fn add_decoys(plan: &mut Plan) {
    let suspects = plan.suspects();
    let folders: BTreeSet<_> =
        suspects.iter().filter(|path| is_indexed(path)).map(|path| split(path).0).collect();
    // Jest reads a file only if it has changed since the last run.
    let text = format!("// Pota wrote this file at {:?}.\n", SystemTime::now());
    for folder in folders {
        for name in [DECOY_SCRIPT, DECOY_DATA] {
            let item = Item::Given { kind: FileKind::File, bytes: text.clone().into() };
            plan.add(&join(folder, name.as_bytes()), item);
        }
    }
}

fn is_indexed(path: &[u8]) -> bool {
    INDEXED_BY_JEST.contains(&extension(path))
        && !path.split(|&byte| byte == b'/').any(|name| name == b"node_modules")
}

impl SuspectWatch {
    /// `others` are further suspects, as paths below the slot.
    pub(crate) fn start(
        layout: &Layout,
        slot: &ScratchFolder,
        plan: &Plan,
        others: Vec<Vec<u8>>,
    ) -> Result<Self, Error> {
        let planned = plan.suspects().into_iter().map(|path| join(TREE.as_bytes(), &path));
        let mut suspects = Vec::new();
        let mut counted = BTreeSet::new();
        for path in planned.chain(others) {
            let (folder, name) = split(&path);
            let open_folder = slot.open(folder)?;
            let Some(stat) = open_folder.stat(name)? else { continue };
            if is_indexed(&path) && open_folder.stat(DECOY_SCRIPT.as_bytes())?.is_some() {
                let path = layout.slot().as_std_path().join(as_path(&path));
                counted.extend([DECOY_SCRIPT, DECOY_DATA].map(|name| path.with_file_name(name)));
                counted.insert(path);
            }
            suspects.push((path, stat.stamp));
        }
        let watch = (!counted.is_empty()).then(|| OpenWatch::start(counted.into_iter().collect()));
        Ok(Self {
            slot: slot.open(b"")?,
            slot_path: layout.slot().to_owned(),
            root: join(TREE.as_bytes(), &layout.planned_root()),
            records_reads: suspects.is_empty() || records_reads(slot)?,
            suspects,
            opens: watch.and_then(|watch| ok_or_log(watch, "Jest's index counts as a use")),
        })
    }

    /// Why what has run so far was not isolated, if anything shows that.
    pub(crate) fn finding(&self) -> Option<String> {
        let counts = self.opens.as_ref().map(OpenWatch::counts);
        let counts = counts.and_then(|counts| ok_or_log(counts, "Jest's index counts as a use"));
        let (path, _) = self.suspects.iter().find(|(path, stamp)| {
            self.was_read_as_copied(path, *stamp)
                && !counts.as_ref().is_some_and(|counts| self.was_only_indexed(path, counts))
        })?;
        let shown_path = match path.strip_prefix(self.root.as_slice()) {
            Some([b'/', below_root @ ..]) => below_root,
            _ => split(path).1,
        };
        Some(format!(
            "the run {} {}, which git ignores and which may have been built from the checkout's code. Set `setup` under `[scratch]` in pota.toml to a command that builds it",
            if self.records_reads { "read" } else { "may read" },
            shown(shown_path)
        ))
    }

    /// A file that is gone, or that was written again, has been rebuilt.
    fn was_read_as_copied(&self, path: &[u8], copied: FileStamp) -> bool {
        let (folder, name) = split(path);
        let consequence = "the file counts as rebuilt";
        let Some(folder) = ok_or_log(self.slot.open(folder), consequence) else { return false };
        let Some(stat) = ok_or_log(folder.stat(name), consequence).flatten() else { return false };
        stat.stamp.modified == copied.modified
            && (!self.records_reads || !folder.read_at(name).is_ok_and(|time| time == NEVER_READ))
    }

    fn was_only_indexed(&self, path: &[u8], counts: &BTreeMap<PathBuf, u32>) -> bool {
        let path = self.slot_path.as_std_path().join(as_path(path));
        let count_of = |name| counts.get(&path.with_file_name(name));
        counts.get(&path).is_some_and(|count| Some(count) <= count_of(DECOY_SCRIPT))
            && count_of(DECOY_DATA).is_none()
    }
}

/// Whether the file system records that a file was read. One that is mounted with `noatime` does not.
fn records_reads(slot: &ScratchFolder) -> Result<bool, pota_fs::Error> {
    const NAME: &[u8] = b"read-test";
    slot.remove_all(NAME)?;
    let mut file = slot.create_file(NAME, 0o600)?;
    let mut write_and_read = || {
        file.write_all(b"x")?;
        file.set_times(never_read())?;
        file.rewind()?;
        file.read_exact(&mut [0])
    };
    write_and_read().map_err(|error| slot.error("write", NAME, error))?;
    Ok(slot.read_at(NAME)? != NEVER_READ)
}
