//! What a check's definition holds besides its command.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The settings of a check that was given as a table. A plain command has the defaults.
///
/// They are pinned together with the command. This crate does not interpret the patterns or run
/// anything; it hands the settings back in each [`PlannedRun`](crate::PlannedRun).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CheckSettings {
    /// The folder that the check runs in, relative to the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Variables to add to its environment.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// How long it may take, such as `90000ms`. This is the only setting that is not pinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<String>,
    /// Patterns of the files that its result depends on. An empty list means the whole tree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<String>,
    /// Patterns of the files that it may write. They count for no fingerprint of the goal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
    /// The JUnit XML or TAP file that it writes, or a folder of them, relative to the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
    /// The checks that have to pass first: others of the same task, or the repository's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// A server that runs for as long as the check does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<Service>,
}

/// A server that a check needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Service {
    /// The command that starts the server.
    pub run: Vec<String>,
    /// The address that answers once the server is ready.
    pub ready: String,
}

pub(crate) static NO_SETTINGS: CheckSettings = CheckSettings {
    cwd: None,
    env: BTreeMap::new(),
    timeout: None,
    inputs: Vec::new(),
    outputs: Vec::new(),
    report: None,
    after: Vec::new(),
    service: None,
};

impl CheckSettings {
    /// Whether these are the settings of a plain command.
    pub fn is_empty(&self) -> bool {
        *self == NO_SETTINGS
    }

    /// The settings that decide what a pass shows. A time limit is not among them.
    pub(crate) fn pinned(&self) -> Self {
        Self { timeout: None, ..self.clone() }
    }
}
