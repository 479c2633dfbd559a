//! Decides which files of earlier versions stay, so that sessions that are still open keep working.

use jiff::{SignedDuration, Timestamp};
use semver::Version;

use crate::manifest::{InstalledFile, Manifest, RetainedVersion, Retention};

const RETENTION_PERIOD: SignedDuration = SignedDuration::from_hours(3 * 24);
const MAX_VERSIONS: usize = 3;

/// Returns the earlier versions to keep when `new_version` is installed, the most recent first.
pub(crate) fn retained_versions(
    old: &Manifest,
    new_version: &Version,
    new_files: &[InstalledFile],
    now: Timestamp,
) -> Vec<RetainedVersion> {
    let mut versions = vec![RetainedVersion {
        version: old.identity.version.clone(),
        retired_at: now,
        files: old.files.clone(),
    }];
    versions.extend_from_slice(&old.retained);
    versions.retain(|earlier| {
        earlier.version != *new_version && now.duration_since(earlier.retired_at) < RETENTION_PERIOD
    });
    versions.truncate(MAX_VERSIONS);

    let has_cache = new_files.iter().any(|file| file.retention == Retention::Cache);
    for earlier in &mut versions {
        earlier.files.retain(|file| match file.retention {
            Retention::Current => false,
            Retention::Runtime => true,
            Retention::Cache => has_cache && earlier.version < *new_version,
        });
    }
    versions.retain(|earlier| !earlier.files.is_empty());
    versions
}
