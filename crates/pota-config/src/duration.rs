//! A length of time as people write it.

use std::time::Duration;

use jiff::SignedDuration;

const LONGEST: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("give a time of at most 24h, such as 90s or 20m")]
pub struct InvalidDuration;

/// Reads `90s`, `20m`, `1h 30m` and the like. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, InvalidDuration> {
    let text = text.trim();
    let signed = match text.parse::<f64>() {
        Ok(seconds) => SignedDuration::try_from_secs_f64(seconds),
        Err(_) => text.parse::<SignedDuration>(),
    };
    match signed.and_then(Duration::try_from) {
        Ok(duration) if (Duration::from_millis(1)..=LONGEST).contains(&duration) => Ok(duration),
        _ => Err(InvalidDuration),
    }
}
