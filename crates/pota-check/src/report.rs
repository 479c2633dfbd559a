//! What the scheduler says of each check, and how that is put into a stored result and read back.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use camino::Utf8PathBuf;
use pota_audit::Hollow;
use pota_results::TestStatus;
use pota_tree::{Digest, Manifest};

use crate::details::RunDetails;
use crate::failures::Comparison;
use crate::job::Job;
use crate::output_log::LoggedOutput;
use crate::run::{CheckExit, CheckResult};
use crate::store::{ResultStore, RunCounts, StoredOutcome, StoredResult};

const STORED_CHANGED_INPUTS: usize = 10;

#[derive(Debug)]
pub struct ScheduleReport {
    /// The selected checks and those that they come after, in the order of the list.
    pub checks: Vec<CheckReport>,
    /// The tree after the last run.
    pub manifest: Option<Arc<Manifest>>,
    /// Why a result could not be stored. The checks ran all the same.
    pub store_error: Option<pota_fs::Error>,
}

#[derive(Clone, Debug)]
pub struct CheckReport {
    /// The position of the check in the schedule's list.
    pub index: usize,
    pub name: String,
    pub outcome: CheckOutcome,
    /// The result comes from the store, and this process did not run the check.
    pub cached: bool,
    /// The fingerprint of the check's inputs when it started.
    pub fingerprint: Option<Digest>,
    /// This is `None` if the check never ran.
    pub result: Option<CheckResult>,
    /// This is `None` for a cached pass. A cached failure has only its `name` and `tail`.
    pub output: Option<LoggedOutput>,
    pub log: Option<Utf8PathBuf>,
    /// This is `None` unless this process ran the check, and the command ended by itself.
    pub details: Option<RunDetails>,
    /// If every failure is known, the outcome is a pass.
    pub comparison: Comparison,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckOutcome {
    Passed,
    Failed,
    TimedOut,
    Interrupted,
    /// The command or its service did not start. The result's `exit` says why.
    NotStarted,
    NoTests,
    /// The command was not run, because its exit code would say nothing.
    Hollow(Hollow),
    /// The command succeeded, but these inputs changed while it ran or afterwards.
    InputsChanged(Vec<String>),
    /// The command succeeded, but the tree could not be read afterwards, for this reason.
    TreeUnreadable(String),
    /// The check comes `after` one that did not pass. Without a name, the whole run had stopped.
    Skipped {
        after: Option<String>,
    },
}

impl CheckOutcome {
    /// What a run shows by itself, if its inputs stayed the same.
    pub(crate) fn of(result: &CheckResult, job: &Job) -> Self {
        match result.exit {
            CheckExit::Code(0) if result.failure_summary.is_some() => Self::Failed,
            CheckExit::Code(0) if result.no_tests_line.is_some() && !job.allow_hollow => {
                Self::NoTests
            }
            CheckExit::Code(0) => Self::Passed,
            CheckExit::Code(_) | CheckExit::Signal(_) => Self::Failed,
            CheckExit::TimedOut => Self::TimedOut,
            CheckExit::Interrupted => Self::Interrupted,
            CheckExit::NotStarted(_) | CheckExit::ServiceFailed(_) => Self::NotStarted,
        }
    }
}

impl CheckReport {
    pub fn has_passed(&self) -> bool {
        self.outcome == CheckOutcome::Passed
    }

    pub(crate) fn not_run(index: usize, job: &Job, outcome: CheckOutcome) -> Self {
        Self {
            index,
            name: job.spec.name.clone(),
            outcome,
            cached: false,
            fingerprint: None,
            result: None,
            output: None,
            log: None,
            details: None,
            comparison: Comparison::NotMade,
        }
    }

    /// How many known failures the check has, in words, if they are why it counts as passed.
    pub fn known_failures(&self) -> Option<&str> {
        match &self.comparison {
            Comparison::AllKnown(count) => Some(count),
            _ => None,
        }
    }

