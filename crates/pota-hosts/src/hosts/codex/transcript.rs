//! Finds a command's exit code in Codex's transcript, since its hook message has none.
//!
//! Codex does not promise to keep this format, so a miss only means that the code is unknown.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use camino::Utf8Path;
use serde::Deserialize;

/// How many bytes at the end are searched, in turn. The wanted line is nearly always the last.
const TAIL_SIZES: [u64; 2] = [32 << 10, 8 << 20];
const MAX_LINES: usize = 200;

#[derive(Deserialize)]
struct LineWire {
    payload: PayloadWire,
}

#[derive(Deserialize)]
struct PayloadWire {
    item: ItemWire,
}

#[derive(Deserialize)]
struct ItemWire {
    id: String,
    exit_code: i32,
}

pub(super) fn exit_code(transcript: &Utf8Path, tool_use_id: &str) -> Option<i32> {
    for size in TAIL_SIZES {
        let tail = match read_tail(transcript, size) {
            Ok(tail) => tail,
            Err(error) => {
                log::debug!("the exit code stays unknown: cannot read `{transcript}`: {error}");
                return None;
            }
        };
        for line in tail.rsplit(|&byte| byte == b'\n').take(MAX_LINES) {
            // Most lines record something other than a command, and do not parse as one.
            if let Ok(LineWire { payload }) = serde_json::from_slice(line)
                && payload.item.id == tool_use_id
            {
                return Some(payload.item.exit_code);
            }
        }
    }
    log::debug!("the end of `{transcript}` has no exit code for `{tool_use_id}`");
    None
}

fn read_tail(path: &Utf8Path, size: u64) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    // Opening a named pipe would block the hook.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(size)))?;
    let mut bytes = Vec::new();
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}
