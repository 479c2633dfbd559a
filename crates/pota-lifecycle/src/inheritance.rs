//! What another installer left, in terms that let one transaction take it over or out.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use jiff::Timestamp;

use crate::manifest::{Mark, SCHEMA, Target};
use crate::settings::{Claim, SettingsPatch};
use crate::{Error, Identity, Manifest, Tenure};

#[derive(Debug)]
pub struct Inheritance {
    pub identity: Identity,
    pub installed_at: Timestamp,
    /// As that installer wrote them.
    pub files: Vec<Utf8PathBuf>,
    /// Edited, and in a place that pota needs. They go to a backup.
    pub displaced: Vec<Utf8PathBuf>,
    /// Edited files and folders that stay the user's from now on.
    pub spared: BTreeSet<Utf8PathBuf>,
    /// To remove once they are empty.
    pub folders: BTreeSet<Utf8PathBuf>,
    /// What it added to hosts' settings.
    pub settings: Vec<(Utf8PathBuf, SettingsPatch)>,
}

impl TryFrom<Inheritance> for Manifest {
    type Error = Error;

    fn try_from(left: Inheritance) -> Result<Self, Error> {
        let mut targets = Vec::new();
        for path in left.files.iter().chain(&left.displaced) {
            targets.extend(Mark::at(path)?.map(|mark| Target {
                path: path.clone(),
                mark,
                tenure: Tenure::Current,
            }));
        }
        Ok(Self {
            schema_version: SCHEMA,
            identity: left.identity,
            installed_at: left.installed_at,
            targets,
            retained: Vec::new(),
            folders: left.folders,
            settings: left
                .settings
                .into_iter()
                .map(|(path, wish)| (path, Claim::granted(wish)))
                .collect(),
            spared: left.spared,
            displaced: Some(left.displaced),
        })
    }
}
