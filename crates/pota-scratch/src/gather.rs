//! Plans the copy of a checkout: the replacements, the listed files, and the ignored ones.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use pota_config::Patterns;
use pota_fs::{Checkout, FileKind, Stat};
use pota_text::{LetterCase, is_within};

use crate::built_files::BuiltFiles;
use crate::error::Error;
use crate::ignored::{self, FolderKind, Owner};
use crate::layout::Layout;
use crate::paths::{as_bytes, as_path, join, shown, split};
use crate::plan::{CopiedFile, Handling, Item, Plan};
use crate::redirects::Redirects;
use crate::request::Request;
use crate::slots::DISK_CAP;

/// The most that is copied of the files that git ignores.
const MAX_IGNORED_BYTES: u64 = DISK_CAP / 2;
/// What a file or folder is taken to cost besides its bytes. It also bounds their number.
const BYTES_PER_ENTRY: u64 = 4096;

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
    pub(crate) doubts: Vec<String>,
    /// The Python environments in the checkout.
    pub(crate) environments: Vec<PathBuf>,
    /// Whether the checkout holds installed packages.
    pub(crate) has_packages: bool,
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
            doubts: Vec::new(),
            environments: Vec::new(),
            has_packages: false,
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

    /// Plans a copy of `from` with all that is in it, unless that would pass the limit.
    pub(crate) fn add_ignored(
        &mut self,
        from: &Path,
        to: &[u8],
        owner: Owner,
    ) -> Result<(), Error> {
        let mut items = Vec::new();
        let mut bytes = self.ignored_bytes;
        let mut pending = vec![(from.to_owned(), to.to_vec(), owner)];
        while let Some((path, planned, owner)) = pending.pop() {
            if self.request.cancel.is_cancelled() {
                return Err(Error::Interrupted);
            }
            let Some(stat) = self.stat(&path)? else { continue };
            let item = match stat.kind {
                FileKind::Special => None,
                FileKind::Link => Some(self.link_item(&path)?),
                FileKind::File | FileKind::Executable => self.file_item(path, stat, owner),
                FileKind::Directory => match self.folder_action(&path, owner) {
                    FolderAction::LeaveOut => None,
                    FolderAction::LinkTo(target) => Some(Item::Link(target)),
                    FolderAction::Copy(owner) => {
                        for name in self.names_in(&path)? {
                            pending.push((path.join(as_path(&name)), join(&planned, &name), owner));
                        }
                        Some(Item::Folder)
                    }
                },
            };
            let Some(item) = item else { continue };
            bytes += BYTES_PER_ENTRY;
            if matches!(item, Item::Copied(_)) {
                bytes += stat.stamp.size;
            }
            if bytes > MAX_IGNORED_BYTES {
                self.doubts.push(format!(
                    "{} is missing from the scratch tree, because pota copies at most {} GB of ignored files. If checks only read it, add it to `link` under `[scratch]` in pota.toml",
                    shown(self.below_root(from).unwrap_or(as_bytes(from))),
                    MAX_IGNORED_BYTES / 1_000_000_000
                ));
                return Ok(());
            }
            items.push((planned, item));
        }
        self.ignored_bytes = bytes;
        for (planned, item) in items {
            self.plan.add(&planned, item);
        }
        Ok(())
    }

    fn file_item(&mut self, from: PathBuf, stat: Stat, owner: Owner) -> Option<Item> {
        let path = as_bytes(&from);
        if ignored::is_cache_file(path, owner) && !self.matches(&self.copy, &from, "") {
            return None;
        }
        let handling = if self.built_files.is_suspect(&from, stat, owner) {
            Handling::Suspect
        } else if owner == Owner::Project && self.matches(&self.link, &from, "") {
            return Some(Item::Link(path.to_vec()));
        } else if owner == Owner::Project || ignored::is_written_by_installer(path) {
            Handling::Redirected
        } else {
            Handling::Exact
        };
        Some(Item::Copied(Box::new(CopiedFile { from, stamp: stat.stamp, handling })))
    }

    fn folder_action(&mut self, folder: &Path, owner: Owner) -> FolderAction {
        if folder == self.layout.home {
            return FolderAction::LeaveOut;
        }
        match ignored::folder_kind(folder, owner) {
            FolderKind::Cache
                if !folder.ends_with(".git") && self.matches(&self.copy, folder, "/") =>
            {
                FolderAction::Copy(owner)
            }
            FolderKind::Cache | FolderKind::Worktree => FolderAction::LeaveOut,
            FolderKind::CargoTarget => {
                let below_top = folder.strip_prefix(self.layout.top.root());
                self.target_links.extend(below_top.map(|path| as_bytes(path).to_vec()));
                FolderAction::LinkTo(crate::cargo::target(self.layout).into_string().into_bytes())
            }
            FolderKind::PythonEnvironment => {
                self.environments.push(folder.to_owned());
                self.built_files.add_environment(folder);
                self.has_packages = true;
                FolderAction::Copy(Owner::Packages)
            }
            // Installed packages are never linked, since they lead back to the checkout's source.
            FolderKind::Of(Owner::Packages) => {
                self.has_packages = true;
                FolderAction::Copy(Owner::Packages)
            }
            FolderKind::Of(Owner::Project) => {
                if self.matches(&self.link, folder, "/") && !self.built_files.is_output(folder) {
                    FolderAction::LinkTo(as_bytes(folder).to_vec())
                } else if self.built_files.is_unused_output(folder, self.request) {
                    FolderAction::LeaveOut
                } else {
                    FolderAction::Copy(Owner::Project)
                }
            }
        }
    }

    /// Plans the copy of a Python environment that lies outside the checkout.
    pub(crate) fn add_environment(&mut self, from: &Path, to: &[u8]) -> Result<(), Error> {
        self.add_ignored(from, to, Owner::Project)
    }

    fn matches(&self, patterns: &Patterns, path: &Path, suffix: &str) -> bool {
        let settings = self.request.settings;
        !(settings.link.is_empty() && settings.copy.is_empty())
            && self.below_root(path).is_some_and(|path| {
                patterns.matches(&format!("{}{suffix}", String::from_utf8_lossy(path)))
            })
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

enum FolderAction {
    LeaveOut,
    LinkTo(Vec<u8>),
    Copy(Owner),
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
