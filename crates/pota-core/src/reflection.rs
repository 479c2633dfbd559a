//! What an agent concluded after failing the same way three times.

use std::time::Duration;

use pota_fs::{Durability, JsonFile};
use pota_goal::{GoalId, Timestamp};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::session::FailedCommand;
use crate::workspace::Workspace;

const MAX_REFLECTIONS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Reflection {
    pub at: Timestamp,
    pub goal_id: Option<GoalId>,
    pub goal: Option<String>,
    pub facts: String,
    pub diagnosis: String,
    pub decision: ReflectionDecision,
    pub attempts: Vec<FailedCommand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Decision"))]
#[serde(rename_all = "lowercase")]
pub enum ReflectionDecision {
    Resume,
    Escalate,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stored {
    schema_version: u32,
    reflections: Vec<Reflection>,
}

impl Workspace {
    /// The stored reflections, oldest first.
    pub fn reflections(&self) -> Vec<Reflection> {
        match file(self).read() {
            Ok(stored) => stored.reflections,
            Err(error) => {
                log::debug!("reflections decide nothing, so pota goes on without them: {error}");
                Vec::new()
            }
        }
    }
}

pub(crate) fn save(workspace: &Workspace, reflection: &Reflection) -> Result<(), Error> {
    let append = |stored: &mut Stored| {
        stored.schema_version = 1;
        stored.reflections.push(reflection.clone());
        stored.reflections.drain(..stored.reflections.len().saturating_sub(MAX_REFLECTIONS));
        Ok(())
    };
    file(workspace).update_locked(append).map_err(Error::writing_state)
}

fn file(workspace: &Workspace) -> JsonFile<Stored> {
    let home = workspace.store().home();
    JsonFile::new(home, &workspace.state_path(), "reflections.json", "reflections.lock")
        .with_lock_timeout(Duration::from_secs(15))
        .with_durability(Durability::Synced)
}
