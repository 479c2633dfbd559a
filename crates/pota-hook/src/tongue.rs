//! English or Korean. A hook has no time to load a catalogue, so each text has both spellings.

use pota_exec::Environment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tongue {
    English,
    /// Model-translated.
    Korean,
}

/// Like `format!`, with the English text and then the Korean.
macro_rules! say {
    ($tongue:expr, $english:literal, $korean:literal $(, $argument:expr)* $(,)?) => {
        match $tongue {
            $crate::tongue::Tongue::English => format!($english $(, $argument)*),
            $crate::tongue::Tongue::Korean => format!($korean $(, $argument)*),
        }
    };
}
pub(crate) use say;

impl Tongue {
    pub(crate) fn of(environment: &Environment) -> Self {
        if environment.language() == "ko" { Self::Korean } else { Self::English }
    }

    /// What counts against a budget: bytes, or in Korean characters.
    pub(crate) fn size(self, text: &str) -> usize {
        match self {
            Self::English => text.len(),
            Self::Korean => text.chars().count(),
        }
    }
}
