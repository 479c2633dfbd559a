//! Plans the copy of a checkout: the replacements, the listed files, and the ignored ones.

mod ignored_files;

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;

use pota_config::Patterns;
use pota_fs::{Checkout, FileKind, Stat};
use pota_text::{LetterCase, is_within};

use crate::built_files::BuiltFiles;
use crate::error::Error;
use crate::ignored::Owner;
use crate::layout::Layout;
use crate::paths::{as_bytes, as_path, join, split};
use crate::plan::{CopiedFile, Handling, Item, Plan};
use crate::redirects::Redirects;
use crate::request::Request;

/// Tools look for these in every folder above a project, as in a worktree inside another checkout.
const INHERITED: [&str; 9] = [
    ".cargo",
    ".editorconfig",
    ".node-version",
    ".nvmrc",
    ".python-version",
    ".tool-versions",
    "node_modules",
    "rust-toolchain",
    "rust-toolchain.toml",
];

/// The names that the tree has in each of its folders. Paths are relative to the top.
type Listing<'a> = BTreeMap<Vec<u8>, HashSet<&'a [u8]>>;

pub(crate) struct Gatherer<'a> {
    request: &'a Request<'a>,
    layout: &'a Layout,
    checkout: &'a Checkout,
    redirects: &'a Redirects,
    built_files: BuiltFiles,
    link: Patterns,
    copy: Patterns,
    ignored_bytes: u64,
    pub(crate) plan: Plan,
    /// The causes for which isolation cannot be shown.
    pub(crate) causes: Vec<String>,
    /// Whether a Python environment is copied.
    pub(crate) has_environment: bool,
    /// Whether the checkout holds installed packages.
    pub(crate) has_packages: bool,
    pub(crate) has_jest: bool,
    /// The paths below the top at which a link to cargo's target folder stands for a folder.
    pub(crate) target_links: Vec<Vec<u8>>,
}

impl<'a> Gatherer<'a> {
    pub(crate) fn new(
        request: &'a Request<'a>,
        layout: &'a Layout,
        checkout: &'a Checkout,
        redirects: &'a Redirects,
    ) -> Self {
        Self {
            request,
            layout,
            checkout,
            redirects,
            built_files: BuiltFiles::new(request, layout),
            link: Patterns::new(&request.settings.link),
            copy: Patterns::new(&request.settings.copy),
            ignored_bytes: 0,
            plan: Plan::new(),
            causes: Vec::new(),
            has_environment: false,
            has_packages: false,
            has_jest: false,
            target_links: Vec::new(),
        }
    }

    pub(crate) fn add_checkout(&mut self) -> Result<(), Error> {
        let (request, layout) = (self.request, self.layout);
        let root = layout.planned_root();
        self.plan.add(&root, Item::Folder);
        let replaced = self.add_replacements(&root)?;
        let mut listing = Listing::new();
        let prefix = layout.prefix().as_bytes();
        add_to_listing(&mut listing, b"", std::iter::once(prefix));
        add_to_listing(&mut listing, prefix, request.manifest.listed_files().map(|file| file.path));
        add_to_listing(&mut listing, b"", layout.neighbours.iter().map(String::as_bytes));
        listing.entry(prefix.to_vec()).or_default();

        for file in request.manifest.listed_files().filter(|file| !replaced.contains(file.path)) {
            let item = match file.kind {
                FileKind::Link => self.link_item(&self.checkout.absolute(file.path))?,
                kind => Item::Listed { kind, digest: *file.digest },
            };
            self.plan.add(&join(&root, file.path), item);
        }
        let top = layout.top.root().as_std_path();
        let planned = |path: &[u8]| join(layout.planned_top().as_bytes(), path);
        for path in &layout.neighbours {
            let from = top.join(path);
            match self.stat(&from)? {
                Some(Stat { kind: FileKind::File | FileKind::Executable, stamp }) => {
                    let file = CopiedFile { from, stamp, handling: Handling::Exact };
                    self.plan.add(&planned(path.as_bytes()), Item::Copied(Box::new(file)));
                }
                _ => self.add_ignored(&from, &planned(path.as_bytes()), Owner::Project)?,
            }
        }
        if request.environment.home().is_some_and(|home| home.starts_with(top)) {
            let cause =
                "the checkout holds your home folder, so pota copies none of its ignored files";
            self.causes.push(cause.to_owned());
            return Ok(());
        }
        for (folder, names) in &listing {
            let absolute = top.join(as_path(folder));
            for name in self.names_in(&absolute)? {
                if names.contains(name.as_slice()) {
                    continue;
                }
                let from = absolute.join(as_path(&name));
                if !self.below_root(&from).is_some_and(|path| replaced.contains(path)) {
                    self.add_ignored(&from, &planned(&join(folder, &name)), Owner::Project)?;
                }
            }
        }
        Ok(())
    }

