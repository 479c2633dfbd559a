//! Tells whether a file still has the content that pota expects.

use camino::Utf8Path;
use pota_fs::user_files::{self, Content};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// The type of a file and a hash of its content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct FileDigest {
    #[serde(rename = "type")]
    pub(crate) file_type: FileType,
    #[serde(rename = "installedDigest")]
    pub(crate) hash: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Kind"))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FileType {
    File,
    Program,
    Link,
}

impl FileDigest {
    pub(crate) fn of(content: &Content) -> Self {
        let (file_type, bytes) = match content {
            Content::File { bytes, access } if access.is_program() => (FileType::Program, &**bytes),
            Content::File { bytes, .. } => (FileType::File, &**bytes),
            Content::Link(target) => (FileType::Link, target.as_str().as_bytes()),
        };
        Self { file_type, hash: format!("blake3:{}", blake3::hash(bytes)) }
    }

    /// Returns the digest of the file at `path`, or `None` if there is no file.
    pub(crate) fn read(path: &Utf8Path) -> Result<Option<Self>, Error> {
        Ok(user_files::read(path)?.as_ref().map(Self::of))
    }
}

/// Fails unless the file at `path` has the `expected` digest. `None` expects that there is no file.
///
/// Hosts do not take pota's lock, so this narrows the race with them but cannot close it.
pub(crate) fn ensure_unchanged(
    path: &Utf8Path,
    expected: Option<&FileDigest>,
) -> Result<(), Error> {
    if FileDigest::read(path)?.as_ref() == expected {
        Ok(())
    } else {
        Err(Error::Raced { path: path.into() })
    }
}
