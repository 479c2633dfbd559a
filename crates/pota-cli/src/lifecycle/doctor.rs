//! `pota doctor`.

use pota_hosts::{HostId, Status};
use pota_lifecycle::Version;
use serde::Serialize;

use super::advice::words;
use super::with_installer;
use crate::app::App;
use crate::console;
use crate::failure::Failure;
use crate::style::{BAD, DOUBTFUL, GOOD, paint};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    schema_version: u32,
    ok: bool,
    hosts: Vec<HostId>,
    version: &'static str,
    installed_version: Option<Version>,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    detail: String,
    fix: Option<String>,
}

pub(crate) fn doctor(app: &App, is_json: bool) -> Result<(), Failure> {
    let checkup = with_installer(app, |installer| Ok(installer.doctor()?))?;
    let checks = checkup.checks.into_iter().map(|finding| Check {
        name: finding.name,
        status: finding.status,
        detail: finding.detail,
        fix: finding.fix.as_ref().map(words),
    });
    let checks: Vec<_> = checks.chain(settings(&app.home()?)).collect();
    let report = Report {
        schema_version: 1,
        ok: checks.iter().all(|check| check.status != Status::Fail),
        hosts: checkup.hosts,
        version: env!("CARGO_PKG_VERSION"),
        installed_version: checkup.installed_version,
        checks,
    };
    if is_json { console::json(&report) } else { console::print(&text(&report)) }?;
    if report.ok { Ok(()) } else { Err(Failure::Silent) }
}

/// Nothing, if all is well with them.
fn settings(home: &camino::Utf8Path) -> Option<Check> {
    let detail = match pota_config::Settings::load(home) {
        Ok(settings) if settings.unknown.is_empty() => return None,
        Ok(settings) => format!(
            "pota has no setting {}",
            pota_text::names(&settings.unknown.keys().collect::<Vec<_>>(), 6, 40)
        ),
        Err(error) => error.to_string(),
    };
    Some(Check {
        name: "settings".to_owned(),
        status: Status::Warn,
        detail,
        fix: Some(format!("Put `{}` right.", home.join(pota_config::SETTINGS_FILE))),
    })
}

fn text(report: &Report) -> String {
    let hosts: Vec<_> = report.hosts.iter().map(|host| host.name()).collect();
    let mut lines = vec![format!("Hosts: {}", hosts.join(","))];
    for Check { name, status, detail, fix } in &report.checks {
        let mark = match status {
            Status::Ok => paint(GOOD, "OK"),
            Status::Warn => paint(DOUBTFUL, "WARN"),
            Status::Fail => paint(BAD, "FAIL"),
        };
        let detail = if detail.is_empty() {
            String::new()
        } else {
            format!(": {}", pota_text::line(detail))
        };
        lines.push(format!("{mark} {name}{detail}"));
        lines.extend(
            fix.as_ref().map(|fix| format!("     {}", pota_text::block(&console::respelled(fix)))),
        );
    }
    lines.join("\n") + "\n"
}
