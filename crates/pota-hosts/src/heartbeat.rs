//! Records when each host last called the hook and which version answered, for `pota doctor`.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::{Dir, Durability};

use crate::hosts::HostId;

const FOLDER: &str = "install";
/// A record younger than this is left alone, so that most hook calls write nothing.
const REFRESH_INTERVAL: Duration = Duration::from_secs(60);
const MAX_BYTES: u64 = 200;

#[derive(Debug)]
pub(crate) struct Heartbeat {
    pub(crate) at: SystemTime,
    pub(crate) version: String,
}

/// Records a hook call. It creates nothing if pota is not installed.
pub fn record(home: &Utf8Path, host: HostId, version: &str, now: SystemTime) {
    let Some(dir) = open_folder(home) else { return };
    let is_current = read(&dir, host).is_some_and(|last| {
        last.version == version
            && now.duration_since(last.at).is_ok_and(|age| age < REFRESH_INTERVAL)
    });
    if is_current || !home.join(pota_lifecycle::MANIFEST).exists() {
        return;
    }
    if let Err(error) = dir.replace(&file_name(host), version.as_bytes(), Durability::Cached) {
        log::debug!("the hook call was not recorded, which only makes doctor warn: {error}");
    }
}

pub(crate) fn last(home: &Utf8Path, host: HostId) -> Option<Heartbeat> {
    read(&open_folder(home)?, host)
}

pub(crate) fn path(home: &Utf8Path, host: HostId) -> Utf8PathBuf {
    home.join(FOLDER).join(file_name(host))
}

fn open_folder(home: &Utf8Path) -> Option<Dir> {
    Dir::open(home, FOLDER.into()).unwrap_or_else(|error| {
        log::debug!("hook calls cannot be recorded, which only makes doctor warn: {error}");
        None
    })
}

fn read(dir: &Dir, host: HostId) -> Option<Heartbeat> {
    let name = file_name(host);
    let bytes = dir.read(&name, MAX_BYTES).unwrap_or_else(|error| {
        log::debug!("ignoring a record that the next hook call will replace: {error}");
        None
    })?;
    match String::from_utf8(bytes) {
        Ok(version) => Some(Heartbeat { at: dir.modified(&name)?, version }),
        Err(error) => {
            log::debug!("ignoring `{name}`, which the next hook call will replace: {error}");
            None
        }
    }
}

fn file_name(host: HostId) -> String {
    format!("fired-{}", host.name())
}
