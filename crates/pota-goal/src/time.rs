//! Timestamps, as they are stored.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize, Serializer};

use crate::InvalidValue;

/// A moment in time, to the millisecond. It is written as `2026-03-02T09:00:00.000Z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(from = "JiffTimestamp")]
pub struct Timestamp(i64);

/// Keeps the time library out of the public interface.
#[derive(Deserialize)]
struct JiffTimestamp(jiff::Timestamp);

impl Timestamp {
    /// The time that has passed since `earlier`, or zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }
}

impl From<JiffTimestamp> for Timestamp {
    fn from(JiffTimestamp(time): JiffTimestamp) -> Self {
        Self(time.as_millisecond())
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        match time.try_into() {
            Ok(time) => JiffTimestamp(time).into(),
            Err(error) => {
                log::debug!("using the year 1970, since no evidence depends on the clock: {error}");
                Self::default()
            }
        }
    }
}

impl FromStr for Timestamp {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let time = text
            .parse()
            .map_err(|_| InvalidValue::new(text, "is not a time like 2026-03-02T09:00:00Z"))?;
        Ok(JiffTimestamp(time).into())
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Every `Timestamp` was made from one of jiff's, so converting it back cannot fail.
        write!(f, "{:.3}", jiff::Timestamp::from_millisecond(self.0).unwrap_or_default())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
