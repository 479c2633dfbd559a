//! `pota install`, `upgrade`, `uninstall`, `repair` and `doctor`.

mod doctor;
#[cfg(all(feature = "faults", debug_assertions))]
mod faults;
mod installation;
mod report;

use clap::Args;
use pota_core::ops;
use pota_core::ops::install::{ChangeOptions, InstallInput, Installation};
use pota_core::ops::repair::RepairInput;
use pota_hosts::HostId;

pub(crate) use doctor::doctor;

use crate::app::App;
use crate::failure::Failure;
use crate::prompt;
use installation::with_installation;

#[derive(Debug, Args)]
pub(crate) struct InstallArgs {
    /// `all`, or some of codex,claude,antigravity,opencode [default: as last time, or else all]
    #[arg(long, value_name = "LIST", value_parser = parse_hosts)]
    hosts: Option<HostList>,
    /// Ask nothing, and let the agents' sandboxes write pota's state folder
    #[arg(long, short)]
    yes: bool,
    /// Replace a newer pota
    #[arg(long)]
    allow_downgrade: bool,
    /// For the auto-upgrade: it needs an installation, and exits with 3 if a step by hand is left
    #[arg(long, hide = true, conflicts_with_all = ["hosts", "allow_downgrade", "yes", "force"])]
    auto: bool,
    #[command(flatten)]
    change: ChangeArgs,
}

#[derive(Debug, Args)]
pub(crate) struct ChangeArgs {
    /// Move a file that is in the way to a backup, and go on
    #[arg(long)]
    force: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct RepairArgs {
    /// Make the repairs
    #[arg(long)]
    apply: bool,
    /// Only show them, which is the default
    #[arg(long, conflicts_with = "apply")]
    dry_run: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Debug)]
struct HostList(Vec<HostId>);

/// When the user may be asked questions. `install` may ask, and `upgrade` never does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asking {
    AtATerminal,
    Never,
}

pub(crate) fn install(app: &App, arguments: InstallArgs, asking: Asking) -> Result<(), Failure> {
    let InstallArgs { hosts, yes, allow_downgrade, auto, change } = arguments;
    let mut input = InstallInput {
        hosts: hosts.map(|list| list.0),
        is_granted: yes,
        allows_downgrade: allow_downgrade,
        is_auto_upgrade: auto,
        options: change.options(),
    };
    with_installation(app, |installation| {
        if asking == Asking::AtATerminal && !yes && !change.json && prompt::is_possible(app) {
            ask_user(installation, &mut input)?;
        }
        let outcome = ops::install::install(installation, input)?;
        report::print(&outcome, change.json)?;
        if auto && outcome.value.needs_manual_step { Err(Failure::Manual) } else { Ok(()) }
    })
}

pub(crate) fn uninstall(app: &App, change: &ChangeArgs) -> Result<(), Failure> {
    with_installation(app, |installation| {
        report::print(&ops::uninstall::uninstall(installation, change.options())?, change.json)
    })
}

pub(crate) fn repair(app: &App, arguments: &RepairArgs) -> Result<(), Failure> {
    let input = RepairInput { is_dry_run: !arguments.apply };
    with_installation(app, |installation| {
        report::print(&ops::repair::repair(installation, input)?, arguments.json)
    })
}

fn ask_user(installation: &Installation, input: &mut InstallInput) -> Result<(), Failure> {
    if let Some(suggested) = ops::install::suggested_hosts(installation, input)? {
        input.hosts = Some(prompt::hosts(&suggested)?);
    }
    if let Some(question) = ops::install::grant_question(installation, input)? {
        input.is_granted = prompt::grant(&question)?;
    }
    Ok(())
}

impl ChangeArgs {
    fn options(&self) -> ChangeOptions {
        ChangeOptions { is_forced: self.force, is_dry_run: self.dry_run }
    }
}

fn parse_hosts(text: &str) -> Result<HostList, String> {
    ops::install::parse_hosts(text).map(HostList).map_err(|problem| problem.to_string())
}
