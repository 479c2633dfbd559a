//! Keeps an installed pota current: when to look, what came of it, and with `fetch` the looking.
//!
//! Nothing of a release is unpacked, let alone run, before its signature, version and digest have
//! been verified. Nothing here prints or knows a host.

#[cfg(feature = "fetch")]
mod archive;
#[cfg(feature = "fetch")]
mod feed;
mod record;
#[cfg(feature = "fetch")]
mod upgrade;

use camino::Utf8Path;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[cfg(feature = "fetch")]
pub use feed::{Feed, Offer};
pub use record::{UpdateNotice, UpdateRecord, Updates, UpgradeResult, UpgradeStatus};
pub use semver::Version;

/// Names the builds that run on this kind of machine.
pub fn target() -> String {
    format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS)
}

/// The head of the ownership manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub version: Version,
    pub installed_at: Timestamp,
    pub origin: String,
}

impl Installed {
    pub fn at(home: &Utf8Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(home.join("install/lifecycle.json")).ok()?).ok()
    }

    /// One that was built from source is its builder's to upgrade.
    pub fn is_packaged(&self) -> bool {
        self.origin == "package"
    }
}

#[cfg(feature = "fetch")]
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] pota_fs::Error),
    #[error("cannot fetch {name}: {cause}")]
    Fetch { name: String, cause: String },
    #[error("the feed's signature is wrong: {0}")]
    Signature(#[from] minisign_verify::Error),
    #[error("the feed is of no use here: {0}")]
    Offer(String),
    #[error(
        "the archive does not have the signed size and digest; the download may have been cut off"
    )]
    Digest,
    #[error("the archive is refused: {0}")]
    Archive(String),
    #[error("the new {program} failed: {cause}")]
    Program { program: &'static str, cause: String },
}
