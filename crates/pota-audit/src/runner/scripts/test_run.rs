//! A test command, and where it stands in a file.

use crate::runner::invocation::{Invocation, invocations};

/// Bounds the work on a generated file.
const MAX_LINES: usize = 20_000;

pub(super) struct TestRun {
    /// The package script or make target that it is in. It is empty in a workflow.
    pub(super) target: String,
    pub(super) line: usize,
    pub(super) invocation: Invocation,
}

impl TestRun {
    pub(super) fn find_all(target: &str, line: usize, command: &str) -> Vec<Self> {
        let run = |invocation| Self { target: target.to_owned(), line, invocation };
        invocations(command).into_iter().map(run).collect()
    }
}

/// Joins each numbered line that ends in a backslash to the next. The result keeps the number and
/// the indentation of the first.
pub(super) fn join_continued<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Vec<(usize, String)> {
    let mut joined: Vec<(usize, String)> = Vec::new();
    let mut is_continued = false;
    for (number, line) in lines.take(MAX_LINES) {
        let text = line.trim_end().trim_end_matches('\\');
        match joined.last_mut() {
            Some((_, previous)) if is_continued => {
                previous.push(' ');
                previous.push_str(text.trim_start());
            }
            _ => joined.push((number, text.to_owned())),
        }
        is_continued = line.ends_with('\\');
    }
    joined
}
