//! Lays a goal's tasks out to fit a terminal.

use std::cmp::Reverse;

use anstyle::Style;
use pota_core::{Message, msg};
use pota_goal::{State, Task, TaskStatus, Timestamp};
use pota_text::{clip_to_width, padded, width};

use crate::console;
use crate::style::{BAD, BUSY, FAINT, GOOD, STRONG, paint};

/// A narrower column of tasks would leave no room for their titles.
const MIN_COLUMN_WIDTH: usize = 76;
/// What a cell needs for its symbol, stage, time and the spaces between its parts.
const FIXED_CELL_WIDTH: usize = 21;

/// If there is no room for every task, those of the first stages are left out first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Passed,
    Waiting,
    Failed,
    Running,
}

impl Stage {
    fn of(task: &Task) -> Self {
        match task.status {
            TaskStatus::Completed => Self::Passed,
            TaskStatus::Active => Self::Running,
            TaskStatus::Blocked => Self::Failed,
            _ => Self::Waiting,
        }
    }

    fn style_and_symbol(self) -> (Style, &'static str) {
        match self {
            Self::Passed => (GOOD, "✓"),
            Self::Waiting => (FAINT, "○"),
            Self::Failed => (BAD, "✗"),
            Self::Running => (BUSY, "▶"),
        }
    }

    fn label(self) -> Message {
        match self {
            Self::Passed => msg!(board_passed),
            Self::Waiting => msg!(board_waiting),
            Self::Failed => msg!(board_failed),
            Self::Running => msg!(board_running),
        }
    }
}

/// The board stays narrower and shorter than the terminal, because a line that has wrapped or
/// scrolled away could not be erased.
pub(super) fn lines(
    state: &State,
    now: Timestamp,
    terminal_width: usize,
    terminal_height: usize,
) -> Vec<String> {
    let board_width = terminal_width.max(40) - 1;
    let max_rows = terminal_height.max(6) - 4;
    let mut column_count = 1;
    if state.tasks().len() > max_rows {
        column_count = (board_width / MIN_COLUMN_WIDTH).max(1);
    }
    let column_width = board_width / column_count;
    let tasks = visible_tasks(state, max_rows * column_count);
    let longest_id = tasks.iter().map(|task| width(task.id.as_str())).max().unwrap_or(0);
    let id_width = longest_id.min(column_width / 5);
    let cells: Vec<_> =
        tasks.iter().map(|task| cell(state, task, now, id_width, column_width - 2)).collect();

    let mut lines = vec![paint(STRONG, clip_to_width(&state.goal().title, board_width))];
    let row_count = cells.len().div_ceil(column_count);
    for row in 0..row_count {
        let row: Vec<_> = cells.iter().skip(row).step_by(row_count).map(String::as_str).collect();
        lines.push(row.join("  "));
    }
    let hidden = state.tasks().len() - tasks.len();
    lines.push(clip_to_width(&footer(state, now, hidden), board_width));
    lines
}

/// Up to `limit` tasks, in the goal's order. Of the passed tasks it keeps the last ones, and of the
/// others the first ones.
fn visible_tasks(state: &State, limit: usize) -> Vec<&Task> {
    let mut tasks: Vec<_> = state.tasks().iter().enumerate().collect();
    tasks.sort_by_key(|&(index, task)| {
        let stage = Stage::of(task);
        let priority = if stage == Stage::Passed { index } else { usize::MAX - index };
        Reverse((stage, priority))
    });
    tasks.truncate(limit);
    tasks.sort_by_key(|&(index, _)| index);
    tasks.into_iter().map(|(_, task)| task).collect()
}

/// The goal's status, the time that it has taken, and the number of tasks at each stage.
fn footer(state: &State, now: Timestamp, hidden: usize) -> String {
    let mut counts = Vec::new();
    for stage in [Stage::Running, Stage::Waiting, Stage::Passed, Stage::Failed] {
        let count = state.tasks().iter().filter(|task| Stage::of(task) == stage).count();
        if count > 0 {
            counts.push(msg!(board_tally, count, stage = stage.label()));
        }
    }
    if hidden > 0 {
        counts.push(msg!(board_not_shown, count = hidden));
    }
    let counts = console::render(&Message::join(counts, ", "));
    let goal = state.goal();
    let start = state.dispatches().first().map_or(goal.created_at, |first| first.started_at);
    let end = if goal.status.has_ended() { goal.updated_at } else { now };
    format!("{} · {} · {counts}", goal.status, elapsed(start, end))
}

fn cell(state: &State, task: &Task, now: Timestamp, id_width: usize, cell_width: usize) -> String {
    let stage = Stage::of(task);
    let attempts: Vec<_> =
        state.dispatches().iter().filter(|run| run.task_id.as_ref() == Some(&task.id)).collect();
    let time = match (stage, attempts.first()) {
        (Stage::Running, Some(first)) => elapsed(first.started_at, now),
        (Stage::Running, None) => elapsed(task.updated_at, now),
        (Stage::Passed | Stage::Failed, Some(first)) => elapsed(first.started_at, task.updated_at),
        _ => String::new(),
    };
    let note = match stage {
        Stage::Waiting => open_dependencies(state, task),
        Stage::Running if attempts.len() > 1 => {
            console::render(&msg!(board_attempt, number = attempts.len()))
        }
        Stage::Running => String::new(),
        Stage::Passed | Stage::Failed => task.blocker.clone().unwrap_or_default(),
    };

    let text_width = cell_width.saturating_sub(id_width + FIXED_CELL_WIDTH);
    let note = clip_to_width(&note, text_width / 2);
    let title = clip_to_width(&task.title, text_width.saturating_sub(width(&note) + 1));
    let padding = " ".repeat(text_width.saturating_sub(width(&title) + width(&note) + 1));
    let (style, symbol) = stage.style_and_symbol();
    let label = paint(style, format!("{symbol} {}", padded(&console::render(&stage.label()), 7)));
    let id = padded(&clip_to_width(task.id.as_str(), id_width), id_width);
    format!("{label} {time:>7}  {id}  {title} {}{padding}", paint(FAINT, &note))
}

/// The tasks that this one waits for, as in `← a, b`.
fn open_dependencies(state: &State, task: &Task) -> String {
    let open: Vec<_> = task
        .depends_on
        .iter()
        .filter(|id| state.task(id).is_ok_and(|other| other.status != TaskStatus::Completed))
        .take(8)
        .map(|id| id.as_str())
        .collect();
    if open.is_empty() { String::new() } else { format!("← {}", open.join(", ")) }
}

/// `3:07` for less than an hour, and `1h05` for more.
fn elapsed(start: Timestamp, end: Timestamp) -> String {
    match end.since(start).as_secs() {
        seconds @ 0..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}", seconds / 3600, seconds / 60 % 60),
    }
}
