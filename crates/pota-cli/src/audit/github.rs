//! The result of `pota audit` in the forms that GitHub Actions reads.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use pota_core::audit::FindingWithWaiver;
use pota_core::ops::audit::AuditReport;
use pota_core::ops::report::audit_markdown;
use pota_core::{Error, Message, msg};
use pota_exec::Environment;
use pota_goal::RunOutcome;

use crate::console;

/// Prints the annotations, and adds to the step's summary if there is one.
pub(super) fn publish(report: &AuditReport, environment: &Environment) -> Result<(), Error> {
    // GitHub's runner reads commands from stderr too, which leaves stdout free for the JSON.
    console::to_stderr(&format!("\n{}", annotations(report)));
    if let Some(path) = environment.get("GITHUB_STEP_SUMMARY") {
        let file = File::options().append(true).create(true).open(path);
        let written = file.and_then(|mut file| file.write_all(audit_markdown(report).as_bytes()));
        written.map_err(|error| pota_fs::Error::io("write", path, error))?;
    }
    Ok(())
}

/// While this lives, GitHub's runner takes nothing that is printed for a command.
pub(super) struct CommandPause {
    /// The output cannot end the pause itself, because it cannot guess this.
    token: String,
}

impl CommandPause {
    pub(super) fn start() -> Self {
        let token = format!("pota-{:016x}", RandomState::new().hash_one("token"));
        console::to_stderr(&format!("::stop-commands::{token}\n"));
        Self { token }
    }
}

impl Drop for CommandPause {
    fn drop(&mut self) {
        console::to_stderr(&format!("\n::{}::\n", self.token));
    }
}

/// GitHub shows only the first ten errors of a step, so the failed checks come first.
fn annotations(report: &AuditReport) -> String {
    let mut text = String::new();
    for check in &report.checks {
        if check.outcome != RunOutcome::Passed {
            let message = escape_message(&format!("{}: {}", check.name, check.outcome));
            text += &format!("::error title=pota check::{message}\n");
        }
    }
    text.extend(report.findings.iter().map(finding_annotation));
    text
}

fn finding_annotation(entry: &FindingWithWaiver) -> String {
    let finding = &entry.finding;
    let (level, advice) = match entry.waiver.as_deref() {
        Some(reason) => ("warning", msg!(audit_annotation_waived, reason)),
        None if entry.blocks() => {
            ("error", msg!(audit_annotation_blocking, id = finding.id.as_str()))
        }
        None => ("notice", Message::default()),
    };
    let file = escape_property(&finding.path);
    let message = escape_message(&format!("{}. {advice}", finding.message));
    format!("::{level} file={file},line={},title=pota {}::{message}\n", finding.line, finding.rule)
}

fn escape_message(text: &str) -> String {
    pota_text::line(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
