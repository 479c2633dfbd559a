//! `pota checkpoint`, `pota diff` and `pota restore`.

use camino::Utf8PathBuf;
use clap::{Args, Subcommand};
use pota_core::checkpoints::{Checkpoint, CheckpointKind, CheckpointRef};
use pota_core::ops::diff::Patch;
use pota_core::restore::{RestoreMode, RestoreResult};
use pota_core::{msg, ops};
use pota_text::line;

use crate::app::{App, folder_in};
use crate::console;
use crate::failure::Failure;
use crate::style::{BAD, BUSY, GOOD, STRONG, paint};

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct CheckpointArgs {
    /// What to remember it by
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(subcommand)]
    command: Option<CheckpointCommand>,
}

#[derive(Debug, Subcommand)]
enum CheckpointCommand {
    /// List the checkpoints, oldest first
    List {
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Debug, Args)]
pub(crate) struct DiffArgs {
    /// `start`, `green` or a checkpoint's number [default: start, or else the newest]
    #[arg(long, value_name = "POINT")]
    since: Option<CheckpointRef>,
    /// Only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<Utf8PathBuf>,
    /// Only list the files
    #[arg(long)]
    name_only: bool,
    /// List the files as one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct RestoreArgs {
    /// `start`, `green` or a checkpoint's number
    #[arg(long, value_name = "POINT")]
    to: CheckpointRef,
    /// Only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<Utf8PathBuf>,
    /// Make the changes, after a checkpoint that undoes them
    #[arg(long)]
    apply: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(app: &App, arguments: CheckpointArgs) -> Result<(), Failure> {
    let workspace = app.workspace()?;
    if let Some(CheckpointCommand::List { json }) = arguments.command {
        let all = console::announce(ops::checkpoint::list(&workspace)?);
        return match all.as_slice() {
            _ if json => console::json(&all),
            [] => console::say(&msg!(checkpoint_none)),
            _ => console::print(&all.iter().map(describe).collect::<String>()),
        };
    }
    let checkpoint =
        console::announce(ops::checkpoint::take(&workspace, arguments.note.as_deref())?);
    if arguments.json { console::json(&checkpoint) } else { console::print(&describe(&checkpoint)) }
}

pub(crate) fn diff(app: &App, arguments: &DiffArgs) -> Result<(), Failure> {
    let workspace = app.workspace()?;
    let current = folder_in(workspace.root());
    let diff = ops::diff::diff(&workspace, arguments.since, &current, &arguments.paths)?;
    if arguments.json {
        return console::json(&diff.files());
    }
    if arguments.name_only {
        let files = diff.files();
        let lines = files.iter().map(|file| format!("{:8} {}\n", file.change, line(&file.path)));
        return console::print(&lines.collect::<String>());
    }
    for patch in diff.patches() {
        console::print(&in_colour(&patch))?;
    }
    Ok(())
}

pub(crate) fn restore(app: &App, arguments: &RestoreArgs) -> Result<(), Failure> {
    let workspace = app.workspace()?;
    let current = folder_in(workspace.root());
    let mode = if arguments.apply { RestoreMode::Apply } else { RestoreMode::Preview };
    let outcome =
        ops::restore::restore(&workspace, arguments.to, &current, &arguments.paths, mode)?;
    let (result, summary) = console::show_warnings(outcome);
    if arguments.json {
        console::json(&result)?;
    } else {
        console::print(&file_list(&result))?;
        console::say(&summary.into())?;
    }
    if result.skipped.is_empty() { Ok(()) } else { Err(Failure::Silent) }
}

fn describe(checkpoint: &Checkpoint) -> String {
    let kind = match checkpoint.kind {
        CheckpointKind::Start => "start",
        CheckpointKind::Green => "green",
        CheckpointKind::Manual => "manual",
        CheckpointKind::BeforeRestore => "undo",
        CheckpointKind::Dispatch => "run",
    };
    let text = format!(
        "{:>3}  {}  {kind:6}  {}",
        checkpoint.id,
        checkpoint.at,
        line(checkpoint.note.as_deref().unwrap_or_default())
    );
    text.trim_end().to_owned() + "\n"
}

fn in_colour(patch: &Patch) -> String {
    let mut text = paint(STRONG, &patch.header) + "\n";
    for line in patch.body.lines() {
        text += &match line.chars().next() {
            Some('+') => paint(GOOD, line),
            Some('-') => paint(BAD, line),
            Some('@') => paint(BUSY, line),
            _ => line.to_owned(),
        };
        text.push('\n');
    }
    text
}

fn file_list(result: &RestoreResult) -> String {
    let mut text = String::new();
    for path in &result.written {
        text += &format!("  write   {}\n", line(path));
    }
    for path in &result.removed {
        text += &format!("  remove  {}\n", line(path));
    }
    for file in &result.skipped {
        let reason = console::render(&file.reason);
        text += &format!("  {} {}: {reason}\n", paint(BAD, "skip   "), line(&file.path));
    }
    text
}
