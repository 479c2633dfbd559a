//! A subagent starts, and is told its task, its write scope and its check.

use pota_goal::{Facts, State, Task, TaskStatus};
use pota_text::{command_line, quoted};

use super::context::HookContext;
use super::reply::HookReply;
use super::{budget, dispatch, ownership, wording};
use crate::error::Error;
use crate::message::{Locale, Message};
use crate::msg;

const BUDGET: usize = 1200;

/// Words the sentence that says how to check a task, given the limit for the user's text.
type HowToCheck = fn(&State, &Task, usize) -> Message;

pub(super) fn handle(hook: &HookContext) -> Result<HookReply, Error> {
    let Some(state) = hook.own_active_goal()? else { return Ok(HookReply::default()) };
    let state = dispatch::record_start(hook, state)?;
    let is_isolated = ownership::is_in_other_checkout(hook);
    let reply = |introduction, tasks: &[&Task]| {
        if !is_isolated {
            return HookReply::context(describe(hook.locale, &state, introduction, tasks, verify));
        }
        let text = describe(hook.locale, &state, introduction, tasks, run_checks_directly);
        let root = quoted(hook.store.root().as_str(), 400);
        HookReply::context(Message::join([text, msg!(ownership_subagent_isolated, root)], "\n"))
    };
    if let Some(task) = hook.event.agent.as_ref().and_then(|agent| assigned_task(&state, agent)) {
        return Ok(reply(msg!(hook_subagent_own_task), &[task]));
    }
    // A host names a subagent only as it starts, so its task is often not known yet.
    let active = state.tasks_with(TaskStatus::Active);
    let candidates: Vec<_> = active.filter(|task| task.assigned_agent_id.is_none()).collect();
    if candidates.is_empty() {
        return Ok(HookReply::default());
    }
    Ok(reply(msg!(hook_subagent_candidates), &candidates))
}

/// The active task that is assigned to this subagent.
pub(super) fn assigned_task<'a>(state: &'a State, agent: &str) -> Option<&'a Task> {
    state
        .tasks_with(TaskStatus::Active)
        .find(|task| task.assigned_agent_id.as_deref() == Some(agent))
}

pub(super) fn describe_own_task(locale: Locale, state: &State, task: &Task) -> Message {
    describe(locale, state, msg!(hook_subagent_own_task), &[task], verify)
}

fn describe(
    locale: Locale,
    state: &State,
    introduction: Message,
    tasks: &[&Task],
    how_to_check: HowToCheck,
) -> Message {
    budget::fit(locale, BUDGET, |limit| {
        let mut lines = vec![msg!(hook_subagent_heading, introduction = introduction.clone())];
        lines.extend(
            tasks.iter().map(|task| task_line(task, how_to_check(state, task, limit), limit)),
        );
        Message::join(lines, "\n")
    })
}

fn task_line(task: &Task, how_to_check: Message, limit: usize) -> Message {
    let mut parts = vec![format!("- {}.", wording::task(task, limit)).into()];
    if let Some(description) = &task.description {
        parts.push(quoted(description, 3 * limit).into());
    }
    if let Some(paths) = wording::write_scope(task, limit) {
        parts.push(msg!(hook_subagent_scope, paths));
    }
    parts.push(how_to_check);
    Message::join(parts, " ")
}

fn verify(state: &State, task: &Task, limit: usize) -> Message {
    let step = state.next_step_for(task, &Facts::default());
    msg!(hook_subagent_check, command = wording::subagent_command(step, limit))
}

fn run_checks_directly(_: &State, task: &Task, limit: usize) -> Message {
    let commands: Vec<_> =
        task.checks.values().map(|argv| quoted(&command_line(argv), 3 * limit)).collect();
    if commands.is_empty() {
        return Message::default();
    }
    msg!(ownership_subagent_checks, commands = commands.join(", "))
}
