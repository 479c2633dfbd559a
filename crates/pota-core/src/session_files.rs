//! The folder `sessions/` of a worktree's state, which has one file for each session.

use camino::Utf8PathBuf;
use pota_fs::{Dir, Error, JsonFile};
use pota_goal::Store;

use crate::gate::file::{HOOK_LOCK, state_folder};
use crate::session::SessionState;

const MAX_SESSIONS: usize = 100;

pub(crate) fn of_session(store: &Store, session: &str) -> JsonFile<SessionState> {
    let hash = blake3::hash(session.as_bytes()).to_hex();
    file(store, &format!("{}.json", &hash[..24]))
}

/// The file of this session, or with no session those of every session in the worktree.
pub(crate) fn matching(
    store: &Store,
    session: Option<&str>,
) -> Result<Vec<JsonFile<SessionState>>, Error> {
    if let Some(session) = session {
        return Ok(vec![of_session(store, session)]);
    }
    let Some(dir) = Dir::open(store.home(), &folder(store))? else { return Ok(Vec::new()) };
    let mut names = dir.names()?;
    names.retain(|name| name.ends_with(".json"));
    Ok(names.iter().map(|name| file(store, name)).collect())
}

fn file(store: &Store, name: &str) -> JsonFile<SessionState> {
    JsonFile::new(store.home(), &folder(store), name, HOOK_LOCK)
        .with_max_files_in_folder(MAX_SESSIONS)
}

fn folder(store: &Store) -> Utf8PathBuf {
    state_folder(store).join("sessions")
}
