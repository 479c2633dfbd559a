//! `update/` in pota's home: when the feed was last looked at, and what came of it.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::{SignedDuration, Timestamp};
use pota_fs::{Dir, Durability};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Installed, Version};

const FOLDER: &str = "update";
pub(crate) const STATE: &str = "state.json";
pub(crate) const NOTICE: &str = "notice.json";
pub(crate) const LOG: &str = "last-run.log";
pub(crate) const DAY: SignedDuration = SignedDuration::from_hours(24);
const NOTICE_LIFE: SignedDuration = SignedDuration::from_hours(14 * 24);

pub struct Updates<'a> {
    pub(crate) home: &'a Utf8Path,
    pub(crate) now: Timestamp,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateRecord {
    pub(crate) schema_version: u32,
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub last_checked_at: Option<Timestamp>,
    pub latest_seen: Option<Version>,
    pub consecutive_failures: u32,
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub next_attempt_at: Option<Timestamp>,
    pub failed_version: Option<Version>,
    pub last_result: Option<UpgradeResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UpgradeResult {
    pub kind: UpgradeStatus,
    #[cfg_attr(test, schemars(with = "String"))]
    pub at: Timestamp,
    pub from: Version,
    pub to: Option<Version>,
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum UpgradeStatus {
    Current,
    Updated,
    /// The files are new, and a host still has to be told by hand.
    Manual,
    Failed,
    /// The feed could not be reached.
    CheckFailed,
    Skipped,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UpdateNotice {
    pub(crate) schema_version: u32,
    pub kind: UpgradeStatus,
    pub from: Version,
    pub to: Option<Version>,
    #[cfg_attr(test, schemars(with = "String"))]
    pub at: Timestamp,
}

impl<'a> Updates<'a> {
    pub fn at(home: &'a Utf8Path, now: SystemTime) -> Self {
        let now = Timestamp::try_from(now)
            .and_then(|now| Timestamp::from_millisecond(now.as_millisecond()));
        Self { home, now: now.unwrap_or_default() }
    }

    /// The paths of the record, and of the last run's output.
    pub fn paths(&self) -> [Utf8PathBuf; 2] {
        [STATE, LOG].map(|name| self.home.join(FOLDER).join(name))
    }

    pub fn record(&self) -> UpdateRecord {
        UpdateRecord { schema_version: 1, ..self.read(STATE).unwrap_or_default() }
    }

    pub fn skipped(&self, from: Version, why: &str) -> UpgradeResult {
        UpgradeResult {
            kind: UpgradeStatus::Skipped,
            at: self.now,
            from,
            to: None,
            detail: Some(why.to_owned()),
        }
    }

    pub fn notice(&self) -> Option<UpdateNotice> {
        self.read(NOTICE)
            .filter(|notice: &UpdateNotice| self.now.duration_since(notice.at) < NOTICE_LIFE)
    }

    /// Only one caller gets it.
    pub fn take_notice(&self) -> Option<UpdateNotice> {
        let (notice, dir) = (self.notice()?, self.open()?);
        dir.rename(NOTICE, "notice.shown")
            .and_then(|()| dir.remove("notice.shown"))
            .ok()
            .map(|()| notice)
    }

    /// Whether the caller is to start a check. However many ask at once, one in a day is.
    pub fn claim_check(&self) -> bool {
        // A time far ahead was written by a clock that was wrong, and must not put checks off for good.
        let holds_off =
            |until: Timestamp| until > self.now && until.duration_since(self.now) <= DAY * 8;
        let is_recent = |time: Timestamp| time.checked_add(DAY).is_ok_and(holds_off);
        let is_due = |record: &UpdateRecord| {
            !record.last_checked_at.is_some_and(is_recent)
                && !record.next_attempt_at.is_some_and(holds_off)
        };
        if !is_due(&self.record())
            || !Installed::at(self.home).is_some_and(|installed| {
                installed.is_packaged() && !is_recent(installed.installed_at)
            })
        {
            return false;
        }
        let claim = || {
            let record = self.record();
            is_due(&record)
                && self
                    .write(STATE, &UpdateRecord { last_checked_at: Some(self.now), ..record })
                    .is_ok()
        };
        self.exclusively(Duration::ZERO, claim).unwrap_or(false)
    }

    pub(crate) fn exclusively<T>(
        &self,
        timeout: Duration,
        work: impl FnOnce() -> T,
    ) -> Result<T, pota_fs::Error> {
        Dir::create(self.home, "".into())?.with_lock("update.lock", timeout, work)
    }

    pub(crate) fn create(&self) -> Result<Dir, pota_fs::Error> {
        Dir::create(self.home, FOLDER.into())
    }

    pub(crate) fn write(&self, name: &str, value: &impl Serialize) -> Result<(), pota_fs::Error> {
        self.create()?.replace(
            name,
            &serde_json::to_vec_pretty(value).expect("every key is a string"),
            Durability::Cached,
        )
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&self.open()?.read(name, 1 << 20).ok()??).ok()
    }

    fn open(&self) -> Option<Dir> {
        Dir::open(self.home, FOLDER.into()).ok()?
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schemas_are_current() {
        pota_testkit::assert_schema::<super::UpdateRecord>("update", pota_testkit::Form::Written);
        pota_testkit::assert_schema::<super::UpdateNotice>(
            "update-notice",
            pota_testkit::Form::Written,
        );
    }
}
