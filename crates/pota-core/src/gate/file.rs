//! Where the gate's state is stored. It is apart from the goal, under a lock of its own.

use pota_fs::JsonFile;
use pota_goal::{GoalId, Store};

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
