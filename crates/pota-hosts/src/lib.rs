//! What pota knows of each coding client. Nothing here knows of goals.
//!
//! A host's hook input becomes an [`Event`], and a [`Reply`] becomes the output that host honours.

mod event;
mod wire;

pub use event::{Author, Background, BackgroundKind, Effect, Event, EventName, Reply, Tool};
pub use wire::WireError;

/// A client that calls `pota-hook`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Claude,
    Codex,
}

impl Host {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    /// As it is typed on a command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.name() == name)
    }
}

/// The variables by which a command learns its session, in the order in which they count.
pub const SESSION_VARIABLES: [&str; 3] =
    ["CODEX_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "POTA_SESSION_ID"];
