//! A tool call, whichever host made it.

use std::fmt;

use camino::Utf8PathBuf;
use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer};
use serde_json::value::RawValue;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tool {
    Shell {
        command: String,
    },
    /// A path may be relative to the event's folder.
    Edit {
        paths: Vec<Utf8PathBuf>,
    },
    Read {
        path: Utf8PathBuf,
        is_whole: bool,
    },
    Search {
        path: Utf8PathBuf,
    },
    Dispatch(Dispatch),
    Other,
}

/// What a subagent was really started with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dispatch {
    pub prompt: String,
    pub role: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// Known once the call has returned.
    pub agent: Option<String>,
    pub effective_model: Option<String>,
}

/// Read as bytes, because what a model or a person wrote can hold half of a surrogate pair.
#[derive(Default)]
pub(crate) struct Lossy(pub(crate) String);

#[derive(Default, Deserialize)]
#[serde(default)]
struct InputWire {
    #[serde(alias = "patchText")]
    command: Lossy,
    #[serde(alias = "filePath", alias = "notebook_path", alias = "path")]
    file_path: Lossy,
    limit: Option<de::IgnoredAny>,
    #[serde(alias = "message")]
    prompt: Lossy,
    #[serde(alias = "agent_type")]
    subagent_type: Option<String>,
    model: Option<String>,
    #[serde(alias = "reasoning_effort")]
    effort: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StartedWire {
    #[serde(alias = "agent_id")]
    agent_id: Option<String>,
    /// All that Codex's newer tool tells of the agent.
    #[serde(rename = "task_name")]
    task_name: Option<String>,
    resolved_model: Option<String>,
}

impl Tool {
    /// Another tool's input can have any shape, so it is read only once the name is known.
    pub(crate) fn read(name: &str, input: Option<&RawValue>, response: Option<&RawValue>) -> Self {
        let input = || parsed::<InputWire>(input).unwrap_or_default();
        match name.to_ascii_lowercase().as_str() {
            "bash" => Self::Shell { command: input().command.0 },
            "write" | "edit" | "multi_edit" | "multiedit" | "notebookedit" => Self::Edit {
                paths: Some(input().file_path.0)
                    .filter(|path| !path.is_empty())
                    .into_iter()
                    .map(Into::into)
                    .collect(),
            },
            "apply_patch" => Self::Edit { paths: patched(&input().command.0) },
            "read" => {
                let InputWire { file_path, limit, .. } = input();
                Self::Read { path: file_path.0.into(), is_whole: limit.is_none() }
            }
            "grep" => Self::Search { path: input().file_path.0.into() },
            name if matches!(name, "agent" | "task")
                || name.ends_with("spawn_agent") && !name.starts_with("mcp") =>
            {
                let InputWire { prompt, subagent_type, model, effort, .. } = input();
                // Codex gives the tool's answer as JSON inside a string.
                let quoted = || serde_json::from_str(&parsed::<String>(response)?).ok();
                let started: StartedWire = parsed(response).or_else(quoted).unwrap_or_default();
                let (agent, effective_model) =
                    (started.agent_id.or(started.task_name), started.resolved_model);
                Self::Dispatch(Dispatch {
                    prompt: prompt.0,
                    role: subagent_type,
                    model,
                    effort,
                    agent,
                    effective_model,
                })
            }
            _ => Self::Other,
        }
    }
}

pub(crate) fn parsed<T: DeserializeOwned>(raw: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

fn patched(patch: &str) -> Vec<Utf8PathBuf> {
    let headers = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": "));
    headers
        .filter(|(verb, _)| verb.ends_with("File") || *verb == "Move to")
        .map(|(_, path)| path.trim().into())
        .collect()
}

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Lossy;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Lossy, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        deserializer.deserialize_bytes(Visitor)
    }
}
