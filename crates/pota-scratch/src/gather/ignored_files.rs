//! Plans the files that the manifest does not list: each is copied, linked or left out.

use std::path::{Path, PathBuf};

use pota_config::Patterns;
use pota_fs::{FileKind, Stat};

use super::Gatherer;
use crate::cargo;
use crate::error::Error;
use crate::ignored::{self, FolderKind, Owner};
use crate::paths::{as_bytes, as_path, join, shown};
use crate::plan::{CopiedFile, Handling, Item};
use crate::slots::DISK_CAP;

/// The most that is copied of the files that git ignores.
const MAX_IGNORED_BYTES: u64 = DISK_CAP / 2;
/// What a file or folder is taken to cost besides its bytes. It also bounds their number.
const BYTES_PER_ENTRY: u64 = 4096;

enum FolderAction {
    LeaveOut,
    LinkTo(Vec<u8>),
    Copy(Owner),
}

impl Gatherer<'_> {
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
            // A copy of a `.git` that is a file or a link would lead git to the user's repository.
            if owner == Owner::Project && path.ends_with(".git") {
                continue;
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
                self.causes.push(format!(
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
            FolderKind::Cache if self.matches(&self.copy, folder, "/") => FolderAction::Copy(owner),
            FolderKind::Cache | FolderKind::Worktree => FolderAction::LeaveOut,
            FolderKind::CargoTarget => {
                let below_top = folder.strip_prefix(self.layout.top.root());
                self.target_links.extend(below_top.map(|path| as_bytes(path).to_vec()));
                FolderAction::LinkTo(cargo::target(self.layout).into_string().into_bytes())
            }
            FolderKind::PythonEnvironment => {
                self.has_environment = true;
                self.built_files.add_environment(folder);
                self.has_packages = true;
                FolderAction::Copy(Owner::Packages)
            }
            // Installed packages are never linked, since they lead back to the checkout's source.
            FolderKind::Of(Owner::Packages) => {
                self.has_packages = true;
                self.has_jest |= folder.ends_with("jest-haste-map");
                FolderAction::Copy(Owner::Packages)
            }
            FolderKind::Of(Owner::Project) => {
                if self.matches(&self.link, folder, "/") && !self.built_files.is_output(folder) {
                    FolderAction::LinkTo(as_bytes(folder).to_vec())
                } else {
                    FolderAction::Copy(Owner::Project)
                }
            }
        }
    }

    fn matches(&self, patterns: &Patterns, path: &Path, suffix: &str) -> bool {
        let settings = self.request.settings;
        !(settings.link.is_empty() && settings.copy.is_empty())
            && self.below_root(path).is_some_and(|path| {
                patterns.matches(&format!("{}{suffix}", String::from_utf8_lossy(path)))
            })
    }
}
