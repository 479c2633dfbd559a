//! The folder `sessions/` of a worktree's state, which has one file for each session.

use camino::Utf8PathBuf;
use pota_fs::{Dir, Durability, Error, JsonFile};
use pota_goal::Store;

use crate::gate::file::HOOK_LOCK;
use crate::session::SessionState;
use crate::workspace::state_folder;

const MAX_SESSIONS: usize = 100;

pub(crate) fn of_session(store: &Store, session: &str) -> JsonFile<SessionState> {
    file(store, &format!("{}.json", file_stem(session)))
}

/// What a session's files are named. A session's id is the host's text, so it is no safe name.
pub(crate) fn file_stem(session: &str) -> String {
    blake3::hash(session.as_bytes()).to_hex()[..24].to_owned()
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

/// A file that a power cut has damaged counts as empty, which costs the session only its reminders
/// and its count of failed commands.
fn file(store: &Store, name: &str) -> JsonFile<SessionState> {
    JsonFile::new(store.home(), &folder(store), name, HOOK_LOCK)
        .with_durability(Durability::Disposable)
        .with_max_files_in_folder(MAX_SESSIONS)
}

fn folder(store: &Store) -> Utf8PathBuf {
    state_folder(store).join("sessions")
}
