//! Prints what an install, uninstall or repair did.

use pota_core::ops::install::{InstallCommand, InstallReport};
use pota_core::{Message, Outcome, msg};
use pota_lifecycle::{Action, Change};
use pota_text::{block, line};
use serde::Serialize;

use crate::console::{self, render};
use crate::failure::Failure;

#[derive(Serialize)]
struct JsonReport<'a> {
    #[serde(flatten)]
    report: &'a InstallReport,
    warnings: &'a [Message],
}

pub(super) fn print(outcome: &Outcome<InstallReport>, is_json: bool) -> Result<(), Failure> {
    let report = &outcome.value;
    for warning in &outcome.warnings {
        console::warn(warning.clone());
    }
    if is_json {
        console::json(&JsonReport { report, warnings: &outcome.warnings })
    } else {
        console::print(&block(&text(report)))
    }
}

fn text(report: &InstallReport) -> String {
    let mut lines: Vec<_> = report.summary().iter().map(render).collect();
    // A real install or uninstall changes too many files to list, but a backup must be pointed out.
    let lists_every_change = report.dry_run || report.command == InstallCommand::Repair;
    for Change { action, target } in &report.changes {
        if lists_every_change || *action == Action::Backup {
            let action = format!("{action:?}").to_lowercase();
            lines.push(format!("  {action:9} {}", line(target)));
        }
    }
    for path in &report.set_aside {
        lines.push(format!("  {}", render(&msg!(repair_set_aside, path = path.as_str()))));
    }
    if report.command == InstallCommand::Install && !report.dry_run {
        lines.extend(report.key_paths.iter().map(|key| format!("{}: {}", key.label, key.path)));
    }
    if !report.todo.is_empty() {
        lines.push(format!("\n{}", render(&msg!(still_to_do))));
        lines.extend(report.todo.iter().map(|step| format!("- {}", render(step))));
    }
    lines.join("\n") + "\n"
}
