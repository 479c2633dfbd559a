//! The task graph in a terminal's width and height.

use anstyle::Style;
use pota_goal::{State, Task, TaskStatus, Timestamp};
use pota_text::{columns, padded, width};

use crate::style::{BAD, BUSY, FAINT, GOOD, STRONG, paint};

/// Narrower than this, a second column of tasks would leave no room for their titles.
const PANE: usize = 76;

/// In the order in which they are left out when there is no room.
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

    fn look(self) -> (Style, &'static str, &'static str) {
        match self {
            Self::Passed => (GOOD, "✓", "passed"),
            Self::Waiting => (FAINT, "○", "waiting"),
            Self::Failed => (BAD, "✗", "failed"),
            Self::Running => (BUSY, "▶", "running"),
        }
    }
}

/// No line is as wide as the terminal, and there are fewer than it has rows.
pub(super) fn lines(state: &State, now: Timestamp, wide: usize, rows: usize) -> Vec<String> {
    let (goal, wide, rows) = (state.goal(), wide.max(40) - 1, rows.max(6) - 4);
    let panes = if state.tasks().len() > rows { (wide / PANE).max(1) } else { 1 };
    let mut shown: Vec<_> = state.tasks().iter().enumerate().collect();
    // The tasks that passed last, and those that will start first.
    shown.sort_by_key(|(at, task)| {
        std::cmp::Reverse((
            Stage::of(task),
            if Stage::of(task) == Stage::Passed { *at } else { usize::MAX - at },
        ))
    });
    shown.truncate(rows * panes);
    shown.sort_by_key(|(at, _)| *at);
    let ids = shown
        .iter()
        .map(|(_, task)| width(task.id.as_str()))
        .max()
        .unwrap_or(0)
        .min(wide / panes / 5);
    let cells: Vec<_> =
        shown.iter().map(|(_, task)| cell(state, task, now, ids, wide / panes - 2)).collect();
    let height = cells.len().div_ceil(panes);

    let tally = [Stage::Running, Stage::Waiting, Stage::Passed, Stage::Failed].map(|stage| {
        (state.tasks().iter().filter(|task| Stage::of(task) == stage).count(), stage.look().2)
    });
    let mut tally: Vec<_> = tally
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{count} {word}"))
        .collect();
    let hidden = state.tasks().len() - cells.len();
    tally.extend((hidden > 0).then(|| format!("{hidden} not shown")));
    let end = if goal.status.has_ended() { goal.updated_at } else { now };
    let since = state.dispatches().first().map_or(goal.created_at, |first| first.started_at);
    let mut lines = vec![paint(STRONG, columns(&goal.title, wide))];
    lines.extend((0..height).map(|row| {
        cells.iter().skip(row).step_by(height).map(String::as_str).collect::<Vec<_>>().join("  ")
    }));
    lines.push(columns(
        &format!("{} · {} · {}", goal.status, clock(end, since), tally.join(", ")),
        wide,
    ));
    lines
}

fn cell(state: &State, task: &Task, now: Timestamp, ids: usize, wide: usize) -> String {
    let stage = Stage::of(task);
    let ((style, mark, word), mut own) = (
        stage.look(),
        state.dispatches().iter().filter(|dispatch| dispatch.task_id.as_ref() == Some(&task.id)),
    );
    let started = own.next().map(|first| first.started_at);
    let is_open = |id: &&pota_goal::TaskId| {
        state.task(id).is_ok_and(|other| other.status != TaskStatus::Completed)
    };
    let (time, note) = match (stage, own.count()) {
        (Stage::Waiting, _) => (
            String::new(),
            task.depends_on.iter().filter(is_open).take(8).fold(String::new(), |text, id| {
                format!("{text}{}{id}", if text.is_empty() { "← " } else { ", " })
            }),
        ),
        (Stage::Running, 0) => (clock(now, started.unwrap_or(task.updated_at)), String::new()),
        (Stage::Running, more) => {
            (clock(now, started.unwrap_or(task.updated_at)), format!("try {}", more + 1))
        }
        _ => (
            started.map(|started| clock(task.updated_at, started)).unwrap_or_default(),
            task.blocker.clone().unwrap_or_default(),
        ),
    };
    let rest = wide.saturating_sub(ids + 21);
    let note = columns(&note, rest / 2);
    let title = columns(&task.title, rest.saturating_sub(width(&note) + 1));
    let gap = " ".repeat(rest.saturating_sub(width(&title) + width(&note) + 1));
    format!(
        "{} {time:>7}  {}  {title} {}{gap}",
        paint(style, format!("{mark} {word:7}")),
        padded(&columns(task.id.as_str(), ids), ids),
        paint(FAINT, &note)
    )
}

fn clock(end: Timestamp, start: Timestamp) -> String {
    match end.since(start).as_secs() {
        seconds @ 0..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}", seconds / 3600, seconds / 60 % 60),
    }
}
