//! A client with nobody at it: how to start it, and what to make of its output.

mod account;

use std::collections::BTreeMap;

use serde::Serialize;

pub use account::{AgentOutput, ClientError, OutputReader};

use crate::HostId;

pub struct HeadlessOptions<'a> {
    pub model: Option<&'a str>,
    pub effort: &'a str,
    /// The commands that it may run, and it may edit too. With `None` it may only read.
    pub commands: Option<&'a [String]>,
}

/// It reads its prompt from stdin.
#[derive(Clone, Debug, Default)]
pub struct HeadlessCommand {
    pub argv: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

/// Of the rules for a command, the last that matches counts, and `*` sorts before any command.
#[derive(Serialize)]
struct PermissionWire<'a> {
    bash: BTreeMap<&'a str, &'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edit: Option<&'static str>,
    webfetch: &'static str,
}

impl HostId {
    /// Nothing here bypasses a sandbox or an approval. `None` for a host with no such mode.
    pub fn headless(self, errand: &HeadlessOptions) -> Option<HeadlessCommand> {
        // In a rule these would be a pattern, or end it.
        let commands = errand
            .commands
            .unwrap_or_default()
            .iter()
            .filter(|command| !command.contains(['*', '?', '(', ')', ',']));
        let (may_edit, effort) = (errand.commands.is_some(), errand.effort);
        let mut launch = HeadlessCommand::default();
        let mut add =
            |words: &[&str]| launch.argv.extend(words.iter().map(|word| (*word).to_owned()));
        match self {
            Self::Claude => {
                add(&[
                    "claude",
                    "-p",
                    "--output-format",
                    "stream-json",
                    "--verbose",
                    "--effort",
                    effort,
                ]);
                if may_edit {
                    let rules: Vec<_> =
                        commands.map(|command| format!("Bash({command})")).collect();
                    add(&[
                        "--permission-mode",
                        "acceptEdits",
                        &format!("--allowedTools={}", rules.join(",")),
                    ]);
                } else {
                    add(&["--permission-mode", "dontAsk", "--tools=Read,Grep,Glob"]);
                }
            }
            Self::Codex => {
                add(&[
                    "codex",
                    "exec",
                    "--json",
                    "--sandbox",
                    if may_edit { "workspace-write" } else { "read-only" },
                ]);
                add(&["-c", &format!("model_reasoning_effort={effort}")]);
            }
            Self::OpenCode => {
                // It retries a refused request without end, and says so only in its log.
                add(&[
                    "opencode",
                    "run",
                    "--format",
                    "json",
                    "--print-logs",
                    "--log-level",
                    "ERROR",
                    "--variant",
                    effort,
                ]);
                let bash = commands
                    .map(|command| (command.as_str(), "allow"))
                    .chain([("*", "deny")])
                    .collect();
                let permission =
                    PermissionWire { bash, edit: (!may_edit).then_some("deny"), webfetch: "deny" };
                launch.variables.push((
                    "OPENCODE_PERMISSION",
                    serde_json::to_string(&permission).expect("every key is a string"),
                ));
            }
            Self::Antigravity => return None,
        }
        launch.argv.extend(errand.model.map(|model| format!("--model={model}")));
        Some(launch)
    }
}
