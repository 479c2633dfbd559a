//! Shows a goal's progress: as a board on a terminal, and elsewhere as a line for each event.

mod board;

use std::io::IsTerminal;
use std::time::Duration;

use pota_core::Workspace;
use pota_goal::{State, StoreError, Timestamp};
use pota_runner::{Event, events_between};
use pota_text::clip;

use crate::app::App;
use crate::console;
use crate::failure::Failure;

pub(crate) const REFRESH_INTERVAL: Duration = Duration::from_millis(200);

/// The bottom lines of a terminal, which hold the board and are redrawn when it changes.
pub(crate) struct Screen {
    shown: Vec<String>,
}

impl Screen {
    /// There is no screen unless stdout is a terminal that can move its cursor.
    pub(crate) fn open(app: &App) -> Option<Self> {
        if !std::io::stdout().is_terminal() || app.environment.get("TERM") == Some("dumb") {
            return None;
        }
        Some(Self { shown: Vec::new() })
    }

    pub(crate) fn draw(&mut self, state: &State, now: Timestamp) {
        let (columns, rows) = match terminal_size::terminal_size() {
            Some((columns, rows)) => (columns.0.into(), rows.0.into()),
            None => (80, 24),
        };
        let lines = board::lines(state, now, columns, rows);
        if lines != self.shown {
            self.redraw(String::new(), lines);
        }
    }

    /// Prints the event above the board, where it stays.
    pub(crate) fn print_above(&mut self, event: &Event) {
        self.redraw(event_line(event), self.shown.clone());
    }

    /// Replaces the board with `text`, followed by the new board.
    fn redraw(&mut self, mut text: String, board: Vec<String>) {
        for line in &board {
            text.push_str(line);
            text.push('\n');
        }
        console::erase(self.shown.len());
        if let Err(error) = console::print(&text) {
            log::debug!("the board was not drawn, which is no reason to stop the work: {error:?}");
        }
        self.shown = board;
    }
}

/// `pota status --watch`. It returns when the goal has ended, or nobody reads the output any more.
pub(crate) fn run(app: &App, workspace: &Workspace, is_json: bool) -> Result<(), Failure> {
    let mut screen = if is_json { None } else { Screen::open(app) };
    let mut previous = None;
    loop {
        let state = workspace.store().latest()?.ok_or(StoreError::NoGoal)?;
        if let Some(screen) = &mut screen {
            screen.draw(&state, workspace.now());
        } else {
            for event in events_between(previous.as_ref(), &state) {
                print_event(&event, is_json)?;
            }
        }
        if state.goal().status.has_ended() || console::is_closed() {
            return Ok(());
        }
        previous = Some(state);
        std::thread::sleep(REFRESH_INTERVAL);
    }
}

pub(crate) fn print_event(event: &Event, is_json: bool) -> Result<(), Failure> {
    if is_json { console::json(event) } else { console::print(&event_line(event)) }
}

/// A line such as `14:03:59Z started a: attempt 1 of 2`, with its line feed.
fn event_line(event: &Event) -> String {
    let timestamp = event.at.to_string();
    let time_of_day = timestamp.get(11..19).unwrap_or_default();
    let mut line = format!("{time_of_day}Z {}", event.event.name());
    if let Some(task) = &event.task_id {
        line += &format!(" {task}");
    }
    if !event.detail.is_empty() {
        line += &format!(": {}", clip(&console::render(&event.detail), 800));
    }
    line + "\n"
}
