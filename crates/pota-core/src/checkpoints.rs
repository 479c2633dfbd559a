//! The list of snapshots: a goal's start, each passing check, and those that were asked for.

use pota_fs::{Durability, JsonFile};
use pota_goal::{Fingerprint, GoalId, Timestamp};
use pota_tree::{FileVersion, Manifest, Snapshot};
use serde::{Deserialize, Serialize};

use crate::change::record;
use crate::error::{Error, ErrorCode};
use crate::message::Message;
use crate::msg;
use crate::scan::{TreeScan, digest_of};
use crate::workspace::Workspace;

const SCHEMA_VERSION: u32 = 1;
const KEPT_COUNT: usize = 50;
/// Pruning reads every kept manifest, so it waits until there are this many checkpoints.
const MAX_COUNT: usize = 60;
const MAX_COPIED_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    /// The ids count up within the worktree.
    pub id: u64,
    pub kind: CheckpointKind,
    pub at: Timestamp,
    pub note: Option<String>,
    pub goal_id: Option<GoalId>,
    pub snapshot: Fingerprint,
    /// The files that were too large to keep, and so cannot be restored.
    #[serde(rename = "unkept")]
    pub omitted_files: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CheckpointKind {
    Start,
    Green,
    Manual,
    BeforeRestore,
    /// It was taken before `pota run` started a task.
    Dispatch,
}

/// How a person names a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckpointRef {
    Start,
    Green,
    Id(u64),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct CheckpointList {
    schema_version: u32,
    copied_bytes: u64,
    checkpoints: Vec<Checkpoint>,
}

impl Checkpoint {
    /// The warning that some files are not in the snapshot, if that is so.
    pub(crate) fn omission_warning(&self) -> Option<Message> {
        if self.omitted_files.is_empty() {
            return None;
        }
        Some(msg!(checkpoint_omits, paths = pota_text::names(&self.omitted_files, 4, 80)))
    }
}

/// The checkpoints, oldest first.
pub fn list(workspace: &Workspace) -> Result<Vec<Checkpoint>, Error> {
    Ok(file(workspace).read()?.checkpoints)
}

pub fn take(
    workspace: &Workspace,
    scan: &TreeScan,
    kind: CheckpointKind,
    goal_id: Option<&GoalId>,
    note: Option<String>,
) -> Result<Checkpoint, Error> {
    let durability = match kind {
        CheckpointKind::Manual | CheckpointKind::BeforeRestore => Durability::Synced,
        _ => Durability::Cached,
    };
    let taken = file(workspace).with_durability(durability).update_locked(|list| {
        let taken = workspace.tree().snapshot(scan.manifest(), durability, workspace.deadline())?;
        let snapshot = Fingerprint::new(taken.id.to_string());
        let id = match list.checkpoints.last() {
            // Another pass on the same tree replaces the last one, so that it crowds nothing out.
            Some(last)
                if kind == CheckpointKind::Green
                    && last.kind == kind
                    && last.snapshot == snapshot =>
            {
                let id = last.id;
                list.checkpoints.pop();
                id
            }
            Some(last) => last.id + 1,
            None => 1,
        };
        let omitted =
            taken.omitted_files.iter().map(|path| String::from_utf8_lossy(path).into_owned());
        let checkpoint = Checkpoint {
            id,
            kind,
            at: workspace.now(),
            note,
            goal_id: goal_id.cloned(),
            snapshot,
            omitted_files: omitted.collect(),
        };
        list.schema_version = SCHEMA_VERSION;
        list.copied_bytes = list.copied_bytes.saturating_add(taken.copied_bytes);
        list.checkpoints.push(checkpoint.clone());
        // Pruning now could drop the checkpoint that is about to be restored.
        if kind != CheckpointKind::BeforeRestore {
            prune(workspace, list)?;
        }
        Ok(checkpoint)
    });
    taken.map_err(explain)
}

/// Takes a snapshot that is listed as no checkpoint. It shares their lock, because it shares their
/// copies of files.
pub(crate) fn save_snapshot(workspace: &Workspace, scan: &TreeScan) -> Result<Snapshot, Error> {
    let taken = file(workspace).update_locked(|_| {
        workspace.tree().snapshot(scan.manifest(), Durability::Cached, workspace.deadline())
    });
    taken.map_err(explain)
}

pub(crate) fn drop_unused_snapshots(workspace: &Workspace) -> Result<(), Error> {
    let state = workspace.store().latest()?;
    let baseline = state.as_ref().and_then(|state| state.goal().baseline.as_ref());
    let dropped = file(workspace).update_locked(|list| {
        list.schema_version = SCHEMA_VERSION;
        drop_snapshots(workspace, list, baseline)
    });
    dropped.map_err(explain)
}

