//! The stored form of a goal, in every schema that was ever written.
//!
//! Schemas 1 to 3 are those of Pota Harness 1.0. Each later one only adds fields.

use std::collections::HashSet;

use serde::Deserialize;

use crate::{Goal, Receipt, Scope, Source, State, Task, Waiver, graph};

pub(crate) const SCHEMA: u64 = 4;

/// Fields that another program added. They are written back as they came.
pub(crate) type Unknown = serde_json::Map<String, serde_json::Value>;

/// Why bytes are not a goal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// A later version of pota wrote them. They may be perfectly good.
    #[error("it has schema {schema}, from a newer pota; this one reads up to {SCHEMA}")]
    #[non_exhaustive]
    Newer {
        /// The version found.
        schema: u64,
    },
    /// They are not JSON, or break a rule of the format.
    #[error("{0}")]
    Corrupt(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    schema_version: u64,
}

/// Apart from [`State`], so that no state is deserialised without being checked.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    schema_version: u64,
    #[serde(default)]
    revision: u64,
    goal: Goal,
    tasks: Vec<Task>,
    receipts: Vec<Receipt>,
    #[serde(default)]
    retired_receipts: Vec<Receipt>,
    #[serde(default)]
    waivers: Vec<Waiver>,
    review: Option<crate::AuditResult>,
    #[serde(default)]
    dispatches: Vec<crate::AgentRun>,
    #[serde(flatten)]
    unknown: Unknown,
}

impl State {
    /// Reads what any version of pota, or Pota Harness 1.0, stored.
    pub fn from_json(bytes: &[u8]) -> Result<Self, FormatError> {
        parse(bytes).map(|(state, _)| state)
    }

    /// The stored form: indented, with a final newline.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}

/// Also returns the schema that the bytes had.
pub(crate) fn parse(bytes: &[u8]) -> Result<(State, u64), FormatError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let stored: Stored =
        serde_json::from_slice(bytes).map_err(|error| match serde_json::from_slice(bytes) {
            Ok(Header { schema_version: schema }) if schema > SCHEMA => {
                FormatError::Newer { schema }
            }
            _ => FormatError::Corrupt(pota_text::clip(&error.to_string(), 300)),
        })?;
    let Stored {
        schema_version: schema,
        revision,
        goal,
        tasks,
        receipts,
        retired_receipts,
        waivers,
        review,
        dispatches,
        unknown,
    } = stored;
    let mut state = State {
        schema_version: SCHEMA,
        revision,
        goal,
        tasks,
        receipts,
        retired_receipts,
        waivers,
        review,
        dispatches,
        unknown,
    };
    match schema {
        0 => return Err(FormatError::Corrupt("there is no schema 0".to_owned())),
        1..=SCHEMA => migrate(&mut state, schema),
        _ => return Err(FormatError::Newer { schema }),
    }
    validate(&state).map_err(FormatError::Corrupt)?;
    Ok((state, schema))
}

fn migrate(state: &mut State, schema: u64) {
    if schema == 1 {
        state.receipts.iter_mut().for_each(|receipt| receipt.source = Source::Declared);
    }
    if schema <= 2 {
        let mut previous = None;
        for task in &mut state.tasks {
            task.depends_on = previous.replace(task.id.clone()).into_iter().collect();
            task.write_scope = None;
        }
    }
}

fn validate(state: &State) -> Result<(), String> {
    if state.tasks.is_empty() || state.goal.required_evidence.is_empty() {
        return Err("the goal has no task or no final check".to_owned());
    }
    graph::validate(&state.tasks)
        .map_err(|(index, problem)| format!("task {}: {problem}", state.tasks[index].id))?;
    if let Some(task) = state.tasks.iter().find(|task| task.required_evidence.is_empty()) {
        return Err(format!("task {} has no check", task.id));
    }
    let tasks: HashSet<_> = state.tasks.iter().map(|task| &task.id).collect();
    let belongs = |receipt: &&Receipt| {
        receipt.goal_id == state.goal.id
            && match &receipt.task_id {
                Some(task) => receipt.scope == Scope::Task && tasks.contains(task),
                None => receipt.scope == Scope::Goal,
            }
    };
    match state.receipts.iter().find(|receipt| !belongs(receipt)) {
        Some(stray) => {
            Err(format!("receipt {} is for another goal or task", pota_text::name(&stray.id, 64)))
        }
        None => Ok(()),
    }
}
