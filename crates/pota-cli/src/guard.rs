//! The arguments and output of `pota guard` and `pota reflect`.

use clap::{Args, Subcommand, ValueEnum};
use pota_core::ops::guard;
use pota_core::ops::reflect::{self, ReflectInput};
use pota_core::{GuardDecision, GuardOutcome, ReflectionDecision, msg};
use pota_text::{clip, line};

use crate::app::{self, App};
use crate::console;
use crate::failure::Failure;

const DECISIONS_SHOWN: usize = 30;

#[derive(Debug, Subcommand)]
pub(crate) enum GuardCommand {
    /// Say whether the guard would ask about a command here. Prints JSON, and runs nothing
    Explain {
        /// One shell string, or a program and its arguments
        #[arg(last = true, required = true, value_name = "COMMAND")]
        words: Vec<String>,
    },
    /// Let a command that was stopped run once, within the hour. Only for a person
    Allow {
        /// As the refusal or `pota guard log` gives it
        id: String,
    },
    /// List the latest commands that were stopped or let through
    Log {
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Debug, Args)]
pub(crate) struct ReflectArgs {
    /// What you observed
    #[arg(long, value_name = "TEXT")]
    facts: String,
    /// Why the attempts failed, and what you will do differently
    #[arg(long, value_name = "TEXT")]
    diagnosis: String,
    /// `resume` to go on editing, or `escalate` to block the goal for the person
    #[arg(long, value_enum, ignore_case = true, hide_possible_values = true)]
    decision: Choice,
    /// Print the reflection as one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Choice {
    Resume,
    Escalate,
}

pub(crate) fn run(app: &App, command: GuardCommand) -> Result<(), Failure> {
    match command {
        GuardCommand::Explain { words } => explain(app, &words),
        GuardCommand::Allow { id } => allow(app, &id),
        GuardCommand::Log { json } => log(app, json),
    }
}

pub(crate) fn reflect(app: &App, arguments: &ReflectArgs) -> Result<(), Failure> {
    let decision = match arguments.decision {
        Choice::Resume => ReflectionDecision::Resume,
        Choice::Escalate => ReflectionDecision::Escalate,
    };
    let input = ReflectInput { facts: &arguments.facts, diagnosis: &arguments.diagnosis, decision };
    let reflection = console::announce(reflect::reflect(&app.workspace()?, &app.actor(), input)?);
    if arguments.json { console::json(&reflection) } else { Ok(()) }
}

fn explain(app: &App, words: &[String]) -> Result<(), Failure> {
    let command = match words {
        [script] => script.clone(),
        argv => pota_text::command_line(argv),
    };
    let workspace = app.workspace()?;
    let folder = app::folder_in(workspace.root());
    console::json(&console::announce(guard::explain(&workspace, &folder, &command)))
}

fn allow(app: &App, id: &str) -> Result<(), Failure> {
    let grant = guard::allow(&app.context(), &app.actor(), id)?;
    console::say(&msg!(guard_allowed, folder = line(grant.folder.as_str())))?;
    console::print(&format!("  {}\n", line(&grant.command)))
}

fn log(app: &App, json: bool) -> Result<(), Failure> {
    let decisions = console::announce(guard::log(&app.context())?);
    if json {
        return console::json(&decisions);
    }
    if decisions.is_empty() {
        return console::say(&msg!(guard_log_empty));
    }
    let latest = &decisions[decisions.len().saturating_sub(DECISIONS_SHOWN)..];
    console::print(&latest.iter().map(describe).collect::<String>())
}

fn describe(decision: &GuardDecision) -> String {
    let outcome = match decision.outcome {
        GuardOutcome::Asked => "asked",
        GuardOutcome::Denied => "denied",
        GuardOutcome::Granted => "granted",
        GuardOutcome::Passed => "passed",
    };
    format!(
        "{}  {}  {outcome:7}  {}  in {}\n    {}\n",
        decision.at,
        clip(&decision.id, 12),
        decision.rule.name(),
        line(decision.folder.as_str()),
        clip(&decision.command, 300)
    )
}
