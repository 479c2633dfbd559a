//! All output. Stdout is for the result; stderr is for hints, warnings and errors.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use crate::failure::Failure;

static IS_CLOSED: AtomicBool = AtomicBool::new(false);
static SPELLING: OnceLock<String> = OnceLock::new();

/// From now on, a command that pota suggests starts with `program`.
pub(crate) fn spell_pota_as(program: String) {
    let _ = SPELLING.set(program);
}

pub(crate) fn respelled(text: &str) -> String {
    pota_text::respelled(text, SPELLING.get().map_or("pota", String::as_str))
}

/// Text that may hold colour, which is kept only for a terminal and without `NO_COLOR`.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    written(anstream::stdout().write_all(text.as_bytes()))
}

/// One line for a person.
pub(crate) fn line(text: &str) -> Result<(), Failure> {
    print(&respelled(&format!("{text}\n")))
}

/// One line of JSON.
pub(crate) fn json(value: &impl Serialize) -> Result<(), Failure> {
    let mut bytes = serde_json::to_vec(value).map_err(|error| Failure::other(error.to_string()))?;
    bytes.push(b'\n');
    written(io::stdout().write_all(&bytes))
}

/// Indented, where Pota Harness 1.0 prints it so.
pub(crate) fn pretty_json(value: &impl Serialize) -> Result<(), Failure> {
    let text =
        serde_json::to_string_pretty(value).map_err(|error| Failure::other(error.to_string()))?;
    written(io::stdout().write_all((text + "\n").as_bytes()))
}

pub(crate) fn warn(message: impl Display) {
    tell("Pota warning", message);
}

pub(crate) fn tell(prefix: &str, message: impl Display) {
    let text = pota_text::block(&respelled(&format!("{prefix}: {message}\n")));
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Passes a check's output on to stderr. The margin keeps it from passing for pota's, or for a
/// command to a CI runner.
pub(crate) fn relay() -> impl FnMut(&[u8]) {
    let mut is_at_start = true;
    move |chunk| {
        let text = pota_text::block(&String::from_utf8_lossy(chunk));
        let lines = text.split_inclusive('\n').flat_map(|line| {
            let margin =
                if std::mem::replace(&mut is_at_start, line.ends_with('\n')) { "| " } else { "" };
            [margin, line]
        });
        let _ = io::stderr().write_all(lines.collect::<String>().as_bytes());
    }
}

/// Takes back the last `lines` of a terminal, also where colour is off.
pub(crate) fn erase(lines: usize) {
    // Line by line, since some terminals keep a screen that is cleared whole in their history.
    let _ = write!(io::stdout(), "\r{}", "\x1b[A\x1b[2K".repeat(lines));
}

/// Whether the reader of stdout has gone.
pub(crate) fn is_closed() -> bool {
    IS_CLOSED.load(Ordering::Relaxed)
}

fn written(result: io::Result<()>) -> Result<(), Failure> {
    IS_CLOSED.fetch_or(result.is_err(), Ordering::Relaxed);
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
