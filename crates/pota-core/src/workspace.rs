use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use pota_exec::Environment;
use pota_fs::{Dir, Worktree};
use pota_goal::{Coverage, GoalStatus, State, Store, Timestamp};
use pota_tree::{Clock, Tree};

use crate::{Error, TreeScan};

/// Pota's home: `POTA_HOME`, or else `~/.pota`.
pub fn home(environment: &Environment) -> Result<Utf8PathBuf, Error> {
    let own = environment.get("POTA_HOME").map(Utf8PathBuf::from);
    let home = own.or_else(|| Some(environment.home()?.join(".pota"))).ok_or(Error::NoHome)?;
    // A hook and a command start in different folders, and would not find the same goal.
    if home.is_absolute() { Ok(home) } else { Err(Error::RelativeHome) }
}

/// One worktree's goal, together with its files.
#[derive(Debug)]
pub struct Workspace {
    store: Store,
    pub(crate) tree: Tree,
    pub(crate) environment: Environment,
    clock: Clock,
    timeout: Duration,
}

impl Workspace {
    pub fn new(store: Store, environment: Environment, clock: Clock) -> Result<Self, Error> {
        let tree = Tree::open(store.home(), store.root(), environment.clone(), clock)?;
        Ok(Self { store, tree, environment, clock, timeout: Duration::from_secs(3600) })
    }

    /// Gives up on reading the tree after this long.
    #[must_use]
    pub fn with_scan_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)().into()
    }

    /// Reads the tree, and what the evidence of `state` and the `extra` coverages watch.
    pub fn survey(&self, state: &State, extra: &[Coverage]) -> Result<TreeScan, Error> {
        self.scan(&[&state.coverages(), extra].concat())
    }

    /// Reads the tree, with no goal in mind.
    pub fn survey_tree(&self) -> Result<TreeScan, Error> {
        self.scan(&[])
    }

    fn scan(&self, coverages: &[Coverage]) -> Result<TreeScan, Error> {
        let watched = coverages.iter().flat_map(|coverage| &coverage.watch);
        // Plans and notes count for no fingerprint, but a checkpoint keeps them.
        let watched: Vec<_> =
            watched.map(|path| path.as_str()).chain(pota_tree::NOTE_AND_PLAN_PATHS).collect();
        Ok(TreeScan::of(self.tree.scan(&watched, self.deadline())?))
    }

    pub(crate) fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    /// A check or an agent, in the root.
    pub fn command(&self, argv: &[String]) -> std::process::Command {
        let (mut command, root) = (self.environment.command(&argv[0]), self.store.root());
        command.args(&argv[1..]).current_dir(root).env("PWD", root);
        command
    }

    pub(crate) fn existing_state_dir(&self) -> Option<Dir> {
        Dir::open(self.store.home(), &Worktree::at(self.store.root()).ok()?.state_path()).ok()?
    }

    /// Like [`Workspace::survey`], but leaves the tree unread when nothing in `state` depends on it.
    pub fn survey_evidence(&self, state: &State) -> Result<TreeScan, Error> {
        if state.receipts().is_empty() && state.goal().status != GoalStatus::Completed {
            return Ok(TreeScan::blind());
        }
        self.survey(state, &[])
    }

    /// The folder of this worktree's state.
    pub fn state_dir(&self) -> Result<Dir, Error> {
        Ok(Dir::create(self.store.home(), &Worktree::at(self.store.root())?.state_path())?)
    }
}
