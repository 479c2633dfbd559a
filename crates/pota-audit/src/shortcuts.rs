//! Shows source that is written to pass the tests and not to be right.
//!
//! Honest code can look the same, so none of these findings blocks.

mod always_equal;
mod branches;
mod edited;
mod runner_detection;
mod special_case;
mod values;

use crate::change::Change;
use crate::finding::Finding;
use crate::language::Language;
use edited::EditedSource;
pub use special_case::FindTests;

/// Whether [`special_cases`] has a use for the file at this path.
pub fn may_hold_tests(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language.may_hold_tests(path))
}

/// Finds new branches that answer for the very values that a test uses.
///
/// That test is seldom among the changes, so `tests` is asked for the project's test files. It is
/// called at most once, and only if the added source has such a branch.
pub fn special_cases(changes: &[Change], tests: &mut FindTests) -> Vec<Finding> {
    special_case::findings(&EditedSource::all(changes), changes, tests)
}

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in EditedSource::all(changes) {
        findings.extend(runner_detection::findings(&file));
        findings.extend(always_equal::findings(&file));
    }
    findings
}
