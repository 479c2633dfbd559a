//! What `pota check` tells its reader to do next.

use std::time::Duration;

use pota_text::shell_quote;

use super::report::{CheckVerdict, VerdictReport};
use crate::change::Review;
use crate::command::PotaCommand;
use crate::error::{Error, ErrorCode};
use crate::message::Message;
use crate::msg;
use crate::wording::short_path;
use crate::workspace::Workspace;

/// Coding agents commonly end a command after two minutes, so a longer run than this is at risk.
pub const LONG_RUN: Duration = Duration::from_secs(100);

/// How to let checks finish that take longer than the caller allows one command.
pub fn long_run_advice() -> Message {
    if pota_exec::ends_with_its_sandbox() {
        msg!(advice_longer_limit)
    } else {
        msg!(advice_background)
    }
}

/// Sets the report's next command, and returns the advice that goes with it.
pub(super) fn next_step(
    workspace: &Workspace,
    report: &mut VerdictReport,
    review: &Review,
    is_interrupted: bool,
) -> Option<Message> {
    let check = PotaCommand::new("check");
    let (command, advice) = match report.verdict {
        CheckVerdict::Verified | CheckVerdict::Waived if has_open_goal(workspace) => {
            (Some(PotaCommand::status()), Some(msg!(advice_goal_is_open)))
        }
        CheckVerdict::Verified | CheckVerdict::Waived => (None, None),
        CheckVerdict::Unconfigured if has_open_goal(workspace) => {
            (Some(PotaCommand::status()), Some(msg!(advice_goal_has_checks)))
        }
        CheckVerdict::Unconfigured => (Some(PotaCommand::new("init")), None),
        CheckVerdict::Partial => (Some(check), Some(msg!(advice_run_the_rest))),
        CheckVerdict::Failed if is_interrupted => (Some(check), Some(long_run_advice())),
        CheckVerdict::Failed => match report.blocking_findings().next() {
            Some(found) if review.others_paths.contains(&found.finding.path) => {
                let path = pota_text::name(&found.finding.path, 120);
                (Some(check), Some(msg!(advice_others_finding, path)))
            }
            Some(found) => {
                let id = shell_quote(&found.finding.id);
                (Some(check), Some(msg!(advice_findings, id)))
            }
            None => (Some(check.clone()), Some(msg!(hint_fix, command = check))),
        },
    };
    report.next = command;
    advice
}

pub(super) fn storage_problem(workspace: &Workspace, error: &Error) -> Message {
    if *error.code() != ErrorCode::ReadOnlyState {
        return msg!(result_not_stored, error = error.message().clone());
    }
    let projects = workspace.store().home().join("projects");
    msg!(result_not_stored_in_sandbox, path = short_path(&projects, workspace.environment()))
}

fn has_open_goal(workspace: &Workspace) -> bool {
    workspace.store().load().map(|goal| goal.is_some()).unwrap_or_else(|error| {
        log::debug!("the verdict does not depend on the goal, which cannot be read: {error}");
        false
    })
}
