//! Reads the files that the scripts in `recorders/` write.
//!
//! Each start of a runner has one file of JSON. It is written when the runner starts, and again
//! with the tests when it ends, so a runner that was ended leaves a record that says so.

use serde::Deserialize;

use crate::place::Place;
use crate::test_result::{TestResult, TestStatus};
use crate::test_run::{Ending, Runner, TestRun};

#[derive(Deserialize)]
struct Record {
    runner: Runner,
    /// The folder that the runner was started in.
    folder: String,
    state: State,
    #[serde(default)]
    has_other_failure: bool,
    #[serde(default)]
    tests: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    /// The runner had not come to its tests.
    Loading,
    Running,
    /// The runner left tests out, as it does when told to stop at the first failure.
    Stopped,
    Complete,
}

#[derive(Deserialize)]
struct Entry {
    /// An absolute path.
    file: Option<String>,
    /// The classes or suites that the test is in, and then its own title.
    titles: Vec<String>,
    name: String,
    status: Status,
    is_load_error: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Passed,
    Failed,
    Skipped,
    /// The test failed, as it was expected to.
    Xfailed,
}

/// There is no run if the runner was started outside the tree, on files that are not the project's.
pub(crate) fn read(json: &str, place: &Place) -> serde_json::Result<Option<TestRun>> {
    let record: Record = serde_json::from_str(json)?;
    let mut run = TestRun::new(record.runner);
    run.has_other_failure = record.has_other_failure;
    run.ending = match record.state {
        State::Loading | State::Stopped => Ending::Partial,
        State::Running => Ending::Abrupt,
        State::Complete => Ending::Complete,
    };
    let is_python = matches!(record.runner, Runner::Pytest | Runner::Unittest);
    for entry in record.tests {
        let file = entry.file.as_deref().and_then(|file| place.in_tree(file));
        let file = file.filter(|file| !file.is_empty());
        // A file outside the tree is known by its name alone, since its folder may be temporary.
        let shown_file = file.as_deref().or(entry.file.as_deref().and_then(base_name));
        let parts: Vec<_> =
            shown_file.into_iter().chain(entry.titles.iter().map(String::as_str)).collect();
        run.has_run_others |= entry.status == Status::Xfailed;
        run.tests.push(TestResult {
            id: parts.join(if is_python { "::" } else { " > " }),
            name: entry.name,
            file,
            status: match entry.status {
                Status::Passed => TestStatus::Passed,
                Status::Failed => TestStatus::Failed,
                Status::Skipped | Status::Xfailed => TestStatus::Skipped,
            },
            is_load_error: entry.is_load_error,
        });
    }
    let is_in_tree =
        place.in_tree(&record.folder).is_some() || run.tests.iter().any(|test| test.file.is_some());
    Ok(is_in_tree.then_some(run))
}

fn base_name(path: &str) -> Option<&str> {
    path.rsplit('/').next()
}
