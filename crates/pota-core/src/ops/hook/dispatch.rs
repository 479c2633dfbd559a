//! Records the model and effort that a task's subagent was really started with.
//!
//! The tool call that starts a subagent has those, and the event of its start has its id. Nothing
//! links the two, so they are matched only while a single call is under way.

use pota_goal::{Assignment, Effort, State, Step, Task, TaskId, TaskStatus};
use pota_hosts::Dispatch;

use super::context::HookContext;
use crate::command::{PotaCommand, task_argument};
use crate::error::Error;
use crate::models;

/// Notes that a subagent is about to start.
pub(super) fn record_call(hook: &HookContext, call: &Dispatch) -> Result<(), Error> {
    let Some(state) = hook.own_goal()? else { return Ok(()) };
    let task = task_of(&state, call).map(|task| task.id.clone());
    hook.update_gate_state(&state, |gate| gate.pending_dispatches.push(task.clone()))
}

/// Records the assignment once the call has returned.
pub(super) fn record_return(hook: &HookContext, call: &Dispatch) -> Result<(), Error> {
    let Some(state) = hook.own_goal()? else { return Ok(()) };
    let task = task_of(&state, call);
    let task_id = task.map(|task| task.id.clone());
    // A host may return before the subagent starts, and with a path-like name instead of its id.
    let has_only_a_name = call.agent.as_ref().is_some_and(|agent| agent.starts_with('/'));
    let has_started = hook.update_gate_state(&state, |gate| {
        let pending = &mut gate.pending_dispatches;
        let Some(index) = pending.iter().position(|other| *other == task_id) else { return true };
        if !has_only_a_name {
            pending.remove(index);
        }
        false
    })?;
    let (Some(task), Some(returned_agent)) = (task, &call.agent) else { return Ok(()) };
    let agent = match &task.assigned_agent_id {
        Some(id) if has_started && has_only_a_name => id,
        _ => returned_agent,
    };
    let mut assignment = Assignment::default();
    assignment.agent = Some(agent.clone());
    assignment.model = Some(call.model.as_deref().unwrap_or("inherited").to_owned());
    assignment.effort = Some(effort(call.effort.as_deref()));
    assignment.effective_model = call.effective_model.clone();
    assignment.host = models::model_host(hook.host);
    assignment.is_observed = true;
    assign(hook, &task.id, &assignment)?;
    Ok(())
}

/// Gives a starting subagent the task that it was dispatched for, and returns the goal as it then is.
pub(super) fn record_start(hook: &HookContext, state: State) -> Result<State, Error> {
    let task = hook.update_gate_state(&state, |gate| match gate.pending_dispatches.len() {
        1 => gate.pending_dispatches.remove(0),
        _ => None,
    })?;
    match task {
        // A replan may have removed the task since.
        Some(id) if state.tasks().iter().any(|task| task.id == id) => {
            let mut assignment = Assignment::default();
            assignment.agent = hook.event.agent.clone();
            assign(hook, &id, &assignment)
        }
        _ => Ok(state),
    }
}

fn effort(word: Option<&str>) -> Effort {
    match word {
        None => Effort::Inherited,
        Some("none" | "minimal") => Effort::Low,
        Some(word) => word.parse().unwrap_or_else(|_| {
            log::debug!("the effort {word:?} is taken for a level above those that pota knows");
            Effort::Max
        }),
    }
}

/// The one active task whose brief the subagent's prompt holds or points to.
fn task_of<'a>(state: &'a State, call: &Dispatch) -> Option<&'a Task> {
    let role = call.role.as_deref().unwrap_or_default().to_lowercase();
    if role.contains("explore") {
        return None;
    }
    let active: Vec<_> = state.tasks_with(TaskStatus::Active).collect();
    let is_named = |task: &&Task| {
        let brief = PotaCommand::new("goal brief").with(&task_argument(&task.id));
        let verify = PotaCommand::for_worker(Step::Verify(&task.id));
        mentions(&call.prompt, &brief) || mentions(&call.prompt, &verify)
    };
    let named: Vec<_> = active.iter().copied().filter(is_named).collect();
    let is_worker = matches!(role.as_str(), "pota:worker" | "pota-worker");
    match (named.as_slice(), active.as_slice()) {
        ([task], _) => Some(task),
        ([], [task]) if is_worker => Some(task),
        _ => None,
    }
}

/// The command has to end where a word does, so that `task-1` is not found in `task-10`.
fn mentions(prompt: &str, command: &PotaCommand) -> bool {
    let continues_word = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    prompt.split(&command.to_string()).skip(1).any(|rest| !rest.starts_with(continues_word))
}

fn assign(hook: &HookContext, task: &TaskId, assignment: &Assignment) -> Result<State, Error> {
    log::debug!("task {task} is assigned to the agent {:?}", assignment.agent);
    let now = hook.context.now();
    Ok(hook.store.update(|state| state.assign(task, assignment, now))?.state)
}
