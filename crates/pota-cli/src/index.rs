//! `pota memory` and `pota plan`. As in Pota Harness 1.0, a fault in an index exits 1, and any
//! other failure of `check` or `index` exits 2.

use clap::{Args, Subcommand};
use pota_index::{IndexDir, IndexKind, IndexOptions, IndexReport};

use crate::app::App;
use crate::failure::Failure;
use crate::{console, guide};

#[derive(Debug, Subcommand)]
pub(crate) enum MemoryCommand {
    /// Write a note under docs/memory/, and its line in MEMORY.md
    New {
        /// The domain that it is about
        name: String,
        /// One line of at most 120 characters, which later sessions are shown
        #[arg(long, value_name = "TEXT")]
        summary: String,
    },
    /// Compare MEMORY.md with the notes. Prints JSON
    Check(CheckArgs),
    /// List new notes in MEMORY.md, and refresh its summaries. Prints JSON
    Index(IndexArgs),
}

#[derive(Debug, Subcommand)]
pub(crate) enum PlanCommand {
    /// Write a plan under docs/plan/, and its line in PLAN.md
    New {
        /// What it is for. The file is named after this
        #[arg(required = true)]
        topic: Vec<String>,
    },
    /// Move a plan's line from Active Plans to Completed Plans
    Complete {
        /// Its name or path
        plan: String,
    },
    /// Compare PLAN.md with the plans. Prints JSON
    Check(CheckArgs),
    /// List new plans in PLAN.md. Prints JSON
    Index {
        #[command(flatten)]
        index: IndexArgs,
        /// Move all but the first 20 completed plans to docs/plan/ARCHIVE.md
        #[arg(long)]
        archive: bool,
    },
}

#[derive(Debug, Args)]
pub(crate) struct CheckArgs {
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
}

#[derive(Debug, Args)]
pub(crate) struct IndexArgs {
    /// Report what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn memory(app: &App, command: Option<MemoryCommand>) -> Result<(), Failure> {
    match command {
        None => guide::run(Some("pota-memory")),
        Some(MemoryCommand::Check(arguments)) => check(app, IndexKind::Memory, &arguments),
        Some(MemoryCommand::Index(arguments)) => index(app, IndexKind::Memory, &arguments, false),
        Some(MemoryCommand::New { name, summary }) => {
            let summary = pota_text::line(&summary);
            if !(1..=120).contains(&summary.chars().count()) {
                return Err(Failure::usage("--summary takes 1 to 120 characters"));
            }
            let (head, rest) =
                guide::template("domain-memory.md").split_once("<summary>").unwrap_or_default();
            let page = [&head.replace("<name>", &pota_text::line(&name)), &summary, rest].concat();
            create(app, IndexKind::Memory, &name, &page, &summary)
        }
    }
}

pub(crate) fn plan(app: &App, command: Option<PlanCommand>) -> Result<(), Failure> {
    match command {
        None => guide::run(Some("pota-plan")),
        Some(PlanCommand::Check(arguments)) => check(app, IndexKind::Plan, &arguments),
        Some(PlanCommand::Index { index: arguments, archive }) => {
            index(app, IndexKind::Plan, &arguments, archive)
        }
        Some(PlanCommand::New { topic }) => {
            let topic = pota_text::line(&topic.join(" "));
            create(
                app,
                IndexKind::Plan,
                &topic,
                &guide::template("work-plan.md").replace("<name>", &topic),
                &topic,
            )
        }
        Some(PlanCommand::Complete { plan }) => {
            let moved = shelf(app, IndexKind::Plan)?
                .complete(&plan)
                .map_err(|error| Failure::other(error.to_string()))?;
            console::print(if moved {
                "Moved to Completed Plans.\n"
            } else {
                "It is under Completed Plans already.\n"
            })
        }
    }
}

pub(crate) fn shelf(app: &App, kind: IndexKind) -> Result<IndexDir, Failure> {
    IndexDir::open(&app.root()?, kind).map_err(Failure::usage)
}

fn check(app: &App, kind: IndexKind, arguments: &CheckArgs) -> Result<(), Failure> {
    let report = shelf(app, kind)?.check().map_err(Failure::usage)?;
    print(&if arguments.strict { report.strict() } else { report })
}

fn index(app: &App, kind: IndexKind, arguments: &IndexArgs, archives: bool) -> Result<(), Failure> {
    let options = IndexOptions {
        template: guide::template(kind.index()),
        archives,
        is_dry_run: arguments.dry_run,
    };
    print(&shelf(app, kind)?.index(options).map_err(Failure::usage)?)
}

fn create(
    app: &App,
    kind: IndexKind,
    name: &str,
    page: &str,
    summary: &str,
) -> Result<(), Failure> {
    let path = shelf(app, kind)?
        .create(name, page, summary, guide::template(kind.index()))
        .map_err(|error| match error {
            pota_index::Error::Name(_) => Failure::usage(error),
            _ => Failure::other(error.to_string()),
        })?;
    console::print(&format!("{path}\n"))
}

fn print(report: &IndexReport) -> Result<(), Failure> {
    console::pretty_json(report)?;
    if report.ok { Ok(()) } else { Err(Failure::Silent) }
}
