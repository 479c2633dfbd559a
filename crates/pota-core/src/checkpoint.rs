//! The list of snapshots: a goal's start, each passing check, and those that were asked for.

use std::time::Duration;

use pota_fs::{Dir, Durability};
use pota_goal::{Fingerprint, GoalId, Timestamp};
use pota_tree::{Digest, Manifest};
use serde::{Deserialize, Serialize};

use crate::{Error, TreeScan, Workspace};

const LIST: &str = "checkpoints.json";
const SCHEMA: u32 = 1;
const KEPT: usize = 50;
/// So that pruning, which reads every kept manifest, is rare.
const SLACK: usize = 10;
const STORE_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    /// Counts up within the worktree.
    pub id: u64,
    pub kind: CheckpointKind,
    pub at: Timestamp,
    pub note: Option<String>,
    pub goal_id: Option<GoalId>,
    pub snapshot: Fingerprint,
    /// Files over a size cap, which it cannot bring back.
    pub unkept: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CheckpointKind {
    Start,
    Green,
    Manual,
    BeforeRestore,
    /// Before `pota run` starts a task.
    Dispatch,
}

/// How a person names a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckpointRef {
    Start,
    Green,
    Id(u64),
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct List {
    schema_version: u32,
    copied_bytes: u64,
    checkpoints: Vec<Checkpoint>,
}

impl Workspace {
    /// Oldest first.
    pub fn checkpoints(&self) -> Vec<Checkpoint> {
        self.existing_state_dir().map(|dir| load(&dir).checkpoints).unwrap_or_default()
    }

    pub fn checkpoint(
        &self,
        survey: &TreeScan,
        kind: CheckpointKind,
        goal_id: Option<&GoalId>,
        note: Option<String>,
    ) -> Result<Checkpoint, Error> {
        let (dir, manifest) =
            (self.state_dir()?, survey.manifest.as_ref().expect("the tree was read"));
        // The others can be taken again.
        let durability = if matches!(kind, CheckpointKind::Manual | CheckpointKind::BeforeRestore) {
            Durability::Synced
        } else {
            Durability::Cached
        };
        dir.with_lock("checkpoints.lock", Duration::from_secs(120), || {
            let (mut list, taken) =
                (load(&dir), self.tree.snapshot(manifest, durability, self.deadline())?);
            let snapshot = Fingerprint::new(taken.id.to_string());
            let same = list.checkpoints.pop_if(|last| {
                kind == CheckpointKind::Green && (last.kind, &last.snapshot) == (kind, &snapshot)
            });
            let id = same.map_or_else(
                || list.checkpoints.last().map_or(1, |last| last.id + 1),
                |same| same.id,
            );
            let unkept = taken
                .unkept
                .iter()
                .map(|path| String::from_utf8_lossy(path).into_owned())
                .collect();
            let checkpoint = Checkpoint {
                id,
                kind,
                at: self.now(),
                note,
                goal_id: goal_id.cloned(),
                snapshot,
                unkept,
            };
            list.checkpoints.push(checkpoint.clone());
            (list.schema_version, list.copied_bytes) =
                (SCHEMA, list.copied_bytes.saturating_add(taken.copied_bytes));
            // What is about to be restored must not go.
            if kind != CheckpointKind::BeforeRestore {
                self.prune(&mut list)?;
            }
            dir.replace(
                LIST,
                &serde_json::to_vec(&list).expect("every key is a string"),
                durability,
            )?;
            Ok(checkpoint)
        })?
    }

    pub(crate) fn find_checkpoint(
        &self,
        point: CheckpointRef,
    ) -> Result<(Checkpoint, Manifest), Error> {
        let is_it = |checkpoint: &Checkpoint| match point {
            CheckpointRef::Start => checkpoint.kind == CheckpointKind::Start,
            CheckpointRef::Green => checkpoint.kind == CheckpointKind::Green,
            CheckpointRef::Id(id) => checkpoint.id == id,
        };
        let checkpoint =
            self.checkpoints().into_iter().rfind(is_it).ok_or(Error::NoCheckpoint(point))?;
        let manifest = digest(&checkpoint.snapshot).and_then(|id| self.tree.snapshot_manifest(id));
        Ok((checkpoint, manifest.ok_or(Error::NoCheckpoint(point))?))
    }

    /// The oldest go first, but never the newest of a kind, nor the goal's baseline. What a run or a
    /// restore may need during the open goal goes only for lack of space.
    fn prune(&self, list: &mut List) -> Result<(), Error> {
        let mut room = KEPT;
        let is_over =
            |list: &List| list.checkpoints.len() > KEPT + SLACK || list.copied_bytes > STORE_BYTES;
        let goal = is_over(list).then(|| self.store().latest().ok().flatten()).flatten();
        let is_needed = |checkpoint: &Checkpoint| {
            matches!(checkpoint.kind, CheckpointKind::Dispatch | CheckpointKind::BeforeRestore)
                && goal
                    .as_ref()
                    .is_some_and(|state| checkpoint.goal_id.as_ref() == Some(&state.goal().id))
        };
        let is_crowded = |list: &List| {
            list.checkpoints.iter().filter(|checkpoint| !is_needed(checkpoint)).count()
                > KEPT + SLACK
        };
        while room > 0 && (is_crowded(list) || list.copied_bytes > STORE_BYTES) {
            let all = std::mem::take(&mut list.checkpoints);
            let is_spared = |at: usize| {
                at + room >= all.len()
                    || room == KEPT && is_needed(&all[at])
                    || all[at + 1..].iter().all(|later| later.kind != all[at].kind)
            };
            list.checkpoints =
                (0..all.len()).filter(|&at| is_spared(at)).map(|at| all[at].clone()).collect();
            let baseline = goal.as_ref().and_then(|state| state.goal().baseline.clone());
            let kept =
                list.checkpoints.iter().map(|checkpoint| &checkpoint.snapshot).chain(&baseline);
            list.copied_bytes =
                self.tree.drop_snapshots(&kept.filter_map(digest).collect::<Vec<_>>())?;
            room /= 2;
        }
        Ok(())
    }
}

fn digest(snapshot: &Fingerprint) -> Option<Digest> {
    snapshot.as_str().parse().ok()
}

fn load(dir: &Dir) -> List {
    dir.read(LIST, 64 << 20)
        .ok()
        .flatten()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}

impl std::str::FromStr for CheckpointRef {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "start" => Ok(Self::Start),
            "green" => Ok(Self::Green),
            number => number
                .parse()
                .map(Self::Id)
                .map_err(|_| "give start, green, or a number from `pota checkpoint list`"),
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
