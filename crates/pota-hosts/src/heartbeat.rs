//! When each host last really called the hook, and which version answered.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::{Dir, Durability};

use crate::HostId;

const FOLDER: &str = "install";
/// Most calls then write nothing.
const INTERVAL: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(crate) struct Beat {
    pub(crate) at: SystemTime,
    pub(crate) version: String,
}

/// Creates nothing once pota is uninstalled. A failure costs only a warning from `pota doctor`.
pub fn record(home: &Utf8Path, host: HostId, version: &str, now: SystemTime) {
    let Ok(Some(dir)) = Dir::open(home, FOLDER.into()) else { return };
    let is_recent = |beat: Beat| {
        beat.version == version && now.duration_since(beat.at).is_ok_and(|age| age < INTERVAL)
    };
    if !read(&dir, host).is_some_and(is_recent) && home.join(pota_lifecycle::MANIFEST).exists() {
        let _ = dir.replace(&name(host), version.as_bytes(), Durability::Cached);
    }
}

pub(crate) fn last(home: &Utf8Path, host: HostId) -> Option<Beat> {
    read(&Dir::open(home, FOLDER.into()).ok()??, host)
}

pub(crate) fn path(home: &Utf8Path, host: HostId) -> Utf8PathBuf {
    home.join(FOLDER).join(name(host))
}

fn read(dir: &Dir, host: HostId) -> Option<Beat> {
    let version = String::from_utf8(dir.read(&name(host), 200).ok()??).ok()?;
    Some(Beat { at: dir.modified(&name(host))?, version })
}

fn name(host: HostId) -> String {
    format!("fired-{}", host.name())
}
