//! Changes a working tree. No link on the way to a file is followed.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;

use rustix::fs::{AtFlags, Mode, OFlags};

use super::{Checkout, FOLDER, FileKind};

/// The same each time, so that what a killed restore left is gone after the next.
const TEMPORARY: &str = ".pota-restore";

impl Checkout {
    /// Replaces `path` in one step. For a link, `bytes` are its target. A file keeps its other modes.
    pub fn put(&self, path: &[u8], kind: FileKind, bytes: &[u8]) -> io::Result<()> {
        let (folder, name) = self.folder_of(path, true)?;
        let _ = rustix::fs::unlinkat(&folder, TEMPORARY, AtFlags::empty());
        if kind == FileKind::Link {
            rustix::fs::symlinkat(bytes, &folder, TEMPORARY)?;
        } else {
            let old = rustix::fs::statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW).ok();
            let old = old.filter(|old| rustix::fs::FileType::from_raw_mode(old.st_mode).is_file());
            let running = |mode| {
                if kind == FileKind::Executable { mode | (mode & 0o444) >> 2 } else { mode & 0o666 }
            };
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let file =
                rustix::fs::openat(&folder, TEMPORARY, flags, Mode::from_raw_mode(running(0o666)))?;
            old.iter().try_for_each(|old| {
                rustix::fs::fchmod(&file, Mode::from_raw_mode(running(old.st_mode & 0o777)))
            })?;
            File::from(file).write_all(bytes)?;
        }
        let renamed = rustix::fs::renameat(&folder, TEMPORARY, &folder, name);
        if renamed.is_err() {
            let _ = rustix::fs::unlinkat(&folder, TEMPORARY, AtFlags::empty());
        }
        Ok(renamed?)
    }

    /// Removes a file or link, and then the folders that this leaves empty.
    pub fn delete(&self, mut path: &[u8]) -> io::Result<()> {
        let unlink = |path, flags| {
            let (folder, name) = self.folder_of(path, false)?;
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

    fn folder_of<'a>(&self, path: &'a [u8], creates: bool) -> io::Result<(OwnedFd, &'a [u8])> {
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
            if creates {
                let _ = rustix::fs::mkdirat(&folder, part, Mode::from_raw_mode(0o777));
            }
            folder = rustix::fs::openat(&folder, part, FOLDER | OFlags::NOFOLLOW, Mode::empty())?;
        }
        Ok((folder, parts[parts.len() - 1]))
    }
}
