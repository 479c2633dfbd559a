//! `pota status --line` and `--all`. Neither reads a tree, so neither says "verified".

use pota_core::Workspace;
use pota_goal::{GoalId, GoalStatus, State, Store, TaskStatus, Timestamp};
use pota_text::{clip, columns};
use serde::Serialize;

use crate::app::App;
use crate::console;
use crate::failure::Failure;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Open<'a> {
    root: Option<&'a str>,
    id: &'a GoalId,
    title: &'a str,
    status: GoalStatus,
    completed_tasks: usize,
    tasks: usize,
    updated_at: Timestamp,
}

pub(super) fn line(workspace: &Workspace) -> Result<(), Failure> {
    match workspace.store().load() {
        Ok(None) => Ok(()),
        Ok(Some(state)) => {
            let Open { status, completed_tasks, tasks, .. } = Open::of(&state);
            let title = state.current_task().map_or(&state.goal().title, |task| &task.title);
            console::print(&format!(
                "pota {completed_tasks}/{tasks} {status}: {}\n",
                columns(title, 40)
            ))
        }
        Err(_) => console::print("pota: see `pota status`\n"),
    }
}

pub(super) fn all(app: &App, is_json: bool) -> Result<(), Failure> {
    let states = Store::all_open(&app.home()?)?;
    let mut goals: Vec<_> = states.iter().map(Open::of).collect();
    goals.sort_by_key(|goal| std::cmp::Reverse(goal.updated_at));
    let describe = |Open { root, title, status, completed_tasks, tasks, .. }: &Open| {
        format!(
            "{}\n  {completed_tasks}/{tasks} {status}: {}\n",
            clip(root.unwrap_or("(a goal of Pota Harness 1.0)"), 400),
            clip(title, 200)
        )
    };
    match goals.as_slice() {
        _ if is_json => console::json(&goals),
        [] => console::print("No worktree has an open goal.\n"),
        goals => console::print(&goals.iter().map(describe).collect::<String>()),
    }
}

impl<'a> Open<'a> {
    fn of(state: &'a State) -> Self {
        let goal = state.goal();
        let (completed_tasks, tasks) =
            (state.tasks_with(TaskStatus::Completed).count(), state.tasks().len());
        Self {
            root: goal.worktree_root.as_deref(),
            id: &goal.id,
            title: &goal.title,
            status: goal.status,
            completed_tasks,
            tasks,
            updated_at: goal.updated_at,
        }
    }
}
