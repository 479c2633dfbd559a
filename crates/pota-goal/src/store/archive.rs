//! What an ended goal leaves: a line in the history, and for a completed one its whole record.

use pota_fs::{Dir, Durability};

use super::{LAST, STATE, Store, StoreError, read};
use crate::{GoalId, GoalStatus, HistoryRecord, MemoryPromotion, RecordedBy, State};

const HISTORY: &str = "history.jsonl";
const PROOFS: &str = "proofs";
const KEPT: usize = 200;
const HISTORY_LIMIT: u64 = 64 << 20;

/// The ended goals of a repository.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct History {
    /// In the order in which they ended.
    pub records: Vec<HistoryRecord>,
    /// Lines that were no record.
    pub skipped_lines: usize,
}

impl Store {
    /// The last 200 goals of each worktree of this repository.
    pub fn history(&self) -> Result<History, StoreError> {
        let read_all = || {
            let mut history = History::default();
            let Some(project) = Dir::open(&self.home, &self.worktree.project_path())? else {
                return Ok(history);
            };
            for name in project.names()?.iter().filter(|name| name.starts_with("worktree-")) {
                let Some(dir) = project.child(name)? else { continue };
                for (_, record) in lines(&dir.read(HISTORY, HISTORY_LIMIT)?.unwrap_or_default()) {
                    history.skipped_lines += usize::from(record.is_none());
                    history.records.extend(record);
                }
            }
            history.records.sort_by_key(|record| record.ended_at);
            Ok(history)
        };
        read_all().map_err(StoreError::other)
    }

    /// One of this worktree's last 200 completed goals, with every run and waiver.
    pub fn proof(&self, id: &GoalId) -> Result<Option<State>, StoreError> {
        let proofs =
            self.dir()?.map(|dir| dir.child(PROOFS)).transpose().map_err(StoreError::other)?;
        let Some(proofs) = proofs.flatten() else { return Ok(None) };
        Ok(read(&proofs, &format!("{id}.json"))?.map(|loaded| loaded.state))
    }
}

/// Files the ended goal that the state file holds. Each step is safe to repeat.
pub(super) fn file(
    dir: &Dir,
    state: &State,
    promotion: MemoryPromotion,
    recorded_by: RecordedBy,
) -> Vec<StoreError> {
    let record = HistoryRecord { recorded_by, ..state.history_record(promotion) };
    let steps = [keep_proof(dir, state), append(dir, &record), dir.rename(STATE, LAST)];
    steps.into_iter().filter_map(Result::err).map(StoreError::other).collect()
}

pub(super) fn keep_proof(dir: &Dir, state: &State) -> Result<(), pota_fs::Error> {
    if state.goal.status != GoalStatus::Completed {
        return Ok(());
    }
    let proofs = dir.create_child(PROOFS)?;
    let name = format!("{}.json", state.goal.id);
    proofs.replace(&name, state.to_json().as_bytes(), Durability::Synced)?;
    proofs.prune(KEPT - 1, |other| other == name)
}

fn append(dir: &Dir, record: &HistoryRecord) -> Result<(), pota_fs::Error> {
    let old = dir.read(HISTORY, HISTORY_LIMIT)?.unwrap_or_default();
    let parsed: Vec<_> = lines(&old).collect();
    // Only Pota Harness 1.0 leaves out the total of waivers.
    let is_ours = parsed
        .iter()
        .filter_map(|(_, record)| record.as_ref())
        .any(|record| record.waivers.total.is_some());
    let original = format!("{HISTORY}.original");
    if !old.is_empty() && !is_ours && !dir.contains(&original) {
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
    let mut bytes = kept[kept.len().saturating_sub(KEPT)..].join(&b'\n');
    bytes.push(b'\n');
    dir.replace(HISTORY, &bytes, Durability::Synced)
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = (&[u8], Option<HistoryRecord>)> {
    let is_valid = |record: &HistoryRecord| {
        record.schema_version == 1 && record.status.has_ended() && !record.goal_id.is_empty()
    };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let lines =
        bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    lines.map(move |line| (line, serde_json::from_slice(line).ok().filter(is_valid)))
}
