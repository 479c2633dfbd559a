//! `config.json` in pota's home: what the user asks of pota, in every repository.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde::de::IgnoredAny;

pub const SETTINGS_FILE: &str = "config.json";
const LIMIT: u64 = 64 << 10;

#[derive(Debug, thiserror::Error)]
#[error("`{path}` cannot be used: {problem}")]
pub struct SettingsError {
    path: Utf8PathBuf,
    problem: String,
}

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub auto_upgrade: Option<bool>,
    pub rule_of_three: bool,
    pub action_guard: bool,
    /// Names of the guard's rules, and commands by the words that they start with.
    pub guard_allow: Vec<String>,
    pub reminders: bool,
    #[serde(flatten)]
    pub unknown: BTreeMap<String, IgnoredAny>,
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
