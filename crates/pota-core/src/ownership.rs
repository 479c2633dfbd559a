//! Finds the goal that a session owns, and passes a goal on to the session that continues its work.
//!
//! After a clear, the user may go on with the goal or turn to something else. The new session is
//! therefore only the goal's *successor*, and becomes its owner once it works on the goal.

use camino::Utf8Path;
use pota_fs::{JsonFile, Worktree, ok_or_log};
use pota_goal::{GoalId, State, Store, Timestamp};
use serde::{Deserialize, Serialize};

use crate::actor::Actor;
use crate::error::Error;
use crate::gate::file::HOOK_LOCK;
use crate::outcome::Outcome;
use crate::workspace::{Workspace, state_folder};
use crate::{msg, session_worktrees};

const FILE: &str = "successor.json";

/// The content of `successor.json`. It counts only while the goal and its owner are these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Successor {
    goal: GoalId,
    owner: Option<String>,
    session: String,
}

impl Successor {
    fn new(state: &State, session: &str) -> Self {
        let goal = state.goal();
        let owner = goal.owner_session_id.clone();
        Self { goal: goal.id.clone(), owner, session: session.to_owned() }
    }
}

pub(crate) fn is_owner(state: &State, session: &str) -> bool {
    state.goal().owner_session_id.as_deref() == Some(session)
}

pub(crate) fn is_successor(store: &Store, state: &State, session: &str) -> bool {
    let stored = ok_or_log(file(store).read(), "the goal has no successor").flatten();
    stored == Some(Successor::new(state, session))
}

pub(crate) fn set_successor(store: &Store, state: &State, session: &str) -> Result<(), Error> {
    file(store).update(|stored| *stored = Some(Successor::new(state, session)))?;
    session_worktrees::remember(store, session);
    Ok(())
}

/// If `session` owns the goal here, it is evidently still at work, and no other may take its goal.
pub(crate) fn confirm_owner(store: &Store, session: &str) {
    if !store.path().join(FILE).exists() {
        return;
    }
    let updated = file(store).update(|stored| {
        stored.take_if(|successor| successor.owner.as_deref() == Some(session));
    });
    ok_or_log(updated, "the owner's next prompt tries again");
}

/// Makes `session` the owner, unless the goal or its owner is no longer the one in `seen`. Returns
/// whether `session` owns the goal now.
pub(crate) fn transfer(
    store: &Store,
    seen: &State,
    session: &str,
    now: Timestamp,
) -> Result<bool, Error> {
    let updated = store.update(|state| {
        if Successor::new(state, session) != Successor::new(seen, session) {
            return Ok(());
        }
        state.claim(session, now)
    })?;
    session_worktrees::remember(store, session);
    file(store).update(|stored| *stored = None)?;
    log::debug!("the goal's owner is now {:?}", updated.state.goal().owner_session_id);
    Ok(is_owner(&updated.state, session))
}

/// Called before a command changes the goal. If the actor is the goal's successor, it takes over.
pub(crate) fn take_over_if_successor(workspace: &Workspace, actor: &Actor) -> Result<(), Error> {
    let store = workspace.store();
    if let Actor::Agent(session) = actor
        && store.path().join(FILE).exists()
        && let Some(state) = store.load()?
        && is_successor(store, &state, &session.id)
    {
        transfer(store, &state, &session.id, workspace.now())?;
    }
    Ok(())
}

/// The open goal, for a search that one unreadable goal must not end.
pub(crate) fn open_goal_of(store: &Store) -> Option<State> {
    ok_or_log(store.load(), "a goal that cannot be read is reported in its own worktree")?
}

/// The last of `stores` with an open goal that `session` owns, or is the successor to.
pub(crate) fn newest_with_goal(stores: Vec<Store>, session: &str) -> Option<Store> {
    stores.into_iter().rev().find(|store| {
        open_goal_of(store)
            .is_some_and(|state| is_owner(&state, session) || is_successor(store, &state, session))
    })
}

/// Whether `folder` is in another git worktree of the store's repository.
pub(crate) fn is_other_checkout(store: &Store, folder: &Utf8Path) -> bool {
    let around = |folder| ok_or_log(Worktree::around(folder), "it is no checkout");
    match (around(store.root()), around(folder)) {
        (Some(goal), Some(other)) => goal != other && goal.shares_repository_with(&other),
        _ => false,
    }
}

/// What a command does with the files of the goal's worktree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeUse {
    /// It runs checks on them, or relies on checks that have.
    Judges,
    Other,
}

/// The workspace for a command about the actor's goal. That is `here`, unless no goal is open there
/// and the actor's session has one elsewhere. A warning then says where the command applies.
pub fn goal_workspace(
    here: Workspace,
    actor: &Actor,
    tree_use: TreeUse,
) -> Result<Outcome<Workspace>, Error> {
    let Actor::Agent(session) = actor else { return Ok(Outcome::new(here)) };
    if here.store().has_goal_file() {
        return Ok(Outcome::new(here));
    }
    let stores = session_worktrees::list(here.store().home(), &session.id);
    let Some(store) = newest_with_goal(stores, &session.id) else { return Ok(Outcome::new(here)) };
    let root = pota_text::quoted(store.root().as_str(), 400);
    // The agent would take a result from the other checkout for one of the code in front of it.
    if tree_use == TreeUse::Judges && is_other_checkout(&store, here.root()) {
        let error = Error::failed(msg!(ownership_error_other_checkout, root));
        return Err(error.with_hint(msg!(ownership_hint_other_checkout)));
    }
    let workspace = Workspace::at(here.context().clone(), store.root())?;
    Ok(Outcome::new(workspace).with_warnings([msg!(ownership_using_goal_elsewhere, root)]))
}

fn file(store: &Store) -> JsonFile<Option<Successor>> {
    JsonFile::new(store.home(), &state_folder(store), FILE, HOOK_LOCK)
}
