//! What hooks remember of a session in a worktree, with or without a goal.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use pota_core::FailedCommand;
use pota_fs::Dir;
use pota_goal::Store;
use pota_guard::FailureSignature;
use serde::{Deserialize, Serialize};

use crate::kept::Kept;

const STRIKES: u32 = 3;
const FAILURES_KEPT: usize = 100;
const SESSIONS_KEPT: usize = 100;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    /// The latest last.
    pub(crate) failures: Vec<Failure>,
    pub(crate) reminded: BTreeSet<String>,
    /// A source file that was edited after the last command that might have checked it.
    pub(crate) unchecked: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// A worker's failures pause no other.
    pub(crate) agent: Option<String>,
    pub(crate) signature: FailureSignature,
    pub(crate) setback: FailedCommand,
}

impl Session {
    /// Returns whether this is the failure that pauses edits.
    pub(crate) fn count(&mut self, mut failure: Failure) -> bool {
        let is_same = |other: &mut Failure| {
            (&other.agent, &other.signature) == (&failure.agent, &failure.signature)
        };
        let earlier: u32 =
            self.failures.extract_if(.., is_same).map(|other| other.setback.count).sum();
        failure.setback.count = earlier.saturating_add(1);
        self.failures.push(failure);
        self.failures.drain(..self.failures.len().saturating_sub(FAILURES_KEPT));
        earlier == STRIKES - 1
    }

    pub(crate) fn pause_of(&self, agent: Option<&str>) -> Option<&FailedCommand> {
        let own = self.failures.iter().filter(|failure| failure.agent.as_deref() == agent);
        own.map(|failure| &failure.setback).rfind(|setback| setback.count >= STRIKES)
    }
}

pub(crate) fn change<T>(
    store: &Store,
    session: &str,
    change: impl Fn(&mut Session) -> T,
) -> Result<T, pota_fs::Error> {
    change_file(store, &file_name(session), change)
}

/// What has failed in a session, or with none in every session of the worktree.
pub fn setbacks(store: &Store, session: Option<&str>) -> Vec<FailedCommand> {
    let failures = files(store, session).into_iter().flat_map(|name| {
        change_file(store, &name, |session| session.failures.clone()).unwrap_or_default()
    });
    let mut setbacks: Vec<_> = failures.map(|failure| failure.setback).rev().collect();
    setbacks.sort_by_key(|setback| std::cmp::Reverse(setback.count));
    setbacks.truncate(5);
    setbacks
}

/// Forgets those, and so lets edits go on.
pub fn lift_pause(store: &Store, session: Option<&str>) -> Result<(), pota_fs::Error> {
    files(store, session)
        .iter()
        .try_for_each(|name| change_file(store, name, |session| session.failures.clear()))
}

fn files(store: &Store, session: Option<&str>) -> Vec<String> {
    let names =
        Dir::open(store.home(), &folder(store)).ok().flatten().and_then(|dir| dir.names().ok());
    let is_it = |name: &String| {
        session.map_or(name.ends_with(".json"), |session| *name == file_name(session))
    };
    names.into_iter().flatten().filter(is_it).collect()
}

fn change_file<T>(
    store: &Store,
    name: &str,
    change: impl Fn(&mut Session) -> T,
) -> Result<T, pota_fs::Error> {
    Kept { home: store.home(), folder: &folder(store), name, company: Some(SESSIONS_KEPT) }
        .change(change)
}

fn folder(store: &Store) -> Utf8PathBuf {
    crate::memo::folder(store).join("sessions")
}

fn file_name(session: &str) -> String {
    format!("{}.json", &blake3::hash(session.as_bytes()).to_hex()[..24])
}
