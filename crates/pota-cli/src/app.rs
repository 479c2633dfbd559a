//! What the process knows of its surroundings, read once.

use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_core::Workspace;
use pota_exec::{Environment, Supervisor};
use pota_fs::Worktree;
use pota_goal::{Store, StoreError};
use pota_hosts::SESSION_VARIABLES;
use pota_tree::Tree;

use crate::failure::Failure;

pub(crate) struct App {
    pub(crate) environment: Environment,
    root: Option<Utf8PathBuf>,
}

impl App {
    pub(crate) fn new(root: Option<Utf8PathBuf>) -> Self {
        Self { environment: std::env::vars_os().collect(), root }
    }

    /// `--root`, and no variable.
    pub(crate) fn given_root(&self) -> Option<&Utf8Path> {
        self.root.as_deref()
    }

    /// The root of the repository here.
    pub(crate) fn root(&self) -> Result<Utf8PathBuf, Failure> {
        let worktree = self.named_root().map_or_else(|| Worktree::around(".".into()), Worktree::at);
        Ok(worktree.map_err(Failure::usage)?.root().to_owned())
    }

    /// The files at and below `root` that git does not ignore.
    pub(crate) fn paths(&self, root: &Utf8Path) -> Result<Vec<String>, Failure> {
        let tree = Tree::open(&self.home()?, root, self.environment.clone(), SystemTime::now);
        tree.and_then(|tree| tree.paths(Instant::now() + Duration::from_secs(600)))
            .map_err(Failure::usage)
    }

    fn named_root(&self) -> Option<&Utf8Path> {
        self.given_root().or_else(|| self.environment.get("HARNESS_REPO_ROOT").map(Into::into))
    }

    pub(crate) fn home(&self) -> Result<Utf8PathBuf, Failure> {
        Ok(pota_core::home(&self.environment)?)
    }

    /// How to start this program again, if `pota` alone will not do.
    pub(crate) fn own_spelling(&self) -> Option<String> {
        let program = std::env::args_os().next()?.into_string().ok()?;
        let is_lost = program.contains('/') && self.environment.find("pota", None).is_none();
        is_lost.then(|| pota_hosts::spell(program.as_ref(), self.environment.home().as_deref()))
    }

    /// The worktree whose goal counts here.
    pub(crate) fn workspace(&self) -> Result<Workspace, Failure> {
        self.verifier_by(Store::find)
    }

    /// The worktree in which a goal started here would be.
    pub(crate) fn nearest_verifier(&self) -> Result<Workspace, Failure> {
        self.verifier_by(Store::around)
    }

    /// The host's session that this command runs in.
    pub(crate) fn session(&self) -> Option<String> {
        SESSION_VARIABLES.iter().find_map(|name| self.environment.get(name)).map(Into::into)
    }

    /// Whether this runs in an agent that `pota run` started.
    pub(crate) fn is_worker(&self) -> bool {
        self.environment.get(pota_hosts::TASK_VARIABLE).is_some()
    }

    pub(crate) fn refuse_worker(&self, action: &str) -> Result<(), Failure> {
        let hint = Some("do your task, run its checks, and say what stands in the way; pota judges when you exit".to_owned());
        if self.is_worker() {
            Err(Failure::Other { message: format!("a worker of a run cannot {action}"), hint })
        } else {
            Ok(())
        }
    }

    fn verifier_by(
        &self,
        locate: fn(&Utf8Path, &Utf8Path) -> Result<Store, StoreError>,
    ) -> Result<Workspace, Failure> {
        let home = self.home()?;
        let store = match self.named_root() {
            Some(root) => Store::at(&home, root),
            None => locate(&home, ".".into()),
        };
        Ok(Workspace::new(store?, self.environment.clone(), SystemTime::now)?)
    }
}

/// The current folder, or `root` itself if `--root` has led elsewhere.
pub(crate) fn folder_in(root: &Utf8Path) -> Utf8PathBuf {
    let here = Utf8Path::new(".").canonicalize_utf8().ok();
    here.filter(|folder| folder.starts_with(root)).unwrap_or_else(|| root.to_owned())
}

pub(crate) fn supervisor() -> Result<Supervisor, Failure> {
    Supervisor::install().map_err(no_signals)
}

pub(crate) fn no_signals(error: std::io::Error) -> Failure {
    Failure::other(format!("cannot handle signals: {error}"))
}

/// Moves corrupt state out of the way, and says so. Any other error is returned as it is.
pub(crate) fn set_aside(workspace: &Workspace, error: Failure) -> Result<String, Failure> {
    let Failure::Core(pota_core::Error::Store(corrupt @ StoreError::Corrupt { .. })) = &error
    else {
        return Err(error);
    };
    match workspace.store().set_aside(workspace.now()) {
        Ok(Some(path)) => {
            let name = path.file_name().unwrap_or_default();
            Ok(format!(
                "{corrupt}. It was set aside as `{name}`; its goal is not done, and not open"
            ))
        }
        Ok(None) | Err(_) => Err(error),
    }
}
