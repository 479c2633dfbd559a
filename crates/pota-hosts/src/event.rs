//! Hook input and output, in terms that are the same for every host.

use camino::Utf8PathBuf;

use crate::{Completion, Tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventName {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    SubagentStart,
    SubagentStop,
    Stop,
}

impl EventName {
    pub const ALL: [Self; 8] = [
        Self::SessionStart,
        Self::UserPromptSubmit,
        Self::PreToolUse,
        Self::PostToolUse,
        Self::PostToolUseFailure,
        Self::SubagentStart,
        Self::SubagentStop,
        Self::Stop,
    ];

    /// As it stands on the hook's command line.
    pub fn argument(self) -> &'static str {
        self.spellings().0
    }

    /// As Claude Code and Codex spell it.
    pub fn wire(self) -> &'static str {
        self.spellings().1
    }

    pub fn named(argument: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|name| name.argument() == argument)
    }

    fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Self::SessionStart => ("session-start", "SessionStart"),
            Self::UserPromptSubmit => ("user-prompt-submit", "UserPromptSubmit"),
            Self::PreToolUse => ("pre-tool-use", "PreToolUse"),
            Self::PostToolUse => ("post-tool-use", "PostToolUse"),
            Self::PostToolUseFailure => ("post-tool-use-failure", "PostToolUseFailure"),
            Self::SubagentStart => ("subagent-start", "SubagentStart"),
            Self::SubagentStop => ("subagent-stop", "SubagentStop"),
            Self::Stop => ("stop", "Stop"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub name: EventName,
    pub session: Option<String>,
    pub cwd: Option<Utf8PathBuf>,
    /// Set inside a subagent.
    pub agent: Option<String>,
    /// In plan mode an agent may not edit, and so cannot finish.
    pub is_planning: bool,
    /// Who wrote the prompt, if there is one.
    pub author: Option<Author>,
    pub tool: Option<Tool>,
    /// After a shell command, if the host lets it be known.
    pub completion: Option<Completion>,
    /// What still runs for the session.
    pub background: Vec<Background>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Person,
    /// The host reporting a background task, or an agent briefing another.
    Machine,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Background {
    pub id: String,
    pub kind: BackgroundKind,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackgroundKind {
    Subagent,
    /// A command or anything else that, like a server, may never end.
    Shell,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub effect: Effect,
    /// For the person. The model never sees it.
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Effect {
    #[default]
    None,
    /// For the model to read.
    Context(String),
    /// Sends a stopping agent back, with this reason.
    Block(String),
    /// Puts a tool call to the person. There is no effect that allows one.
    Ask(String),
    Deny(String),
}

impl Reply {
    pub fn context(text: String) -> Self {
        Self { effect: Effect::Context(text), notice: None }
    }

    pub fn block(reason: String) -> Self {
        Self { effect: Effect::Block(reason), notice: None }
    }

    pub fn notice(text: String) -> Self {
        Self { effect: Effect::None, notice: Some(text) }
    }
}
