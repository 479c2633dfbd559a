//! What hooks remember between calls. It is kept apart from the goal, under a lock of its own.

use camino::Utf8PathBuf;
use pota_goal::{GoalId, Store, TaskId, Timestamp};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

use crate::kept::Kept;
use crate::{Fault, Scene};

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
    /// Changes the memo, as [`Kept::change`] does.
    pub(crate) fn remember<T>(&self, change: impl Fn(&mut Memo) -> T) -> Result<T, Fault> {
        let fresh = Memo {
            goal: Some(self.state.goal().id.clone()),
            session: self.event.session.clone(),
            ..Memo::default()
        };
        let kept = Kept {
            home: self.store.home(),
            folder: &folder(&self.store),
            name: "hook.json",
            company: None,
        };
        Ok(kept.change(|stored: &mut Memo| {
            let is_own = (&stored.goal, &stored.session) == (&fresh.goal, &fresh.session);
            let mut memo = if is_own { stored.clone() } else { fresh.clone() };
            let value = change(&mut memo);
            if is_own || memo != fresh {
                *stored = memo;
            }
            value
        })?)
    }
}

/// The worktree's state, from pota's home.
pub(crate) fn folder(store: &Store) -> Utf8PathBuf {
    let path = store.path();
    path.strip_prefix(store.home()).unwrap_or(&path).to_owned()
}
