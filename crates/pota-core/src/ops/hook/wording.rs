//! Pieces of text that several events use. Each `limit` is the one that `budget::fit` gives.

use pota_goal::{AuditFinding, CheckStatus, RunOutcome, State, Step, Task, TaskStatus};
use pota_hosts::Event;
use pota_text::{clip, name, names, quoted, shell_quote};

use super::budget;
use crate::command::PotaCommand;
use crate::error::{Error, ErrorCode};
use crate::goal_status::CheckReport;
use crate::message::{Locale, Message};
use crate::msg;

const MAX_NOTES_SHOWN: usize = 3;
const MAX_WAIVERS_SHOWN: usize = 5;
const OTHER_GOAL_BUDGET: usize = 300;

/// The command for a step. A command cannot be clipped, so one that is too long or would break out
/// of its backticks gives way to `pota status`, which shows it.
pub(super) fn command(step: Option<Step>, limit: usize) -> PotaCommand {
    shown_or_status(step.map(PotaCommand::for_step), limit)
}

/// Like [`command`], for a subagent, which leaves completing its task to its parent.
pub(super) fn subagent_command(step: Step, limit: usize) -> PotaCommand {
    shown_or_status(Some(PotaCommand::for_worker(step)), limit)
}

fn shown_or_status(command: Option<PotaCommand>, limit: usize) -> PotaCommand {
    let can_be_shown = |command: &PotaCommand| {
        let text = command.to_string();
        text.len() <= 48 + limit && !text.contains('`')
    };
    command.filter(can_be_shown).unwrap_or_else(PotaCommand::status)
}

/// A task's id and title.
pub(super) fn task(task: &Task, limit: usize) -> String {
    format!("{} {}", name(task.id.as_str(), limit), quoted(&task.title, limit))
}

pub(super) fn write_scope(task: &Task, limit: usize) -> Option<String> {
    task.write_scope.as_ref().map(|scope| names(scope, 1 + limit / 24, limit))
}

/// Why the goal is paused or blocked, in brackets and after a space.
pub(super) fn status_reason(state: &State, limit: usize) -> Option<String> {
    let goal = state.goal();
    let reason = goal.blocker.as_ref().or(goal.reason.as_ref())?;
    Some(format!(" ({})", quoted(reason, 2 * limit)))
}

pub(super) fn progress(state: &State) -> Message {
    let done = state.tasks_with(TaskStatus::Completed).count();
    msg!(hook_progress, done, total = state.tasks().len())
}

pub(super) fn goal_heading(state: &State, limit: usize) -> Message {
    msg!(
        hook_goal_heading,
        title = quoted(&state.goal().title, limit),
        status = state.goal().status.to_string(),
        reason = status_reason(state, limit),
        progress = progress(state)
    )
}

/// What to do about a goal that is paused or blocked.
pub(super) fn wait_for_user() -> Message {
    msg!(hook_wait_for_user, command = PotaCommand::for_step(Step::Resume))
}

/// Says that the worktree has a goal that is not this session's. It does not say what the goal is,
/// so that this session is not drawn into it.
pub(super) fn goal_not_yours(locale: Locale, event: &Event, state: &State) -> Message {
    budget::fit(locale, OTHER_GOAL_BUDGET, |limit| {
        let whose = match state.goal().owner_session_id {
            Some(_) => msg!(hook_owner_other),
            None => msg!(hook_owner_none),
        };
        let mut command = PotaCommand::new("goal claim");
        if let Some(session) = event.session.as_deref().map(shell_quote)
            && session.len() <= limit
        {
            command = command.with("--session").with(&session);
        }
        msg!(hook_goal_not_yours, whose, command = command.with("--quiet"))
    })
}

/// The reason for a block. A host shows it as if the user had written it, so it ends by denying that.
pub(super) fn block_reason(locale: Locale, write: impl Fn(usize) -> Message) -> Message {
    budget::fit(locale, budget::BLOCK_REASON, |limit| {
        Message::join([write(limit), msg!(hook_not_an_approval)], " ")
    })
}

/// What keeps these checks from being green. A pass is called stale only if the tree was read.
pub(super) fn check_problems(
    checks: &[CheckReport],
    was_tree_read: bool,
    limit: usize,
) -> Option<Message> {
    let mut problems = Vec::new();
    for check in checks {
        let problem = match check.status {
            CheckStatus::NotRun => msg!(hook_check_not_run),
            CheckStatus::Failed if check.outcome == Some(RunOutcome::TreeChanged) => {
                msg!(hook_check_changed_files)
            }
            CheckStatus::Failed => msg!(check_failed),
            CheckStatus::Stale if was_tree_read => match check.changed(1 + limit / 50, limit) {
                Some(paths) => msg!(hook_check_stale_since, paths),
                None => msg!(hook_check_stale),
            },
            _ => continue,
        };
        problems.push(Message::join([check.kind.safe_label(limit).into(), problem], " "));
    }
    if problems.is_empty() {
        return None;
    }
    let shown = 1 + limit / 40;
    if problems.len() > shown {
        let count = problems.len() - shown;
        problems.truncate(shown);
        problems.push(msg!(hook_more_checks, count));
    }
    Some(Message::join(problems, ", "))
}

/// Lists waivers, each given as its detail and its reason. `rest` says where to find those that
/// are left out.
pub(super) fn waivers(waivers: &[(&str, &str)], rest: Message) -> Message {
    let mut shown = Vec::new();
    for (detail, reason) in waivers.iter().take(MAX_WAIVERS_SHOWN) {
        shown.push(msg!(hook_waiver, detail = clip(detail, 160), reason = quoted(reason, 160)));
    }
    if waivers.len() > MAX_WAIVERS_SHOWN {
        shown.push(rest);
    }
    Message::join(shown, "; ")
}

/// The first few findings that are worth a look, if there are any. `rest` says where the others are.
pub(super) fn notes(notes: &[&AuditFinding], rest: Message) -> Option<Message> {
    let describe = |note: &&AuditFinding| {
        let place = format!("{}:{}", pota_text::name(&note.path, 80), note.line);
        format!("{place}: {}", clip(&note.message, 260)).into()
    };
    let mut shown: Vec<Message> = notes.iter().take(MAX_NOTES_SHOWN).map(describe).collect();
    if notes.len() > MAX_NOTES_SHOWN {
        shown.push(rest);
    }
    (!notes.is_empty()).then(|| msg!(gate_worth_a_look, notes = Message::join(shown, "; ")))
}

/// An error with its hint, short enough for a notice.
pub(super) fn cause(error: &Error) -> Message {
    Message::join([error.message().clone(), error.hint().cloned().into()], "; ").clipped(500)
}

/// What the person is told when the hook cannot do its job. The agent is never held for that.
pub fn failure_notice(error: &Error) -> Message {
    let mut cause = error.message().clone();
    if *error.code() == ErrorCode::CorruptState {
        cause = msg!(hook_corrupt_state, error = cause);
    }
    msg!(hook_gave_up, cause = cause.clipped(500))
}
