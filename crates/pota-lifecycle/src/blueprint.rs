//! What an installation should consist of.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use pota_fs::user_files::{Access, Content};
use serde::{Deserialize, Serialize};

use crate::settings::SettingsPatch;
use crate::{Call, Identity};

/// The default is no installation at all. Paths are as the user spells them, links unresolved.
#[derive(Debug, Default)]
pub struct Blueprint {
    pub identity: Option<Identity>,
    pub files: Vec<File>,
    /// Folders that have to exist, and that outlast an uninstall.
    pub folders: Vec<Utf8PathBuf>,
    /// Files that pota's hooks wrote, to remove whatever they hold.
    pub litter: Vec<Utf8PathBuf>,
    pub settings: BTreeMap<Utf8PathBuf, SettingsPatch>,
    /// Run while the old files are still there.
    pub calls_before: Vec<Call>,
    /// Run once the new files are there.
    pub calls_after: Vec<Call>,
}

#[derive(Debug)]
pub struct File {
    pub path: Utf8PathBuf,
    pub content: Content,
    pub tenure: Tenure,
}

/// What becomes of a file when another version is installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Tenure {
    /// It is replaced or removed.
    Current,
    /// It stays for a while, since an open session may use it.
    Runtime,
    /// The same, but its host loads the highest version it finds, so it stays only if it is lower.
    Cache,
}

impl File {
    pub fn text(path: Utf8PathBuf, text: impl Into<String>) -> Self {
        Self::new(path, Content::File { bytes: text.into().into(), access: Access::Plain })
    }

    pub fn program(path: Utf8PathBuf, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(path, Content::File { bytes: bytes.into(), access: Access::Program })
    }

    pub fn link(path: Utf8PathBuf, target: impl Into<Utf8PathBuf>) -> Self {
        Self::new(path, Content::Link(target.into()))
    }

    #[must_use]
    pub fn with_tenure(self, tenure: Tenure) -> Self {
        Self { tenure, ..self }
    }

    fn new(path: Utf8PathBuf, content: Content) -> Self {
        Self { path, content, tenure: Tenure::Current }
    }
}
