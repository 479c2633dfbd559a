//! Reads what `cargo test` prints for one target.

use super::Section;
use crate::summary::{Summary, count_before};
use crate::test_result::TestStatus;
use crate::test_run::{Ending, Runner, TestRun};

/// The target that a line such as `Running tests/cli.rs (target/debug/deps/cli-1a2b)` announces.
pub(crate) fn target_in(line: &str) -> Option<String> {
    if let Some(package) = line.strip_prefix("   Doc-tests ") {
        return Some(format!("{package} doc"));
    }
    let rest = line.strip_prefix("     Running ")?;
    let (source, program) = rest.strip_suffix(')')?.rsplit_once(" (")?;
    let (name, _hash) = program.rsplit('/').next()?.rsplit_once('-')?;
    Some(match source.strip_prefix("unittests ") {
        Some(source) => format!("{name} {source}"),
        None => source.to_owned(),
    })
}

/// Whether this is cargo's line after a target that failed.
pub(crate) fn is_failed_target(line: &str) -> bool {
    ["error: test failed, to rerun", "error: doctest failed, to rerun"]
        .iter()
        .any(|start| line.starts_with(start))
}

/// Whether this is the last line of `--no-fail-fast`, which shows that every target was tried.
pub(crate) fn is_count_of_failed_targets(line: &str) -> bool {
    line.starts_with("error: ")
        && (line.ends_with(" target failed:") || line.ends_with(" targets failed:"))
}

/// The package in ``error: could not compile `shop` (lib test) due to 1 previous error``.
pub(crate) fn uncompiled_package(line: &str) -> Option<&str> {
    Some(line.strip_prefix("error: could not compile `")?.split_once('`')?.0)
}

/// `target` is the one that was announced last. With `--quiet`, cargo announces none.
pub(crate) fn read<'a>(lines: &[&'a str], target: Option<&str>) -> Option<Section<'a>> {
    let planned = planned_count(lines.first()?)?;
    let mut results = Vec::new();
    let mut unfinished = None;
    // A test can print the output of another run of tests.
    let mut depth = 0_usize;
    let mut is_in_details = false;
    let mut last_known = 0;
    let mut summary = None;
    for (index, &line) in lines.iter().enumerate().skip(1) {
        if planned_count(line).is_some() {
            depth += 1;
        } else if line.starts_with("test result: ") {
            if depth == 0 && total_in(line) == planned {
                summary = Some(line);
                last_known = index;
                break;
            }
            depth = depth.saturating_sub(1);
        } else if depth > 0 || is_in_details {
            continue;
        } else if is_failed_target(line) && unfinished.is_none() || target_in(line).is_some() {
            break;
        } else if matches!(line, "failures:" | "successes:") {
            is_in_details = true;
        } else if let Some((name, rest)) =
            line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... "))
        {
            // With one thread, what the test prints comes between its name and its status.
            unfinished = Some(name);
            if let Some(status) = status_in(rest) {
                results.push((name, status));
                unfinished = None;
            }
        } else if let (Some(name), Some(status)) = (unfinished, status_in(line)) {
            results.push((name, status));
            unfinished = None;
        } else if let Some(name) = line.strip_suffix(" --- FAILED") {
            results.push((name, TestStatus::Failed));
        } else {
            continue;
        }
        last_known = index;
    }
    if summary.is_none() && target.is_none() && results.is_empty() {
        let run = TestRun::new(Runner::Other);
        return Some(Section { run, line_count: last_known + 1, summary: None });
    }

    let mut run = tests_of(results, target);
    match summary {
        Some(line) => compare_with_summary(&mut run, line),
        None if depth > 0 || is_in_details => run.ending = Ending::Partial,
        None => run.ending = Ending::Abrupt,
    }
    let summary = summary.map(|line| Summary {
        runner: Runner::Cargo,
        line,
        is_failure: line.starts_with("test result: FAILED"),
    });
    Some(Section { run, line_count: last_known + 1, summary })
}

fn planned_count(line: &str) -> Option<usize> {
    let rest = line.strip_prefix("running ")?;
    rest.strip_suffix(" tests").or(rest.strip_suffix(" test"))?.parse().ok()
}

fn total_in(summary: &str) -> usize {
    let counts =
        ["passed", "failed", "ignored", "measured"].map(|word| count_before(summary, word));
    counts.into_iter().flatten().fold(0, usize::saturating_add)
}

fn status_in(text: &str) -> Option<TestStatus> {
    match text.split([',', '<', '(']).next()?.trim_end() {
        "ok" => Some(TestStatus::Passed),
        "FAILED" => Some(TestStatus::Failed),
        "ignored" => Some(TestStatus::Skipped),
        _ => None,
    }
}

fn tests_of(mut results: Vec<(&str, TestStatus)>, target: Option<&str>) -> TestRun {
    // Tests end in any order, and the examples of one item differ only in their line numbers.
    results.sort_by_key(|(title, _)| split_title(title));
    let mut run = TestRun::new(Runner::Cargo);
    for (title, status) in results {
        let (path, _) = split_title(title);
        let id = target.map_or_else(|| path.to_owned(), |target| format!("{target} > {path}"));
        run.add(id, path.rsplit([':', ' ']).next().unwrap_or(path), status);
    }
    run
}

/// A test's path without the marks that follow it, and the line of an example in documentation.
fn split_title(title: &str) -> (&str, usize) {
    if let Some((path, rest)) = title.rsplit_once(" (line ") {
        let number = rest.split(')').next().and_then(|number| number.parse().ok());
        return (path.trim_end_matches(" -"), number.unwrap_or(0));
    }
    (title.trim_end_matches(" - should panic"), 0)
}

fn compare_with_summary(run: &mut TestRun, line: &str) {
    let stated = |label| count_before(line, label).unwrap_or(0);
    if stated("failed") == 0 {
        // A test only printed such a line.
        run.tests.retain(|test| test.status != TestStatus::Failed);
    }
    run.has_run_others = stated("passed") > 0;
    if run.count(TestStatus::Passed) != stated("passed")
        || run.count(TestStatus::Failed) != stated("failed")
        || run.count(TestStatus::Skipped) != stated("ignored")
    {
        run.mark_partial();
    }
}
