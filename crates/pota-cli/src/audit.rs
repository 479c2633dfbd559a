//! `pota audit`.

mod github;

use std::time::Duration;

use clap::Args;
use pota_check::Observer;
use pota_core::audit::FindingWithWaiver;
use pota_core::msg;
use pota_core::ops::audit::{self, AuditReport, CheckOptions};
use pota_core::wording::duration;
use pota_goal::RunOutcome;
use pota_text::{clip, command_line, line};

use crate::app::{App, cancel_on_signals};
use crate::console::{self, render};
use crate::failure::Failure;
use crate::goal::{DEFAULT_TIMEOUT_MS, timeout_ms};
use crate::style::{BAD, DOUBTFUL, FAINT, GOOD, paint};

const SHORT_COMMIT_LENGTH: usize = 12;

#[derive(Debug, Args)]
pub(crate) struct AuditArgs {
    /// The commit or branch that the work is to go into. Its pota.toml applies
    #[arg(long, value_name = "REV")]
    base: String,
    /// Only look at the changes
    #[arg(long)]
    no_checks: bool,
    /// Count a check as passed if it has no failure that it lacks on the base
    #[arg(long, conflicts_with = "no_checks")]
    accept_known_failures: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Also write GitHub annotations, and a step summary
    #[arg(long)]
    github: bool,
    /// How long each check may take
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TIMEOUT_MS, value_parser = timeout_ms())]
    timeout_ms: u64,
}

pub(crate) fn run(app: &App, arguments: &AuditArgs) -> Result<(), Failure> {
    let workspace = app.nearest_workspace()?;
    let report = if arguments.no_checks {
        audit::audit(&workspace, &arguments.base, None)?
    } else {
        let cancel = cancel_on_signals()?;
        let workspace = workspace.with_cancel(cancel.clone());
        // A check's output is the repository's text, and must not be taken for commands to GitHub.
        let pause = arguments.github.then(github::CommandPause::start);
        let checks = CheckOptions {
            timeout: Duration::from_millis(arguments.timeout_ms),
            accept_known_failures: arguments.accept_known_failures,
            cancel: &cancel,
            observer: &mut ExtraRunNotices,
            on_output: &mut console::relay(),
        };
        let report = audit::audit(&workspace, &arguments.base, Some(checks));
        drop(pause);
        report?
    };
    if arguments.json {
        console::json(&report)?;
    } else {
        console::print(&text(&report, arguments.no_checks))?;
    }
    if arguments.github {
        github::publish(&report, &app.environment)?;
    }
    if report.ok { Ok(()) } else { Err(Failure::Silent) }
}

/// A log in CI has no live lines, so each extra run is announced.
struct ExtraRunNotices;

impl Observer for ExtraRunNotices {
    fn extra_run_started(&mut self, _index: usize, label: &str) {
        console::tell("Pota", msg!(extra_run_started, label));
    }
}

fn text(report: &AuditReport, skipped_checks: bool) -> String {
    let files = msg!(count_files, count = report.file_count);
    let base = &report.base[..SHORT_COMMIT_LENGTH.min(report.base.len())];
    let mut lines = vec![render(&msg!(audit_changed_since, files, base))];
    for entry in &report.findings {
        lines.extend(finding_lines(entry));
    }
    for check in &report.checks {
        let style = if check.outcome == RunOutcome::Passed { GOOD } else { BAD };
        let outcome = paint(style, format!("{:8}", check.outcome));
        let command = clip(&command_line(&check.argv), 200);
        let took = duration(check.duration_ms);
        lines.push(format!("{outcome} {}: {command} ({took})", line(&check.name)));
        if let Some(count) = &check.known_failures {
            lines.push(format!("{:8} {}", "", paint(DOUBTFUL, clip(count, 200))));
        }
    }
    for name in &report.skipped_checks {
        lines.push(format!("{} {}", paint(FAINT, format!("{:8}", "skipped")), line(name)));
    }
    for (name, reason) in &report.problems {
        lines.push(format!("{:8} {}: {}", "", line(name), clip(reason, 300)));
    }
    if report.checks.is_empty() && !skipped_checks {
        lines.push(render(&msg!(audit_no_checks)));
    }
    if let Some(entry) = report.findings.iter().find(|entry| entry.blocks()) {
        lines.push(render(&msg!(audit_how_to_waive, id = entry.finding.id.as_str())));
    }
    if report.ok {
        lines.push(paint(GOOD, render(&msg!(audit_passed))));
    } else {
        lines.push(paint(BAD, render(&msg!(audit_failed))));
    }
    lines.join("\n") + "\n"
}

pub(crate) fn finding_lines(entry: &FindingWithWaiver) -> Vec<String> {
    let (style, status) = match entry.waiver {
        Some(_) => (DOUBTFUL, "waived"),
        None if entry.blocks() => (BAD, "blocking"),
        None => (FAINT, "noted"),
    };
    let mut lines = vec![format!("{} {}", paint(style, format!("{status:8}")), entry.finding)];
    if let Some(reason) = &entry.waiver {
        let reason = render(&msg!(audit_because, reason = clip(reason, 400)));
        lines.push(format!("{:8} {reason}", ""));
    }
    lines
}
