//! Keeps an installed pota up to date.
//!
//! [`Updates`] decides when a check is due, and records how the last one went. With the `fetch`
//! feature it also downloads and installs a release. No part of a release is unpacked or run before
//! its signature, version and digest have been verified. Nothing here prints or knows a host.
//!
//! This crate is internal to pota, and its interface may change in any release.

#[cfg(feature = "fetch")]
mod archive;
#[cfg(feature = "fetch")]
mod error;
#[cfg(feature = "fetch")]
mod feed;
mod installed;
mod record;
mod updates;
#[cfg(feature = "fetch")]
mod upgrade;

#[cfg(feature = "fetch")]
pub use error::Error;
#[cfg(feature = "fetch")]
pub use feed::{Feed, Offer};
pub use installed::{Installed, target};
pub use record::{UpdateNotice, UpdateRecord, UpgradeResult, UpgradeStatus};
pub use semver::Version;
pub use updates::Updates;
