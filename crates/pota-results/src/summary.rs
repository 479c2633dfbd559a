//! Recognises the line with which a test runner sums up its run.

use crate::test_run::Runner;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary<'a> {
    pub(crate) runner: Runner,
    pub(crate) line: &'a str,
    pub(crate) is_failure: bool,
}

/// Adds the summary in `line` to the list, and says whether it has one.
pub(crate) fn note<'a>(summaries: &mut Vec<Summary<'a>>, line: &'a str) -> bool {
    let Some((runner, is_failure, part)) = recognise(line) else { return false };
    let summary = Summary { runner, line: line.trim(), is_failure };
    match summaries.last_mut() {
        Some(last) if part == Part::Second && last.runner == runner => {
            if is_failure {
                *last = summary;
            }
        }
        _ => summaries.push(summary),
    }
    true
}

/// The number before `label` in a line such as `1 failed, 2 passed`.
pub(crate) fn count_before(line: &str, label: &str) -> Option<usize> {
    let words = words(line);
    words.windows(2).find(|pair| pair[1] == label)?[0].parse().ok()
}

/// Some runners sum up in two lines, of which either can report the failure.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    First,
    Second,
}

fn words(line: &str) -> Vec<&str> {
    line.split([' ', ',', ';', '(', ')', '=', '|']).filter(|word| !word.is_empty()).collect()
}

fn recognise(line: &str) -> Option<(Runner, bool, Part)> {
    if line.len() > 200 || !line.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let words = words(line);
    let is_number = |word: &str| word.parse::<usize>().is_ok();
    let has_any = |labels: &[&str]| {
        let is_counted = |pair: &[&str]| pair[0] != "0" && is_number(pair[0]);
        words.windows(2).any(|pair| is_counted(pair) && labels.contains(&pair[1]))
    };
    let has_any_after = |labels: &[&str]| {
        words.windows(2).any(|pair| labels.contains(&pair[0]) && pair[1].trim_matches('.') != "0")
    };
    let has_failed = || has_any(&["failed"]);
    let is_pytest_time = |word: &str| {
        word.strip_suffix('s').is_some_and(|time| time.contains('.') && time.parse::<f32>().is_ok())
    };
    let has_pytest_time = words.windows(2).any(|pair| pair[0] == "in" && is_pytest_time(pair[1]));
    let found = match words.as_slice() {
        ["no", "tests", "ran", "in", ..] => (Runner::Pytest, false, Part::First),
        [count, "passed" | "failed" | "skipped" | "xfailed" | "xpassed" | "deselected", ..]
        | [count, "error" | "errors" | "warning" | "warnings", ..]
            if is_number(count) && has_pytest_time =>
        {
            (Runner::Pytest, has_any(&["failed", "error", "errors"]), Part::First)
        }
        ["Ran", _, "test" | "tests", "in", _] => (Runner::Unittest, false, Part::First),
        ["FAILED", "failures" | "errors" | "skipped" | "expected" | "unexpected", ..] => {
            (Runner::Unittest, true, Part::Second)
        }
        ["Test", "Suites:", .., "total"] => (Runner::Jest, has_failed(), Part::First),
        ["Tests:", .., "total"] => (Runner::Jest, has_failed(), Part::Second),
        ["Test", "Files", count, ..] if is_number(count) => {
            (Runner::Vitest, has_failed(), Part::First)
        }
        ["Tests", count, _, ..] if is_number(count) && line.ends_with(')') => {
            (Runner::Vitest, has_failed(), Part::Second)
        }
        ["#" | "ℹ", "pass", count] if is_number(count) => (Runner::Node, false, Part::First),
        ["#" | "ℹ", "fail" | "cancelled", count] if is_number(count) => {
            (Runner::Node, *count != "0", Part::Second)
        }
        [count, "example" | "examples", _, "failure" | "failures", ..] if is_number(count) => {
            (Runner::Rspec, has_any(&["failure", "failures", "error", "errors"]), Part::First)
        }
        // Maven prints such a line for each class too, with the time that it took.
        ["Tests", "run:", ..] | [_, "Tests", "run:", ..] if !words.contains(&"Time") => {
            (Runner::Junit, has_any_after(&["Failures:", "Errors:"]), Part::First)
        }
        [_, "test" | "tests", "completed", _, "failed", ..] => {
            (Runner::Junit, has_failed(), Part::First)
        }
        // Mocha, PHPUnit, Minitest, CTest and Playwright.
        [count, "passing", _] if is_number(count) => (Runner::Other, false, Part::First),
        [count, "failing"] if is_number(count) => (Runner::Other, *count != "0", Part::Second),
        ["OK", _, "test" | "tests", _, "assertion" | "assertions"] => {
            (Runner::Other, false, Part::First)
        }
        ["Tests:", _, "Assertions:", ..] => {
            (Runner::Other, has_any_after(&["Failures:", "Errors:"]), Part::First)
        }
        [_, "runs", _, "assertions", ..] => {
            (Runner::Other, has_any(&["failures", "errors"]), Part::First)
        }
        [_, "tests", "passed", count, "tests", "failed", ..] => {
            (Runner::Other, *count != "0", Part::First)
        }
        [count, "passed", _] if is_number(count) && line.ends_with(')') => {
            (Runner::Other, false, Part::First)
        }
        _ => return None,
    };
    Some(found)
}
