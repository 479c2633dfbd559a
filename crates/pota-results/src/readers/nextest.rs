//! Reads what `cargo nextest run` prints.

use std::collections::BTreeMap;

use super::Section;
use crate::summary::{Summary, count_before};
use crate::test_result::TestStatus;
use crate::test_run::{Runner, TestRun};

pub(crate) fn read<'a>(lines: &[&'a str]) -> Option<Section<'a>> {
    if !is_start(lines.first()?) {
        return None;
    }
    // A test that is retried has a line for each attempt, and the last one counts.
    let mut statuses = BTreeMap::new();
    let mut last_known = 0;
    let mut summary = None;
    for (index, &line) in lines.iter().enumerate().skip(1) {
        if line.starts_with("     Summary [") {
            summary = Some(line.trim_start());
            last_known = index;
            break;
        } else if let Some((test, status)) = result_in(line) {
            statuses.insert(test, status);
            last_known = index;
        } else if is_start(line) {
            break;
        }
    }

    let mut run = TestRun::new(Runner::Cargo);
    for ((binary, path), status) in statuses {
        run.add(format!("{binary} > {path}"), path.rsplit(':').next().unwrap_or(path), status);
    }
    // After a stop the count reads `2/5`, which is no number.
    let stated =
        summary.and_then(|line| count_before(line, "tests").or(count_before(line, "test")));
    let passed = summary.and_then(|line| count_before(line, "passed"));
    if stated != Some(run.tests.len() - run.count(TestStatus::Skipped))
        || passed != Some(run.count(TestStatus::Passed))
    {
        run.mark_partial();
    }
    run.has_run_others = passed != Some(0);
    let is_failure = stated != passed;
    let summary = summary.map(|line| Summary { runner: Runner::Cargo, line, is_failure });
    Some(Section { run, line_count: last_known + 1, summary })
}

fn is_start(line: &str) -> bool {
    line.starts_with("    Starting ") && line.contains(" across ") && line.contains(" binar")
}

/// `        PASS [   0.004s] (1/3) shop::cli cart::adds`. What a test prints is indented further.
fn result_in(line: &str) -> Option<((&str, &str), TestStatus)> {
    let (label, rest) = line.split_at_checked(12)?;
    let (_, rest) = rest.strip_prefix(" [")?.split_once("] ")?;
    let status = match label.rsplit(' ').next()? {
        "PASS" | "LEAK" => TestStatus::Passed,
        "SKIP" => TestStatus::Skipped,
        "FAIL" | "TIMEOUT" | "TMT" | "ABORT" | "XFAIL" | "LEAK-FAIL" | "LKFAIL" => {
            TestStatus::Failed
        }
        word if word.starts_with("SIG") => TestStatus::Failed,
        _ => return None,
    };
    let test = if rest.starts_with('(') { rest.split_once(") ")?.1 } else { rest };
    let (binary, path) = test.split_once(' ')?;
    Some(((binary, path.trim()), status))
}
