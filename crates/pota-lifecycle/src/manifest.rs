//! The record of what pota owns.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pota_fs::user_files::{self, Access, Content};
use semver::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::settings::Claim;
use crate::{Error, InstallRoot, MANIFEST, Tenure};

/// Pota Harness 1.0 wrote schema 2 at the same path, and leaves an installation with another alone.
pub(crate) const SCHEMA: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub(crate) schema_version: u32,
    #[serde(flatten)]
    pub identity: Identity,
    #[cfg_attr(test, schemars(with = "String"))]
    pub installed_at: Timestamp,
    pub(crate) targets: Vec<Target>,
    pub(crate) retained: Vec<Retained>,
    /// The folders that pota created, and removes once they are empty.
    #[cfg_attr(test, schemars(with = "BTreeSet<String>"))]
    pub(crate) folders: BTreeSet<Utf8PathBuf>,
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Claim>"))]
    pub(crate) settings: BTreeMap<Utf8PathBuf, Claim>,
    /// Files and folders of an earlier installer that the user edited. Pota writes nothing there.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    #[cfg_attr(test, schemars(with = "BTreeSet<String>"))]
    pub spared: BTreeSet<Utf8PathBuf>,
    /// Set if this stands for an [`crate::Inheritance`], and was never stored.
    #[serde(skip)]
    pub displaced: Option<Vec<Utf8PathBuf>>,
}

/// Which pota is installed, and for whom.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Identity {
    pub version: Version,
    pub origin: Origin,
    pub hosts: Vec<String>,
    /// The variables that said where the hosts keep their files.
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Checkout,
    Package,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Target {
    #[cfg_attr(test, schemars(with = "String"))]
    pub(crate) path: Utf8PathBuf,
    #[serde(flatten)]
    pub(crate) mark: Mark,
    pub(crate) tenure: Tenure,
}

/// The files of an earlier version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Retained {
    pub(crate) version: Version,
    #[cfg_attr(test, schemars(with = "String"))]
    pub(crate) retired_at: Timestamp,
    pub(crate) targets: Vec<Target>,
}

/// Tells one content from another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Mark {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(rename = "installedDigest")]
    pub(crate) digest: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum Kind {
    File,
    Program,
    Link,
}

/// The managed files that are not as pota left them.
#[derive(Debug, Default)]
pub struct Survey {
    /// Gone, or no longer executable.
    pub missing: Vec<Utf8PathBuf>,
    pub edited: Vec<Utf8PathBuf>,
}

impl Mark {
    pub(crate) fn of(content: &Content) -> Self {
        let (kind, bytes) = match content {
            Content::File { bytes, access } if access.is_program() => (Kind::Program, &**bytes),
            Content::File { bytes, .. } => (Kind::File, &**bytes),
            Content::Link(target) => (Kind::Link, target.as_str().as_bytes()),
        };
        Self { kind, digest: format!("blake3:{}", blake3::hash(bytes)) }
    }

    pub(crate) fn at(path: &Utf8Path) -> Result<Option<Self>, Error> {
        Ok(user_files::read(path)?.as_ref().map(Self::of))
    }
}

impl Manifest {
    pub fn survey(&self) -> Survey {
        let mut survey = Survey::default();
        for Target { path, mark, .. } in &self.targets {
            match Mark::at(path) {
                Ok(Some(found)) if found.digest != mark.digest => survey.edited.push(path.clone()),
                Ok(Some(found)) if found == *mark || mark.kind == Kind::File => {}
                Ok(_) => survey.missing.push(path.clone()),
                Err(_) => survey.edited.push(path.clone()),
            }
        }
        survey
    }

    pub(crate) fn all_targets(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter().chain(self.retained.iter().flat_map(|earlier| &earlier.targets))
    }
}

impl InstallRoot<'_> {
    pub fn manifest(&self) -> Result<Option<Manifest>, Error> {
        load(&self.home.join(MANIFEST), SCHEMA)
    }
}

pub(crate) fn load<T: DeserializeOwned>(path: &Utf8Path, schema: u32) -> Result<Option<T>, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Header {
        schema_version: u32,
    }
    let corrupt = |problem: String| Error::Corrupt { path: path.to_owned(), problem };
    let bytes = match user_files::read(path)? {
        None => return Ok(None),
        Some(Content::File { bytes, .. }) => bytes,
        Some(Content::Link(_)) => return Err(corrupt("it is a link".to_owned())),
    };
    let unreadable = |error: serde_json::Error| corrupt(pota_text::clip(&error.to_string(), 300));
    match serde_json::from_slice::<Header>(&bytes).map_err(unreadable)?.schema_version {
        found if found == schema => serde_json::from_slice(&bytes).map(Some).map_err(unreadable),
        schema => Err(Error::OtherSchema { path: path.to_owned(), schema }),
    }
}

pub(crate) fn stored(record: &impl Serialize) -> Content {
    let json = serde_json::to_string_pretty(record).expect("every key is a string") + "\n";
    Content::File { bytes: json.into(), access: Access::Private }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_is_current() {
        pota_testkit::assert_schema::<super::Manifest>("manifest", pota_testkit::Form::Written);
    }
}
