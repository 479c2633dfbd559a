//! The file formats that hosts keep their settings in.

use serde::{Deserialize, Serialize};

use super::json::Json;
use super::syntax::Syntax;
use super::toml::Toml;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Toml,
    // A comment is an error here, because a host that reads strict JSON would discard the file.
    Json,
    // This is JSON with `//` and `/* */` comments, for a host that accepts them.
    Jsonc,
}

impl Format {
    pub(super) fn syntax(self) -> &'static dyn Syntax {
        match self {
            Self::Toml => &Toml,
            Self::Json => &Json::STRICT,
            Self::Jsonc => &Json::WITH_COMMENTS,
        }
    }
}
