//! How a shell command ended. Each host tells it differently, and sometimes not at all.

use std::io::{Read, Seek, SeekFrom};

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::HostId;
use crate::tool::{Lossy, parsed};

/// How much of a transcript's end is searched, in turn. The line is nearly always the last.
const REACHES: [u64; 2] = [32 << 10, 8 << 20];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub exit_code: i32,
    pub output: String,
}

/// The parts of a hook's input that tell.
pub(crate) struct Signs<'a> {
    pub(crate) response: Option<&'a RawValue>,
    pub(crate) error: Option<&'a str>,
    pub(crate) transcript: Option<&'a Utf8Path>,
    pub(crate) call: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResponseWire {
    stdout: Lossy,
    exit: Option<i32>,
    interrupted: bool,
    exit_meaning: Option<String>,
    background_task_id: Option<String>,
}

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

impl Signs<'_> {
    pub(crate) fn completion(&self, host: HostId) -> Option<Completion> {
        let (exit_code, output) = match (host, self.error) {
            (HostId::Claude, Some(error)) => {
                let rest = error.strip_prefix("Exit code ")?;
                let (code, output) = rest.split_once('\n').unwrap_or((rest, ""));
                (code.trim().parse().ok()?, output.to_owned())
            }
            (HostId::Claude, None) => {
                let response: ResponseWire = parsed(self.response)?;
                let is_plain = !response.interrupted
                    && response.exit_meaning.or(response.background_task_id).is_none();
                is_plain.then_some((0, response.stdout.0))?
            }
            (HostId::OpenCode, None) => {
                let response: ResponseWire = parsed(self.response)?;
                (response.exit?, response.stdout.0)
            }
            (HostId::Codex, None) => {
                let (transcript, call) = self.transcript.zip(self.call)?;
                (
                    REACHES.into_iter().find_map(|reach| recorded(transcript, call, reach))?,
                    parsed::<Lossy>(self.response)?.0,
                )
            }
            _ => return None,
        };
        Some(Completion { exit_code, output })
    }
}

/// Codex has the exit code only in its transcript, whose format it does not promise to keep.
fn recorded(transcript: &Utf8Path, call: &str, reach: u64) -> Option<i32> {
    let length = transcript.metadata().ok().filter(|file| file.is_file())?.len();
    let (mut file, mut bytes) = (std::fs::File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(reach))).ok()?;
    file.take(reach).read_to_end(&mut bytes).ok()?;
    let lines = bytes.rsplit(|&byte| byte == b'\n').take(200);
    let items = lines.filter_map(|line| serde_json::from_slice::<LineWire>(line).ok());
    items.map(|line| line.payload.item).find(|item| item.id == call).map(|item| item.exit_code)
}
