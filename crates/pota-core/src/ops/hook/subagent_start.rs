//! A subagent starts, and is told its task, its write scope and its check.

use pota_goal::{Facts, State, Task, TaskStatus};
use pota_text::quoted;

use super::context::HookContext;
use super::reply::HookReply;
use super::{budget, dispatch, wording};
use crate::error::Error;
use crate::message::{Locale, Message};
use crate::msg;

const BUDGET: usize = 1200;

pub(super) fn handle(hook: &HookContext) -> Result<HookReply, Error> {
    let Some(state) = hook.own_active_goal()? else { return Ok(HookReply::default()) };
    let state = dispatch::record_start(hook, state)?;
    if let Some(task) = hook.event.agent.as_ref().and_then(|agent| assigned_task(&state, agent)) {
        return Ok(HookReply::context(describe_own_task(hook.locale, &state, task)));
    }
    // A host names a subagent only as it starts, so its task is often not known yet.
    let active = state.tasks_with(TaskStatus::Active);
    let candidates: Vec<_> = active.filter(|task| task.assigned_agent_id.is_none()).collect();
    if candidates.is_empty() {
        return Ok(HookReply::default());
    }
    let introduction = msg!(hook_subagent_candidates);
    Ok(HookReply::context(describe(hook.locale, &state, introduction, &candidates)))
}

/// The active task that is assigned to this subagent.
pub(super) fn assigned_task<'a>(state: &'a State, agent: &str) -> Option<&'a Task> {
    state
        .tasks_with(TaskStatus::Active)
        .find(|task| task.assigned_agent_id.as_deref() == Some(agent))
}

pub(super) fn describe_own_task(locale: Locale, state: &State, task: &Task) -> Message {
    describe(locale, state, msg!(hook_subagent_own_task), &[task])
}

fn describe(locale: Locale, state: &State, introduction: Message, tasks: &[&Task]) -> Message {
    budget::fit(locale, BUDGET, |limit| {
        let mut lines = vec![msg!(hook_subagent_heading, introduction = introduction.clone())];
        lines.extend(tasks.iter().map(|task| task_line(state, task, limit)));
        Message::join(lines, "\n")
    })
}

fn task_line(state: &State, task: &Task, limit: usize) -> Message {
    let mut parts = vec![format!("- {}.", wording::task(task, limit)).into()];
    if let Some(description) = &task.description {
        parts.push(quoted(description, 3 * limit).into());
    }
    if let Some(paths) = wording::write_scope(task, limit) {
        parts.push(msg!(hook_subagent_scope, paths));
    }
    let step = state.next_step_for(task, &Facts::default());
    parts.push(msg!(hook_subagent_check, command = wording::command(Some(step), limit)));
    Message::join(parts, " ")
}
