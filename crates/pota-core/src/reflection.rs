//! What an agent made of failing the same way three times.

use std::time::Duration;

use pota_fs::Durability;
use pota_goal::{GoalId, RunOutcome, Timestamp};
use pota_text::{clip, command_line};
use serde::{Deserialize, Serialize};

use crate::{Error, Workspace};

const FILE: &str = "reflections.json";
const KEPT: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Reflection {
    pub at: Timestamp,
    pub goal_id: Option<GoalId>,
    pub goal: Option<String>,
    pub facts: String,
    pub diagnosis: String,
    pub decision: Decision,
    pub attempts: Vec<FailedCommand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Resume,
    Escalate,
}

/// A command that failed in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FailedCommand {
    pub command: String,
    pub error: String,
    pub count: u32,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stored {
    schema_version: u32,
    reflections: Vec<Reflection>,
}

impl Workspace {
    /// Oldest first.
    pub fn reflections(&self) -> Vec<Reflection> {
        let bytes = self
            .existing_state_dir()
            .ok()
            .flatten()
            .and_then(|dir| dir.read(FILE, 16 << 20).ok()?);
        bytes
            .and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok())
            .unwrap_or_default()
            .reflections
    }

    /// `attempts` are what the hooks saw fail. With none, the goal's failed runs stand in.
    pub fn reflect(
        &self,
        facts: &str,
        diagnosis: &str,
        decision: Decision,
        mut attempts: Vec<FailedCommand>,
    ) -> Result<Reflection, Error> {
        let state = self.store().load()?;
        if attempts.is_empty() {
            let failed = state
                .iter()
                .flat_map(|state| state.receipts().iter().rev())
                .filter(|run| run.outcome != RunOutcome::Passed && !run.expected_to_fail);
            attempts.extend(failed.take(3).map(|run| FailedCommand {
                command: clip(&command_line(run.argv.as_deref().unwrap_or_default()), 300),
                error: run.outcome.to_string(),
                count: 1,
            }));
        }
        let goal = state.as_ref().map(pota_goal::State::goal);
        let reflection = Reflection {
            at: self.now(),
            goal_id: goal.map(|goal| goal.id.clone()),
            goal: goal.map(|goal| clip(&goal.title, 300)),
            facts: facts.to_owned(),
            diagnosis: diagnosis.to_owned(),
            decision,
            attempts,
        };
        let write = || {
            let dir = self.state_dir()?;
            Ok::<_, Error>(
                dir.with_lock("reflections.lock", Duration::from_secs(15), || {
                    let mut reflections = self.reflections();
                    reflections.push(reflection.clone());
                    reflections.drain(..reflections.len().saturating_sub(KEPT));
                    let bytes = serde_json::to_vec(&Stored { schema_version: 1, reflections });
                    dir.replace(FILE, &bytes.expect("every key is a string"), Durability::Synced)
                })
                .and_then(|written| written)
                .map_err(Error::writing_state)?,
            )
        };
        write()?;
        Ok(reflection)
    }
}
