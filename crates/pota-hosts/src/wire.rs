//! The JSON of hooks. Codex took Claude Code's format over, so one reader and writer serve both.

use std::io::BufRead;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::completion::Signs;
use crate::tool::Lossy;
use crate::{Author, Background, BackgroundKind, Effect, Event, EventName, HostId, Reply, Tool};

#[derive(Debug, thiserror::Error)]
#[error("the host's message could not be read ({0})")]
pub struct WireError(#[from] serde_json::Error);

#[derive(Deserialize)]
struct InputWire {
    session_id: Option<String>,
    cwd: Option<Utf8PathBuf>,
    agent_id: Option<String>,
    permission_mode: Option<String>,
    prompt: Option<Lossy>,
    tool_name: Option<String>,
    tool_input: Option<Box<RawValue>>,
    tool_response: Option<Box<RawValue>>,
    background_tasks: Option<Vec<BackgroundWire>>,
    tool_use_id: Option<String>,
    transcript_path: Option<Utf8PathBuf>,
    error: Option<Lossy>,
    is_interrupt: Option<bool>,
}

#[derive(Deserialize)]
struct BackgroundWire {
    id: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    status: Option<String>,
    description: Option<String>,
}

/// Codex discards the whole output, a block included, over one key that it does not know.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct OutputWire<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<SpecificWire<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum SpecificWire<'a> {
    Context {
        hook_event_name: &'static str,
        additional_context: &'a str,
    },
    Permission {
        hook_event_name: &'static str,
        permission_decision: &'static str,
        permission_decision_reason: &'a str,
    },
}

/// Encodes a reply when the host is unknown, as after a wrong command line.
pub fn encode_default(reply: &Reply, event: EventName) -> String {
    reply.to_json(event)
}

impl HostId {
    /// Reads one hook payload. It does not wait for the end of `input`.
    pub fn decode(self, name: EventName, input: impl BufRead) -> Result<Event, WireError> {
        self.read(name, input)
    }

    /// Encodes a reply as the one line of JSON that this host expects.
    pub fn encode(self, reply: &Reply, event: EventName) -> String {
        reply.to_json(event)
    }

    /// Reads one JSON object. It does not wait for the end of `input`, which a host may leave open.
    pub fn read(self, name: EventName, input: impl BufRead) -> Result<Event, WireError> {
        let wire = InputWire::deserialize(&mut serde_json::Deserializer::from_reader(input))?;
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        let agent = given(wire.agent_id);
        let author = |Lossy(prompt)| {
            let is_notification = prompt.trim_start().starts_with("<task-notification>");
            if is_notification || agent.is_some() { Author::Machine } else { Author::Person }
        };
        let tool = |name: String| {
            Tool::read(&name, wire.tool_input.as_deref(), wire.tool_response.as_deref())
        };
        let tool = wire.tool_name.map(tool);
        let signs = Signs {
            response: wire.tool_response.as_deref(),
            error: wire.error.as_ref().map(|error| &*error.0),
            transcript: wire.transcript_path.as_deref(),
            call: wire.tool_use_id.as_deref(),
        };
        let has_ended = name != EventName::PreToolUse
            && matches!(tool, Some(Tool::Shell { .. }))
            && wire.is_interrupt != Some(true);
        Ok(Event {
            completion: has_ended.then(|| signs.completion(self)).flatten(),
            name,
            session: given(wire.session_id),
            cwd: wire.cwd.filter(|cwd| cwd != ""),
            is_planning: wire.permission_mode.as_deref() == Some("plan"),
            author: wire.prompt.map(author),
            agent,
            tool,
            background: wire.background_tasks.into_iter().flatten().filter_map(running).collect(),
        })
    }
}

impl Reply {
    /// One line of JSON.
    pub fn to_json(&self, event: EventName) -> String {
        let mut wire =
            OutputWire { system_message: self.notice.as_deref(), ..OutputWire::default() };
        match &self.effect {
            Effect::None => {}
            Effect::Block(reason) => {
                (wire.decision, wire.reason) = (Some("block"), Some(reason.as_str()))
            }
            Effect::Context(text) => {
                wire.hook_specific_output = Some(SpecificWire::Context {
                    hook_event_name: event.wire(),
                    additional_context: text,
                });
            }
            Effect::Ask(reason) | Effect::Deny(reason) => {
                wire.hook_specific_output = Some(SpecificWire::Permission {
                    hook_event_name: event.wire(),
                    permission_decision: if matches!(self.effect, Effect::Ask(_)) {
                        "ask"
                    } else {
                        "deny"
                    },
                    permission_decision_reason: reason,
                });
            }
        }
        serde_json::to_string(&wire).expect("every key is a string")
    }
}

fn running(task: BackgroundWire) -> Option<Background> {
    let kind = if task.kind.as_deref() == Some("subagent") {
        BackgroundKind::Subagent
    } else {
        BackgroundKind::Shell
    };
    matches!(task.status.as_deref(), None | Some("running" | "pending")).then(|| Background {
        id: task.id.unwrap_or_default(),
        kind,
        description: task.description.unwrap_or_default(),
    })
}
