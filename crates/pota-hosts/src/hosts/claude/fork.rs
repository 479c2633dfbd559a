//! Tells which session a fork came from. Claude Code does not name it, but the fork's transcript
//! starts with copies of its messages, and each copy keeps its `uuid`.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::ok_or_log;
use serde::Deserialize;

use crate::event::ForkCheck;
use crate::transcript::lines;

const READ_LIMIT: u64 = 128 << 20;

#[derive(Deserialize)]
struct MessageWire {
    uuid: String,
}

pub(super) fn check(transcript: &Utf8Path, parent: &str) -> ForkCheck {
    ok_or_log(try_check(transcript, parent), "the fork's parent is unknown")
        .unwrap_or(ForkCheck::Unknown)
}

fn try_check(transcript: &Utf8Path, parent: &str) -> io::Result<ForkCheck> {
    let Some(parent) = find_transcript(transcript, parent)? else { return Ok(ForkCheck::No) };
    // The fork's transcript is written only after the hooks of its first prompt have run.
    if !transcript.exists() {
        return Ok(ForkCheck::NotYet);
    }
    let Some(first) = find_message(transcript, |_| true)? else { return Ok(ForkCheck::NotYet) };
    let is_copy = find_message(&parent, |uuid| uuid == first)?.is_some();
    Ok(if is_copy { ForkCheck::Yes } else { ForkCheck::No })
}

/// Transcripts lie in one folder for each project, and a fork may run in another worktree.
fn find_transcript(beside: &Utf8Path, session: &str) -> io::Result<Option<Utf8PathBuf>> {
    let projects = beside.ancestors().nth(2).ok_or(io::ErrorKind::NotFound)?;
    if session.contains('/') {
        return Ok(None);
    }
    for project in projects.read_dir_utf8()? {
        let path = project?.path().join(format!("{session}.jsonl"));
        if path.is_file() {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// The first message's `uuid` that `is_wanted` accepts.
fn find_message(path: &Utf8Path, is_wanted: impl Fn(&str) -> bool) -> io::Result<Option<String>> {
    for line in lines(path, READ_LIMIT)? {
        // Lines that are not messages have no `uuid`.
        if let Ok(MessageWire { uuid }) = serde_json::from_slice(&line?)
            && is_wanted(&uuid)
        {
            return Ok(Some(uuid));
        }
    }
    Ok(None)
}
