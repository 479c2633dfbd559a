//! `pota toolcheck`.

use std::time::Duration;

use clap::Args;
use pota_text::{block, command_line, line};
use pota_toolcheck::{Availability, InstallConsent, Prober, Project, ToolReport, ToolResult};
use serde::Serialize;

use crate::app::App;
use crate::console;
use crate::failure::Failure;
use crate::locale::say;
use crate::style::{BAD, DOUBTFUL, GOOD, paint};

#[derive(Debug, Args)]
pub(crate) struct ToolcheckArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Install the missing tools that pota has a pinned installer for, under its home. Needs --yes
    #[arg(long)]
    install: bool,
    /// Confirm --install
    #[arg(long)]
    yes: bool,
    /// How long each probe may take
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..=600_000))]
    timeout_ms: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Refusal {
    schema_version: u32,
    error: Cause,
}

#[derive(Serialize)]
struct Cause {
    code: &'static str,
    message: String,
}

pub(crate) fn run(app: &App, arguments: &ToolcheckArgs) -> Result<(), Failure> {
    let root = app.root_option().unwrap_or(".".into());
    let root = pota_fs::Worktree::at(root).map_err(Failure::usage)?.root().to_owned();
    let paths =
        pota_core::Workspace::at(app.context(), &root)?.file_paths().map_err(Failure::usage)?;
    let consent = match (arguments.install, arguments.yes) {
        (false, _) => InstallConsent::NotAsked,
        (true, false) => InstallConsent::Unconfirmed,
        (true, true) => InstallConsent::Given,
    };
    let prober = Prober::new(
        &app.home()?,
        &root,
        &app.environment,
        Duration::from_millis(arguments.timeout_ms),
    );
    let report = prober.report(
        &Project::new(&root, paths.iter().map(String::as_str)),
        consent,
        |recipe, folder| {
            let commands: Vec<_> =
                recipe.commands().iter().map(|words| command_line(words)).collect();
            console::tell(
                "Pota",
                format!(
                    "installing the pinned {} in {folder}: {}",
                    recipe.programs.join(" and "),
                    commands.join(" && ")
                ),
            );
        },
    );
    if arguments.json { console::pretty_json(&report) } else { console::print(&text(&report)) }?;
    if report.is_ok() { Ok(()) } else { Err(Failure::Silent) }
}

/// Under `--json`, Pota Harness 1.0 prints its errors so.
pub(crate) fn print_error(message: &str) {
    let _ = console::json(&Refusal {
        schema_version: 1,
        error: Cause { code: "CLI_USAGE", message: message.to_owned() },
    });
}

fn text(report: &ToolReport) -> String {
    let stacks: Vec<_> = report.detected.iter().map(|stack| stack.name()).collect();
    let stacks = if stacks.is_empty() { "none".to_owned() } else { stacks.join(", ") };
    let mut lines = vec![
        format!("Pota toolcheck: {}", line(report.root.as_str())),
        say!(stacks, stacks = stacks),
    ];
    lines.extend(
        report.install.refused.then(|| "INSTALL REFUSED: --install needs --yes".to_owned()),
    );
    for result in &report.results {
        let mark = match result.availability {
            Availability::Verified => paint(GOOD, "OK"),
            Availability::Discovered => paint(DOUBTFUL, "DISCOVERED"),
            Availability::Missing | Availability::Timeout => paint(BAD, "MISSING"),
        };
        lines.push(format!("{mark} {} - {}", line(&result.name), result.reason));
        lines.extend(
            details(result)
                .iter()
                .map(|detail| format!("  {}", block(&console::respelled(detail)))),
        );
    }
    lines.join("\n") + "\n"
}

fn details(result: &ToolResult) -> Vec<String> {
    let candidate = line(result.candidate.as_deref().unwrap_or_default());
    let state = match result.availability {
        Availability::Verified if result.installed => Some(say!(tool_installed, path = candidate)),
        Availability::Verified => None,
        Availability::Discovered => Some(say!(tool_discovered, path = candidate)),
        Availability::Timeout => Some(say!(tool_timeout)),
        Availability::Missing => result.check.as_ref().map(|_| say!(tool_broken)),
    };
    let equivalent = result.satisfied_by.map(|name| say!(tool_equivalent, name = name));
    let refusal = result.install.refusal.map(|code| say!(tool_refused, code = code));
    let advice = result
        .install_command
        .as_ref()
        .map(|command| say!(tool_get, command = command.to_string()));
    [equivalent, state, refusal, result.install.diagnostic.clone(), advice]
        .into_iter()
        .flatten()
        .collect()
}
