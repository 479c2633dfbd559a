//! `pota install`, `upgrade`, `uninstall` and `repair`.

mod advice;
mod doctor;
#[cfg(feature = "faults")]
mod faults;
mod report;

use std::time::{Duration, SystemTime};

use clap::Args;
use pota_fs::user_files::Writer;
use pota_goal::Store;
use pota_hosts::{Grant, HostId, InstallOptions, InstallRequest, Installer};

pub(crate) use doctor::doctor;

use crate::app::App;
use crate::failure::Failure;
use crate::prompt;
use report::{Report, Verb};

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

/// `install` may ask, and `upgrade` never does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asking {
    AtATerminal,
    Never,
}

pub(crate) fn install(app: &App, arguments: InstallArgs, asking: Asking) -> Result<(), Failure> {
    let InstallArgs { hosts, yes, allow_downgrade, auto, change } = arguments;
    with_installer(app, |installer| {
        if auto && installer.installed_hosts().is_none() {
            return Err(pota_hosts::Error::NotInstalled(app.home()?).into());
        }
        let asks =
            asking == Asking::AtATerminal && !yes && !change.json && prompt::is_possible(app);
        let mut hosts = hosts.map(|list| list.0);
        if asks && hosts.is_none() && installer.installed_hosts().is_none() {
            hosts = Some(prompt::hosts(&installer.detected_hosts()?)?);
        }
        let chosen = hosts.clone().or_else(|| installer.installed_hosts()).unwrap_or_default();
        let is_granted =
            yes || asks && prompt::grant(&installer.hosts_without_grant(&chosen)?, &app.home()?)?;
        let grant = if is_granted { Grant::Give } else { Grant::Unchanged };
        let order = InstallRequest::Install { hosts, grant, allows_downgrade: allow_downgrade };
        let report = change.carry_out(app, installer, &order, Verb::Install)?;
        report.print(change.json)?;
        if auto && report.is_manual { Err(Failure::Manual) } else { Ok(()) }
    })
}

pub(crate) fn uninstall(app: &App, change: &ChangeArgs) -> Result<(), Failure> {
    with_installer(app, |installer| {
        change
            .carry_out(app, installer, &InstallRequest::Uninstall, Verb::Uninstall)?
            .print(change.json)
    })
}

pub(crate) fn repair(app: &App, arguments: &RepairArgs) -> Result<(), Failure> {
    let change = ChangeArgs { force: false, dry_run: !arguments.apply, json: arguments.json };
    with_installer(app, |installer| {
        let mut report = change.carry_out(app, installer, &InstallRequest::Repair, Verb::Repair)?;
        report.set_aside = if arguments.apply {
            Store::set_aside_all(&app.home()?, SystemTime::now().into())?
        } else {
            Store::corrupt_files(&app.home()?)?
        };
        report.print(change.json)
    })
}

impl ChangeArgs {
    fn carry_out(
        &self,
        app: &App,
        installer: &Installer,
        order: &InstallRequest,
        verb: Verb,
    ) -> Result<Report, Failure> {
        let name = "POTA_LIFECYCLE_LOCK_TIMEOUT_MS";
        let millis = app.environment.get(name).unwrap_or("60000").parse().ok().filter(|&ms| ms > 0);
        let millis: u32 =
            millis.ok_or_else(|| Failure::other(format!("{name} has to be a positive number")))?;
        let timeout = Duration::from_millis(millis.into());
        let manner = InstallOptions { is_forced: self.force, is_dry_run: self.dry_run, timeout };
        Ok(Report::new(verb, self.dry_run, installer.run(order, manner)?))
    }
}

fn with_installer<T>(
    app: &App,
    work: impl FnOnce(&Installer) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let release = crate::release::this(&app.environment)?;
    #[cfg(feature = "faults")]
    let checkpoint = faults::inject(&app.environment);
    #[cfg(not(feature = "faults"))]
    let checkpoint = |_, _: &[&camino::Utf8Path]| Ok(());
    work(&Installer::new(
        &app.home()?,
        &app.environment,
        release,
        Writer(&checkpoint),
        SystemTime::now,
    )?)
}

fn parse_hosts(text: &str) -> Result<HostList, String> {
    let mut hosts = Vec::new();
    for name in text.to_lowercase().split(',').map(str::trim) {
        match HostId::named(name) {
            Some(host) => hosts.push(host),
            None if name == "all" => hosts.extend(HostId::all()),
            None => {
                return Err(format!(
                    "the hosts are {}",
                    HostId::all().into_iter().map(HostId::name).collect::<Vec<_>>().join(", ")
                ));
            }
        }
    }
    hosts.sort();
    hosts.dedup();
    Ok(HostList(hosts))
}
