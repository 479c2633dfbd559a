//! A goal as it goes: a board on a terminal, and elsewhere a line for each event. It reads only the state.

mod board;

use std::io::IsTerminal;
use std::time::Duration;

use pota_core::Workspace;
use pota_goal::{RunOutcome, State, TaskStatus, Timestamp};
use pota_runner::{Event, EventKind};
use pota_text::{clip, command_line};

use crate::app::App;
use crate::console;
use crate::failure::Failure;

pub(crate) const INTERVAL: Duration = Duration::from_millis(200);

/// The bottom lines of a terminal, drawn anew each time.
pub(crate) struct Screen {
    shown: Vec<String>,
}

impl Screen {
    pub(crate) fn open(app: &App) -> Option<Self> {
        (std::io::stdout().is_terminal() && app.environment.get("TERM") != Some("dumb"))
            .then(|| Self { shown: Vec::new() })
    }

    pub(crate) fn draw(&mut self, state: &State, now: Timestamp) {
        let (columns, rows) = terminal_size::terminal_size()
            .map_or((80, 24), |(columns, rows)| (columns.0.into(), rows.0.into()));
        let lines = board::lines(state, now, columns, rows);
        if lines != self.shown {
            self.replace("", lines);
        }
    }

    /// A line that stays, above the board.
    pub(crate) fn note(&mut self, line: &str) {
        self.replace(line, self.shown.clone());
    }

    fn replace(&mut self, note: &str, lines: Vec<String>) {
        console::erase(self.shown.len());
        let _ =
            console::print(&lines.iter().fold(note.to_owned(), |text, line| text + line + "\n"));
        self.shown = lines;
    }
}

/// Until the goal ends.
pub(crate) fn run(app: &App, workspace: &Workspace, is_json: bool) -> Result<(), Failure> {
    let (mut screen, mut seen) = (Screen::open(app).filter(|_| !is_json), None::<State>);
    loop {
        let state = workspace.store().latest()?.ok_or(pota_goal::StoreError::NoGoal)?;
        match &mut screen {
            Some(screen) => screen.draw(&state, workspace.now()),
            None => changes(seen.as_ref().filter(|seen| seen.goal().id == state.goal().id), &state)
                .iter()
                .try_for_each(|event| print(event, is_json))?,
        }
        if state.goal().status.has_ended() || console::is_closed() {
            return Ok(());
        }
        seen = Some(state);
        std::thread::sleep(INTERVAL);
    }
}

pub(crate) fn print(event: &Event, is_json: bool) -> Result<(), Failure> {
    if is_json { console::json(event) } else { console::print(&line(event)) }
}

pub(crate) fn line(event: &Event) -> String {
    let (time, task) = (
        event.at.to_string(),
        event.task_id.as_ref().map(|task| format!(" {task}")).unwrap_or_default(),
    );
    let detail = if event.detail.is_empty() {
        String::new()
    } else {
        format!(": {}", clip(&event.detail, 800))
    };
    console::respelled(&format!(
        "{}Z {}{task}{detail}\n",
        time.get(11..19).unwrap_or_default(),
        event.event.word()
    ))
}

fn changes(old: Option<&State>, new: &State) -> Vec<Event> {
    let known: std::collections::HashMap<_, _> =
        old.iter().flat_map(|old| old.tasks()).map(|task| (&task.id, task.status)).collect();
    let runs =
        new.receipts().iter().skip(old.map_or(usize::MAX, |old| old.receipts().len())).map(|run| {
            Event {
                event: if run.outcome == RunOutcome::Passed {
                    EventKind::Passed
                } else {
                    EventKind::Failed
                },
                at: run.timestamp,
                task_id: run.task_id.clone(),
                detail: command_line(run.argv.as_deref().unwrap_or_default()),
            }
        });
    let tasks =
        new.tasks().iter().filter(|task| known.get(&task.id) != Some(&task.status)).map(|task| {
            Event {
                event: match task.status {
                    TaskStatus::Active => EventKind::Started,
                    TaskStatus::Completed => EventKind::Completed,
                    TaskStatus::Blocked => EventKind::Blocked,
                    _ => EventKind::Waiting,
                },
                at: task.updated_at,
                task_id: Some(task.id.clone()),
                detail: task.blocker.clone().unwrap_or(task.title.clone()),
            }
        });
    let goal = new.goal();
    let status = old.is_none_or(|old| old.goal().status != goal.status).then(|| Event {
        event: EventKind::Goal,
        at: goal.updated_at,
        task_id: None,
        detail: goal.status.to_string(),
    });
    let mut events: Vec<_> = runs.chain(tasks).chain(status).collect();
    events.sort_by_key(|event| event.at);
    events
}
