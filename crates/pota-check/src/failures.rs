//! Lists what a run failed with, so that the failures of two runs can be compared.

use std::collections::HashMap;

use pota_results::TestStatus;

use crate::details::RunDetails;
use crate::job::Job;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    Test(String),
    Diagnostic(String),
    /// The hash of a line of output that pota cannot interpret.
    OutputLine(u64),
    ExitCode(i32),
}

/// Why a run's failures cannot all be listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownFailures {
    /// The runner did not get to the end of the tests.
    StoppedEarly,
    OutputTooLong,
}

/// Decides whether a failing check counts as passed, because it has failed in this way before.
pub trait KnownFailureJudge: Sync {
    /// `on_extra_run` is given the label of each run that the comparison needs.
    fn judge(
        &self,
        jobs: &[Job],
        index: usize,
        run: &RunDetails,
        on_extra_run: &dyn Fn(&str),
    ) -> Comparison;
}

/// What came of comparing a check's failures with the base's. Each text is for the reader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Comparison {
    /// Nobody asked for a comparison.
    #[default]
    NotMade,
    /// Every failure is known. The text says how many there are.
    AllKnown(String),
    /// Some failures are new, or pota cannot tell. The text says which, or why.
    NotAccepted(String),
}

impl RunDetails {
    /// Each failure, as often as it occurred.
    pub fn failures(&self) -> Result<Vec<Failure>, UnknownFailures> {
        if self.has_succeeded {
            return Ok(Vec::new());
        }
        if self.tests.as_ref().is_some_and(|tests| !tests.is_complete) {
            return Err(UnknownFailures::StoppedEarly);
        }
        let mut failures = self.named_failures();
        if self.needs_output_lines() {
            let lines = self.output_lines.as_ref().ok_or(UnknownFailures::OutputTooLong)?;
            failures.extend(lines.iter().copied().map(Failure::OutputLine));
            failures.push(Failure::ExitCode(self.exit_code));
        }
        Ok(failures)
    }

    /// The failing tests and the diagnostics.
    pub fn named_failures(&self) -> Vec<Failure> {
        let mut failures = Vec::new();
        for test in self.tests.iter().flat_map(|results| &results.tests) {
            if test.status == TestStatus::Failed {
                failures.push(Failure::Test(test.id.clone()));
            }
        }
        failures.extend(self.diagnostics.iter().flatten().cloned().map(Failure::Diagnostic));
        failures
    }
}

/// The items of `now` that `before` lacks. One that occurs more often than before counts as new.
pub fn new_items<'a, T: Eq + std::hash::Hash>(now: &'a [T], before: &[T]) -> Vec<&'a T> {
    let mut unmatched = HashMap::<&T, usize>::new();
    for item in before {
        *unmatched.entry(item).or_default() += 1;
    }
    let mut new = Vec::new();
    for item in now {
        match unmatched.get_mut(item) {
            Some(count) if *count > 0 => *count -= 1,
            _ => new.push(item),
        }
    }
    new
}
