//! `pota cleanup`. It prints JSON, as Pota Harness 1.0 does.

use clap::Args;
use pota_core::ops::cleanup::{CleanupInput, cleanup};

use crate::app::App;
use crate::console;
use crate::failure::Failure;

#[derive(Debug, Args)]
pub(crate) struct CleanupArgs {
    /// Only report, which is the default
    #[arg(long, conflicts_with = "yes")]
    check: bool,
    /// Move its goal to pota's home, and remove what pota knows to be its own
    #[arg(long)]
    yes: bool,
}

pub(crate) fn run(app: &App, arguments: &CleanupArgs) -> Result<(), Failure> {
    let outcome = cleanup(&app.nearest_workspace()?, CleanupInput { apply: arguments.yes })?;
    console::pretty_json(&console::announce(outcome))
}
