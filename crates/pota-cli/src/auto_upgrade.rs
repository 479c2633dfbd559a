//! `pota auto-upgrade`. It prints JSON, as Pota Harness 1.0 does.

use clap::Subcommand;
use pota_core::ops::auto_upgrade;

use crate::app::App;
use crate::failure::Failure;
use crate::{console, release};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Subcommand)]
pub(crate) enum AutoUpgradeCommand {
    /// Print whether it is on, and what came of the last check
    Status,
    /// Switch it on
    On,
    /// Switch it off
    Off,
    /// Look at the feed now, and upgrade if it offers a newer pota
    Run,
}

pub(crate) fn run(app: &App, command: AutoUpgradeCommand) -> Result<(), Failure> {
    let context = app.context();
    let feed = release::feed(&app.environment);
    let feed = feed.as_ref();
    let status = match command {
        AutoUpgradeCommand::Status => auto_upgrade::status(&context, feed)?,
        AutoUpgradeCommand::On => auto_upgrade::set_enabled(&context, feed, true)?,
        AutoUpgradeCommand::Off => auto_upgrade::set_enabled(&context, feed, false)?,
        AutoUpgradeCommand::Run => {
            let attempt = console::announce(auto_upgrade::run(&context, feed)?);
            console::pretty_json(&attempt)?;
            return if attempt.has_failed() { Err(Failure::Silent) } else { Ok(()) };
        }
    };
    console::pretty_json(&console::announce(status))
}
