//! `config.json` in pota's home: what the user asks of pota in every repository.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

pub const SETTINGS_FILE: &str = "config.json";
const SIZE_LIMIT: u64 = 64 << 10;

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
    /// The guard lets these through: names of its rules, and the first words of commands.
    pub guard_allow: Vec<String>,
    pub reminders: bool,
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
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
        Self::read(&path).map_err(|problem| SettingsError { path, problem })
    }

    fn read(path: &Utf8Path) -> Result<Self, String> {
        match path.metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound && !path.is_symlink() => {
                log::debug!("there is no {path}, so the default settings apply");
                return Ok(Self::default());
            }
            Ok(file) if !file.is_file() || file.len() > SIZE_LIMIT => {
                return Err("it is no file of at most 64 KiB".to_owned());
            }
            _ => {}
        }
        let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
        log::debug!("read {path}");
        serde_json::from_str(&pota_text::decode(&bytes))
            .map_err(|error| pota_text::clip(&error.to_string(), 200))
    }
}

/// Whether pota may upgrade itself, and where that was decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct UpgradeConsent {
    pub enabled: bool,
    source: ConsentSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum ConsentSource {
    Env,
    InvalidConfig,
    Config,
    Default,
}

impl UpgradeConsent {
    pub fn read(home: &Utf8Path, environment: &Environment) -> Self {
        let variable = "POTA_AUTO_UPGRADE";
        if environment.get(variable).is_some() && !environment.is_on(variable) {
            return Self { enabled: false, source: ConsentSource::Env };
        }
        match Settings::load(home).map(|settings| settings.auto_upgrade) {
            Ok(Some(enabled)) => Self { enabled, source: ConsentSource::Config },
            Ok(None) => Self { enabled: true, source: ConsentSource::Default },
            Err(error) => {
                log::debug!("{error}; it may forbid upgrades, so pota does not upgrade itself");
                Self { enabled: false, source: ConsentSource::InvalidConfig }
            }
        }
    }
}
