//! `pota doctor`.

use pota_hosts::{Host, Status};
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
    hosts: Vec<Host>,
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
    let checkup = with_installer(app, |installer| Ok(installer.examine()?))?;
    let checks = checkup.findings.into_iter().map(|finding| Check {
        name: finding.name,
        status: finding.status,
        detail: finding.detail,
        fix: finding.fix.as_ref().map(words),
    });
    let checks: Vec<_> = checks.collect();
    let report = Report {
        schema_version: 1,
        ok: checks.iter().all(|check| check.status != Status::Fail),
        hosts: checkup.hosts,
        version: env!("CARGO_PKG_VERSION"),
        installed_version: checkup.installed,
        checks,
    };
    if is_json { console::json(&report) } else { console::print(&text(&report)) }?;
    if report.ok { Ok(()) } else { Err(Failure::Silent) }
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
