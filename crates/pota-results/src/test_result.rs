//! What each test of a run did.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestStatus {
    Passed,
    Failed,
    /// The test was skipped or ignored, is marked as still to do, or failed as it was expected to.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestResult {
    /// It is unique within a run, and the same for the same test in another copy of the tree.
    pub id: String,
    /// The test's own name, without its file, class, suite or parameters.
    pub name: String,
    /// The test's file, relative to the root, if the runner says which it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub status: TestStatus,
    /// Whether this stands for a whole file or package that could not be loaded or compiled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_load_error: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestResults {
    pub tests: Vec<TestResult>,
    /// It is false if the runner stopped early, if it names only some of its tests, or if the
    /// counts disagree with its own summary.
    pub is_complete: bool,
}

impl TestResults {
    pub fn with_status(&self, status: TestStatus) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(move |test| test.status == status)
    }
}
