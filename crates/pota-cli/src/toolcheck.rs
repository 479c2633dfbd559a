//! `pota toolcheck`.

use std::time::Duration;

use clap::Args;
use pota_core::ops::toolcheck::{self, ToolcheckOptions};
use pota_core::{Message, msg};
use pota_text::{block, line};
use pota_toolcheck::{Availability, ToolReport};
use serde::Serialize;

use crate::app::App;
use crate::console::{self, render};
use crate::failure::Failure;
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
struct JsonError<'a> {
    schema_version: u32,
    error: JsonErrorDetails<'a>,
}

#[derive(Serialize)]
struct JsonErrorDetails<'a> {
    code: &'static str,
    message: &'a str,
}

pub(crate) fn run(app: &App, arguments: &ToolcheckArgs) -> Result<(), Failure> {
    let folder = app.root_option().unwrap_or(".".into());
    let options = ToolcheckOptions {
        install: arguments.install,
        confirmed: arguments.yes,
        timeout: Duration::from_millis(arguments.timeout_ms),
    };
    let on_install = |message| console::tell("Pota", message);
    let report = toolcheck::toolcheck(&app.context(), folder, options, on_install)?;
    if arguments.json {
        console::pretty_json(&report)?;
    } else {
        console::print(&text(&report))?;
    }
    if report.is_ok() { Ok(()) } else { Err(Failure::Silent) }
}

/// Prints a usage error on stdout, as Pota Harness 1.0 does under `--json`.
pub(crate) fn print_error(message: &str) {
    let error = JsonErrorDetails { code: "CLI_USAGE", message };
    if let Err(failure) = console::json(&JsonError { schema_version: 1, error }) {
        log::debug!("the usage error is shown on stderr only: {failure:?}");
    }
}

fn text(report: &ToolReport) -> String {
    let mut stacks = Message::join(report.detected.iter().map(|stack| stack.name().into()), ", ");
    if stacks.is_empty() {
        stacks = msg!(toolcheck_no_stacks);
    }
    let mut lines = vec![
        render(&msg!(toolcheck_heading, root = line(report.root.as_str()))),
        render(&msg!(stacks, stacks)),
    ];
    if report.install.refused {
        lines.push(render(&msg!(toolcheck_install_refused)));
    }
    for result in &report.results {
        let mark = match result.availability {
            Availability::Verified => paint(GOOD, "OK"),
            Availability::Discovered => paint(DOUBTFUL, "DISCOVERED"),
            Availability::Missing | Availability::Timeout => paint(BAD, "MISSING"),
        };
        lines.push(format!("{mark} {} - {}", line(&result.name), result.reason));
        for detail in toolcheck::details(result) {
            lines.push(format!("  {}", block(&render(&detail))));
        }
    }
    lines.join("\n") + "\n"
}
