//! What the agent is told of a run: a phrase for a pass; for a failure its cause, tail and way out.

use pota_core::{Attempt, Job, command_for, task_argument};
use pota_exec::Termination;
use pota_goal::{RunOutcome, State, Step, TaskStatus};
use pota_text::{clip, command_line, names, quoted, shell_quote};

use crate::failure::{Failure, verify_command};
use crate::locale::say;
use crate::progress::duration;

pub(super) fn passed(attempts: &[Attempt]) -> String {
    let took = duration(attempts.iter().map(milliseconds).sum());
    match attempts {
        [] => "every check is fresh, so none was run".to_owned(),
        [attempt] => {
            format!("`{}` passed in {took}", clip(&command_line(&attempt.run.order.argv), 120))
        }
        _ => format!("{} commands passed in {took}", attempts.len()),
    }
}

pub(super) fn failure(attempt: &Attempt, state: &State, job: &Job) -> Failure {
    let (order, took) = (&attempt.run.order, duration(milliseconds(attempt)));
    let target = &order.targets[0];
    let again = match job {
        Job::Finish => command_for(Step::Finish),
        Job::Recheck => "pota goal recheck".to_owned(),
        Job::Task(_) | Job::Goal => verify_command(target),
    };
    let (what, hint) = match (&attempt.ending, attempt.run.outcome) {
        (Err(error), _) => {
            let advice = if order.argv[0].contains(char::is_whitespace) {
                "a check runs with no shell: give each word as an argument of its own, or use `sh -c TEXT`"
            } else {
                "install the program, or give the right command; a pinned one changes with `--amend REASON`"
            };
            (format!("could not start: {}", error.source), advice.to_owned())
        }
        (_, RunOutcome::TreeChanged) => (
            format!(
                "exited with 0, but earns no pass, because files changed while it ran: {}",
                names(&attempt.wrote, 8, 120)
            ),
            format!(
                "if the check writes them, add them to `.gitignore`, or keep the changes; then run `{again}`"
            ),
        ),
        (_, RunOutcome::NoTests) => (
            format!(
                "exited with 0, but earns no pass, because it ran no test: {}",
                quoted(attempt.no_tests.as_deref().unwrap_or_default(), 120)
            ),
            format!(
                "write the test, or mend the command with `{} --amend REASON -- <command>`. If it is meant to run none, give only `--amend REASON`",
                verify_command(target)
            ),
        ),
        (_, RunOutcome::Interrupted) => ("was interrupted".to_owned(), format!("run `{again}`")),
        (_, RunOutcome::TimedOut) => (
            format!("timed out after {took}"),
            format!(
                "if it is only slow, run `{again} --timeout-ms N`. It has to end by itself, and gets no input"
            ),
        ),
        (Ok(Termination::Signalled(signal)), _) => {
            (format!("was killed by signal {signal} after {took}"), fix(&again, attempt, state))
        }
        _ => (
            say!("error-check-failed", code = attempt.run.exit_code.unwrap_or(1), took = took),
            fix(&again, attempt, state),
        ),
    };
    let mut message = format!("`{}` ({target}) {what}", clip(&command_line(&order.argv), 200));
    if !matches!(attempt.run.outcome, RunOutcome::TreeChanged | RunOutcome::NoTests) {
        message += &output(attempt, usize::MAX);
    }
    if !attempt.since_green.is_empty() && attempt.run.outcome == RunOutcome::Failed {
        message +=
            &format!("\nChanged since the last pass: {}", names(&attempt.since_green, 8, 120));
    }
    Failure::Other { message, hint: Some(hint) }
}

/// Enough to tell whether it is the right failure. The rest would only fill the agent's context.
const LINES_IF_EXPECTED: usize = 20;

pub(super) fn expected(attempt: &Attempt) -> String {
    let order = &attempt.run.order;
    format!(
        "`{}` ({}) failed, as expected{}",
        clip(&command_line(&order.argv), 200),
        order.targets[0],
        output(attempt, LINES_IF_EXPECTED)
    )
}

/// The margin keeps the check's words from passing for pota's.
fn output(attempt: &Attempt, most: usize) -> String {
    let earlier = attempt.tail.lines().count().saturating_sub(most);
    let lines: String = attempt
        .tail
        .lines()
        .skip(earlier)
        .map(|line| format!("\n| {line}").trim_end().to_owned())
        .collect();
    if lines.is_empty() {
        lines
    } else {
        format!("{lines}\nFull output: {}", shell_quote(attempt.log.as_str()))
    }
}

fn fix(again: &str, attempt: &Attempt, state: &State) -> String {
    let task = attempt.run.order.targets[0].task.as_ref();
    let open = task.filter(|id| state.task(id).is_ok_and(|task| task.status == TaskStatus::Active));
    match open.map(|task| (task, state.failed_runs(task))) {
        Some((task, failures @ 2..)) => format!(
            "{task} has now failed {failures} times. Split it with `pota goal replan`, or record a blocker with \
             `pota goal task block {} --reason TEXT`. If you know the fix, make it and run `{again}`",
            task_argument(task)
        ),
        _ => say!("hint-fix", command = again),
    }
}

fn milliseconds(attempt: &Attempt) -> u64 {
    attempt.run.duration.unwrap_or_default().as_millis() as u64
}
