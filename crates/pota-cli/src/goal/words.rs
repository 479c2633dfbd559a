//! The positional words of `pota goal`, which Pota Harness 1.0 accepted in several orders.

use pota_core::ops::goal::Subject;
use pota_core::{Error, msg};
use pota_goal::{Scope, TaskId};

use super::args::SubjectArgs;
use crate::console;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TaskAction {
    Show,
    Start,
    Complete,
    Block,
    Release,
}

/// Reads `ACTION ID` or `ID STATUS`. Either word may be given as an option instead.
pub(super) fn action_and_task(
    mut words: Vec<String>,
    mut status: Option<String>,
    task: Option<TaskId>,
) -> Result<(TaskAction, Option<TaskId>), Error> {
    if status.is_none()
        && let Some(index) = words.iter().take(2).position(|word| parse_action(word).is_some())
    {
        status = Some(words.remove(index));
    }
    let action = status.as_deref().and_then(parse_action);
    let action = action.ok_or_else(|| Error::usage(msg!(error_task_action)))?;
    let mut words = words.into_iter();
    let task = task_id(task, &mut words)?;
    warn_of_ignored(words.as_slice());
    Ok((action, task))
}

pub(super) fn subject(arguments: SubjectArgs) -> Result<Subject, Error> {
    let mut words = arguments.ids.into_iter();
    let task = task_id(arguments.task, &mut words)?;
    warn_of_ignored(words.as_slice());
    if arguments.scope == Scope::Goal {
        warn_of_ignored(task.as_slice());
        return Ok(Subject::Goal);
    }
    Ok(Subject::Task(task))
}

/// The task that an option names, or else the next word.
pub(super) fn task_id(
    option: Option<TaskId>,
    words: &mut impl Iterator<Item = String>,
) -> Result<Option<TaskId>, Error> {
    if option.is_some() {
        return Ok(option);
    }
    let task = words.next().map(|word| word.parse::<TaskId>());
    task.transpose().map_err(|error| Error::usage(error.to_string()))
}

pub(super) fn warn_of_ignored(words: &[impl AsRef<str>]) {
    if !words.is_empty() {
        console::warn(msg!(arguments_ignored, words = pota_text::names(words, 4, 40)));
    }
}

fn parse_action(word: &str) -> Option<TaskAction> {
    match word.to_lowercase().as_str() {
        "status" => Some(TaskAction::Show),
        "start" | "activate" | "active" => Some(TaskAction::Start),
        "complete" | "completed" => Some(TaskAction::Complete),
        "block" | "blocked" => Some(TaskAction::Block),
        "pending" => Some(TaskAction::Release),
        _ => None,
    }
}
