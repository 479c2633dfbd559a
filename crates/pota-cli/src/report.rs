//! `pota report`.

mod html;

use clap::{Args, ValueEnum};
use pota_core::ops::report;
use pota_goal::GoalId;

use crate::app::App;
use crate::console;
use crate::failure::Failure;

#[derive(Debug, Args)]
pub(crate) struct ReportArgs {
    /// A finished goal's id, as `pota goal stats --history` lists them [default: the open or last one]
    goal: Option<GoalId>,
    /// `md` for a pull request, `json`, or `html` for a self-contained page
    #[arg(long, value_enum, default_value = "md", hide_possible_values = true)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Include the end of each check's output, which may hold secrets
    #[arg(long)]
    output: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Md,
    Json,
    Html,
}

pub(crate) fn run(app: &App, arguments: &ReportArgs) -> Result<(), Failure> {
    let workspace = app.workspace()?;
    let state = report::find_goal(&workspace, arguments.goal.as_ref())?;
    let proof = report::proof(&workspace, &state, arguments.output)?;
    let format = if arguments.json { Format::Json } else { arguments.format };
    match format {
        Format::Md => console::print(&report::markdown(&proof)),
        Format::Json => console::json(&proof),
        Format::Html => console::print(&html::page(&proof)),
    }
}
