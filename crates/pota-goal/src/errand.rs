//! The agents that `pota run` started for a goal.

use serde::{Deserialize, Serialize};

use crate::{Effort, Refusal, State, TaskId, Timestamp};

/// One start of one headless agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AgentRun {
    /// `None` for the reviewer.
    pub task_id: Option<TaskId>,
    /// The client, or the program that stood in for one.
    pub host: String,
    /// `None` if the host chose.
    pub model: Option<String>,
    /// `None` if the host chose.
    pub effort: Option<Effort>,
    /// When it started.
    pub started_at: Timestamp,
    /// `None` while it runs, or if pota was killed meanwhile.
    pub ended_at: Option<Timestamp>,
    /// `None` unless it exited by itself.
    pub exit_code: Option<i32>,
    /// The path of its output.
    pub log: String,
    /// As the client reported them, cached ones included.
    pub input_tokens: Option<u64>,
    /// As the client reported them.
    pub output_tokens: Option<u64>,
    /// As the client reported it.
    pub cost_usd: Option<f64>,
}

impl State {
    /// Oldest first.
    pub fn dispatches(&self) -> &[AgentRun] {
        &self.dispatches
    }

    /// Adds a dispatch, or replaces the one that has the same log.
    pub fn note_dispatch(&mut self, dispatch: &AgentRun, now: Timestamp) -> Result<(), Refusal> {
        self.change(now, |state| {
            match state.dispatches.iter_mut().rfind(|other| other.log == dispatch.log) {
                Some(earlier) => earlier.clone_from(dispatch),
                None => state.dispatches.push(dispatch.clone()),
            }
            Ok(())
        })
    }
}
