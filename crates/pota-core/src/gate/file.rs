//! Where the gate's state is stored. It is apart from the goal, under a lock of its own.

use std::collections::BTreeSet;

use pota_fs::{JsonFile, ok_or_log};
use pota_goal::{GoalId, Store};
use serde::{Deserialize, Serialize};

use super::state::GateState;
use crate::workspace::state_folder;

/// The lock that hooks take in whichever folder they write to.
pub(crate) const HOOK_LOCK: &str = "hook.lock";

/// Changes the state of this goal in this session. `change` may run twice.
///
/// The file holds one state. That of another goal or session is replaced only if `change` has
/// something to remember, so a session that merely looks leaves it alone.
pub(crate) fn update<T>(
    store: &Store,
    goal: &GoalId,
    session: Option<&str>,
    change: impl Fn(&mut GateState) -> T,
) -> Result<T, pota_fs::Error> {
    let fresh = GateState {
        goal: Some(goal.clone()),
        session: session.map(str::to_owned),
        ..GateState::default()
    };
    let file = JsonFile::new(store.home(), &state_folder(store), "hook.json", HOOK_LOCK);
    file.update(|stored: &mut GateState| {
        if stored.goal == fresh.goal && stored.session == fresh.session {
            return change(stored);
        }
        let mut state = fresh.clone();
        let value = change(&mut state);
        if state != fresh {
            *stored = state;
        }
        value
    })
}

/// Something that the person is told once in each repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Announcement {
    GateApplies,
    NoChecks,
}

/// Whether the person has yet to be told this.
pub(crate) fn is_due(store: &Store, announcement: Announcement) -> bool {
    let made = ok_or_log(announcements(store).read(), "the announcement may be repeated");
    made.is_none_or(|made| !made.contains(&announcement))
}

/// Like [`is_due`], and notes that the person is now being told.
pub(crate) fn is_first(store: &Store, announcement: Announcement) -> bool {
    let is_new = announcements(store).update(|made| made.insert(announcement));
    ok_or_log(is_new, "an announcement that would be repeated forever is left out") == Some(true)
}

/// The file is shared by a repository's worktrees, since some hosts make one for each session.
fn announcements(store: &Store) -> JsonFile<BTreeSet<Announcement>> {
    let folder = state_folder(store);
    let project = folder.ancestors().nth(2).expect("the state is in `<project>/worktrees`");
    JsonFile::new(store.home(), project, "announcements.json", HOOK_LOCK)
}
