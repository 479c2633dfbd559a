//! Former names that other crates still use.

use std::io::BufRead;

use crate::error::DecodeError;
use crate::event::{Event, EventName, Reply};
use crate::hosts::HostId;
pub use crate::install::paths::shell_path as spell;

pub const SESSION_VARIABLES: [&str; 3] =
    ["CODEX_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "POTA_SESSION_ID"];

impl HostId {
    pub const GATED: [Self; 3] = [Self::Codex, Self::Claude, Self::OpenCode];

    pub fn read(self, name: EventName, input: impl BufRead) -> Result<Event, DecodeError> {
        self.decode(name, input)
    }
}

impl Reply {
    pub fn to_json(&self, event: EventName) -> String {
        crate::hook_json::output::encode(self, event)
    }
}
