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
pub(crate) fn found<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}
