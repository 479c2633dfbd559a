//! Tolerant readers for single fields of a hook message.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer};
use serde_json::value::RawValue;

/// A string that may hold half of a surrogate pair, as text from a model or a user sometimes does.
#[derive(Default)]
pub(crate) struct LossyString(pub(crate) String);

/// Parses the field called `name`. A missing or misshapen field must not fail the whole message.
pub(crate) fn parse_field<T: DeserializeOwned>(name: &str, raw: Option<&RawValue>) -> Option<T> {
    let Some(raw) = raw else {
        log::debug!("the host's message has no `{name}`");
        return None;
    };
    match serde_json::from_str(raw.get()) {
        Ok(value) => Some(value),
        Err(error) => {
            // The error's own text may quote the user's data, so only its position is logged.
            log::debug!(
                "ignoring `{name}`, which has an unexpected value at column {}",
                error.column()
            );
            None
        }
    }
}

impl<'de> Deserialize<'de> for LossyString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = LossyString;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<LossyString, E> {
                Ok(LossyString(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        deserializer.deserialize_bytes(Visitor)
    }
}
