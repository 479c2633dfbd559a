//! `pota auto-upgrade`. It prints JSON, as Pota Harness 1.0 does.

use std::time::SystemTime;

use camino::Utf8PathBuf;
use clap::Subcommand;
use pota_config::{SETTINGS_FILE, UpgradeConsent};
use pota_update::{Installed, UpdateNotice, UpdateRecord, Updates, UpgradeResult, UpgradeStatus};
use serde::Serialize;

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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    #[serde(flatten)]
    consent: UpgradeConsent,
    installed: Option<Installed>,
    #[serde(flatten)]
    record: UpdateRecord,
    pending_notice: Option<UpdateNotice>,
    feed: Option<String>,
    config: Utf8PathBuf,
    state_path: Utf8PathBuf,
    log: Utf8PathBuf,
}

#[derive(Serialize)]
struct Ran {
    ran: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<UpgradeResult>,
}

pub(crate) fn run(app: &App, command: AutoUpgradeCommand) -> Result<(), Failure> {
    let home = app.home()?;
    if matches!(command, AutoUpgradeCommand::On | AutoUpgradeCommand::Off) {
        let set = pota_lifecycle::settings::set_switch(
            &home.join(SETTINGS_FILE),
            "autoUpgrade",
            command == AutoUpgradeCommand::On,
        );
        set.map_err(|error| Failure::other(error.to_string()))?;
    }
    let (updates, feed) = (Updates::at(&home, SystemTime::now()), release::feed(&app.environment));
    let (consent, installed) =
        (UpgradeConsent::read(&home, &app.environment), Installed::at(&home));
    if command != AutoUpgradeCommand::Run {
        if consent.enabled && installed.as_ref().is_some_and(|installed| !installed.is_packaged()) {
            console::warn("this pota was built from source, so it never upgrades itself");
        }
        let ([state_path, log], config) = (updates.paths(), home.join(SETTINGS_FILE));
        let (record, pending_notice, feed) =
            (updates.record(), updates.notice(), feed.map(|feed| feed.url));
        return console::pretty_json(&Status {
            consent,
            installed,
            record,
            pending_notice,
            feed,
            config,
            state_path,
            log,
        });
    }
    let (reason, result) = match installed {
        _ if !consent.enabled => (Some("disabled"), None),
        None => (Some("not-installed"), None),
        Some(installed) if !installed.is_packaged() => {
            (Some("checkout"), Some(updates.skipped(installed.version, "it was built from source")))
        }
        Some(installed) => updates
            .run(feed.as_ref(), &installed.version, &app.environment)?
            .map_or((Some("locked"), None), |result| (None, Some(result))),
    };
    let has_failed = result.as_ref().is_some_and(|result| {
        matches!(
            result.kind,
            UpgradeStatus::Failed | UpgradeStatus::CheckFailed | UpgradeStatus::Manual
        )
    });
    console::pretty_json(&Ran { ran: reason.is_none(), reason, result })?;
    if has_failed { Err(Failure::Silent) } else { Ok(()) }
}
