//! Automatic upgrades, which the start of a session sets off and reports on.

use camino::Utf8Path;
use pota_config::UpgradeConsent;
use pota_update::{Updates, UpgradeStatus};

use crate::context::Context;
use crate::message::Message;
use crate::msg;

/// Starts an upgrade in the background if the user allows that and one is due.
pub(super) fn start_if_due(context: &Context, home: &Utf8Path) {
    let is_allowed = UpgradeConsent::read(home, &context.environment).enabled;
    if !is_allowed || !Updates::at(home, (context.clock)()).claim_check() {
        return;
    }
    let mut command = context.environment.command(home.join("install/bin/pota"));
    command.args(["auto-upgrade", "run"]).current_dir("/");
    if let Err(error) = pota_exec::detach(command) {
        log::debug!("the upgrade did not start, and is tried again in a day: {error}");
    }
}

/// What came of the last upgrade, if nobody has been told yet.
pub(super) fn take_notice(context: &Context, home: &Utf8Path) -> Option<Message> {
    let notice = Updates::at(home, (context.clock)()).take_notice()?;
    let from = notice.from.to_string();
    let to = notice.to.map(|version| version.to_string());
    Some(match notice.kind {
        UpgradeStatus::Updated => msg!(hook_upgraded, from, to),
        UpgradeStatus::Manual => msg!(hook_upgrade_manual_step, to),
        _ => msg!(hook_upgrade_failed, from),
    })
}
