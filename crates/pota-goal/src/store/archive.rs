//! Archives an ended goal as a line in the history, and keeps the whole record of a completed one.

use camino::Utf8Path;
use pota_fs::{Dir, Durability, Worktree};

use super::error::StoreError;
use super::files::{LAST_FILE, STATE_FILE, read};
use crate::format::without_bom;
use crate::{GoalId, GoalStatus, HistoryRecord, MemoryPromotion, RecordedBy, State};

const HISTORY: &str = "history.jsonl";
const PROOFS: &str = "proofs";
const MAX_ARCHIVED_GOALS: usize = 200;
const HISTORY_LIMIT: u64 = 64 << 20;

/// The ended goals of a repository.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct History {
    /// The goals, in the order in which they ended.
    pub records: Vec<HistoryRecord>,
    /// How many lines of the history were not valid records.
    pub skipped_lines: usize,
}

pub(super) fn read_history(
    home: &Utf8Path,
    worktree: &Worktree,
) -> Result<History, pota_fs::Error> {
    let mut history = History::default();
    let Some(project) = Dir::open(home, &worktree.project_path())? else { return Ok(history) };
    for name in project.names()?.iter().filter(|name| name.starts_with("worktree-")) {
        let Some(dir) = project.child(name)? else { continue };
        let Some(bytes) = dir.read(HISTORY, HISTORY_LIMIT)? else { continue };
        for (_, record) in parse_lines(&bytes) {
            match record {
                Some(record) => history.records.push(record),
                None => history.skipped_lines += 1,
            }
        }
    }
    history.records.sort_by_key(|record| record.ended_at);
    Ok(history)
}

pub(super) fn read_proof(dir: &Dir, id: &GoalId) -> Result<Option<State>, StoreError> {
    let Some(proofs) = dir.child(PROOFS).map_err(StoreError::other)? else { return Ok(None) };
    Ok(read(&proofs, &format!("{id}.json"))?.map(|loaded| loaded.state))
}

/// Archives the ended goal that the state file holds, and returns the errors of the steps that
/// failed. Each step is safe to repeat.
pub(super) fn add(
    dir: &Dir,
    state: &State,
    promotion: MemoryPromotion,
    recorded_by: RecordedBy,
) -> Vec<StoreError> {
    let record = HistoryRecord { recorded_by, ..state.history_record(promotion) };
    let steps = [save_proof(dir, state), append(dir, &record), dir.rename(STATE_FILE, LAST_FILE)];
    steps.into_iter().filter_map(Result::err).map(StoreError::other).collect()
}

pub(super) fn save_proof(dir: &Dir, state: &State) -> Result<(), pota_fs::Error> {
    if state.goal.status != GoalStatus::Completed {
        return Ok(());
    }
    let proofs = dir.create_child(PROOFS)?;
    let name = format!("{}.json", state.goal.id);
    proofs.replace(&name, state.to_json().as_bytes(), Durability::Synced)?;
    proofs.prune(MAX_ARCHIVED_GOALS - 1, |other| other == name)
}

fn append(dir: &Dir, record: &HistoryRecord) -> Result<(), pota_fs::Error> {
    let old = dir.read(HISTORY, HISTORY_LIMIT)?.unwrap_or_default();
    let parsed: Vec<_> = parse_lines(&old).collect();
    // Only Pota Harness 1.0 leaves out the total of waivers.
    let has_current_format = parsed
        .iter()
        .filter_map(|(_, record)| record.as_ref())
        .any(|record| record.waivers.total.is_some());
    let original = format!("{HISTORY}.original");
    if !old.is_empty() && !has_current_format && !dir.contains(&original) {
        dir.replace(&original, &old, Durability::Synced)?;
    }
    // Lines are kept as they are, so that fields and records of other versions survive.
    let is_other = |earlier: &Option<HistoryRecord>| {
        earlier.as_ref().is_none_or(|earlier| earlier.goal_id != record.goal_id)
    };
    let mut kept: Vec<_> =
        parsed.iter().filter(|(_, earlier)| is_other(earlier)).map(|(line, _)| *line).collect();
    let line = serde_json::to_vec(record).expect("every key is a string");
    kept.push(&line);
    let mut bytes = kept[kept.len().saturating_sub(MAX_ARCHIVED_GOALS)..].join(&b'\n');
    bytes.push(b'\n');
    dir.replace(HISTORY, &bytes, Durability::Synced)
}

/// Returns each line of the history, with its record if it is a valid one.
fn parse_lines(bytes: &[u8]) -> impl Iterator<Item = (&[u8], Option<HistoryRecord>)> {
    let lines = without_bom(bytes).split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).map(|line| (line, parse_record(line)))
}

fn parse_record(line: &[u8]) -> Option<HistoryRecord> {
    let record: HistoryRecord = match serde_json::from_slice(line) {
        Ok(record) => record,
        Err(error) => {
            log::debug!("skipping a line of the history, which stays in the file: {error}");
            return None;
        }
    };
    let is_valid =
        record.schema_version == 1 && record.status.has_ended() && !record.goal_id.is_empty();
    is_valid.then_some(record)
}
