//! Calls `pota-hook` with payloads captured from the real clients.

use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use crate::{Ran, Scratch, fixture};

/// The session id that [`Scratch::payload`] puts into every payload.
pub const SESSION: &str = "session-a";

/// One call of the hook. The JSON is untyped so that every captured field is sent.
#[derive(Clone, Debug)]
pub struct Payload {
    pub host: String,
    pub event: String,
    pub json: Value,
}

/// The hook's reply. An unknown key is an error here, because Codex rejects such a reply.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Answer {
    pub decision: Option<String>,
    pub reason: Option<String>,
    pub hook_specific_output: Option<HookSpecificOutput>,
    pub system_message: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HookSpecificOutput {
    pub hook_event_name: String,
    pub additional_context: Option<String>,
    pub permission_decision: Option<String>,
    pub permission_decision_reason: Option<String>,
}

impl Payload {
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.json[key] = value.into();
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.json.to_string().into_bytes()
    }
}

impl Answer {
    pub fn is_block(&self) -> bool {
        self.decision.as_deref() == Some("block")
    }

    /// The permission decision: `ask`, `deny`, or an empty string if the reply has none.
    pub fn permission(&self) -> &str {
        self.hook_specific_output
            .as_ref()
            .and_then(|output| output.permission_decision.as_deref())
            .unwrap_or_default()
    }

    pub fn is_silent(&self) -> bool {
        *self == Self::default()
    }

    /// The text that the host shows to the model, or an empty string.
    pub fn text(&self) -> &str {
        let specific = self.hook_specific_output.as_ref();
        let context = specific.and_then(|output| {
            output.additional_context.as_deref().or(output.permission_decision_reason.as_deref())
        });
        self.reason.as_deref().or(context).unwrap_or_default()
    }

    /// The text that the host shows to the user, or an empty string.
    pub fn notice(&self) -> &str {
        self.system_message.as_deref().unwrap_or_default()
    }
}

impl Scratch {
    /// Reads `fixtures/hooks/<name>.json`, and sets its paths to this project and its session to
    /// [`SESSION`].
    pub fn payload(&self, name: &str) -> Payload {
        let text = fixture(&format!("hooks/{name}.json"));
        let json: Value =
            serde_json::from_str(&text.replace("/home/dev/shop", self.root().as_str())).unwrap();
        let event = kebab_case(json["hook_event_name"].as_str().unwrap());
        let host = name.split_once('/').unwrap().0.to_owned();
        Payload { host, event, json }.with("session_id", SESSION)
    }

    /// The command that a host would run for `payload`. The caller supplies its input.
    pub fn hook_command(&self, payload: &Payload) -> Command {
        let mut command = self.command(self.base().join("bin/pota-hook"));
        command.args([&payload.host, &payload.event]);
        command
    }

    /// Runs the hook on `payload`, and asserts that it exits with 0 and a valid reply.
    #[track_caller]
    pub fn send(&self, payload: &Payload) -> Answer {
        Ran::with_input(&mut self.hook_command(payload), &payload.bytes()).ok().json()
    }

    /// Sends the captured payload called `name`, such as `claude/stop.first`.
    #[track_caller]
    pub fn hook(&self, name: &str) -> Answer {
        self.send(&self.payload(name))
    }

    /// Puts both binaries from `folder` on `PATH`, and sets the session id to [`SESSION`].
    #[must_use]
    pub fn with_pota(mut self, folder: &camino::Utf8Path) -> Self {
        for name in ["pota", "pota-hook"] {
            self.link_program(name, folder.join(name));
        }
        self.set("POTA_SESSION_ID", SESSION);
        self
    }
}

/// Turns an event's name, such as `PreToolUse`, into the hook's argument, `pre-tool-use`.
fn kebab_case(name: &str) -> String {
    let mut result = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !result.is_empty() {
            result.push('-');
        }
        result.push(letter.to_ascii_lowercase());
    }
    result
}
