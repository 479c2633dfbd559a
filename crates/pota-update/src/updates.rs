//! Reads and writes the `update/` folder in pota's home, and decides when a check is due.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::{SignedDuration, Timestamp};
use pota_fs::{Dir, Durability};
use semver::Version;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::installed::Installed;
use crate::record::{SCHEMA, UpdateNotice, UpdateRecord, UpgradeResult, UpgradeStatus};

const FOLDER: &str = "update";
pub(crate) const RECORD_FILE: &str = "state.json";
pub(crate) const NOTICE_FILE: &str = "notice.json";
const TAKEN_NOTICE_FILE: &str = "notice.shown";
pub(crate) const LOG_FILE: &str = "last-run.log";
const FILE_SIZE_LIMIT: u64 = 1 << 20;

pub(crate) const DAY: SignedDuration = SignedDuration::from_hours(24);
const NOTICE_LIFETIME: SignedDuration = SignedDuration::from_hours(14 * 24);
/// Pota never waits this long between checks, so a later time was written by a clock that was wrong.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(8 * 24);

/// The state of automatic upgrades in one pota home, at one point in time.
pub struct Updates<'a> {
    pub(crate) home: &'a Utf8Path,
    pub(crate) now: Timestamp,
}

impl<'a> Updates<'a> {
    pub fn at(home: &'a Utf8Path, now: SystemTime) -> Self {
        let now = Timestamp::try_from(now)
            .and_then(|now| Timestamp::from_millisecond(now.as_millisecond()))
            .unwrap_or_else(|error| {
                log::debug!("the clock is out of range ({error}); the time is taken to be 1970");
                Timestamp::UNIX_EPOCH
            });
        Self { home, now }
    }

    /// Returns the paths of the record and of the last upgrade's output.
    pub fn paths(&self) -> [Utf8PathBuf; 2] {
        [RECORD_FILE, LOG_FILE].map(|name| self.home.join(FOLDER).join(name))
    }

    /// Returns the record of earlier checks. It is empty if there has been none.
    pub fn record(&self) -> UpdateRecord {
        UpdateRecord { schema_version: SCHEMA, ..self.read(RECORD_FILE).unwrap_or_default() }
    }

    /// Returns the result of a check that was not made, for the reason `why`.
    pub fn skipped(&self, from: Version, why: &str) -> UpgradeResult {
        UpgradeResult {
            kind: UpgradeStatus::Skipped,
            at: self.now,
            from,
            to: None,
            detail: Some(why.to_owned()),
        }
    }

    /// Returns the notice that the user has not seen yet, unless it has expired.
    pub fn notice(&self) -> Option<UpdateNotice> {
        let notice: UpdateNotice = self.read(NOTICE_FILE)?;
        (self.now.duration_since(notice.at) < NOTICE_LIFETIME).then_some(notice)
    }

    /// Removes the notice and returns it. If several processes call this at once, only one gets it.
    pub fn take_notice(&self) -> Option<UpdateNotice> {
        let notice = self.notice()?;
        let remove = || {
            let folder = self.create_folder()?;
            // Only one of several renames can succeed, whereas removing a missing file is no error.
            folder.rename(NOTICE_FILE, TAKEN_NOTICE_FILE)?;
            folder.remove(TAKEN_NOTICE_FILE)
        };
        match remove() {
            Ok(()) => Some(notice),
            Err(error) => {
                log::debug!("{error}; the upgrade notice is left for another session to show");
                None
            }
        }
    }

    /// Whether the caller should start a check. However many processes ask, at most one a day is
    /// told to.
    pub fn claim_check(&self) -> bool {
        if !self.is_due(&self.record()) {
            return false;
        }
        let Some(installed) = Installed::at(self.home) else { return false };
        if !installed.is_packaged() || self.is_within_last_day(installed.installed_at) {
            return false;
        }
        let claimed = self.with_lock(Duration::ZERO, || {
            // Another process may have claimed the check since the record was read.
            let record = self.record();
            if !self.is_due(&record) {
                return Ok(false);
            }
            self.write(RECORD_FILE, &UpdateRecord { last_checked_at: Some(self.now), ..record })?;
            Ok(true)
        });
        claimed.unwrap_or_else(|error| {
            log::debug!("{error}; the check for an upgrade is left to another session");
            false
        })
    }

    fn is_due(&self, record: &UpdateRecord) -> bool {
        !record.last_checked_at.is_some_and(|time| self.is_within_last_day(time))
            && !record.next_attempt_at.is_some_and(|time| self.must_wait_until(time))
    }

    fn is_within_last_day(&self, time: Timestamp) -> bool {
        time.checked_add(DAY).is_ok_and(|day_later| self.must_wait_until(day_later))
    }

    fn must_wait_until(&self, time: Timestamp) -> bool {
        time > self.now && time.duration_since(self.now) <= LONGEST_WAIT
    }

    pub(crate) fn with_lock<T>(
        &self,
        timeout: Duration,
        work: impl FnOnce() -> Result<T, pota_fs::Error>,
    ) -> Result<T, pota_fs::Error> {
        Dir::create(self.home, "".into())?.with_lock("update.lock", timeout, work)?
    }

    pub(crate) fn create_folder(&self) -> Result<Dir, pota_fs::Error> {
        Dir::create(self.home, FOLDER.into())
    }

    pub(crate) fn write(&self, name: &str, value: &impl Serialize) -> Result<(), pota_fs::Error> {
        let json = serde_json::to_vec_pretty(value).expect("every key is a string");
        self.create_folder()?.replace(name, &json, Durability::Cached)
    }

    /// An unreadable file counts as missing. At worst, that causes an early check or loses a notice.
    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let read = || -> Result<Option<T>, Box<dyn std::error::Error>> {
            let Some(folder) = Dir::open(self.home, FOLDER.into())? else { return Ok(None) };
            let Some(bytes) = folder.read(name, FILE_SIZE_LIMIT)? else { return Ok(None) };
            Ok(Some(serde_json::from_slice(&bytes)?))
        };
        read().unwrap_or_else(|error| {
            log::debug!("`{FOLDER}/{name}` is ignored until the next check replaces it: {error}");
            None
        })
    }
}
