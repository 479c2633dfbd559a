//! A checkpoint, and how a person names one.

use pota_goal::{Fingerprint, GoalId, Timestamp};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::message::Message;
use crate::msg;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    /// The ids count up within the worktree.
    pub id: u64,
    pub kind: CheckpointKind,
    pub at: Timestamp,
    pub note: Option<String>,
    pub goal_id: Option<GoalId>,
    pub snapshot: Fingerprint,
    /// The files that were too large to keep, and so cannot be restored.
    #[serde(rename = "unkept")]
    pub omitted_files: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CheckpointKind {
    Start,
    Green,
    Manual,
    BeforeRestore,
    /// It was taken before `pota run` started a task.
    Dispatch,
}

/// How a person names a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckpointRef {
    Start,
    Green,
    Id(u64),
}

impl Checkpoint {
    /// The warning that some files are not in the snapshot, if that is so.
    pub(crate) fn omission_warning(&self) -> Option<Message> {
        if self.omitted_files.is_empty() {
            return None;
        }
        Some(msg!(checkpoint_omits, paths = pota_text::names(&self.omitted_files, 4, 80)))
    }
}

impl std::str::FromStr for CheckpointRef {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_ascii_lowercase().as_str() {
            "start" => Ok(Self::Start),
            "green" => Ok(Self::Green),
            number => {
                number.parse().map(Self::Id).map_err(|_| Error::usage(msg!(error_checkpoint_name)))
            }
        }
    }
}

impl std::fmt::Display for CheckpointRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Start => f.write_str("start"),
            Self::Green => f.write_str("green"),
            Self::Id(id) => write!(f, "{id}"),
        }
    }
}