    /// Links to what tools find above the checkout, and would not find above the scratch tree.
    pub(crate) fn add_inherited(&mut self) {
        let above = self.layout.top.root().ancestors().skip(1);
        for folder in above.take_while(|folder| !self.layout.home.starts_with(folder)) {
            for name in INHERITED {
                let path = folder.join(name);
                if path.exists() {
                    self.plan.add(name.as_bytes(), Item::Link(path.into_string().into()));
                }
            }
        }
    }

    fn add_replacements(&mut self, root: &[u8]) -> Result<HashSet<&'a [u8]>, Error> {
        let mut replaced = HashSet::new();
        for replacement in self.request.replacements {
            let path = replacement.path.as_slice();
            let invalid = || Error::InvalidPath(String::from_utf8_lossy(path).into_owned());
            let is_invalid = |name: &[u8]| matches!(name, b"" | b"." | b".." | b".git");
            if path.split(|&byte| byte == b'/').any(is_invalid) {
                return Err(invalid());
            }
            replaced.insert(path);
            let item = match &replacement.content {
                None => continue,
                Some((FileKind::Link, target)) => {
                    Item::Link(self.redirects.link_target(&self.checkout.absolute(path), target))
                }
                Some((kind @ (FileKind::File | FileKind::Executable), bytes)) => {
                    Item::Given { kind: *kind, bytes: bytes.clone() }
                }
                Some((FileKind::Directory | FileKind::Special, _)) => return Err(invalid()),
            };
            self.plan.add(&join(root, path), item);
        }
        Ok(replaced)
    }

    fn below_root<'p>(&self, path: &'p Path) -> Option<&'p [u8]> {
        let (path, root) = (as_bytes(path), self.layout.root.as_str().as_bytes());
        path.get(root.len() + 1..).filter(|_| is_within(path, root, LetterCase::Exact))
    }

    fn link_item(&self, link: &Path) -> Result<Item, Error> {
        let target = self.checkout.link_target(as_bytes(link));
        let target = target.map_err(|error| self.checkout.error("read", as_bytes(link), error))?;
        Ok(Item::Link(self.redirects.link_target(link, &target)))
    }

    fn stat(&self, path: &Path) -> Result<Option<Stat>, Error> {
        self.or_absent(path, self.checkout.stat(as_bytes(path)))
    }

    fn names_in(&self, folder: &Path) -> Result<Vec<Vec<u8>>, Error> {
        let entries = self.or_absent(folder, self.checkout.list(as_bytes(folder)))?;
        Ok(entries.into_iter().map(|(name, _)| name).collect())
    }

    /// What has just been removed, or what the user may not read, is absent for a check too.
    fn or_absent<T: Default>(&self, path: &Path, result: io::Result<T>) -> Result<T, Error> {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        match result {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) => {
                log::debug!("the scratch tree lacks {path:?}: {error}");
                Ok(T::default())
            }
            result => {
                Ok(result.map_err(|error| self.checkout.error("read", as_bytes(path), error))?)
            }
        }
    }
}

/// Adds `paths`, which lie below `prefix`, and the folders between the two.
fn add_to_listing<'a>(
    listing: &mut Listing<'a>,
    prefix: &[u8],
    paths: impl Iterator<Item = &'a [u8]>,
) {
    for mut path in paths {
        while !path.is_empty() {
            let (folder, name) = split(path);
            let names = listing.entry(join(prefix, folder)).or_default();
            let was_known = !names.is_empty();
            names.insert(name);
            if was_known {
                break;
            }
            path = folder;
        }
    }
}
