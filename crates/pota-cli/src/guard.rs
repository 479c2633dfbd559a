//! `pota guard` and `pota reflect`: the ways out of the two things that stop a tool call.

use std::time::SystemTime;

use clap::{Args, Subcommand, ValueEnum};
use pota_config::{Policy, Settings};
use pota_core::Decision;
use pota_guard::{ParsedCommand, Rule};
use pota_hook::{Guard, Outcome, Ruling};
use pota_text::{clip, line};
use serde::Serialize;

use crate::app::App;
use crate::console;
use crate::failure::Failure;

const TEXT_LIMIT: usize = 16 << 10;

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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation {
    verdict: &'static str,
    rule: Option<Rule>,
    reason: Option<String>,
    dry_run: Option<&'static str>,
}

pub(crate) fn run(app: &App, command: GuardCommand) -> Result<(), Failure> {
    match command {
        GuardCommand::Explain { words } => explain(app, &words),
        GuardCommand::Allow { id } => allow(app, &id),
        GuardCommand::Log { json: true } => console::json(&pota_hook::decisions(&app.home()?)),
        GuardCommand::Log { json: false } => {
            let decisions = pota_hook::decisions(&app.home()?);
            let lines: String =
                decisions[decisions.len().saturating_sub(30)..].iter().map(describe).collect();
            console::print(if lines.is_empty() {
                "The guard has stopped nothing yet.\n"
            } else {
                &lines
            })
        }
    }
}

pub(crate) fn reflect(app: &App, arguments: &ReflectArgs) -> Result<(), Failure> {
    let (facts, diagnosis) = (arguments.facts.trim(), arguments.diagnosis.trim());
    if [facts, diagnosis].iter().any(|text| !(1..=TEXT_LIMIT).contains(&text.len())) {
        return Err(Failure::usage(
            "--facts and --diagnosis each take some text, of at most 16 KiB",
        ));
    }
    let decision = match arguments.decision {
        Choice::Resume => Decision::Resume,
        Choice::Escalate => Decision::Escalate,
    };
    let (workspace, session) = (app.workspace()?, app.actor().session_id().map(str::to_owned));
    let reflection = workspace.reflect(
        facts,
        diagnosis,
        decision,
        pota_hook::setbacks(workspace.store(), session.as_deref()),
    )?;
    let blocks =
        decision == Decision::Escalate && reflection.goal_id.is_some() && !app.actor().is_worker();
    if blocks {
        workspace.store().update(|state| state.block(diagnosis, workspace.now()))?;
    }
    pota_hook::lift_pause(workspace.store(), session.as_deref())?;
    console::tell(
        "Pota",
        match (decision, blocks) {
            (Decision::Resume, _) => "recorded; edits may go on",
            (Decision::Escalate, true) => {
                "recorded, and the goal is blocked; stop, and tell the user what you need"
            }
            (Decision::Escalate, false) => "recorded; stop, and tell the user what you need",
        },
    );
    if arguments.json { console::json(&reflection) } else { Ok(()) }
}

fn explain(app: &App, words: &[String]) -> Result<(), Failure> {
    let command =
        if let [script] = words { script.clone() } else { pota_text::command_line(words) };
    let workspace = app.workspace()?;
    let store = workspace.store();
    Settings::load(store.home())
        .err()
        .map(|error| error.to_string())
        .into_iter()
        .for_each(console::warn);
    Policy::problem_at(store.root()).into_iter().for_each(console::warn);

    let guard = Guard::at(store, &crate::app::folder_in(store.root()), &app.environment);
    let concern = guard.concern(
        &ParsedCommand::of(&command, &guard.place()),
        store.load().ok().flatten().as_ref(),
    );
    console::json(&Explanation {
        verdict: if concern.is_some() { "ask" } else { "allow" },
        rule: concern.map(|concern| concern.rule),
        reason: concern.map(|concern| format!("This {}.", concern.rule.effect())),
        dry_run: concern.and_then(|concern| concern.dry_run),
    })
}

fn allow(app: &App, id: &str) -> Result<(), Failure> {
    let refused =
        |message: String, hint: &str| Failure::Other { message, hint: Some(hint.to_owned()) };
    if app.actor().session_id().map(str::to_owned).is_some() || app.actor().is_worker() {
        return Err(refused(
            "only a person can allow a command, and this runs in an agent's session".into(),
            "the user has to run it in a terminal of their own",
        ));
    }
    let granted = pota_hook::grant(&app.home()?, id.trim(), SystemTime::now().into())?;
    let ruling = granted.ok_or_else(|| {
        refused(
            format!("the guard stopped no command {}", pota_text::name(id, 40)),
            "`pota guard log` lists them",
        )
    })?;
    console::print(&format!(
        "This may run once in the next hour, in {}:\n  {}\n",
        line(ruling.folder.as_str()),
        line(&ruling.command)
    ))
}

fn describe(ruling: &Ruling) -> String {
    let outcome = match ruling.outcome {
        Outcome::Asked => "asked",
        Outcome::Denied => "denied",
        Outcome::Granted => "granted",
        Outcome::Passed => "passed",
    };
    let head =
        format!("{}  {}  {outcome:7}  {}", ruling.at, clip(&ruling.id, 12), ruling.rule.name());
    format!("{head}  in {}\n    {}\n", line(ruling.folder.as_str()), clip(&ruling.command, 300))
}
