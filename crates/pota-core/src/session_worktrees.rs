//! The worktrees that a session has written in or owns a goal in.
//!
//! A hook is told only where the agent's shell stands. This list lets it find the work elsewhere.
//! It is kept below `projects/`, which is the one folder that a sandboxed agent may write to.

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::{JsonFile, ok_or_log};
use pota_goal::Store;
use serde::{Deserialize, Serialize};

use crate::session_files::file_stem;

const FOLDER: &str = "projects/sessions";
const MAX_SESSIONS: usize = 2000;
const MAX_WORKTREES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Worktrees {
    /// The oldest is first.
    roots: Vec<Utf8PathBuf>,
}

/// Adds the store's worktree to the session's list.
pub(crate) fn remember(store: &Store, session: &str) {
    let added = file(store.home(), session).update(|list| {
        if !list.roots.iter().any(|root| root == store.root()) {
            list.roots.push(store.root().to_owned());
            list.roots.drain(..list.roots.len().saturating_sub(MAX_WORKTREES));
        }
    });
    ok_or_log(added, "the worktree is judged only while the session's shell stands in it");
}

/// The session's worktrees that still exist.
pub(crate) fn list(home: &Utf8Path, session: &str) -> Vec<Store> {
    stores_at(home, &roots(home, session))
}

/// Like [`list`], without the worktree of `here`. That is usually the only one, and is not opened
/// a second time.
pub(crate) fn list_others(here: &Store, session: &str) -> Vec<Store> {
    let mut roots = roots(here.home(), session);
    roots.retain(|root| root != here.root());
    let mut stores = stores_at(here.home(), &roots);
    // A root may have become a link to this worktree.
    stores.retain(|store| store.root() != here.root());
    stores
}

fn roots(home: &Utf8Path, session: &str) -> Vec<Utf8PathBuf> {
    let list = ok_or_log(file(home, session).read(), "only the present worktree is judged");
    list.map(|list| list.roots).unwrap_or_default()
}

fn stores_at(home: &Utf8Path, roots: &[Utf8PathBuf]) -> Vec<Store> {
    roots.iter().filter_map(|root| ok_or_log(Store::at(home, root), "it is gone")).collect()
}

fn file(home: &Utf8Path, session: &str) -> JsonFile<Worktrees> {
    JsonFile::new(home, FOLDER.into(), &format!("{}.json", file_stem(session)), "sessions.lock")
        .with_max_files_in_folder(MAX_SESSIONS)
}