    pub(crate) fn from_stored(
        index: usize,
        job: &Job,
        fingerprint: Digest,
        stored: &StoredResult,
        store: &ResultStore,
    ) -> Self {
        let reason = || stored.reason.clone().unwrap_or_default();
        let exit = match (stored.outcome, stored.signal) {
            (StoredOutcome::TimedOut, _) => CheckExit::TimedOut,
            (StoredOutcome::NotStarted, _) => CheckExit::NotStarted(reason()),
            (StoredOutcome::ServiceFailed, _) => CheckExit::ServiceFailed(reason()),
            (_, Some(signal)) => CheckExit::Signal(signal),
            (_, None) => CheckExit::Code(stored.exit_code.unwrap_or(1)),
        };
        let result = CheckResult {
            no_tests_line: (stored.outcome == StoredOutcome::NoTests).then(reason),
            failure_summary: (stored.exit_code == Some(0)
                && stored.outcome == StoredOutcome::Failed)
                .then(reason),
            failing_tests: stored.failing_tests.clone(),
            failing_test_count: stored.failing_test_count,
            ..CheckResult::new(exit, Duration::from_millis(stored.duration_ms))
        };
        let outcome = match stored.outcome {
            _ if stored.is_pass_for(job) => CheckOutcome::Passed,
            StoredOutcome::InputsChanged => {
                CheckOutcome::InputsChanged(stored.changed_inputs.clone())
            }
            StoredOutcome::Hollow => CheckOutcome::Hollow(
                pota_audit::hollow(&job.spec.argv).unwrap_or(Hollow::CannotFail),
            ),
            StoredOutcome::TimedOut => CheckOutcome::TimedOut,
            StoredOutcome::NotStarted | StoredOutcome::ServiceFailed => CheckOutcome::NotStarted,
            StoredOutcome::NoTests => CheckOutcome::NoTests,
            StoredOutcome::Failed | StoredOutcome::Passed | StoredOutcome::KnownFailures => {
                CheckOutcome::Failed
            }
        };
        let mut report = Self::not_run(index, job, outcome);
        report.cached = true;
        report.fingerprint = Some(fingerprint);
        report.result = Some(result);
        if let Some(count) = stored.known_failures().filter(|_| report.has_passed()) {
            report.comparison = Comparison::AllKnown(pota_text::clip(count, 200));
        }
        if !report.has_passed() {
            // The store may be written from inside a sandbox, so its text is not trusted.
            let name = stored.log.clone().filter(|name| !name.contains('/'));
            report.log = name.as_ref().map(|name| store.log_path(name));
            report.output = Some(LoggedOutput {
                name: name.unwrap_or_default(),
                digest: String::new(),
                summary: String::new(),
                tail: pota_text::block(&stored.tail),
            });
        }
        report
    }

    /// The result to store, or `None` if the run says nothing about its inputs.
    pub(crate) fn to_stored(&self, job: &Job, now: SystemTime) -> Option<StoredResult> {
        let result = self.result.as_ref()?;
        let mut stored = StoredResult {
            inputs: self.fingerprint?.to_string(),
            outcome: StoredOutcome::Failed,
            finished_at_ms: now
                .duration_since(SystemTime::UNIX_EPOCH)
                .map_or(0, |time| time.as_millis() as u64),
            duration_ms: result.duration.as_millis() as u64,
            exit_code: result.exit.code(),
            signal: None,
            reason: result.no_tests_line.clone(),
            failing_tests: result.failing_tests.clone(),
            failing_test_count: result.failing_test_count,
            changed_inputs: Vec::new(),
            tail: String::new(),
            log: None,
            is_unreported: false,
            earlier_runs: RunCounts::default(),
            is_setup_failure: is_setup_failure(result),
        };
        match (&self.outcome, &result.exit) {
            (CheckOutcome::TreeUnreadable(_), _) | (_, CheckExit::Interrupted) => return None,
            (CheckOutcome::Interrupted, _) => return None,
            (CheckOutcome::InputsChanged(paths), _) => {
                stored.outcome = StoredOutcome::InputsChanged;
                stored.changed_inputs = paths.iter().take(STORED_CHANGED_INPUTS).cloned().collect();
            }
            _ if self.known_failures().is_some() => {
                stored.outcome = StoredOutcome::KnownFailures;
                stored.reason = self.known_failures().map(str::to_owned);
            }
            _ if result.failure_summary.is_some() => {
                stored.reason.clone_from(&result.failure_summary);
            }
            // What was waived for this job is stored as it is, so that it is no pass for another.
            (_, CheckExit::Code(0)) if result.no_tests_line.is_some() => {
                stored.outcome = StoredOutcome::NoTests;
            }
            (_, CheckExit::Code(0)) => {
                let is_hollow = job.allow_hollow && pota_audit::hollow(&job.spec.argv).is_some();
                stored.outcome =
                    if is_hollow { StoredOutcome::Hollow } else { StoredOutcome::Passed };
            }
            (_, CheckExit::Code(_)) => {}
            (_, CheckExit::Signal(signal)) => stored.signal = Some(*signal),
            (_, CheckExit::TimedOut) => stored.outcome = StoredOutcome::TimedOut,
            (_, CheckExit::NotStarted(reason)) => {
                stored.outcome = StoredOutcome::NotStarted;
                stored.reason = Some(reason.clone());
            }
            (_, CheckExit::ServiceFailed(reason)) => {
                stored.outcome = StoredOutcome::ServiceFailed;
                stored.reason = Some(reason.clone());
            }
        }
        if !self.has_passed()
            && let Some(output) = &self.output
        {
            stored.tail = output.tail.clone();
        }
        Some(stored)
    }
}

/// Installing what is missing mends such a failure, so a later pass does not show a flaky check.
fn is_setup_failure(result: &CheckResult) -> bool {
    let has_failing_test = (result.tests.iter().flat_map(|results| &results.tests))
        .any(|test| test.status == TestStatus::Failed && !test.is_load_error);
    let is_recognised = result.tests.is_some() || result.diagnostics.is_some();
    match result.exit.code() {
        Some(0) => false,
        // These are a shell's codes for a program that it cannot run or cannot find.
        Some(126 | 127) => true,
        _ => is_recognised && !has_failing_test,
    }
}
