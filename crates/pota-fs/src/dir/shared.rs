//! Files in a checkout. They are the user's, so they keep their modes, and new ones get the usual.

use std::io::{Read, Write};

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::OpenOptions;

use super::{Dir, temporary_name};
use crate::{Error, FileKind};

impl Dir {
    /// The entries, sorted. A link is not followed, and a program counts as a plain file.
    pub fn entries(&self) -> Result<Vec<(String, FileKind)>, Error> {
        let failed = |error| Error::io("list", &self.path, error);
        let mut entries = Vec::new();
        for entry in self.handle.as_cap_std().entries().map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let kind = match entry.file_type().map_err(failed)? {
                kind if kind.is_file() => FileKind::File,
                kind if kind.is_dir() => FileKind::Directory,
                kind if kind.is_symlink() => FileKind::Link,
                _ => FileKind::Special,
            };
            entries.push((entry.file_name().to_string_lossy().into_owned(), kind));
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    /// The start of a file, as far as one read gives it.
    pub fn read_head<'a>(&self, name: &str, buffer: &'a mut [u8]) -> Result<&'a [u8], Error> {
        let mut file = self.open_file("read", name, OpenOptions::new().read(true))?;
        let length = file.read(buffer).map_err(|error| self.error("read", name, error))?;
        Ok(&buffer[..length])
    }

    pub fn create_shared_child(&self, name: &str) -> Result<Self, Error> {
        match self.handle.create_dir(name) {
            Err(error) if !self.contains(name) => Err(self.error("create", name, error)),
            _ => self.open_child(name),
        }
    }

    /// Like [`Dir::replace`], synced. A read-only file is refused.
    pub fn replace_shared(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let (temporary, old) = (temporary_name(), self.handle.symlink_metadata(name).ok());
        let write = || {
            if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
                return Err(std::io::ErrorKind::PermissionDenied.into());
            }
            let mut options = OpenOptions::new();
            options.write(true).create_new(true).follow(FollowSymlinks::No);
            let mut file = self.handle.open_with(&temporary, &options)?;
            old.iter().try_for_each(|old| file.set_permissions(old.permissions()))?;
            file.write_all(bytes)?;
            file.sync_all()?;
            self.handle.rename(&temporary, &self.handle, name)
        };
        let written = write().inspect_err(|_| drop(self.remove(&temporary)));
        written.map_err(|error| self.error("write", name, error))?;
        self.sync()
    }

    /// Runs `work` while no other pota does so here. It leaves no file, and goes on without a lock
    /// on a file system that cannot lock a folder.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut lock =
            self.handle.open(".").ok().map(|folder| fd_lock::RwLock::new(folder.into_std()));
        let _guard = lock.as_mut().map(fd_lock::RwLock::write);
        work()
    }
}
