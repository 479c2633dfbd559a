//! Events for a reader who watches a goal from another process, and so sees only its state.

use std::collections::HashMap;

use pota_goal::{Receipt, RunOutcome, State, Task, TaskStatus};
use pota_text::command_line;

use crate::event::{Event, EventKind};

/// What happened between two readings of the state, oldest first.
///
/// If `old` is missing or is another goal's, the events give the present status of each task and of
/// the goal, and leave out the checks that ran earlier.
pub fn events_between(old: Option<&State>, new: &State) -> Vec<Event> {
    let goal = new.goal();
    let old = old.filter(|old| old.goal().id == goal.id);
    let mut events = Vec::new();
    let mut old_statuses = HashMap::new();
    if let Some(old) = old {
        events.extend(new.receipts().iter().skip(old.receipts().len()).map(check_event));
        old_statuses.extend(old.tasks().iter().map(|task| (&task.id, task.status)));
    }
    for task in new.tasks() {
        if old_statuses.get(&task.id) != Some(&task.status) {
            events.push(task_event(task));
        }
    }
    if old.is_none_or(|old| old.goal().status != goal.status) {
        let detail = goal.status.to_string().into();
        events.push(Event { event: EventKind::Goal, at: goal.updated_at, task_id: None, detail });
    }
    events.sort_by_key(|event| event.at);
    events
}

fn check_event(receipt: &Receipt) -> Event {
    let event = match receipt.outcome {
        RunOutcome::Passed => EventKind::Passed,
        _ => EventKind::Failed,
    };
    let detail = receipt.argv.as_deref().map(command_line).into();
    Event { event, at: receipt.timestamp, task_id: receipt.task_id.clone(), detail }
}

fn task_event(task: &Task) -> Event {
    let event = match task.status {
        TaskStatus::Active => EventKind::Started,
        TaskStatus::Completed => EventKind::Completed,
        TaskStatus::Blocked => EventKind::Blocked,
        _ => EventKind::Waiting,
    };
    let detail = task.blocker.as_deref().unwrap_or(&task.title).into();
    Event { event, at: task.updated_at, task_id: Some(task.id.clone()), detail }
}
