//! The log of a turn's tool calls, which says when a session could have changed the tree.
//!
//! A turn's file exists from its first tool call that could write until the stop that lets the agent
//! go. Its ending says how far the turn is: `.starting` while the base is being taken, `.open`
//! afterwards, and `.closed` if a person's prompt came before any stop.

use std::time::SystemTime;

use pota_fs::{Dir, ok_or_log};
use pota_goal::Store;
use serde::{Deserialize, Serialize};

use crate::session_files::file_stem;
use crate::workspace::state_folder;

const FOLDER: &str = "turns";
const SIZE_LIMIT: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Starting,
    Open,
    Closed,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// In nanoseconds since 1970, as a file's ctime is.
    pub(crate) at: i64,
    pub(crate) event: TurnEvent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TurnEvent {
    /// The turn of this session began.
    Start(String),
    /// The tree was read before the first tool call ran.
    BaseTaken,
    /// The tree should have been read, but that failed or took too long.
    BaseMissed,
    /// An edit tool is about to change these paths of the tree.
    Edit(Vec<String>),
    /// A command that could write is about to run. It has no id if it may leave a process running.
    Command(Option<CallId>),
    ToolEnded(CallId),
    Prompt,
    /// The command that was logged last runs pota's checks.
    Check,
    /// `pota check` said that it cannot write pota's state.
    StateReadOnly,
    /// The agent was sent back. The text is a digest of how things stood.
    Blocked(String),
}

/// Pairs the end of a tool call with its start, since calls can run side by side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CallId(u32);

impl CallId {
    pub(crate) const EDIT: Self = Self(0);
    pub(crate) const OTHER_TOOL: Self = Self(1);

    pub(crate) fn of_command(command: &str) -> Self {
        let hash = blake3::hash(command.as_bytes());
        Self(u32::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes")))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Turn {
    pub(crate) session: String,
    pub(crate) stage: Stage,
    pub(crate) entries: Vec<Entry>,
}

/// The logs of one worktree.
pub(crate) struct TurnLogs(Dir);

pub(crate) fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

impl TurnLogs {
    /// The result is `None` if no turn was ever logged in this worktree.
    pub(crate) fn open(store: &Store) -> Result<Option<Self>, pota_fs::Error> {
        Ok(Dir::open(store.home(), &folder(store))?.map(Self))
    }

    pub(crate) fn create(store: &Store) -> Result<Self, pota_fs::Error> {
        Dir::create(store.home(), &folder(store)).map(Self)
    }

    /// Creates the log of a turn. Returns `false` if another call of the hook has just done so.
    pub(crate) fn start(&self, session: &str, at: i64) -> Result<bool, pota_fs::Error> {
        let name = file_name(session, Stage::Starting);
        if let Err(error) = self.0.create_file(&name) {
            return if self.0.contains(&name) { Ok(false) } else { Err(error) };
        }
        self.append(
            session,
            Stage::Starting,
            &Entry { at, event: TurnEvent::Start(session.into()) },
        )
    }

    /// Adds a line. Returns `false` if the session has no log at that stage.
    pub(crate) fn append(
        &self,
        session: &str,
        stage: Stage,
        entry: &Entry,
    ) -> Result<bool, pota_fs::Error> {
        let mut line = serde_json::to_vec(entry).expect("every key is a string");
        line.push(b'\n');
        self.0.append(&file_name(session, stage), &line)
    }

    pub(crate) fn has(&self, session: &str, stage: Stage) -> bool {
        self.0.contains(&file_name(session, stage))
    }

    /// Moves a log that is starting, if there is one, to the next stage. Parallel tool calls may
    /// each try this, and only the first log counts.
    pub(crate) fn mark_open(&self, session: &str) -> Result<(), pota_fs::Error> {
        let starting = file_name(session, Stage::Starting);
        if !self.0.contains(&starting) {
            return Ok(());
        }
        let moved = match self.has(session, Stage::Open) {
            true => self.0.remove(&starting),
            false => self.0.rename(&starting, &file_name(session, Stage::Open)),
        };
        if self.has(session, Stage::Open) { Ok(()) } else { moved }
    }

    /// Ends a turn that never reached its stop. Its log stays until the tree is next observed.
    pub(crate) fn close(&self, session: &str, at: i64) -> Result<(), pota_fs::Error> {
        for stage in [Stage::Starting, Stage::Open] {
            if self.append(session, stage, &Entry { at, event: TurnEvent::Prompt })? {
                // The time is in the name, so that an earlier closed turn is not replaced.
                let closed = format!("{}.{at}.{}", file_stem(session), ending(Stage::Closed));
                self.0.rename(&file_name(session, stage), &closed)?;
            }
        }
        Ok(())
    }

    /// Removes the logs of a session whose changes have all been recorded.
    pub(crate) fn remove(&self, session: &str, stages: &[Stage]) -> Result<(), pota_fs::Error> {
        for name in self.0.names()? {
            if name.starts_with(&file_stem(session))
                && stage_of(&name).is_some_and(|at| stages.contains(&at))
            {
                self.0.remove(&name)?;
            }
        }
        Ok(())
    }

    pub(crate) fn read_open(&self, session: &str) -> Result<Option<Turn>, pota_fs::Error> {
        self.read(&file_name(session, Stage::Open), Stage::Open)
    }

    pub(crate) fn read_all(&self) -> Result<Vec<Turn>, pota_fs::Error> {
        let mut turns = Vec::new();
        for name in self.0.names()? {
            if let Some(stage) = stage_of(&name) {
                turns.extend(self.read(&name, stage)?);
            }
        }
        Ok(turns)
    }

    fn read(&self, name: &str, stage: Stage) -> Result<Option<Turn>, pota_fs::Error> {
        let Some(bytes) = self.0.read(name, SIZE_LIMIT)? else { return Ok(None) };
        let parse =
            |line| ok_or_log(serde_json::from_slice(line), "a killed hook left half a line");
        let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        let entries: Vec<Entry> = lines.filter_map(parse).collect();
        let Some(Entry { event: TurnEvent::Start(session), .. }) = entries.first() else {
            return Ok(None);
        };
        Ok(Some(Turn { session: session.clone(), stage, entries }))
    }
}

impl Turn {
    pub(crate) fn started_at(&self) -> i64 {
        self.entries[0].at
    }

    pub(crate) fn has(&self, event: &TurnEvent) -> bool {
        self.entries.iter().any(|entry| entry.event == *event)
    }
}

fn folder(store: &Store) -> camino::Utf8PathBuf {
    state_folder(store).join(FOLDER)
}

fn file_name(session: &str, stage: Stage) -> String {
    format!("{}.{}", file_stem(session), ending(stage))
}

fn ending(stage: Stage) -> &'static str {
    match stage {
        Stage::Starting => "starting",
        Stage::Open => "open",
        Stage::Closed => "closed",
    }
}

fn stage_of(name: &str) -> Option<Stage> {
    [Stage::Starting, Stage::Open, Stage::Closed]
        .into_iter()
        .find(|&stage| name.ends_with(ending(stage)))
}
