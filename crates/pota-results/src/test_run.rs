//! The tests of one start of a runner, and how several such runs become one list.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use crate::place::Place;
use crate::test_result::{TestResult, TestResults, TestStatus};

const TEST_LIMIT: usize = 200_000;
const ID_LIMIT: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Runner {
    Pytest,
    Unittest,
    Node,
    Jest,
    Vitest,
    Rspec,
    Cargo,
    Go,
    Tap,
    /// Maven, Gradle, or whatever wrote a report in JUnit XML.
    Junit,
    /// A runner of which only the summary is known.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The runner came to its end, and every test is listed.
    Complete,
    /// Some tests did not run, or are not named.
    Partial,
    /// The process ended in the middle of its tests, without the runner's doing.
    Abrupt,
}

#[derive(Clone, Debug)]
pub(crate) struct TestRun {
    pub(crate) runner: Runner,
    pub(crate) tests: Vec<TestResult>,
    pub(crate) ending: Ending,
    /// Whether a test ran that is not listed as passed or failed: one that has no name in the
    /// output, or one that failed as it was expected to.
    pub(crate) has_run_others: bool,
    pub(crate) has_other_failure: bool,
}

impl TestRun {
    pub(crate) fn new(runner: Runner) -> Self {
        Self {
            runner,
            tests: Vec::new(),
            ending: Ending::Complete,
            has_run_others: false,
            has_other_failure: false,
        }
    }

    pub(crate) fn add(&mut self, id: String, name: &str, status: TestStatus) {
        if self.tests.len() > TEST_LIMIT {
            return self.mark_partial();
        }
        let name = name.to_owned();
        self.tests.push(TestResult { id, name, file: None, status, is_load_error: false });
    }

    pub(crate) fn add_load_error(&mut self, id: &str) {
        self.tests.push(TestResult {
            id: id.to_owned(),
            name: id.to_owned(),
            file: None,
            status: TestStatus::Failed,
            is_load_error: true,
        });
    }

    pub(crate) fn count(&self, status: TestStatus) -> usize {
        self.tests.iter().filter(|test| test.status == status).count()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.count(TestStatus::Failed) > 0
    }

    pub(crate) fn has_run_a_test(&self) -> bool {
        self.has_run_others || self.tests.iter().any(|test| test.status != TestStatus::Skipped)
    }

    pub(crate) fn mark_partial(&mut self) {
        if self.ending == Ending::Complete {
            self.ending = Ending::Partial;
        }
    }
}

/// Keeps only the last attempt at each test of a run that failed and was then repeated.
pub(crate) fn drop_retried(runs: &mut [TestRun]) {
    let mut later: HashSet<String> = HashSet::new();
    for run in runs.iter_mut().rev() {
        if run.has_failed() {
            run.tests.retain(|test| !later.contains(&test.id));
            // Gradle lists every attempt in one report.
            if run.runner == Runner::Junit {
                let passed = run.tests.iter().filter(|test| test.status == TestStatus::Passed);
                let passed: HashSet<_> = passed.map(|test| test.id.clone()).collect();
                run.tests
                    .retain(|test| test.status != TestStatus::Failed || !passed.contains(&test.id));
            }
        }
        let has_run = |test: &&TestResult| test.status != TestStatus::Skipped;
        later.extend(run.tests.iter().filter(has_run).map(|test| test.id.clone()));
    }
}

/// One list of the tests of every run, in which no id occurs twice.
pub(crate) fn join(runs: Vec<TestRun>, place: &Place) -> TestResults {
    let mut is_complete = runs.iter().all(|run| run.ending == Ending::Complete);
    let mut tests: Vec<_> = runs.into_iter().flat_map(|run| run.tests).collect();
    if tests.len() > TEST_LIMIT {
        // The failures are the ones to keep.
        tests.sort_by_key(|test| test.status != TestStatus::Failed);
        tests.truncate(TEST_LIMIT);
        is_complete = false;
    }
    let mut uses: HashMap<String, usize> = HashMap::new();
    for test in &mut tests {
        test.name = pota_text::clip(&place.stable_text(&test.name), ID_LIMIT);
        test.id = pota_text::clip(&place.stable_text(&test.id), ID_LIMIT);
        // A test's own name can look like another's with a suffix.
        while let Some(count) = uses.get_mut(&test.id) {
            *count += 1;
            test.id = format!("{} #{count}", test.id);
        }
        uses.insert(test.id.clone(), 1);
    }
    TestResults { tests, is_complete }
}
