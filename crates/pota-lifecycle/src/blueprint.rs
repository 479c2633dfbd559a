//! A blueprint describes the files, settings and host registrations that should be installed.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use pota_fs::user_files::{Access, Content};

use crate::call::Call;
use crate::manifest::{Identity, Retention};
use crate::settings::patch::SettingsPatch;

/// The default blueprint installs nothing, so applying it uninstalls pota. Its paths are as the user
/// spells them, and their links are not resolved.
#[derive(Debug, Default)]
pub struct Blueprint {
    pub identity: Option<Identity>,
    pub files: Vec<File>,
    /// These folders are created if they are missing, and stay after an uninstall.
    pub folders: Vec<Utf8PathBuf>,
    /// Pota's hooks wrote these files. They are removed whatever they hold.
    pub generated_files: Vec<Utf8PathBuf>,
    pub settings: BTreeMap<Utf8PathBuf, SettingsPatch>,
    /// These calls run while the old files are still in place.
    pub calls_before: Vec<Call>,
    /// These calls run once the new files are in place.
    pub calls_after: Vec<Call>,
}

#[derive(Debug)]
pub struct File {
    pub path: Utf8PathBuf,
    pub content: Content,
    pub retention: Retention,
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
    pub fn with_retention(self, retention: Retention) -> Self {
        Self { retention, ..self }
    }

    fn new(path: Utf8PathBuf, content: Content) -> Self {
        Self { path, content, retention: Retention::Current }
    }
}
