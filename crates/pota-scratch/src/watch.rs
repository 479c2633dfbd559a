//! Notices, after a run, that it has used the checkout's code after all.

use std::io::{Read, Seek, Write};

use camino::Utf8PathBuf;
use pota_fs::{FileKind, FileStamp, OpenWatch, ScratchFolder, ok_or_log};

use crate::error::Error;
use crate::file_writer::{NEVER_READ, never_read};
use crate::layout::{CACHE, Layout, TREE};
use crate::paths::{as_bytes, as_path, read_text, shown, split};
use crate::plan::Plan;
use crate::python;
use crate::request::Request;

#[derive(Debug)]
pub(crate) struct Watch {
    tree: ScratchFolder,
    planned_root: Vec<u8>,
    root: Utf8PathBuf,
    /// Each suspect file, with the stamp that it was written with.
    suspects: Vec<(Vec<u8>, FileStamp)>,
    records_reads: bool,
    /// The watch on the checkout's versions of the replaced files, where the system has one.
    originals: Option<OpenWatch>,
    /// Python creates this folder when it compiles a file of the checkout.
    checkout_bytecode: Option<Utf8PathBuf>,
    imported_file: Utf8PathBuf,
}

impl Watch {
    pub(crate) fn start(
        request: &Request,
        layout: &Layout,
        slot: &ScratchFolder,
        plan: &Plan,
    ) -> Result<Self, Error> {
        let tree = slot.open(TREE.as_bytes())?;
        let mut suspects = Vec::new();
        for path in plan.suspects() {
            let (folder, name) = split(&path);
            if let Some(stat) = tree.open(folder)?.stat(name)? {
                suspects.push((path, stat.stamp));
            }
        }
        let mut originals = Vec::new();
        for replacement in request.replacements {
            let path = layout.root.as_std_path().join(as_path(&replacement.path));
            if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
                originals.push(path);
            }
        }
        let originals = match originals.is_empty() {
            true => None,
            false => ok_or_log(OpenWatch::start(originals), "reads of the checkout go unnoticed"),
        };
        let below = format!("{}{}", python::BYTECODE_FOLDER, layout.top.root());
        remove_below(slot.create_child(CACHE.as_bytes())?, &below)?;
        Ok(Self {
            tree,
            planned_root: layout.planned_root(),
            root: layout.root.clone(),
            records_reads: suspects.is_empty() || records_reads(slot)?,
            suspects,
            originals,
            checkout_bytecode: (!request.replacements.is_empty()).then(|| layout.cache(&below)),
            imported_file: layout.own(python::IMPORTED_FILE),
        })
    }

    /// Why what has run so far was not isolated, if anything shows that.
    pub(crate) fn finding(&self) -> Option<String> {
        self.opened_original().or_else(|| self.python_import()).or_else(|| self.read_suspect())
    }

    fn opened_original(&self) -> Option<String> {
        match self.originals.as_ref()?.opened() {
            Ok(path) => {
                let path = path?;
                let path = shown(as_bytes(path.strip_prefix(&self.root).unwrap_or(&path)));
                Some(format!(
                    "the checkout's {path} was opened during the run in the scratch tree, so the run may have used it"
                ))
            }
            Err(error) => {
                Some(format!("pota could not tell whether the run read the checkout: {error}"))
            }
        }
    }

    fn python_import(&self) -> Option<String> {
        if self.checkout_bytecode.as_ref()?.exists() {
            return Some(
                "Python imported code from the checkout, and not from the scratch tree".to_owned(),
            );
        }
        let file = read_text(self.imported_file.as_ref())?;
        Some(format!(
            "Python imported {}, which is an installed copy of the checkout's code",
            shown(file.as_bytes())
        ))
    }

    fn read_suspect(&self) -> Option<String> {
        let (path, _) = self.suspects.iter().find(|(path, stamp)| self.was_used(path, *stamp))?;
        let below_root =
            path.strip_prefix(self.planned_root.as_slice()).and_then(|path| path.get(1..));
        Some(format!(
            "the run {} {}, which git ignores and which may have been built from the checkout's code. Set `setup` under `[scratch]` in pota.toml to a command that builds it",
            if self.records_reads { "read" } else { "may have read" },
            shown(below_root.unwrap_or(path))
        ))
    }

    /// Whether a file is still as it was copied, and has been read. One that is gone or was written
    /// again has been rebuilt.
    fn was_used(&self, path: &[u8], copied: FileStamp) -> bool {
        let (folder, name) = split(path);
        let consequence = "the file counts as rebuilt";
        let Some(folder) = ok_or_log(self.tree.open(folder), consequence) else { return false };
        let Some(stat) = ok_or_log(folder.stat(name), consequence).flatten() else { return false };
        stat.stamp.modified == copied.modified
            && (!self.records_reads || !folder.read_at(name).is_ok_and(|time| time == NEVER_READ))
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

/// Removes what lies at `path` below `folder`, if anything does.
fn remove_below(mut folder: ScratchFolder, path: &str) -> Result<(), pota_fs::Error> {
    let (parents, last) = split(path.as_bytes());
    for name in parents.split(|&byte| byte == b'/') {
        if folder.stat(name)?.is_none_or(|stat| stat.kind != FileKind::Directory) {
            return folder.remove_all(name);
        }
        folder = folder.open(name)?;
    }
    folder.remove_all(last)
}
