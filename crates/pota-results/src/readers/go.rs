//! Reads what `go test` prints for one package.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;

use super::Section;
use crate::summary::Summary;
use crate::test_result::TestStatus;
use crate::test_run::{Runner, TestRun};

const NO_TESTS_WARNING: &str = "testing: warning: no tests to run";

/// `is_verbose` says that `-v` was given, so a package that names no test has run none.
pub(crate) fn read<'a>(lines: &[&'a str], is_verbose: bool) -> Option<Section<'a>> {
    let first = *lines.first()?;
    if !(first.starts_with("=== RUN ")
        || first.starts_with("--- FAIL: ")
        || first == NO_TESTS_WARNING
        || package_in(first).is_some())
    {
        return None;
    }
    let mut results = Vec::new();
    let mut running = HashSet::new();
    let mut names_every_test = is_verbose;
    let mut has_panicked = false;
    let mut last_known = 0;
    let mut package = None;
    for (index, &line) in lines.iter().enumerate() {
        if let Some(name) = line.strip_prefix("=== RUN ") {
            running.insert(name.trim());
            names_every_test = true;
        } else if let Some((name, status)) = result_in(line) {
            // What a test logs can hold such a line, for a test that was never started.
            if running.remove(name) || !names_every_test {
                results.push((name, status));
            }
        } else if line == NO_TESTS_WARNING {
            names_every_test = true;
        } else if let Some(name) = package_in(line) {
            package = Some((name, line));
            last_known = index;
            break;
        } else if !line.starts_with("--- FAIL: ") {
            has_panicked |= line.starts_with("panic: ");
            continue;
        }
        last_known = index;
    }

    let mut run = TestRun::new(Runner::Go);
    let is_failure = package.is_none_or(|(_, line)| line.starts_with("FAIL"));
    for (path, status) in results {
        if is_failure || status != TestStatus::Failed {
            let id =
                package.map_or_else(|| path.to_owned(), |(name, _)| format!("{name} > {path}"));
            run.add(id, path.split('/').next().unwrap_or(path), status);
        }
    }
    let has_note = |note| package.is_some_and(|(_, line)| line.ends_with(note));
    let is_unbuilt = has_note("[build failed]") || has_note("[setup failed]");
    names_every_test |= is_unbuilt || has_note("[no test files]") || has_note("[no tests to run]");
    run.has_run_others = !names_every_test;
    if !names_every_test || package.is_none() || !running.is_empty() || is_failure && has_panicked {
        run.mark_partial();
    }
    if let Some((name, _)) = package.filter(|_| is_failure && !run.has_failed()) {
        if is_unbuilt || run.tests.is_empty() {
            run.add_load_error(name);
        }
        run.has_other_failure = !is_unbuilt;
    }
    let summary = package.map(|(_, line)| Summary { runner: Runner::Go, line, is_failure });
    Some(Section { run, line_count: last_known + 1, summary })
}

/// The package in a line such as `ok  <tab>shop/cart<tab>0.002s`.
fn package_in(line: &str) -> Option<&str> {
    let (verdict, rest) = line.split_once('\t')?;
    matches!(verdict, "ok  " | "FAIL" | "?   ").then(|| rest.split([' ', '\t']).next())?
}

/// `--- PASS: TestTotal (0.00s)`, which follows on the same line what the test left unfinished.
fn result_in(line: &str) -> Option<(&str, TestStatus)> {
    let (rest, _time) = line.strip_suffix("s)")?.rsplit_once(" (")?;
    let (start, name) = rest.rsplit_once(": ")?;
    let status = match start.rsplit_once("--- ")?.1 {
        "PASS" => TestStatus::Passed,
        "FAIL" => TestStatus::Failed,
        "SKIP" => TestStatus::Skipped,
        _ => return None,
    };
    Some((name, status))
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    package: Option<String>,
    test: Option<String>,
    #[serde(default)]
    output: String,
}

/// Turns the events of `go test -json`, which mix the packages, into the output of `go test -v`.
pub(crate) fn without_events(output: String) -> String {
    if !output.contains(r#""Action":""#) {
        return output;
    }
    let mut plain = String::new();
    let mut unfinished: BTreeMap<String, String> = BTreeMap::new();
    for line in output.split_inclusive('\n') {
        match serde_json::from_str::<Event>(line) {
            Ok(Event { package: Some(package), action, test, output }) => {
                if test.is_none() && matches!(action.as_str(), "pass" | "fail" | "skip") {
                    plain.extend(unfinished.remove(&package));
                } else {
                    unfinished.entry(package).or_default().push_str(&output);
                }
            }
            Ok(event) => plain.push_str(&event.output),
            Err(_) => plain.push_str(line),
        }
    }
    plain.extend(unfinished.into_values());
    plain
}
