//! The agents that `pota run` started for a goal.

use serde::{Deserialize, Serialize};

use crate::{Effort, TaskId, Timestamp};

/// One run of a headless agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AgentRun {
    /// The task that the agent worked on, or `None` if it was the reviewer.
    pub task_id: Option<TaskId>,
    /// The client that was started, or the program that was used in its place.
    pub host: String,
    /// The model that was requested, or `None` if the host chose it.
    pub model: Option<String>,
    /// The effort that was requested, or `None` if the host chose it.
    pub effort: Option<Effort>,
    /// When the agent started.
    pub started_at: Timestamp,
    /// When the agent ended. It is `None` while the agent runs, or if pota was killed meanwhile.
    pub ended_at: Option<Timestamp>,
    /// The exit code, or `None` if the agent did not exit by itself.
    pub exit_code: Option<i32>,
    /// The path of the file that holds the agent's output.
    pub log: String,
    /// The input tokens that the client reported, including cached ones.
    pub input_tokens: Option<u64>,
    /// The output tokens that the client reported.
    pub output_tokens: Option<u64>,
    /// The cost in US dollars that the client reported.
    pub cost_usd: Option<f64>,
}
