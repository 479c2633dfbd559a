//! Markdown that fits a pull request, whose body holds 65,536 characters.

use pota_core::Proof;
use pota_core::audit::FindingWithWaiver;
use pota_core::ops::audit::AuditReport as Audit;
use pota_text::{clip, code, command_line, count, markdown};

use super::{model, result, standing, verdict};
use pota_core::wording::duration;

/// For each table.
const BUDGET: usize = 9000;

pub(crate) fn proof(proof: &Proof) -> String {
    let (word, sentence) = verdict(proof);
    let plan = proof.plan_id.map(|plan| format!(" Plan: {}.", code(plan))).unwrap_or_default();
    let waivers = proof
        .waivers
        .iter()
        .map(|waiver| [waiver.kind.to_string(), text(&waiver.detail), text(&waiver.reason)]);
    let tasks = proof.tasks.iter().map(|task| {
        [text(task.id.as_str()), text(task.title), task.status.to_string(), text(&model(task))]
    });
    let checks = proof.checks.iter().map(|check| {
        let owner = check.task_id.map_or("final", |task| task.as_str());
        let argv = check.argv.map(|argv| code(&clip(&command_line(argv), 200))).unwrap_or_default();
        [
            text(&format!("{owner}: {}", check.kind.as_str())),
            argv,
            result(check),
            check.duration_ms.map(duration).unwrap_or_default(),
        ]
    });
    let files = table(
        ["File", "Change"],
        proof.files.iter().map(|file| [code(&clip(&file.path, 200)), file.change.to_string()]),
        proof.file_count,
    );
    let outputs =
        proof.checks.iter().filter_map(|check| Some((check.kind, check.output.as_ref()?))).map(
            |(kind, output)| {
                let indented: String = output.lines().map(|line| format!("    {line}\n")).collect();
                format!("\nOutput of {}:\n\n{indented}", text(kind.as_str()))
            },
        );
    let folded = |body: String| {
        format!(
            "\n<details><summary>{} changed</summary>\n{body}\n</details>\n",
            count(proof.file_count, "file")
        )
    };
    [
        format!("## {}\n\n**{word}.** {sentence}{plan}\n", text(proof.title)),
        table(["Waiver", "What", "Why"], waivers, proof.waivers.len()),
        table(["Task", "Title", "Status", "Model"], tasks, proof.tasks.len()),
        table(["Check", "Command", "Result", "Took"], checks, proof.checks.len()),
        findings(&proof.findings),
        table(
            ["Dispatch", "Agent", "Exit", "Took", "Spent", "Log"],
            proof.dispatches.iter().map(|record| super::dispatch(record).map(|cell| text(&cell))),
            proof.dispatches.len(),
        ),
        if files.is_empty() { files } else { folded(files) },
        outputs.collect(),
    ]
    .concat()
}

pub(crate) fn audit(audit: &Audit) -> String {
    let checks = audit.checks.iter().map(|check| {
        [
            text(&check.name),
            code(&clip(&command_line(&check.argv), 200)),
            check.outcome.to_string(),
            duration(check.duration_ms),
        ]
    });
    let head = format!(
        "## Pota audit: {}\n\n{} changed since {}.\n",
        if audit.ok { "passed" } else { "failed" },
        count(audit.file_count, "file"),
        code(&audit.base)
    );
    [
        head,
        findings(&audit.findings),
        table(["Check", "Command", "Result", "Took"], checks, audit.checks.len()),
    ]
    .concat()
}

fn findings(findings: &[FindingWithWaiver]) -> String {
    let row = |judged: &FindingWithWaiver| {
        let finding = &judged.finding;
        let why =
            judged.waiver.as_ref().map(|reason| format!(": {}", text(reason))).unwrap_or_default();
        [
            code(&finding.id),
            code(&format!("{}:{}", clip(&finding.path, 200), finding.line)),
            text(&finding.message),
            format!("{}{why}", standing(judged)),
        ]
    };
    table(["Finding", "Where", "What", "Standing"], findings.iter().map(row), findings.len())
}

fn text(text: &str) -> String {
    markdown(&clip(text, 400))
}

/// Nothing if there are no rows. A column that no row fills is left out.
fn table<const N: usize>(
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    total: usize,
) -> String {
    let mut room = BUDGET;
    let fits = |row: &[String; N]| {
        room.checked_sub(row.iter().map(|cell| cell.len() + 3).sum())
            .inspect(|left| room = *left)
            .is_some()
    };
    let rows: Vec<_> = rows.take_while(fits).collect();
    let columns: Vec<_> =
        (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
    let line = |cells: [&str; N]| {
        columns.iter().map(|&column| format!("| {} ", cells[column])).collect::<String>() + "|\n"
    };
    let body: String = rows.iter().map(|row| line(row.each_ref().map(String::as_str))).collect();
    let rest = if total > rows.len() {
        format!("\nAnd {} more.\n", total - rows.len())
    } else {
        String::new()
    };
    if rows.is_empty() {
        String::new()
    } else {
        format!("\n{}{}{body}{rest}", line(head), line(["---"; N]))
    }
}
