//! Notices that a run has reached the checkout after all, by a way that pota did not redirect.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::PathBuf;

use camino::Utf8PathBuf;
use pota_fs::{FileKind, OpenWatch, ScratchFolder};

use crate::error::Error;
use crate::layout::{CACHE, Layout};
use crate::paths::{as_bytes, as_path, entries, name, read_text, shown, split};
use crate::python;
use crate::request::Request;

#[derive(Debug)]
pub(crate) struct CheckoutWatch {
    root: Utf8PathBuf,
    /// The watch on the checkout's versions of the replaced files.
    originals: io::Result<OpenWatch>,
    /// Python creates this folder when it compiles a file of the checkout.
    checkout_bytecode: Utf8PathBuf,
    imported_file: Utf8PathBuf,
}

impl CheckoutWatch {
    /// Returns `None` if nothing is replaced, since the checkout's code is then the right code.
    pub(crate) fn start(
        request: &Request,
        layout: &Layout,
        slot: &ScratchFolder,
    ) -> Result<Option<Self>, Error> {
        if request.replacements.is_empty() {
            return Ok(None);
        }
        let bytecode = format!("{}{}", python::BYTECODE_FOLDER, layout.top.root());
        remove_below(slot.create_child(CACHE.as_bytes())?, &bytecode)?;
        Ok(Some(Self {
            root: layout.root.clone(),
            originals: OpenWatch::start(originals(request, layout)),
            checkout_bytecode: layout.cache(&bytecode),
            imported_file: layout.own(python::IMPORTED_FILE),
        }))
    }

    /// Why what has run so far was not isolated, if anything shows that.
    pub(crate) fn finding(&self) -> Option<String> {
        self.opened_original().or_else(|| self.python_import())
    }

    fn opened_original(&self) -> Option<String> {
        let cannot_tell = |error: &io::Error| {
            format!("pota cannot tell whether a run reads the checkout: {error}")
        };
        let counts = match self.originals.as_ref().map(OpenWatch::counts) {
            Ok(Ok(counts)) => counts,
            Err(error) if error.kind() == io::ErrorKind::Unsupported => return None,
            Ok(Err(error)) => return Some(cannot_tell(&error)),
            Err(error) => return Some(cannot_tell(error)),
        };
        let path = counts.into_keys().next()?;
        Some(format!(
            "the checkout's {} was opened during the run in the scratch tree, so the run may have used it",
            shown(as_bytes(path.strip_prefix(&self.root).unwrap_or(&path)))
        ))
    }

    fn python_import(&self) -> Option<String> {
        if self.checkout_bytecode.exists() {
            return Some(
                "Python imported code from the checkout, and not from the scratch tree".into(),
            );
        }
        let file = read_text(self.imported_file.as_ref())?;
        Some(format!(
            "Python imported {}, which is an installed copy of the checkout's code",
            shown(file.as_bytes())
        ))
    }
}

/// The checkout's versions of the replaced files, and the bytecode that Python reads in their place.
fn originals(request: &Request, layout: &Layout) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut modules: BTreeMap<PathBuf, HashSet<&str>> = BTreeMap::new();
    for replacement in request.replacements {
        let path = layout.root.as_std_path().join(as_path(&replacement.path));
        if let Some(module) = name(&replacement.path).strip_suffix(".py") {
            modules.entry(path.with_file_name("__pycache__")).or_default().insert(module);
        }
        paths.push(path);
    }
    for (folder, modules) in modules {
        let is_replaced = |file: &PathBuf| {
            name(as_bytes(file)).split_once('.').is_some_and(|(module, _)| modules.contains(module))
        };
        paths.extend(entries(&folder).into_iter().filter(is_replaced));
    }
    paths.retain(|path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()));
    paths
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
