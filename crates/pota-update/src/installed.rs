//! Tells which pota is installed on this machine.

use camino::Utf8Path;
use jiff::Timestamp;
use semver::Version;
use serde::{Deserialize, Serialize};

/// Returns the name of the release builds that run on this machine, such as `x86_64-linux`.
pub fn target() -> String {
    format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS)
}

/// The fields of the installation's manifest that an upgrade depends on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub version: Version,
    pub installed_at: Timestamp,
    pub origin: String,
}

impl Installed {
    /// Reads the manifest in pota's `home`. Returns `None` if it is missing or unreadable.
    pub fn at(home: &Utf8Path) -> Option<Self> {
        let path = home.join("install/lifecycle.json");
        match std::fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
            Ok(installed) => Some(installed),
            Err(error) => {
                log::debug!("cannot read `{path}` ({error}), so pota will not upgrade itself");
                None
            }
        }
    }

    /// Whether pota came from a release. A pota that was built from source never upgrades itself.
    pub fn is_packaged(&self) -> bool {
        self.origin == "package"
    }
}
