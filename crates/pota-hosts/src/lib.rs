//! What pota knows of each coding client. Nothing here knows of goals.
//!
//! A host's hook input becomes an [`Event`], and a [`Reply`] becomes the output that host honours.
//! The [`Installer`] puts pota into the hosts, takes it out again, and asks them how it fares.

mod advice;
mod antigravity;
pub mod assets;
mod claude;
mod codex;
mod completion;
mod doctor;
mod event;
pub mod guide;
mod headless;
pub mod heartbeat;
mod installer;
mod legacy;
mod opencode;
mod places;
mod plugin;
mod setup;
mod tool;
mod wire;

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;

pub use advice::Advice;
pub use completion::Completion;
pub use doctor::{DoctorCheck, DoctorReport, Status};
pub use event::{Author, Background, BackgroundKind, Effect, Event, EventName, Reply};
pub use headless::{AgentOutput, ClientError, HeadlessCommand, HeadlessOptions, OutputReader};
pub use installer::{Grant, InstallOptions, InstallOutcome, InstallRequest, Installer, Release};
pub use legacy::{Holder, LegacyLock};
pub use places::{installed_cli, spell};
pub use tool::{Dispatch, Tool};
pub use wire::{WireError, encode_default};

/// A coding client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HostId {
    Codex,
    Claude,
    Antigravity,
    OpenCode,
}

impl HostId {
    pub const ALL: [Self; 4] = [Self::Codex, Self::Claude, Self::Antigravity, Self::OpenCode];
    /// Those that call `pota-hook`.
    pub const GATED: [Self; 3] = [Self::Codex, Self::Claude, Self::OpenCode];

    /// Every host, in the order in which pota lists them.
    pub fn all() -> Vec<Self> {
        Self::ALL.to_vec()
    }

    /// The hosts that call `pota-hook`.
    pub fn gated() -> Vec<Self> {
        Self::GATED.to_vec()
    }

    /// The hosts that `pota run` can start, in order of preference. The first is the default.
    pub fn headless_hosts() -> Vec<Self> {
        vec![Self::Claude, Self::Codex, Self::OpenCode]
    }

    /// Returns a reader for the output of a headless run of this host.
    pub fn output_reader(self) -> OutputReader {
        OutputReader::default()
    }

    /// The name of this host in pota's catalogue of models, if it is listed there.
    pub fn model_catalogue(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("claude-code"),
            Self::Codex => Some("codex"),
            Self::Antigravity | Self::OpenCode => None,
        }
    }

    /// As it is typed on a command line.
    pub fn name(self) -> &'static str {
        self.spellings().0
    }

    /// As its makers write it.
    pub fn title(self) -> &'static str {
        self.spellings().1
    }

    pub fn program(self) -> &'static str {
        self.spellings().2
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.name() == name)
    }

    /// Whether a hook can have it ask the person. Codex would take the request for a yes.
    pub fn can_ask(self) -> bool {
        self == Self::Claude
    }

    /// Whether the agent finds the `pota` under `home` though the user's `PATH` does not have it.
    pub fn puts_cli_on_path(self, home: &Utf8Path) -> bool {
        match self {
            Self::OpenCode => true,
            // It passes over a plugin's folder if a shell could misread its name.
            Self::Claude => pota_text::shell_quote(home.as_str()) == home.as_str(),
            Self::Codex | Self::Antigravity => false,
        }
    }

    fn spellings(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Codex => ("codex", "Codex", "codex"),
            Self::Claude => ("claude", "Claude Code", "claude"),
            Self::Antigravity => ("antigravity", "Antigravity", "agy"),
            Self::OpenCode => ("opencode", "OpenCode", "opencode"),
        }
    }
}

/// Names its task to an agent that `pota run` started, and to that agent's hooks and commands.
pub const TASK_VARIABLE: &str = "POTA_TASK_ID";

/// The variables by which a command learns its session, in the order in which they count.
pub const SESSION_VARIABLES: [&str; 3] =
    ["CODEX_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "POTA_SESSION_ID"];

/// The agent session that a command was started from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    pub id: String,
    /// `None` if the id came from `POTA_SESSION_ID`, which any client may set.
    pub host: Option<HostId>,
}

/// Returns the session that the environment names, if any.
pub fn current_session(environment: &Environment) -> Option<Session> {
    let hosts = [Some(HostId::Codex), Some(HostId::Claude), None];
    SESSION_VARIABLES
        .into_iter()
        .zip(hosts)
        .find_map(|(name, host)| Some(Session { id: environment.get(name)?.to_owned(), host }))
}

/// Every variable that ties a process to a session. A worker must not inherit any of them.
pub fn session_variables() -> Vec<&'static str> {
    SESSION_VARIABLES.into_iter().chain(["CLAUDECODE"]).collect()
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Lifecycle(#[from] pota_lifecycle::Error),
    #[error("Pota Harness 1.0 is changing its installation, or was cut off: `{0}` is there")]
    LegacyBusy(Utf8PathBuf),
    #[error("HOME is not set")]
    NoHome,
    #[error("{0} has to be an absolute path")]
    Relative(&'static str),
    #[error("pota is not installed under `{0}`")]
    NotInstalled(Utf8PathBuf),
    #[error("`{0}` is missing, and has to be installed together with `pota`")]
    NoProgram(Utf8PathBuf),
    #[error("`{command}` gave an answer that pota cannot read: {problem}")]
    Answer { command: String, problem: String },
}

impl From<pota_fs::Error> for Error {
    fn from(error: pota_fs::Error) -> Self {
        Self::Lifecycle(error.into())
    }
}
