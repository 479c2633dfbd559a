//! Files in folders that are the user's or another program's.
//!
//! The user's links are honoured: a path is [`resolve`]d once, and written where it really is.
//! Every change goes through a [`Writer`], so that a test can stop it between any two.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};

use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{Cause, Error, found};

const LIMIT: u64 = 512 << 20;
/// Syncs that run side by side share one commit of the file system's journal.
const SYNC_THREADS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    File { bytes: Vec<u8>, access: Access },
    Link(Utf8PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Plain,
    Program,
    Private,
    /// As a file that was read had it.
    Exact {
        mode: u32,
        user: u32,
        group: u32,
    },
}

impl Access {
    pub fn is_program(self) -> bool {
        self.mode() & 0o100 != 0
    }

    fn mode(self) -> u32 {
        match self {
            Self::Plain => 0o644,
            Self::Program => 0o755,
            Self::Private => 0o600,
            Self::Exact { mode, .. } => mode,
        }
    }
}

/// The real place of `path`, which need not exist yet.
pub fn resolve(path: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    match found(path.canonicalize_utf8().map_err(|error| Error::io("open", path, error)))? {
        Some(real) => Ok(real),
        None if path.is_symlink() => {
            Err(Error { action: "follow", path: path.to_owned(), cause: Cause::Dangling })
        }
        None => resolve_folder_of(path),
    }
}

/// Like [`resolve`], but a link at `path` itself is not followed.
pub fn resolve_folder_of(path: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    let parts = path.parent().zip(path.file_name());
    let (folder, name) =
        parts.ok_or_else(|| Error::io("open", path, io::ErrorKind::NotFound.into()))?;
    Ok(resolve(folder)?.join(name))
}

/// The file or link at `path`.
pub fn read(path: &Utf8Path) -> Result<Option<Content>, Error> {
    let failed = |error| Error::io("read", path, error);
    let refused = |cause| Err(Error { action: "read", path: path.to_owned(), cause });
    match found(path.symlink_metadata().map_err(failed))? {
        None => Ok(None),
        Some(link) if link.is_symlink() => {
            Ok(Some(Content::Link(path.read_link_utf8().map_err(failed)?)))
        }
        Some(other) if !other.is_file() => refused(Cause::NotRegular),
        Some(file) if file.len() > LIMIT => refused(Cause::TooLarge { limit: LIMIT }),
        Some(file) => {
            let (mode, user, group) = (file.mode() & 0o7777, file.uid(), file.gid());
            let bytes = fs::read(path).map_err(failed)?;
            Ok(Some(Content::File { bytes, access: Access::Exact { mode, user, group } }))
        }
    }
}

/// Whether a new file may be renamed to `path`. The system would allow that over a read-only file,
/// and over one of several hard links, but their owner would not.
pub fn is_replaceable(path: &Utf8Path) -> bool {
    let may_write = |path: &Utf8Path| {
        path.metadata().is_ok_and(|metadata| metadata.mode() & 0o200 != 0)
            && rustix::fs::access(path.as_std_path(), rustix::fs::Access::WRITE_OK).is_ok()
    };
    path.metadata().ok().is_none_or(|file| file.nlink() == 1 && may_write(path))
        && path.ancestors().skip(1).find(|folder| folder.exists()).is_some_and(may_write)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    /// The file exists by now, and is empty.
    Fill,
    Sync,
    /// To these paths.
    Rename,
    Remove,
    /// Another program is about to change something.
    Delegate,
}

/// Is told of each change before it is made, and may fail it.
pub type Checkpoint<'a> = &'a dyn Fn(Operation, &[&Utf8Path]) -> io::Result<()>;

#[derive(Clone, Copy)]
pub struct Writer<'a>(pub Checkpoint<'a>);

impl Writer<'_> {
    pub fn create_folder(self, path: &Utf8Path) -> Result<(), Error> {
        self.attempt(Operation::Create, "create", path, || match fs::create_dir(path) {
            Err(_) if path.is_dir() => Ok(()),
            created => created,
        })
    }

    /// It is an error if the name is taken.
    pub fn create(self, path: &Utf8Path, content: &Content) -> Result<(), Error> {
        let (bytes, access) = match content {
            Content::File { bytes, access } => (bytes, *access),
            Content::Link(target) => {
                let link = || std::os::unix::fs::symlink(target, path);
                return self.attempt(Operation::Create, "create", path, link);
            }
        };
        let mut file = self.attempt(Operation::Create, "create", path, || {
            OpenOptions::new().write(true).create_new(true).mode(access.mode()).open(path)
        })?;
        self.attempt(Operation::Fill, "write", path, || {
            if let Access::Exact { mode, user, group } = access {
                // Only root may give a file away, and only root needs to.
                let _ = std::os::unix::fs::fchown(&file, Some(user), Some(group));
                file.set_permissions(fs::Permissions::from_mode(mode))?;
            }
            file.write_all(bytes)
        })
    }

    pub fn rename(self, from: &Utf8Path, to: &Utf8Path) -> Result<(), Error> {
        self.attempt(Operation::Rename, "write", to, || fs::rename(from, to))
    }

    /// Removes a file, a link or an empty folder, if that is what is there.
    pub fn remove(self, path: &Utf8Path) -> Result<(), Error> {
        match path.symlink_metadata() {
            Ok(folder) if folder.is_dir() => {
                if path.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
                    return Ok(());
                }
                self.attempt(Operation::Remove, "remove", path, || fs::remove_dir(path))
            }
            Ok(_) => self.attempt(Operation::Remove, "remove", path, || fs::remove_file(path)),
            Err(_) => Ok(()),
        }
    }

    /// Makes these files and folders outlive a power cut. A link is synced with its folder.
    pub fn sync(self, paths: &[&Utf8Path]) -> Result<(), Error> {
        let Some(first) = paths.first() else { return Ok(()) };
        self.0(Operation::Sync, paths).map_err(|error| Error::io("sync", first, error))?;
        let sync = |path: &&Utf8Path| {
            let synced = File::open(path).and_then(|file| file.sync_all());
            found(synced.map_err(|error| Error::io("sync", path, error))).map(drop)
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = paths
                .chunks(paths.len().div_ceil(SYNC_THREADS))
                .map(|chunk| {
                    scope
                        .spawn(|| chunk.iter().filter(|path| !path.is_symlink()).try_for_each(sync))
                })
                .collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("a sync does not panic"))
        })
    }

    /// Counts what `program` is about to do as a change.
    pub fn delegate(self, program: &Utf8Path) -> Result<(), Error> {
        self.attempt(Operation::Delegate, "run", program, || Ok(()))
    }

    fn attempt<T>(
        self,
        operation: Operation,
        action: &'static str,
        path: &Utf8Path,
        work: impl FnOnce() -> io::Result<T>,
    ) -> Result<T, Error> {
        self.0(operation, &[path])
            .and_then(|()| work())
            .map_err(|error| Error::io(action, path, error))
    }
}
