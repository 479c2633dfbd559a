//! Reads what each test did, and each diagnostic, from a run of a check.
//!
//! This crate is internal to pota, and its interface may change in any release.

mod failing_tests;
mod test_counter;
mod test_result;

pub use failing_tests::failing_tests;
pub use test_counter::TestCounter;
pub use test_result::{TestResult, TestResults, TestStatus};
