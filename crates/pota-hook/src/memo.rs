//! What hooks remember between calls. It is kept apart from the goal, under a lock of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use pota_fs::{Dir, Durability};
use pota_goal::{GoalId, StoreError, TaskId, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Fault, Scene};

const MEMO: &str = "hook.json";
const LIMIT: u64 = 4 << 20;
const PATIENCE: Duration = Duration::from_millis(500);

/// For one goal in one session. Losing it costs at most a repeated reminder or block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Memo {
    goal: Option<GoalId>,
    session: Option<String>,
    pub(crate) turn: Turn,
    /// The start of the pause or block that the person was last told of.
    pub(crate) told: Option<Timestamp>,
    /// When each background command that still runs was first seen.
    pub(crate) shells: BTreeMap<String, Timestamp>,
    pub(crate) reminded: BTreeSet<TaskId>,
    /// The task of each subagent that has been dispatched and has not yet started.
    pub(crate) starting: Vec<Option<TaskId>>,
    pub(crate) held: BTreeSet<(String, TaskId)>,
    pub(crate) ending: Ending,
}

/// How far things have gone since the goal ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
    /// It is still the turn in which it ended.
    #[default]
    Fresh,
    /// The agent is not sent back for it again.
    Held,
    Told,
}

/// Since the person's last prompt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Turn {
    pub(crate) blocks: u32,
    /// How things stood at the last block.
    pub(crate) last: Option<Marker>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Marker {
    /// `None` if the tree could not be read.
    pub(crate) tree: Option<pota_goal::Fingerprint>,
    /// A digest of the tasks' statuses and evidence.
    pub(crate) work: String,
    pub(crate) completed: usize,
}

impl Scene<'_> {
    /// Changes the memo. `change` may run twice: most calls change nothing, and so need no lock.
    pub(crate) fn remember<T>(&self, change: impl Fn(&mut Memo) -> T) -> Result<T, Fault> {
        let (home, path) = (self.store.home(), self.store.path());
        let below = path.strip_prefix(home).unwrap_or(&path);
        let dir = Dir::open(home, below)?.ok_or(StoreError::NoGoal)?;
        let attempt = || {
            let old = self.read_memo(&dir);
            let mut new = old.clone();
            (change(&mut new), (new != old).then_some(new))
        };
        if let (value, None) = attempt() {
            return Ok(value);
        }
        dir.with_lock("hook.lock", PATIENCE, || {
            let (value, changed) = attempt();
            if let Some(memo) = changed {
                let bytes = serde_json::to_vec(&memo).expect("every key is a string");
                dir.replace(MEMO, &bytes, Durability::Cached)?;
            }
            Ok(value)
        })?
    }

    fn read_memo(&self, dir: &Dir) -> Memo {
        let fresh = Memo {
            goal: Some(self.state.goal().id.clone()),
            session: self.event.session.clone(),
            ..Memo::default()
        };
        let stored = dir
            .read(MEMO, LIMIT)
            .ok()
            .flatten()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        stored
            .filter(|memo: &Memo| memo.goal == fresh.goal && memo.session == fresh.session)
            .unwrap_or(fresh)
    }
}
