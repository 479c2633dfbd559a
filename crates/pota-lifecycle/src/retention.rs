//! Which files of earlier versions stay, for the sessions that are still open.

use jiff::{SignedDuration, Timestamp};
use semver::Version;

use crate::manifest::{Retained, Target};
use crate::{Manifest, Tenure};

const PERIOD: SignedDuration = SignedDuration::from_hours(3 * 24);
const VERSIONS: usize = 3;

/// Newest first. `targets` are those of the `version` being installed.
pub(crate) fn retained(
    old: &Manifest,
    version: &Version,
    targets: &[Target],
    now: Timestamp,
) -> Vec<Retained> {
    let outgoing = Retained {
        version: old.identity.version.clone(),
        retired_at: now,
        targets: old.targets.clone(),
    };
    let has_cache = targets.iter().any(|target| target.tenure == Tenure::Cache);
    let thinned = |mut earlier: Retained| {
        earlier.targets.retain(|target| match target.tenure {
            Tenure::Current => false,
            Tenure::Runtime => true,
            Tenure::Cache => has_cache && earlier.version < *version,
        });
        earlier
    };
    [outgoing]
        .into_iter()
        .chain(old.retained.iter().cloned())
        .filter(|earlier| earlier.version != *version)
        .filter(|earlier| now.duration_since(earlier.retired_at) < PERIOD)
        .take(VERSIONS)
        .map(thinned)
        .filter(|earlier| !earlier.targets.is_empty())
        .collect()
}
