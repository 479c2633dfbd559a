//! All that is needed to undo or finish a transaction, stored before it changes anything.
//!
//! New and old contents wait beside their target, under hidden names, so that every change is a
//! rename within one folder, whichever file system that is on.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::user_files::Content;
use serde::{Deserialize, Serialize};

use crate::manifest::{self, Mark};
use crate::settings::Claim;
use crate::{Call, Error, InstallRoot};

pub(crate) const SCHEMA: u32 = 1;
const ACTIVE: &str = "transaction.json";
/// The rename to this name is the commit.
const COMMITTED: &str = "transaction.committed.json";

/// Every path in it is resolved.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Journal {
    pub(crate) schema_version: u32,
    /// Part of each hidden name.
    pub(crate) id: u64,
    pub(crate) created_folders: BTreeSet<Utf8PathBuf>,
    pub(crate) swaps: Vec<Swap>,
    pub(crate) edits: Vec<Edit>,
    pub(crate) calls: Vec<Call>,
    /// How many of the calls may have been started.
    pub(crate) calls_started: usize,
    /// To remove after the commit: files, and folders if they are empty.
    pub(crate) leftovers: BTreeSet<Utf8PathBuf>,
}

/// A file that is created, replaced or removed whole.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Swap {
    pub(crate) path: Utf8PathBuf,
    pub(crate) before: Option<Mark>,
    pub(crate) after: Option<Mark>,
}

/// A change to pota's part of a file that others write too.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub(crate) path: Utf8PathBuf,
    pub(crate) before: Option<Mark>,
    pub(crate) from: Claim,
    pub(crate) to: Claim,
}

impl Journal {
    pub(crate) fn new_of(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.beside(path, "new")
    }

    pub(crate) fn old_of(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.beside(path, "old")
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Utf8Path> {
        let swapped = self.swaps.iter().map(|swap| swap.path.as_path());
        swapped.chain(self.edits.iter().map(|edit| edit.path.as_path()))
    }

    /// The folders whose entries the transaction changes.
    pub(crate) fn folders(&self) -> Vec<&Utf8Path> {
        let paths = self.paths().chain(self.created_folders.iter().map(Utf8PathBuf::as_path));
        paths.filter_map(Utf8Path::parent).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn beside(&self, path: &Utf8Path, suffix: &str) -> Utf8PathBuf {
        let name = path.file_name().unwrap_or_default();
        path.with_file_name(format!(".{name}.pota-{:x}.{suffix}", self.id))
    }
}

impl InstallRoot<'_> {
    pub(crate) fn active(&self) -> Utf8PathBuf {
        self.home.join(ACTIVE)
    }

    pub(crate) fn committed(&self) -> Utf8PathBuf {
        self.home.join(COMMITTED)
    }

    pub(crate) fn draft(&self) -> Utf8PathBuf {
        self.home.join(".transaction.new")
    }

    pub(crate) fn record(&self, journal: &Journal) -> Result<(), Error> {
        self.put(&self.draft(), &self.active(), &manifest::stored(journal), || Ok(()))?;
        Ok(self.writer.sync(&[&self.home])?)
    }

    /// Replaces `path` atomically, unless `last_check` objects.
    pub(crate) fn put(
        &self,
        draft: &Utf8Path,
        path: &Utf8Path,
        content: &Content,
        last_check: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.writer.remove(draft)?;
        self.writer.create(draft, content)?;
        self.writer.sync(&[draft])?;
        last_check()?;
        Ok(self.writer.rename(draft, path)?)
    }
}

/// Hosts do not take pota's lock, so this narrows the race with them without closing it.
pub(crate) fn ensure_is(path: &Utf8Path, mark: Option<&Mark>) -> Result<(), Error> {
    if Mark::at(path)?.as_ref() == mark { Ok(()) } else { Err(Error::Raced { path: path.into() }) }
}