/// The newest checkpoint that `reference` names, with its files.
pub(crate) fn find(
    workspace: &Workspace,
    reference: CheckpointRef,
) -> Result<(Checkpoint, Manifest), Error> {
    let is_named = |checkpoint: &Checkpoint| match reference {
        CheckpointRef::Start => checkpoint.kind == CheckpointKind::Start,
        CheckpointRef::Green => checkpoint.kind == CheckpointKind::Green,
        CheckpointRef::Id(id) => checkpoint.id == id,
    };
    if let Some(checkpoint) = list(workspace)?.into_iter().rfind(is_named)
        && let Some(id) = digest_of(&checkpoint.snapshot)
        && let Some(manifest) = workspace.tree().snapshot_manifest(id)
    {
        return Ok((checkpoint, manifest));
    }
    let message = msg!(error_no_checkpoint, name = reference.to_string());
    Err(Error::new(ErrorCode::NoCheckpoint, message).with_hint(msg!(hint_list_checkpoints)))
}

fn file(workspace: &Workspace) -> JsonFile<CheckpointList> {
    let home = workspace.store().home();
    JsonFile::new(home, &workspace.state_path(), "checkpoints.json", "checkpoints.lock")
        .with_lock_timeout(workspace.lock_timeout())
}

/// Drops the oldest checkpoints, but never the newest of a kind, nor the goal's baseline. One that
/// a run or a restore may need during the open goal is dropped only for lack of disk space.
fn prune(workspace: &Workspace, list: &mut CheckpointList) -> Result<(), pota_tree::Error> {
    if list.checkpoints.len() <= MAX_COUNT && list.copied_bytes <= MAX_COPIED_BYTES {
        return Ok(());
    }
    let state = match workspace.store().latest() {
        Ok(state) => state,
        Err(error) => {
            log::debug!("no checkpoint is dropped, because the goal may need it: {error}");
            return Ok(());
        }
    };
    let goal = state.as_ref().map(|state| state.goal());
    let is_needed = |checkpoint: &Checkpoint| {
        matches!(checkpoint.kind, CheckpointKind::Dispatch | CheckpointKind::BeforeRestore)
            && goal.is_some_and(|goal| checkpoint.goal_id.as_ref() == Some(&goal.id))
    };
    let is_too_large = |list: &CheckpointList| {
        let count = list.checkpoints.iter().filter(|checkpoint| !is_needed(checkpoint)).count();
        count > MAX_COUNT || list.copied_bytes > MAX_COPIED_BYTES
    };
    let mut newest_kept = KEPT_COUNT;
    while newest_kept > 0 && is_too_large(list) {
        let all = std::mem::take(&mut list.checkpoints);
        for (index, checkpoint) in all.iter().enumerate() {
            let is_recent = index + newest_kept >= all.len();
            let is_spared = newest_kept == KEPT_COUNT && is_needed(checkpoint);
            let is_newest_of_kind =
                all[index + 1..].iter().all(|later| later.kind != checkpoint.kind);
            if is_recent || is_spared || is_newest_of_kind {
                list.checkpoints.push(checkpoint.clone());
            }
        }
        drop_snapshots(workspace, list, goal.and_then(|goal| goal.baseline.as_ref()))?;
        newest_kept /= 2;
    }
    Ok(())
}

/// Drops the snapshots and copies that neither a checkpoint, nor the goal, nor the record of the
/// agents' change refers to.
fn drop_snapshots(
    workspace: &Workspace,
    list: &mut CheckpointList,
    baseline: Option<&Fingerprint>,
) -> Result<(), pota_tree::Error> {
    let record = record::file(workspace).read()?;
    let last_seen = record.seen.as_ref().and_then(|seen| seen.snapshot.as_ref());
    let snapshots = list.checkpoints.iter().map(|checkpoint| &checkpoint.snapshot);
    let kept: Vec<_> = snapshots.chain(baseline).chain(last_seen).filter_map(digest_of).collect();
    let contents: Vec<_> =
        record.needed_versions().into_iter().filter_map(FileVersion::digest).collect();
    list.copied_bytes = workspace.tree().drop_snapshots(&kept, &contents)?;
    Ok(())
}

fn explain(error: pota_tree::Error) -> Error {
    match error {
        pota_tree::Error::File(error) => Error::writing_state(error),
        other => other.into(),
    }
}

impl std::str::FromStr for CheckpointRef {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_ascii_lowercase().as_str() {
            "start" => Ok(Self::Start),
            "green" => Ok(Self::Green),
            number => {
                number.parse().map(Self::Id).map_err(|_| Error::usage(msg!(error_checkpoint_name)))
            }
        }
    }
}

impl std::fmt::Display for CheckpointRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Start => f.write_str("start"),
            Self::Green => f.write_str("green"),
            Self::Id(id) => write!(f, "{id}"),
        }
    }
}
