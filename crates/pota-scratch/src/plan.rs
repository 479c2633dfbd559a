//! The list of all that a scratch tree has to hold. Paths are relative to the folder `tree`.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use pota_fs::{FileKind, FileStamp};

use crate::paths::{join, split};

pub(crate) type Items = BTreeMap<Vec<u8>, Item>;

#[derive(Debug)]
pub(crate) enum Item {
    Folder,
    Link(Vec<u8>),
    /// A file of the manifest, which has the same path below the checkout's root.
    Listed {
        kind: FileKind,
        digest: [u8; 32],
    },
    /// A replacement, or a file that pota makes up.
    Given {
        kind: FileKind,
        bytes: Vec<u8>,
    },
    Copied(Box<CopiedFile>),
}

/// A file that the manifest does not list.
#[derive(Debug)]
pub(crate) struct CopiedFile {
    pub(crate) from: PathBuf,
    pub(crate) stamp: FileStamp,
    pub(crate) handling: Handling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handling {
    Exact,
    /// If it is text, the checkout's paths in it become those of the scratch tree.
    Redirected,
    /// It is redirected too. It may have been built from a replaced file, so a run must not read it.
    Suspect,
}

/// The items of each folder.
#[derive(Debug)]
pub(crate) struct Plan(HashMap<Vec<u8>, Items>);

impl Plan {
    pub(crate) fn new() -> Self {
        Self(HashMap::from([(Vec::new(), Items::new())]))
    }

    /// Adds an item and the folders above it. What was added earlier wins, so nothing happens if the
    /// path is taken or lies below a file.
    pub(crate) fn add(&mut self, path: &[u8], item: Item) {
        let (folder, name) = split(path);
        if !self.0.contains_key(folder) {
            self.add(folder, Item::Folder);
        }
        let Some(items) = self.0.get_mut(folder) else { return };
        let is_folder = matches!(items.entry(name.to_vec()).or_insert(item), Item::Folder);
        if is_folder {
            self.0.entry(path.to_vec()).or_default();
        }
    }

    pub(crate) fn add_text(&mut self, path: &str, text: impl Into<Vec<u8>>) {
        self.add(path.as_bytes(), Item::Given { kind: FileKind::File, bytes: text.into() });
    }

    pub(crate) fn items_in(&self, folder: &[u8]) -> Option<&Items> {
        self.0.get(folder)
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = (&[u8], &Items)> {
        self.0.iter().map(|(path, items)| (path.as_slice(), items))
    }

    /// The paths of the files that a run must not read, sorted.
    pub(crate) fn suspects(&self) -> Vec<Vec<u8>> {
        let mut paths = Vec::new();
        for (folder, items) in self.folders() {
            for (name, item) in items {
                if matches!(item, Item::Copied(file) if file.handling == Handling::Suspect) {
                    paths.push(join(folder, name));
                }
            }
        }
        paths.sort();
        paths
    }
}
