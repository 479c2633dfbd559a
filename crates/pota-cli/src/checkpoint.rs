//! `pota checkpoint`, `pota diff` and `pota restore`.

use std::time::Duration;

use camino::Utf8PathBuf;
use clap::{Args, Subcommand};
use pota_core::{Checkpoint, CheckpointKind, CheckpointRef, Error, Restoration, Workspace};
use pota_goal::{ChangedFile, TreePath};
use pota_text::{block, clip, count, line, names};
use pota_tree::Difference;
use similar::TextDiff;

use crate::app::App;
use crate::console;
use crate::failure::Failure;
use crate::style::{BAD, BUSY, GOOD, STRONG, paint};

/// After this long, a file's diff is correct but may not be the shortest.
const TIMEOUT: Duration = Duration::from_secs(1);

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
        let all = workspace.checkpoints();
        let lines: String = all.iter().map(describe).collect();
        return if json {
            console::json(&all)
        } else {
            console::print(if all.is_empty() { "There is no checkpoint yet.\n" } else { &lines })
        };
    }
    let (state, note) =
        (workspace.store().load().ok().flatten(), arguments.note.map(|note| clip(&note, 500)));
    let taken = workspace.checkpoint(
        &workspace.survey_tree()?,
        CheckpointKind::Manual,
        state.as_ref().map(|state| &state.goal().id),
        note,
    );
    let checkpoint = taken.map_err(Error::naming_a_sandbox)?;
    warn_of_unkept(&checkpoint.unkept);
    if arguments.json { console::json(&checkpoint) } else { console::print(&describe(&checkpoint)) }
}

pub(crate) fn warn_of_unkept(paths: &[String]) {
    if !paths.is_empty() {
        console::warn(format!(
            "these files are too large for the snapshot, and cannot be restored: {}",
            names(paths, 4, 80)
        ));
    }
}

pub(crate) fn diff(app: &App, arguments: &DiffArgs) -> Result<(), Failure> {
    let workspace = app.workspace()?;
    let all = workspace.checkpoints();
    let newest = all
        .last()
        .filter(|_| all.iter().all(|checkpoint| checkpoint.kind != CheckpointKind::Start));
    let point = arguments.since.unwrap_or(
        newest.map_or(CheckpointRef::Start, |checkpoint| CheckpointRef::Id(checkpoint.id)),
    );
    let differences =
        workspace.compare(point, &in_tree(&workspace, &arguments.paths)?)?.differences;
    let files = differences.iter().map(|difference| {
        ChangedFile::new(difference.name(), difference.existed(), difference.exists())
    });
    if arguments.json {
        return console::json(&files.collect::<Vec<_>>());
    }
    if arguments.name_only {
        return console::print(
            &files
                .map(|file| format!("{:8} {}\n", file.change, line(&file.path)))
                .collect::<String>(),
        );
    }
    workspace
        .contents(&differences)
        .try_for_each(|(difference, contents)| console::print(&patch(difference, contents)))
}

pub(crate) fn restore(app: &App, arguments: &RestoreArgs) -> Result<(), Failure> {
    let workspace = app.workspace()?;
    let done = workspace.restore(
        arguments.to,
        &in_tree(&workspace, &arguments.paths)?,
        arguments.apply,
    )?;
    if arguments.json {
        console::json(&done)
    } else {
        console::print(&console::respelled(&account(&done)))
    }?;
    if done.skipped.is_empty() { Ok(()) } else { Err(Failure::Silent) }
}

/// As git takes them: from the current folder. One that is the whole tree selects it all.
fn in_tree(workspace: &Workspace, paths: &[Utf8PathBuf]) -> Result<Vec<TreePath>, Failure> {
    let root = workspace.store().root();
    let here = crate::app::folder_in(root);
    let mut selected = Vec::new();
    for path in paths {
        let whole = pota_fs::user_files::resolve_folder_of(&here.join(path))
            .or_else(|_| path.canonicalize_utf8());
        let whole = whole.ok().filter(|whole| whole.starts_with(root));
        let whole = whole.ok_or_else(|| {
            Failure::usage(format!(
                "{} is not in the working tree",
                pota_text::name(path.as_str(), 200)
            ))
        })?;
        selected.push(whole.strip_prefix(root).ok().and_then(|inner| inner.as_str().parse().ok()));
    }
    Ok(selected.into_iter().collect::<Option<_>>().unwrap_or_default())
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

pub(crate) fn patch(difference: &Difference, [before, after]: [Option<Vec<u8>>; 2]) -> String {
    let side = |mark, is_there| {
        if is_there {
            format!("{mark}/{}", line(&difference.name()))
        } else {
            "/dev/null".to_owned()
        }
    };
    let head = paint(
        STRONG,
        format!("--- {}\n+++ {}", side("a", difference.existed()), side("b", difference.exists())),
    );
    let text = |bytes: Option<Vec<u8>>, is_there: bool| {
        if is_there {
            String::from_utf8(bytes?).ok().filter(|text| !text.contains('\0'))
        } else {
            Some(String::new())
        }
    };
    let body = match text(before, difference.existed()).zip(text(after, difference.exists())) {
        None => "It is not text, or too large to be kept.".to_owned(),
        Some((before, after)) if before == after => {
            "It is empty, or only its mode changed.".to_owned()
        }
        Some((before, after)) => block(
            &TextDiff::configure()
                .timeout(TIMEOUT)
                .diff_lines(&before, &after)
                .unified_diff()
                .to_string(),
        ),
    };
    let painted = body.lines().map(|text| match text.chars().next() {
        Some('+') => paint(GOOD, text),
        Some('-') => paint(BAD, text),
        Some('@') => paint(BUSY, text),
        _ => text.to_owned(),
    });
    painted.fold(head, |all, text| all + "\n" + &text) + "\n"
}

fn account(done: &Restoration) -> String {
    let listed = |verb, paths: &[String]| {
        paths.iter().map(|path| format!("  {verb:7} {}\n", line(path))).collect::<String>()
    };
    let skipped: String = done
        .skipped
        .iter()
        .map(|file| {
            format!("  {} {}: {}\n", paint(BAD, "skip   "), line(&file.path), line(&file.reason))
        })
        .collect();
    let (files, id) = (count(done.written.len() + done.removed.len(), "file"), done.checkpoint);
    let list = listed("write", &done.written) + &listed("remove", &done.removed) + &skipped;
    match done.undo {
        _ if list.is_empty() => format!("Nothing differs from checkpoint {id}.\n"),
        Some(undo) => format!(
            "{list}Restored {files} to checkpoint {id}. `pota restore --to {undo} --apply` undoes that.\n"
        ),
        None => format!(
            "{list}Nothing was changed. With --apply, {files} would go back to checkpoint {id}.\n"
        ),
    }
}
