//! Describes the work of an earlier installer as a manifest, so that one ordinary transaction can
//! take that installation over or remove it.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use jiff::Timestamp;

use crate::digest::FileDigest;
use crate::error::Error;
use crate::manifest::{Identity, InstalledFile, Manifest, Retention, SCHEMA};
use crate::settings::claim::Claim;
use crate::settings::patch::SettingsPatch;

/// What an earlier installer left in the user's home.
#[derive(Debug)]
pub struct LegacyInstall {
    pub identity: Identity,
    pub installed_at: Timestamp,
    /// These files are still as that installer wrote them.
    pub files: Vec<Utf8PathBuf>,
    /// The user edited these files, but pota needs their paths, so they are moved to a backup.
    pub displaced: Vec<Utf8PathBuf>,
    /// The user edited these files and folders, and they belong to the user from now on.
    pub spared: BTreeSet<Utf8PathBuf>,
    /// These folders are removed once they are empty.
    pub folders: BTreeSet<Utf8PathBuf>,
    /// That installer added these entries to the settings of hosts.
    pub settings: Vec<(Utf8PathBuf, SettingsPatch)>,
}

impl TryFrom<LegacyInstall> for Manifest {
    type Error = Error;

    fn try_from(legacy: LegacyInstall) -> Result<Self, Error> {
        let mut files = Vec::new();
        for path in legacy.files.iter().chain(&legacy.displaced) {
            if let Some(digest) = FileDigest::read(path)? {
                files.push(InstalledFile {
                    path: path.clone(),
                    digest,
                    retention: Retention::Current,
                });
            }
        }
        let mut settings = BTreeMap::new();
        for (path, patch) in legacy.settings {
            settings.insert(path, Claim::adopt(patch));
        }
        Ok(Self {
            schema_version: SCHEMA,
            identity: legacy.identity,
            installed_at: legacy.installed_at,
            files,
            retained: Vec::new(),
            folders: legacy.folders,
            settings,
            spared: legacy.spared,
            displaced: Some(legacy.displaced),
        })
    }
}
