//! Parses a command line, calls the crates that hold the rules, and prints what they answer.
//!
//! This library is only the inside of the `pota` binary. Programs link `pota-goal` instead.

mod app;
mod args;
mod audit;
mod auto_upgrade;
mod checkpoint;
mod cleanup;
mod console;
mod failure;
mod goal;
mod guard;
mod guide;
mod handoff;
mod help;
mod index;
mod init;
mod lifecycle;
mod locale;
mod progress;
mod prompt;
mod release;
mod report;
mod run;
mod status;
mod style;
mod toolcheck;
mod watch;

use std::process::ExitCode;

use crate::app::App;
use crate::args::{Cli, Command, Parsed};
use crate::failure::Failure;
use crate::lifecycle::Asking;

/// The definition of the command line.
#[doc(hidden)]
pub fn command() -> clap::Command {
    args::definition()
}

#[doc(hidden)]
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let wants_json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    // Before parsing, since the command may be one that only a newer pota has.
    let is_newest = release::hand_over(&std::env::vars_os().collect(), &arguments);
    let outcome =
        is_newest.and_then(|()| args::parse(arguments.clone())).and_then(|parsed| match parsed {
            Parsed::Text(text) => console::print(&text),
            Parsed::Run(cli) => run(*cli, wants_json),
        });
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    let prefix = args::error_prefix(&arguments);
    if let (Failure::Usage(message), true, args::TOOLCHECK_ERROR) = (&failure, wants_json, prefix) {
        toolcheck::print_error(message);
    }
    failure.report(prefix)
}

fn run(cli: Cli, wants_json: bool) -> Result<(), Failure> {
    let app = App::new(cli.root);
    // Some JSON holds advice, and has to be the same in every locale.
    if !wants_json {
        locale::speak(app.environment.language());
    }
    app.own_spelling().into_iter().for_each(console::spell_pota_as);
    match cli.command {
        Command::Install(arguments) => lifecycle::install(&app, arguments, Asking::AtATerminal),
        Command::Upgrade(arguments) => lifecycle::install(&app, arguments, Asking::Never),
        Command::Uninstall(arguments) => lifecycle::uninstall(&app, &arguments),
        Command::Repair(arguments) => lifecycle::repair(&app, &arguments),
        Command::Doctor { json } => lifecycle::doctor(&app, json),
        Command::Goal { output, command } => goal::run(&app, output, command),
        Command::Task { output, task } => goal::run(&app, output, goal::GoalCommand::Task(task)),
        Command::Status(arguments) => status::run(&app, &arguments),
        Command::Report(arguments) => report::run(&app, &arguments),
        Command::Audit(arguments) => audit::run(&app, &arguments),
        Command::Checkpoint(arguments) => checkpoint::run(&app, arguments),
        Command::Diff(arguments) => checkpoint::diff(&app, &arguments),
        Command::Restore(arguments) => checkpoint::restore(&app, &arguments),
        Command::Handoff { json } => handoff::run(&app, json),
        Command::Reflect(arguments) => guard::reflect(&app, &arguments),
        Command::Guard { command } => guard::run(&app, command),
        Command::Cleanup(arguments) => cleanup::run(&app, &arguments),
        Command::Run(arguments) => run::run(&app, arguments),
        Command::AutoUpgrade { command } => auto_upgrade::run(&app, command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "pota", &mut script);
            console::print(&String::from_utf8_lossy(&script))
        }
        Command::Init(arguments) => init::run(&app, &arguments),
        Command::Memory { command } => index::memory(&app, command),
        Command::Plan { command } => index::plan(&app, command),
        Command::Work => guide::run(Some("pota-work")),
        Command::Review => guide::run(Some("pota-review")),
        Command::Guide { page } => guide::run(page.as_deref()),
        Command::Toolcheck(arguments) => toolcheck::run(&app, &arguments),
        Command::Version => console::print(args::VERSION),
    }
}
