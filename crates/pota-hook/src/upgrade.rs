//! At a session's start: tells of the last auto-upgrade, and starts the next if one is due.

use camino::Utf8Path;
use pota_config::UpgradeConsent;
use pota_update::{Updates, UpgradeStatus};

use crate::Process;
use crate::tongue::say;

/// Returns what the person is to be told.
pub(crate) fn attend(home: &Utf8Path, process: &Process) -> Option<String> {
    let updates = Updates::at(home, (process.clock)());
    if UpgradeConsent::read(home, &process.environment).enabled && updates.claim_check() {
        let mut command = process.environment.command(home.join("install/bin/pota"));
        command.args(["auto-upgrade", "run"]).current_dir("/");
        let _ = pota_exec::detach(command);
    }
    let (notice, tongue) = (updates.take_notice()?, process.tongue());
    let (from, to) = (notice.from, notice.to.map(|to| to.to_string()).unwrap_or_default());
    Some(match notice.kind {
        UpgradeStatus::Updated => say!(
            tongue,
            "Pota updated itself from {from} to {to}.",
            "Pota가 {from}에서 {to} 버전으로 업데이트되었습니다."
        ),
        UpgradeStatus::Manual => say!(
            tongue,
            "Pota updated itself to {to}, and a manual step is left. `pota upgrade` names it.",
            "Pota가 {to} 버전으로 업데이트되었지만 직접 할 일이 남았습니다. `pota upgrade`로 확인하세요."
        ),
        _ => say!(
            tongue,
            "Pota failed to update itself, and stays at {from}. `pota auto-upgrade status` says why.",
            "Pota 업데이트에 실패하여 {from} 버전을 유지합니다. 이유는 `pota auto-upgrade status`에 있습니다."
        ),
    })
}
