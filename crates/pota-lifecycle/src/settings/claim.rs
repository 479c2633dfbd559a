//! Records which parts of a settings file pota added. The manifest stores one claim for each file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::file::SettingsFile;
use super::format::Format;
use super::patch::{Entry, Keys, SettingsPatch};

/// What pota has added to one settings file, and removes again when it is uninstalled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Claim {
    pub(crate) format: Format,
    pub(super) entries: Vec<Entry>,
    /// Pota needs these entries, but the user had already written them, so it never removes them.
    #[serde(rename = "borrowed")]
    pub(super) user_entries: Vec<Entry>,
    /// These tables and lists did not exist before pota was installed.
    pub(super) created: BTreeSet<Keys>,
    pub(super) host_keys: Vec<Keys>,
    #[serde(rename = "was")]
    pub(super) original: OriginalState,
}

/// The state of the file before pota first changed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Was"))]
#[serde(rename_all = "kebab-case")]
pub(super) enum OriginalState {
    /// Pota has no settings in the file.
    Unclaimed,
    Absent,
    /// It was a JSON file that held only this white space.
    Blank(String),
    /// It was a TOML file with no final line ending, and its last line had this digest.
    Unterminated(String),
    Plain,
}

impl Claim {
    /// Returns the claim that pota would have if it had applied `patch` itself.
    pub(crate) fn adopt(patch: SettingsPatch) -> Self {
        let created = patch.entries.iter().map(|entry| entry.container().to_vec()).collect();
        Self {
            format: patch.format,
            entries: patch.entries,
            user_entries: Vec::new(),
            created,
            host_keys: patch.host_keys,
            original: OriginalState::Plain,
        }
    }

    pub(super) fn empty(format: Format) -> Self {
        Self { original: OriginalState::Unclaimed, ..Self::adopt(SettingsPatch::nothing(format)) }
    }
}

impl OriginalState {
    pub(super) fn of(file: &SettingsFile, format: Format) -> Self {
        if file.text.is_none() {
            return Self::Absent;
        }
        let body = file.body();
        match format {
            Format::Json | Format::Jsonc if body.trim().is_empty() => Self::Blank(body.to_owned()),
            Format::Toml if !body.is_empty() && !body.ends_with('\n') => Self::unterminated(body),
            _ => Self::Plain,
        }
    }

    /// Only a digest of the last line is stored, because the line may hold a secret.
    pub(super) fn unterminated(body: &str) -> Self {
        let last_line = body.rsplit('\n').next().unwrap_or(body);
        Self::Unterminated(blake3::hash(last_line.as_bytes()).to_string())
    }
}
