//! Reads the Test Anything Protocol, with subtests that are indented.

use super::Section;
use crate::summary::Summary;
use crate::test_result::TestStatus;
use crate::test_run::{Runner, TestRun};

/// Subtests that lie deeper are named as if they were at this depth.
const DEPTH_LIMIT: usize = 16;
const TITLE_LIMIT: usize = 200;

struct Point<'a> {
    title: &'a str,
    status: TestStatus,
    is_todo: bool,
}

pub(crate) fn read<'a>(lines: &[&'a str]) -> Option<Section<'a>> {
    let first = *lines.first()?;
    let has_version = first.starts_with("TAP version ");
    if !(has_version || plan_in(first).is_some() || is_first_point(first)) {
        return None;
    }
    let mut run = TestRun::new(Runner::Tap);
    let mut parents: Vec<String> = Vec::new();
    let mut plan = None;
    let mut top_level_count = 0;
    let mut yaml_indent = None;
    let mut last_known = 0;
    let mut failure = None;
    for (index, &line) in lines.iter().enumerate() {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        let depth = (indent / 4).min(DEPTH_LIMIT);
        if let Some(start) = yaml_indent.filter(|&start| indent >= start || text.is_empty()) {
            if indent == start && text == "..." {
                yaml_indent = None;
            } else if indent == start && text == "type: 'suite'" {
                // Node reports a suite as a test of its own.
                if let Some(mut suite) =
                    run.tests.pop().filter(|suite| suite.status != TestStatus::Passed)
                {
                    suite.is_load_error = suite.status == TestStatus::Failed;
                    run.tests.push(suite);
                }
            } else if indent == start && text == "failureType: 'subtestsFailed'" {
                run.tests.pop_if(|suite| suite.is_load_error);
            }
        } else if text == "---" && indent > 0 && index == last_known + 1 {
            yaml_indent = Some(indent);
        } else if plan == Some(top_level_count) && index > 0 {
            break;
        } else if let Some(title) = text.strip_prefix("# Subtest: ") {
            parents.resize(depth, String::new());
            parents.push(pota_text::clip(title, TITLE_LIMIT));
        } else if let Some(point) = point_in(text).filter(|_| indent % 4 == 0) {
            yaml_indent = None;
            let named = parents.iter().take(depth).filter(|title| !title.is_empty());
            let titles: Vec<_> = named.map(String::as_str).chain([point.title]).collect();
            run.add(titles.join(" > "), point.title, point.status);
            run.has_run_others |= point.is_todo;
            top_level_count += usize::from(indent == 0);
            if point.status == TestStatus::Failed {
                failure = Some(text);
            }
        } else if let Some(count) = plan_in(line) {
            if plan.is_some() {
                break;
            }
            plan = Some(count);
        } else if line.starts_with("Bail out!") {
            run.has_other_failure = true;
            run.mark_partial();
        } else if index > 0 && line.starts_with("TAP version ") {
            break;
        } else {
            continue;
        }
        last_known = index;
    }
    if plan != Some(top_level_count) {
        run.mark_partial();
    }
    let is_tap = has_version || plan.is_some() && (top_level_count > 0 || plan == Some(0));
    if !is_tap {
        // Other programs print a line like the plan or like a test, but not both.
        run = TestRun::new(Runner::Other);
    }
    let summary = Summary {
        runner: Runner::Tap,
        line: failure.unwrap_or(lines[last_known]),
        is_failure: failure.is_some(),
    };
    Some(Section { run, line_count: last_known + 1, summary: is_tap.then_some(summary) })
}

fn is_first_point(line: &str) -> bool {
    let rest = line.strip_prefix("not ").unwrap_or(line);
    rest == "ok 1" || rest.starts_with("ok 1 ")
}

fn plan_in(line: &str) -> Option<usize> {
    line.strip_prefix("1..")?.split(" #").next()?.trim_end().parse().ok()
}

/// `not ok 2 - adds # TODO`. A test with no title has only its number to be known by.
fn point_in(text: &str) -> Option<Point<'_>> {
    let (rest, status) = match text.strip_prefix("not ok") {
        Some(rest) => (rest, TestStatus::Failed),
        None => (text.strip_prefix("ok")?, TestStatus::Passed),
    };
    if !(rest.is_empty() || rest.starts_with(' ')) {
        return None;
    }
    let (label, directive) = rest.split_once(" # ").unwrap_or((rest, ""));
    let is_marked =
        |word: &str| directive.get(..4).is_some_and(|own| own.eq_ignore_ascii_case(word));
    let title = label.trim().trim_start_matches(|c: char| c.is_ascii_digit()).trim_start();
    let title = title.strip_prefix("- ").unwrap_or(title);
    Some(Point {
        title: if title.is_empty() { label.trim() } else { title },
        status: if is_marked("skip") || is_marked("todo") { TestStatus::Skipped } else { status },
        is_todo: is_marked("todo"),
    })
}
