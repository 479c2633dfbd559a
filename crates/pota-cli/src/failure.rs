//! Why a command failed, and the way out of it.

use std::process::ExitCode;

use pota_core::{Error, command_for, task_argument};
use pota_goal::{GoalStatus, Refusal, Step, StoreError, Target, TaskStatus};
use pota_text::shell_quote;

use crate::console;
use crate::locale::say;

#[derive(Debug)]
pub(crate) enum Failure {
    Usage(String),
    Core(Error),
    Other {
        message: String,
        hint: Option<String>,
    },
    /// Stdout has said all there is to say.
    Silent,
    /// The same, of `upgrade --auto` when only a step by hand is left.
    Manual,
}

impl Failure {
    pub(crate) fn usage(message: impl ToString) -> Self {
        Self::Usage(message.to_string())
    }

    pub(crate) fn other(message: String) -> Self {
        Self::Other { message, hint: None }
    }

    pub(crate) fn report(self, prefix: &str) -> ExitCode {
        let (message, hint, code) = match self {
            Self::Silent => return ExitCode::FAILURE,
            Self::Manual => return ExitCode::from(3),
            Self::Usage(message) => (message, None, 2),
            Self::Core(Error::Store(StoreError::Refused(
                refusal @ (Refusal::Empty { .. } | Refusal::Invalid { .. }),
            ))) => (refusal.to_string(), None, 2),
            Self::Core(error) => (message(&error), hint(&error), 1),
            Self::Other { message, hint } => (message, hint, 1),
        };
        console::tell(prefix, message);
        hint.into_iter().for_each(|hint| console::tell("Pota hint", hint));
        ExitCode::from(code)
    }
}

macro_rules! from_core {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Core(error.into())
            }
        }
    )*};
}
from_core!(Error, StoreError, Refusal, pota_tree::Error, pota_fs::Error);

impl From<pota_hosts::Error> for Failure {
    fn from(error: pota_hosts::Error) -> Self {
        let message = match &error {
            pota_hosts::Error::NotInstalled(path) => {
                say!("error-not-installed", path = path.as_str())
            }
            other => other.to_string(),
        };
        Self::Other { message, hint: crate::lifecycle::hint(&error) }
    }
}

/// The command that runs the checks of a task, or of the goal.
pub(crate) fn verify_command(target: &Target) -> String {
    target
        .task
        .as_ref()
        .map_or("pota goal verify --scope goal".to_owned(), |task| command_for(Step::Verify(task)))
}

/// The usual ones are translated.
fn message(error: &Error) -> String {
    match error {
        Error::Store(StoreError::NoGoal) => say!("error-no-goal"),
        Error::Store(StoreError::GoalExists { title, status, .. }) => say!(
            "error-goal-exists",
            title = pota_text::quoted(title, 80),
            status = status.to_string()
        ),
        Error::Store(StoreError::ReadOnly { path, .. }) => {
            say!("error-read-only", path = path.as_str())
        }
        Error::Store(StoreError::Refused(Refusal::TasksOpen { tasks, .. })) => {
            say!("error-tasks-open", tasks = pota_text::names(tasks, 8, 64))
        }
        other => other.to_string(),
    }
}

fn hint(error: &Error) -> Option<String> {
    Some(match error {
        Error::Store(StoreError::Refused(refusal)) => return refusal_hint(refusal),
        Error::Store(StoreError::NoGoal) => say!("hint-no-goal"),
        Error::Store(StoreError::GoalExists { .. }) => say!("hint-goal-exists"),
        Error::Store(StoreError::Newer { .. }) => "upgrade pota".into(),
        Error::Store(StoreError::TooLarge { .. }) => {
            "finish or cancel this goal, and go on in a new one".into()
        }
        Error::Store(StoreError::ReadOnly { path, .. }) => {
            let projects = path
                .ancestors()
                .find(|folder| folder.file_name() == Some("projects"))
                .unwrap_or(path);
            say!("hint-read-only", path = projects.as_str())
        }
        Error::Hollow { is_planned, .. } => format!(
            "give a command that fails when the work is wrong; in a shell, start with `set -e -o pipefail`. If this one does, {}add `--amend REASON`, which the user sees as a waiver",
            if *is_planned { "leave it out here, give it to `pota goal verify` and " } else { "" }
        ),
        Error::NoCheckpoint(_) => "`pota checkpoint list` shows those that there are".into(),
        Error::Tree(pota_tree::Error::NoRevision(_) | pota_tree::Error::NoFork(_)) => {
            "fetch the base with its history; in GitHub Actions, set `fetch-depth: 0`".into()
        }
        Error::WatchMissing(_) => "give a path from the repository's root".into(),
        Error::Tree(pota_tree::Error::TooMany { .. }) => {
            "run pota in the project's folder, or ignore generated files in `.gitignore`".into()
        }
        _ => return None,
    })
}

fn refusal_hint(refusal: &Refusal) -> Option<String> {
    let run = |step| say!("hint-run", command = command_for(step));
    let with_kind = |target: &Target| {
        format!("{} --kind={}", verify_command(target), shell_quote(target.kind.as_str()))
    };
    Some(match refusal {
        Refusal::GoalNotActive { status: GoalStatus::Paused | GoalStatus::Blocked, .. } => run(Step::Resume),
        Refusal::TaskTransition { from: TaskStatus::Completed, .. } => "plan further work as a new task, with `pota goal replan`".into(),
        Refusal::TaskTransition { task, .. } | Refusal::TaskNotStarted { task, .. } => run(Step::Activate(task)),
        Refusal::DependenciesOpen { .. } | Refusal::TasksOpen { .. } => say!("hint-status"),
        Refusal::TooManyActive | Refusal::ScopesOverlap { .. } => {
            "complete an active task first, or put it back with `pota goal task pending ID`".into()
        }
        Refusal::NoWriteScope { .. } => "complete the active task first, or give both a writeScope with `pota goal replan`".into(),
        Refusal::Unproven { checks, .. } => say!("hint-run", command = verify_command(&checks.first()?.0)),
        Refusal::NoCommand { target, .. } if target.task.is_none() => {
            format!("give it after `--`, as in `{}`", command_for(Step::PinAndFinish))
        }
        Refusal::NoCommand { target, .. } => format!("run `{} -- <command>`", with_kind(target)),
        Refusal::Pinned { target, .. } => format!(
            "run `{}`. If that command is itself wrong, add `--amend REASON` to yours, which the user sees as a waiver",
            verify_command(target)
        ),
        Refusal::Findings { findings, .. } => format!(
            "undo them. If a change is right, run `pota goal waive {} --reason TEXT`, which the user sees as a waiver",
            shell_quote(&findings.first()?.id)
        ),
        Refusal::AmbiguousKind { .. } => "name one with --kind".into(),
        Refusal::Superseded => "look at `pota status`, and run the check again".into(),
        Refusal::DropsFailure { .. } => "keep that check, or add `--reason TEXT`, which the user sees as a waiver".into(),
        Refusal::EffortNotPassed { task, .. } => format!(
            "record it with `pota goal assign {} --agent ID --effort LEVEL`, or waive it with `--allow-inherited-effort REASON`",
            task_argument(task)
        ),
        Refusal::DesignModelNotPassed { task, .. } => format!(
            "record it with `pota goal assign {} --agent ID --model NAME`, or waive it with `--allow-no-design-model REASON`",
            task_argument(task)
        ),
        Refusal::NoDesign { .. } => "complete a task of kind `design` first, or waive it with `--allow-no-design-model REASON`".into(),
        _ => return None,
    })
}
