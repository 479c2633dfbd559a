//! Changes a working tree. No link on the way to a file is followed.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::{Checkout, FileKind, OPEN_FOLDER};

/// The name is always the same, so that the next restore removes what a killed one left behind.
const TEMPORARY: &str = ".pota-restore";

impl Checkout {
    /// Replaces `path` atomically. For a link, `bytes` are its target. A file keeps its modes,
    /// except that `kind` decides whether it is executable.
    pub fn put(&self, path: &[u8], kind: FileKind, bytes: &[u8]) -> io::Result<()> {
        let (folder, name) = self.open_parent(path, true)?;
        remove_temporary(&folder);
        if kind == FileKind::Link {
            rustix::fs::symlinkat(bytes, &folder, TEMPORARY)?;
        } else {
            // If there is no file to take the modes from, the new file gets the default ones.
            let old = rustix::fs::statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW).ok();
            let old = old.filter(|old| rustix::fs::FileType::from_raw_mode(old.st_mode).is_file());
            let with_execute_bits = |mode| {
                if kind == FileKind::Executable { mode | (mode & 0o444) >> 2 } else { mode & 0o666 }
            };
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let file = rustix::fs::openat(
                &folder,
                TEMPORARY,
                flags,
                Mode::from_raw_mode(with_execute_bits(0o666)),
            )?;
            if let Some(old) = old {
                rustix::fs::fchmod(
                    &file,
                    Mode::from_raw_mode(with_execute_bits(old.st_mode & 0o777)),
                )?;
            }
            File::from(file).write_all(bytes)?;
        }
        let renamed = rustix::fs::renameat(&folder, TEMPORARY, &folder, name);
        if renamed.is_err() {
            remove_temporary(&folder);
        }
        Ok(renamed?)
    }

    /// Removes a file or link, and then the folders that this leaves empty.
    pub fn delete(&self, mut path: &[u8]) -> io::Result<()> {
        let unlink = |path, flags| {
            let (folder, name) = self.open_parent(path, false)?;
            io::Result::Ok(rustix::fs::unlinkat(folder, name, flags)?)
        };
        unlink(path, AtFlags::empty())?;
        while let Some(slash) = path.iter().rposition(|&byte| byte == b'/') {
            path = &path[..slash];
            if unlink(path, AtFlags::REMOVEDIR).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// Opens the folder that holds `path`, and returns it with the last part of the path.
    fn open_parent<'a>(
        &self,
        path: &'a [u8],
        create_missing: bool,
    ) -> io::Result<(OwnedFd, &'a [u8])> {
        // The path comes from a file that an agent may have written.
        let parts: Vec<_> = path.split(|&byte| byte == b'/').collect();
        if parts
            .iter()
            .any(|part| matches!(*part, b"" | b"." | b"..") || part.eq_ignore_ascii_case(b".git"))
        {
            return Err(io::ErrorKind::InvalidFilename.into());
        }
        let mut folder = self.handle.try_clone()?;
        for &part in &parts[..parts.len() - 1] {
            if create_missing
                && let Err(error) = rustix::fs::mkdirat(&folder, part, Mode::from_raw_mode(0o777))
                && error != Errno::EXIST
            {
                log::debug!(
                    "a folder was not created, so opening it will fail if it is missing: {error}"
                );
            }
            folder =
                rustix::fs::openat(&folder, part, OPEN_FOLDER | OFlags::NOFOLLOW, Mode::empty())?;
        }
        Ok((folder, parts[parts.len() - 1]))
    }
}

fn remove_temporary(folder: &OwnedFd) {
    if let Err(error) = rustix::fs::unlinkat(folder, TEMPORARY, AtFlags::empty())
        && error != Errno::NOENT
    {
        log::debug!("{TEMPORARY} stays behind, and the next write there reports it: {error}");
    }
}
