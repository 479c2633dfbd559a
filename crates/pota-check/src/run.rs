//! Runs one check.

use std::time::{Duration, Instant};

use camino::Utf8Path;
use pota_config::CheckSpec;
use pota_exec::{CancelToken, Environment, Termination};

use crate::test_counter::TestCounter;

#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// The root of the tree to check.
    pub root: &'a Utf8Path,
    pub environment: &'a Environment,
    pub timeout: Duration,
    pub cancel: &'a CancelToken,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckResult {
    pub exit: CheckExit,
    pub duration: Duration,
    /// If the check exited with 0 but its test runner said that no test ran, this is that line.
    pub no_tests_line: Option<String>,
}

/// How a check's command ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckExit {
    Code(i32),
    Signal(i32),
    TimedOut,
    Interrupted,
    /// The command could not be started, for this reason.
    NotStarted(String),
}

impl CheckExit {
    pub fn code(&self) -> Option<i32> {
        match self {
            Self::Code(code) => Some(*code),
            _ => None,
        }
    }
}

/// Runs the check, and gives `on_output` its stdout and stderr as they arrive.
pub fn run(spec: &CheckSpec, options: RunOptions, on_output: &mut dyn FnMut(&[u8])) -> CheckResult {
    log::debug!("running the check {} in {}: {:?}", spec.name, options.root, spec.argv);
    let command = options.environment.command_in(options.root, &spec.argv);
    let mut counter = TestCounter::of(&spec.argv);
    let started = Instant::now();
    let termination =
        pota_exec::stream(command, options.timeout, Some(options.cancel), &mut |chunk| {
            counter.push(chunk);
            on_output(chunk);
        });
    let duration = started.elapsed();
    let exit = match termination {
        Ok(Termination::Exited(code)) => CheckExit::Code(code),
        Ok(Termination::Signalled(signal)) => CheckExit::Signal(signal),
        Ok(Termination::TimedOut) => CheckExit::TimedOut,
        Ok(Termination::Interrupted) => CheckExit::Interrupted,
        Err(error) => CheckExit::NotStarted(error.source.to_string()),
    };
    log::debug!("the check {} ended after {duration:?}: {exit:?}", spec.name);
    let no_tests_line = if exit == CheckExit::Code(0) { counter.no_tests_line() } else { None };
    CheckResult { exit, duration, no_tests_line }
}
