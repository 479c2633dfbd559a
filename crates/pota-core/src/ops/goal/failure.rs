//! What the reader is told of a batch of runs: a phrase for a pass, and for a failure its cause,
//! the end of its output and the way out.

use pota_check::CheckExit;
use pota_goal::{RunOutcome, State, TaskStatus};
use pota_text::{clip, command_line, names, quoted, shell_quote};

use crate::command::{PotaCommand, task_argument};
use crate::error::{Error, ErrorCode, FailureSummary};
use crate::goal_checks::FinishedRun;
use crate::message::Message;
use crate::msg;
use crate::wording::{duration, quoted_output};

/// This is enough to tell whether it is the right failure. More would only fill the agent's context.
const LINES_OF_EXPECTED_FAILURE: usize = 20;

pub(super) fn passed(runs: &[FinishedRun]) -> Message {
    let took = duration(runs.iter().map(milliseconds).sum());
    match runs {
        [] => msg!(checks_all_fresh),
        [only] => msg!(check_passed_in, command = command_of(only, 120), took),
        _ => msg!(checks_passed_in, count = runs.len(), took),
    }
}

/// The error for a run that earned no pass. `retry` is the command that runs it again.
pub(super) fn failed(finished: &FinishedRun, state: &State, retry: PotaCommand) -> Error {
    let outcome = finished.run.outcome;
    let (cause, hint) = cause_and_hint(finished, state, retry);
    let mut parts = vec![headline(finished, cause)];
    if !matches!(outcome, RunOutcome::TreeChanged | RunOutcome::NoTests) {
        parts.push(output(finished, usize::MAX));
    }
    if outcome == RunOutcome::Failed && !finished.changed_since_pass.is_empty() {
        let paths = names(&finished.changed_since_pass, 8, 120);
        parts.extend(["\n".into(), msg!(check_changed_since_pass, paths)]);
    }
    let code = match outcome {
        RunOutcome::Interrupted => ErrorCode::Interrupted,
        _ => ErrorCode::CheckFailed(summary(finished)),
    };
    Error::new(code, Message::join(parts, "")).with_hint(hint)
}

pub(super) fn failed_as_expected(finished: &FinishedRun) -> Message {
    let headline = headline(finished, msg!(check_failed_as_expected));
    Message::join([headline, output(finished, LINES_OF_EXPECTED_FAILURE)], "")
}

fn headline(finished: &FinishedRun, cause: Message) -> Message {
    let target = finished.run.order.targets[0].to_string();
    msg!(check_headline, command = command_of(finished, 200), target, cause)
}

fn cause_and_hint(finished: &FinishedRun, state: &State, retry: PotaCommand) -> (Message, Message) {
    let planned = &finished.run.order;
    let took = duration(milliseconds(finished));
    match (finished.run.outcome, &finished.result.exit) {
        (_, CheckExit::NotStarted(error)) => {
            let has_spaces = planned.argv[0].contains(char::is_whitespace);
            let hint = if has_spaces { msg!(hint_no_shell) } else { msg!(hint_install_program) };
            (msg!(check_not_started, error = error.as_str()), hint)
        }
        (RunOutcome::TreeChanged, _) => (
            msg!(check_changed_files, paths = names(&finished.changed_during_run, 8, 120)),
            msg!(hint_ignore_outputs, command = retry),
        ),
        (RunOutcome::NoTests, _) => {
            let line = finished.result.no_tests_line.as_deref().map(|line| quoted(line, 120));
            let command = PotaCommand::verify(&planned.targets[0]);
            (msg!(check_ran_no_test, line), msg!(hint_write_test, command))
        }
        (RunOutcome::Interrupted, _) => (msg!(check_interrupted), msg!(hint_run, command = retry)),
        (RunOutcome::TimedOut, _) => {
            (msg!(check_timed_out, took), msg!(hint_longer_timeout, command = retry))
        }
        (_, CheckExit::Signal(signal)) => {
            (msg!(check_killed, signal = *signal, took), fix_hint(finished, state, retry))
        }
        (_, exit) => {
            (msg!(error_check_failed, code = exit.code(), took), fix_hint(finished, state, retry))
        }
    }
}

/// What `pota run` tells the next attempt, and records as a task's blocker.
fn summary(finished: &FinishedRun) -> FailureSummary {
    let cause = match (finished.run.outcome, finished.run.exit_code) {
        (RunOutcome::Failed, Some(code)) => msg!(check_short_failed, code),
        (RunOutcome::TreeChanged, _) => {
            msg!(check_short_changed_files, paths = names(&finished.changed_during_run, 4, 80))
        }
        (RunOutcome::NoTests, _) => msg!(check_short_no_test),
        (RunOutcome::NotStarted, _) => msg!(check_short_not_started),
        (outcome, _) => outcome.to_string().replace('-', " ").into(),
    };
    FailureSummary {
        headline: msg!(check_short, command = command_of(finished, 200), cause),
        output: quoted_output(&finished.tail, usize::MAX),
    }
}

fn output(finished: &FinishedRun, max_lines: usize) -> Message {
    let lines = quoted_output(&finished.tail, max_lines);
    if lines.is_empty() {
        return Message::default();
    }
    let log = msg!(check_full_output, path = shell_quote(finished.log.as_str()));
    Message::join([lines.into(), log], "\n")
}

/// After a task's second failure, the hint also names the ways to stop trying.
fn fix_hint(finished: &FinishedRun, state: &State, retry: PotaCommand) -> Message {
    if let Some(id) = &finished.run.order.targets[0].task
        && state.task(id).is_ok_and(|task| task.status == TaskStatus::Active)
        && let count @ 2.. = state.failed_runs(id)
    {
        let argument = task_argument(id);
        return msg!(hint_failed_again, task = id.to_string(), count, argument, command = retry);
    }
    msg!(hint_fix, command = retry)
}

fn command_of(finished: &FinishedRun, limit: usize) -> String {
    clip(&command_line(&finished.run.order.argv), limit)
}

fn milliseconds(finished: &FinishedRun) -> u64 {
    finished.result.duration.as_millis() as u64
}
