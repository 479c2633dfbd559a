//! `config.json` in pota's home: what the user asks of pota, in every repository.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

pub const SETTINGS_FILE: &str = "config.json";
const LIMIT: u64 = 64 << 10;

#[derive(Debug, thiserror::Error)]
#[error("`{path}` cannot be used: {problem}")]
pub struct SettingsError {
    path: Utf8PathBuf,
    problem: String,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    auto_upgrade: Option<bool>,
    pub rule_of_three: bool,
    pub action_guard: bool,
    /// Names of the guard's rules, and commands by the words that they start with.
    pub guard_allow: Vec<String>,
    pub reminders: bool,
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub unknown: BTreeMap<String, IgnoredAny>,
}

/// Whether pota may upgrade itself, and who says so.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Consent {
    pub enabled: bool,
    source: &'static str,
}

impl Consent {
    /// A file that cannot be read may hold a no.
    pub fn to_upgrade(home: &Utf8Path, environment: &Environment) -> Self {
        let name = "POTA_AUTO_UPGRADE";
        let (enabled, source) = match Settings::load(home).map(|settings| settings.auto_upgrade) {
            _ if environment.get(name).is_some() && !environment.is_on(name) => (false, "env"),
            Err(_) => (false, "invalid-config"),
            Ok(Some(enabled)) => (enabled, "config"),
            Ok(None) => (true, "default"),
        };
        Self { enabled, source }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            auto_upgrade: None,
            rule_of_three: true,
            action_guard: true,
            guard_allow: Vec::new(),
            reminders: true,
            unknown: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub fn load(home: &Utf8Path) -> Result<Self, SettingsError> {
        let path = home.join(SETTINGS_FILE);
        let read = || match path.metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound && !path.is_symlink() => {
                Ok(Self::default())
            }
            Ok(file) if !file.is_file() || file.len() > LIMIT => {
                Err("it is no file of at most 64 KiB".to_owned())
            }
            _ => {
                let bytes = std::fs::read(&path).map_err(|error| error.to_string())?;
                serde_json::from_str(&crate::review::text(&bytes))
                    .map_err(|error| pota_text::clip(&error.to_string(), 200))
            }
        };
        read().map_err(|problem| SettingsError { path: path.clone(), problem })
    }
}
