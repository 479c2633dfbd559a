//! Reads a working tree. Paths are relative and separated by `/`. They are bytes, because git
//! allows names that are not UTF-8.

mod write;

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;

pub use self::write::{Found, NewFile, VERSION_CONTROL_NAMES, is_version_control_path};
use crate::Error;

/// The open root folder of a working tree.
#[derive(Debug)]
pub struct Checkout {
    handle: OwnedFd,
    root: Utf8PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Executable,
    Link,
    Directory,
    /// A FIFO, socket or device, which must never be read.
    Special,
}

/// The metadata that changes whenever a file's content can have changed. Times are nanoseconds
/// since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileStamp {
    pub size: u64,
    pub inode: u64,
    pub modified: i64,
    pub changed: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: FileKind,
    pub stamp: FileStamp,
}

/// Reads the metadata of many paths. It keeps the last folder open, so sorted paths are fastest.
pub struct StatReader<'a> {
    checkout: &'a Checkout,
    folder: Option<(Vec<u8>, Result<OwnedFd, Errno>)>,
}

const OPEN_FOLDER: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

impl Checkout {
    pub fn open(root: &Utf8Path) -> Result<Self, Error> {
        let handle = rustix::fs::open(root.as_std_path(), OPEN_FOLDER, Mode::empty());
        Ok(Self {
            handle: handle.map_err(|errno| Error::io("open", root, errno.into()))?,
            root: root.to_owned(),
        })
    }

    pub fn absolute(&self, path: &[u8]) -> PathBuf {
        self.root.as_std_path().join(Path::new(OsStr::from_bytes(path)))
    }

    pub fn stat_reader(&self) -> StatReader<'_> {
        StatReader { checkout: self, folder: None }
    }

    /// Returns `None` if nothing is at `path`. A link is described and not followed.
    pub fn stat(&self, path: &[u8]) -> io::Result<Option<Stat>> {
        describe(rustix::fs::statat(&self.handle, or_dot(path), AtFlags::SYMLINK_NOFOLLOW))
    }

    /// Like [`Checkout::stat`], but describes what a link leads to. The path may be absolute.
    pub fn stat_following_links(&self, path: &[u8]) -> io::Result<Option<Stat>> {
        describe(rustix::fs::statat(&self.handle, or_dot(path), AtFlags::empty()))
    }

    /// Whether the stamp of `folder` is sure to change when a name in it does. That is known only of
    /// the common local file systems, and not of network shares or a virtual machine's shared folders.
    pub fn has_reliable_stamp(&self, folder: &[u8]) -> io::Result<bool> {
        Ok(keeps_folder_times(&rustix::fs::statfs(self.absolute(folder))?))
    }

    /// Opens a file for reading. It does not follow a link or wait for a FIFO that was put in its
    /// place.
    pub fn open_file(&self, path: &[u8]) -> io::Result<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.handle, path, flags, Mode::empty())?.into())
    }

    pub fn link_target(&self, path: &[u8]) -> io::Result<Vec<u8>> {
        Ok(rustix::fs::readlinkat(&self.handle, path, Vec::new())?.into_bytes())
    }

    /// The names in a folder, each with whether it is a folder itself. The root is the empty path.
    pub fn list(&self, folder: &[u8]) -> io::Result<Vec<(Vec<u8>, bool)>> {
        let name_and_kind = |entry: io::Result<std::fs::DirEntry>| {
            let entry = entry?;
            Ok((entry.file_name().as_bytes().to_vec(), entry.file_type()?.is_dir()))
        };
        std::fs::read_dir(self.absolute(folder))?.map(name_and_kind).collect()
    }

    /// Up to `limit` of the names in a folder, each with its kind and its permission bits.
    pub fn list_with_modes(
        &self,
        folder: &[u8],
        limit: usize,
    ) -> io::Result<Vec<(Vec<u8>, FileKind, u32)>> {
        let mut children = Vec::new();
        for entry in std::fs::read_dir(self.absolute(folder))?.take(limit) {
            let entry = entry?;
            let mode = match entry.metadata() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                metadata => metadata?.mode(),
            };
            children.push((
                entry.file_name().as_bytes().to_vec(),
                kind_of(mode as _),
                mode & 0o7777,
            ));
        }
        Ok(children)
    }

    pub fn error(&self, action: &'static str, path: &[u8], error: io::Error) -> Error {
        Error::io(action, self.root.join(&*String::from_utf8_lossy(path)), error)
    }
}

impl StatReader<'_> {
    /// Returns `None` if nothing is at `path`. A link is described and not followed.
    pub fn stat(&mut self, path: &[u8]) -> io::Result<Option<Stat>> {
        let stat = match path.iter().rposition(|&byte| byte == b'/') {
            None => rustix::fs::statat(&self.checkout.handle, path, AtFlags::SYMLINK_NOFOLLOW),
            Some(slash) => self.open_folder(&path[..slash]).and_then(|folder| {
                rustix::fs::statat(folder, &path[slash + 1..], AtFlags::SYMLINK_NOFOLLOW)
            }),
        };
        describe(stat)
    }

    fn open_folder(&mut self, folder: &[u8]) -> Result<impl AsFd, Errno> {
        self.folder.take_if(|(current, _)| current != folder);
        let open = || {
            (
                folder.to_vec(),
                rustix::fs::openat(&self.checkout.handle, folder, OPEN_FOLDER, Mode::empty()),
            )
        };
        self.folder.get_or_insert_with(open).1.as_ref().map_err(|errno| *errno)
    }
}

/// The root is the empty path here, and `.` to the system.
fn or_dot(path: &[u8]) -> &[u8] {
    if path.is_empty() { b"." } else { path }
}

pub(crate) fn describe(stat: Result<rustix::fs::Stat, Errno>) -> io::Result<Option<Stat>> {
    match stat {
        Ok(stat) => Ok(Some(convert_stat(&stat))),
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Ok(None),
        Err(errno) => Err(errno.into()),
    }
}

#[cfg(target_os = "linux")]
fn keeps_folder_times(file_system: &rustix::fs::StatFs) -> bool {
    const EXT: u32 = 0xEF53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683E;
    const F2FS: u32 = 0xF2F5_2010;
    const ZFS: u32 = 0x2FC1_2FC1;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794C_7630;
    matches!(file_system.f_type as u32, EXT | XFS | BTRFS | F2FS | ZFS | TMPFS | OVERLAY)
}

#[cfg(not(target_os = "linux"))]
fn keeps_folder_times(file_system: &rustix::fs::StatFs) -> bool {
    let name = file_system.f_fstypename.map(|character| character as u8);
    name.starts_with(b"apfs\0")
}

// The width of these fields differs between systems.
#[allow(clippy::unnecessary_cast)]
pub(crate) fn convert_stat(stat: &rustix::fs::Stat) -> Stat {
    let nanoseconds =
        |seconds: i64, rest: i64| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
    let stamp = FileStamp {
        size: stat.st_size as u64,
        inode: stat.st_ino as u64,
        modified: nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
        changed: nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
    };
    Stat { kind: kind_of(stat.st_mode), stamp }
}

fn kind_of(mode: rustix::fs::RawMode) -> FileKind {
    match FileType::from_raw_mode(mode) {
        FileType::RegularFile if mode & 0o100 != 0 => FileKind::Executable,
        FileType::RegularFile => FileKind::File,
        FileType::Symlink => FileKind::Link,
        FileType::Directory => FileKind::Directory,
        _ => FileKind::Special,
    }
}
