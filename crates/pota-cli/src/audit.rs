//! `pota audit`: the gate again, where the agent cannot reach it.

use std::io::Write;
use std::time::Duration;

use clap::Args;
use pota_core::audit::FindingWithWaiver;
use pota_core::ops::audit::{AuditReport as Audit, CheckOptions};
use pota_goal::RunOutcome;
use pota_text::{clip, command_line, count, line};

use crate::app::{App, cancel_on_signals};
use crate::failure::Failure;
use crate::goal::{DEFAULT_TIMEOUT_MS, timeout_ms};
use crate::style::{BAD, DOUBTFUL, FAINT, GOOD, paint};
use crate::{console, report};
use pota_core::wording::duration;

#[derive(Debug, Args)]
pub(crate) struct AuditArgs {
    /// The commit or branch that the work is to go into. Its pota.toml applies
    #[arg(long, value_name = "REV")]
    base: String,
    /// Only look at the changes
    #[arg(long)]
    no_checks: bool,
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
    let audit = if arguments.no_checks {
        pota_core::ops::audit::audit(&workspace, &arguments.base, None)?
    } else {
        let checks = CheckOptions {
            timeout: Duration::from_millis(arguments.timeout_ms),
            cancel: &cancel_on_signals()?,
            on_output: &mut console::relay(),
        };
        pota_core::ops::audit::audit(&workspace, &arguments.base, Some(checks))?
    };
    if arguments.json {
        console::json(&audit)
    } else {
        console::print(&text(&audit, arguments.no_checks))
    }?;
    if arguments.github {
        // The runner reads its commands from stderr too, which leaves stdout to the JSON.
        let _ = std::io::stderr().write_all(format!("\n{}", annotations(&audit)).as_bytes());
        if let Some(path) = app.environment.get("GITHUB_STEP_SUMMARY") {
            let file = std::fs::File::options().append(true).create(true).open(path);
            let written = file
                .and_then(|mut file| file.write_all(report::markdown::audit(&audit).as_bytes()));
            written.map_err(|error| pota_fs::Error::io("write", path, error))?;
        }
    }
    if audit.ok { Ok(()) } else { Err(Failure::Silent) }
}

fn text(audit: &Audit, skips_checks: bool) -> String {
    let mut lines = vec![format!(
        "{} changed since {}",
        count(audit.file_count, "file"),
        &audit.base[..12.min(audit.base.len())]
    )];
    for judged in &audit.findings {
        lines.push(match &judged.waiver {
            Some(reason) => format!(
                "{} {}\n         because {}",
                paint(DOUBTFUL, "waived  "),
                judged.finding,
                clip(reason, 400)
            ),
            None if judged.blocks() => format!("{} {}", paint(BAD, "blocking"), judged.finding),
            None => format!("{} {}", paint(FAINT, "noted   "), judged.finding),
        });
    }
    for check in &audit.checks {
        let mark = paint(
            if check.outcome == RunOutcome::Passed { GOOD } else { BAD },
            format!("{:8}", check.outcome),
        );
        lines.push(format!(
            "{mark} {}: {} ({})",
            line(&check.name),
            clip(&command_line(&check.argv), 200),
            duration(check.duration_ms)
        ));
    }
    lines.extend(
        (audit.checks.is_empty() && !skips_checks)
            .then(|| "No check was run: the base has no [checks] in pota.toml.".to_owned()),
    );
    let first = audit.findings.iter().find(|judged| judged.blocks());
    lines.extend(first.map(|judged| {
        format!(
            "If a change is right, say so in a commit message: Pota-Waiver: {} <reason>",
            judged.finding.id
        )
    }));
    lines.push(if audit.ok {
        paint(GOOD, "The audit passed.")
    } else {
        paint(BAD, "The audit failed.")
    });
    lines.join("\n") + "\n"
}

fn annotations(audit: &Audit) -> String {
    let data = |text: &str| line(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let of_finding = |judged: &FindingWithWaiver| {
        let finding = &judged.finding;
        let (level, tail) = match &judged.waiver {
            Some(reason) => ("warning", format!("Waived: {reason}")),
            None if judged.blocks() => (
                "error",
                format!(
                    "To accept it, commit with the trailer Pota-Waiver: {} <reason>",
                    finding.id
                ),
            ),
            None => ("notice", String::new()),
        };
        let message = data(&format!("{}. {tail}", finding.message));
        format!(
            "::{level} file={},line={},title=pota {}::{message}\n",
            property(&finding.path),
            finding.line,
            finding.rule
        )
    };
    let failed = audit.checks.iter().filter(|check| check.outcome != RunOutcome::Passed);
    let of_checks = failed.map(|check| {
        format!(
            "::error title=pota check::{}\n",
            data(&format!("{}: {}", check.name, check.outcome))
        )
    });
    audit.findings.iter().map(of_finding).chain(of_checks).collect()
}
