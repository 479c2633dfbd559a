//! A check's output, kept on disk within a bound however much of it there is.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;

use pota_exec::Tail;
use pota_fs::Dir;
use pota_goal::{State, Timestamp};

pub(crate) const LOGS: &str = "logs";
const HEAD: u64 = 8 << 20;
const TAIL: usize = 1 << 20;
const SHOWN: usize = 2000;
/// Besides the logs of the runs that decide.
const SPARE: usize = 100;

pub struct Log {
    name: String,
    file: File,
    hasher: blake3::Hasher,
    tail: Tail,
    lines: u64,
    is_line_open: bool,
}

pub struct Output {
    pub(crate) name: String,
    pub(crate) digest: String,
    pub(crate) summary: String,
    /// Its end, safe to show.
    pub tail: String,
}

impl Log {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn create(logs: &Dir, now: Timestamp) -> Result<Self, pota_fs::Error> {
        let stem = now.to_string().replace([':', '-'], "");
        let mut attempt = 0;
        let (name, file) = loop {
            let name =
                if attempt == 0 { format!("{stem}.log") } else { format!("{stem}-{attempt}.log") };
            match logs.create_file(&name) {
                Err(_) if logs.contains(&name) => attempt += 1,
                created => break (name, created?),
            }
        };
        Ok(Self {
            name,
            file,
            hasher: blake3::Hasher::new(),
            tail: Tail::new(TAIL),
            lines: 0,
            is_line_open: false,
        })
    }

    /// A full disk costs the log, and not the result.
    pub fn push(&mut self, chunk: &[u8]) {
        let room = HEAD.saturating_sub(self.hasher.count()) as usize;
        let _ = self.file.write_all(&chunk[..chunk.len().min(room)]);
        self.hasher.update(chunk);
        self.tail.push(chunk);
        self.lines += chunk.iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.is_line_open = !chunk.ends_with(b"\n");
    }

    pub fn close(mut self) -> Output {
        let (bytes, tail) = (self.hasher.count(), self.tail.into_bytes());
        let unwritten = bytes.saturating_sub(HEAD);
        let kept = tail.len().min(unwritten as usize);
        if unwritten > kept as u64 {
            let _ = write!(self.file, "\n[pota left out {} bytes here]\n", unwritten - kept as u64);
        }
        let _ = self.file.write_all(&tail[tail.len() - kept..]);
        let text = pota_text::block(&String::from_utf8_lossy(
            &tail[tail.len().saturating_sub(8 * SHOWN)..],
        ));
        let text = text.trim_end();
        let cut = text.ceil_char_boundary(text.len().saturating_sub(SHOWN));
        let whole_lines =
            text[cut..].split_once('\n').filter(|(_, rest)| cut > 0 && rest.len() > SHOWN / 2);
        Output {
            name: self.name,
            digest: format!("blake3:{}", self.hasher.finalize()),
            summary: format!(
                "outputBytes={bytes} outputLines={}",
                self.lines + u64::from(self.is_line_open)
            ),
            tail: whole_lines.map_or(&text[cut..], |(_, rest)| rest).to_owned(),
        }
    }
}

pub(crate) fn prune(logs: &Dir, state: &State) -> Result<(), pota_fs::Error> {
    let checks = state.checks(&Default::default());
    let deciding: HashSet<_> =
        checks.iter().filter_map(|check| check.receipt?.log.as_deref()).collect();
    logs.prune(SPARE, |name| deciding.contains(name))
}
