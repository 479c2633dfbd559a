//! The errors of file operations.

use std::io;

use camino::Utf8PathBuf;

/// A failed file operation, with the path that the operating system leaves out.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} `{path}`: {cause}")]
pub struct Error {
    pub action: &'static str,
    pub path: Utf8PathBuf,
    pub cause: Cause,
}

/// Why a file operation failed.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Io(io::Error),
    #[error("it is a symbolic link, which pota does not follow here")]
    Link,
    #[error("it is a symbolic link to nothing")]
    Dangling,
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it is larger than the limit of {limit} bytes")]
    TooLarge { limit: u64 },
    #[error("another process holds it")]
    Busy,
}

impl Error {
    pub fn io(action: &'static str, path: impl Into<Utf8PathBuf>, error: io::Error) -> Self {
        Self { action, path: path.into(), cause: Cause::Io(error) }
    }

    /// Whether a sandbox or the folder's mode forbids the write.
    pub fn is_read_only(&self) -> bool {
        matches!(&self.cause, Cause::Io(error)
            if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem))
    }

    fn is_not_found(&self) -> bool {
        matches!(&self.cause, Cause::Io(error) if error.kind() == io::ErrorKind::NotFound)
    }
}

/// Turns "no such file" into `None`.
pub(crate) fn none_if_missing<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

/// Turns an error into `None`, and logs it with `consequence`, which says why it is safe to go on.
pub fn ok_or_log<T>(result: Result<T, impl std::fmt::Display>, consequence: &str) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) => {
            log::debug!("{consequence}: {error}");
            None
        }
    }
}

/// Like [`ok_or_log`], for a file that is often absent. Its absence is not logged.
pub(crate) fn optional<T>(result: io::Result<T>, path: &camino::Utf8Path) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) => {
            if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
                log::debug!("going on without {path:?}, which does not have to exist: {error}");
            }
            None
        }
    }
}
