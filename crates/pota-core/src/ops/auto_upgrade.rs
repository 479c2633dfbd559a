//! `pota auto-upgrade`. It needs the `fetch` feature, which links an HTTP client.

use camino::Utf8PathBuf;
use pota_config::{SETTINGS_FILE, UpgradeConsent};
use pota_update::{
    Feed, Installed, UpdateNotice, UpdateRecord, Updates, UpgradeResult, UpgradeStatus,
};
use serde::Serialize;

use crate::context::Context;
use crate::error::Error;
use crate::msg;
use crate::outcome::Outcome;

/// Whether pota upgrades itself, and what came of the last check.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AutoUpgradeStatus {
    #[serde(flatten)]
    pub consent: UpgradeConsent,
    pub installed: Option<Installed>,
    #[serde(flatten)]
    pub record: UpdateRecord,
    pub pending_notice: Option<UpdateNotice>,
    pub feed: Option<String>,
    pub config: Utf8PathBuf,
    pub state_path: Utf8PathBuf,
    pub log: Utf8PathBuf,
}

/// What came of an attempt to upgrade.
#[derive(Serialize)]
pub struct UpgradeAttempt {
    pub ran: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<SkipReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<UpgradeResult>,
}

/// Why the feed was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    Disabled,
    NotInstalled,
    #[serde(rename = "checkout")]
    BuiltFromSource,
    /// Another process is upgrading.
    Locked,
}

impl UpgradeAttempt {
    /// Whether the upgrade failed, or is unfinished until the user takes a step.
    pub fn has_failed(&self) -> bool {
        self.result.as_ref().is_some_and(|result| {
            matches!(
                result.kind,
                UpgradeStatus::Failed | UpgradeStatus::CheckFailed | UpgradeStatus::Manual
            )
        })
    }

    fn skipped(reason: SkipReason) -> Self {
        Self { ran: false, reason: Some(reason), result: None }
    }
}

/// `feed` is where releases are published, or `None` if this build was given no feed.
pub fn status(context: &Context, feed: Option<&Feed>) -> Result<Outcome<AutoUpgradeStatus>, Error> {
    let home = context.home()?;
    let updates = Updates::at(&home, (context.clock)());
    let consent = UpgradeConsent::read(&home, &context.environment);
    let installed = Installed::at(&home);
    let is_from_source = installed.as_ref().is_some_and(|installed| !installed.is_packaged());
    let [state_path, log] = updates.paths();
    let mut outcome = Outcome::new(AutoUpgradeStatus {
        consent,
        installed,
        record: updates.record(),
        pending_notice: updates.notice(),
        feed: feed.map(|feed| feed.url.clone()),
        config: home.join(SETTINGS_FILE),
        state_path,
        log,
    });
    if consent.enabled && is_from_source {
        outcome.warnings.push(msg!(auto_upgrade_from_source));
    }
    Ok(outcome)
}

/// Switches auto-upgrade on or off in the user's settings, and returns the new status.
pub fn set_enabled(
    context: &Context,
    feed: Option<&Feed>,
    is_enabled: bool,
) -> Result<Outcome<AutoUpgradeStatus>, Error> {
    let path = context.home()?.join(SETTINGS_FILE);
    pota_lifecycle::settings::set_switch(&path, "autoUpgrade", is_enabled)
        .map_err(|error| Error::failed(error.to_string()))?;
    status(context, feed)
}

/// Checks the feed now, and upgrades if it offers a newer pota.
pub fn run(context: &Context, feed: Option<&Feed>) -> Result<Outcome<UpgradeAttempt>, Error> {
    let home = context.home()?;
    if !UpgradeConsent::read(&home, &context.environment).enabled {
        return Ok(Outcome::new(UpgradeAttempt::skipped(SkipReason::Disabled)));
    }
    let Some(installed) = Installed::at(&home) else {
        return Ok(Outcome::new(UpgradeAttempt::skipped(SkipReason::NotInstalled)));
    };
    let updates = Updates::at(&home, (context.clock)());
    if !installed.is_packaged() {
        let why = msg!(auto_upgrade_skipped_from_source).to_string();
        let result = Some(updates.skipped(installed.version, &why));
        return Ok(Outcome::new(UpgradeAttempt {
            result,
            ..UpgradeAttempt::skipped(SkipReason::BuiltFromSource)
        }));
    }
    let attempt = match updates.run(feed, &installed.version, &context.environment)? {
        Some(result) => UpgradeAttempt { ran: true, reason: None, result: Some(result) },
        None => UpgradeAttempt::skipped(SkipReason::Locked),
    };
    Ok(Outcome::new(attempt))
}
