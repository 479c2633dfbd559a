//! `pota cleanup`: the `.pota` folder that early versions of Pota Harness kept in a repository.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use clap::Args;
use pota_core::Workspace;
use pota_fs::{Dir, Durability, FileKind};
use pota_goal::State;
use pota_hosts::{LegacyLock, LockHolder};
use serde::Serialize;

use crate::app::App;
use crate::console;
use crate::failure::Failure;

const FOLDER: &str = ".pota";
const STATE: &str = "state.json";

#[derive(Debug, Args)]
pub(crate) struct CleanupArgs {
    /// Only report, which is the default
    #[arg(long, conflicts_with = "yes")]
    check: bool,
    /// Move its goal to pota's home, and remove what pota knows to be its own
    #[arg(long)]
    yes: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    root: Utf8PathBuf,
    apply: bool,
    known: Vec<String>,
    unknown: Vec<String>,
    removed: Vec<String>,
    project_directory_removed: bool,
    preserved_reasons: BTreeMap<String, Reason>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Reason {
    InvalidLockRecord,
    LiveLockOwner,
    ForeignHostLock,
    InvalidState,
}

pub(crate) fn run(app: &App, arguments: &CleanupArgs) -> Result<(), Failure> {
    let workspace = app.nearest_workspace()?;
    let root = workspace.store().root();
    let mut report = Report { root: root.to_owned(), apply: arguments.yes, ..Report::default() };
    let Some(dir) = Dir::open(root, FOLDER.into())? else { return console::pretty_json(&report) };
    if dir.path().canonicalize_utf8().ok() == app.home()?.canonicalize_utf8().ok() {
        return Err(Failure::other(format!(
            "`{}` is pota's home, and no repository's folder",
            dir.path()
        )));
    }
    for (name, kind) in dir.entries()? {
        match judge(&dir, &name, kind) {
            Ok(()) => report.known.push(name),
            Err(reason) => {
                report.preserved_reasons.extend(reason.map(|reason| (name.clone(), reason)));
                report.unknown.push(name);
            }
        }
    }
    for name in report.known.iter().filter(|_| arguments.yes) {
        let is_consumed = name == STATE && migrate(&dir, &workspace)?;
        let path = dir.path().join(name);
        match name.as_str() {
            "tools" => std::fs::remove_dir_all(&path)
                .map_err(|error| pota_fs::Error::io("remove", &path, error)),
            _ => dir.remove(name),
        }?;
        report.removed.extend((!is_consumed).then(|| name.clone()));
    }
    report.project_directory_removed = arguments.yes && std::fs::remove_dir(dir.path()).is_ok();
    console::pretty_json(&report)
}

/// `Ok` for what may go. What is simply someone else's stays with no reason.
fn judge(dir: &Dir, name: &str, kind: FileKind) -> Result<(), Option<Reason>> {
    let lock = || {
        dir.read(name, 4096)
            .ok()
            .flatten()
            .and_then(|bytes| LegacyLock::parse(&bytes))
            .ok_or(Some(Reason::InvalidLockRecord))
    };
    match (name, kind, name.strip_prefix("state.lock.stale.").and_then(|rest| rest.split_once('.')))
    {
        ("tools", FileKind::Directory, _) => Ok(()),
        (STATE, FileKind::File, _) => read(dir).map(drop).ok_or(Some(Reason::InvalidState)),
        ("state.lock", FileKind::File, _) => match lock()?.holder() {
            LockHolder::Dead => Ok(()),
            LockHolder::Live => Err(Some(Reason::LiveLockOwner)),
            LockHolder::OtherMachine => Err(Some(Reason::ForeignHostLock)),
        },
        (_, FileKind::File, Some((nonce, id))) if id.parse::<uuid::Uuid>().is_ok() => {
            (lock()?.nonce == nonce).then_some(()).ok_or(Some(Reason::InvalidLockRecord))
        }
        _ => Err(None),
    }
}

fn read(dir: &Dir) -> Option<(State, Vec<u8>)> {
    let bytes = dir.read(STATE, 64 << 20).ok()??;
    Some((State::from_json(&bytes).ok()?, bytes))
}

/// Returns whether it became the worktree's goal. A copy is kept either way.
fn migrate(dir: &Dir, workspace: &Workspace) -> Result<bool, Failure> {
    let (state, bytes) = read(dir)
        .ok_or_else(|| Failure::other(format!("`{}` changed meanwhile", dir.path().join(STATE))))?;
    workspace.state_dir()?.replace(
        &format!("{STATE}.{}.original", state.goal().id),
        &bytes,
        Durability::Synced,
    )?;
    let is_vacant = workspace.store().latest()?.is_none();
    is_vacant.then(|| workspace.store().start(state)).transpose()?;
    Ok(is_vacant)
}
