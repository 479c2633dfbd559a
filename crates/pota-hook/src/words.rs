//! Pieces of text, and the budgets that they have to fit.

use pota_goal::{Outcome, Standing, State, Step, Task, TaskStatus};
use pota_text::{clip, data, name, names};
use pota_verify::{CheckReport, command_for};

/// Gives the user's text less and less room, in bytes a piece, until the whole fits `budget`.
pub(crate) fn fit(budget: usize, render: impl Fn(usize) -> String) -> String {
    let mut texts = [160, 100, 64, 40, 24, 12].into_iter().map(&render);
    texts.find(|text| text.len() <= budget).unwrap_or_else(|| clip(&render(8), budget))
}

/// A command cannot be clipped. Where it does not fit, `pota status` shows it.
pub(crate) fn command(step: Option<Step>, room: usize) -> String {
    let command = step
        .map(command_for)
        .filter(|command| command.len() <= 48 + room && !command.contains('`'));
    format!("`{}`", command.as_deref().unwrap_or("pota status"))
}

pub(crate) fn task(task: &Task, room: usize) -> String {
    format!("{} {}", name(task.id.as_str(), room), data(&task.title, room))
}

pub(crate) fn scope(task: &Task, room: usize) -> Option<String> {
    task.write_scope.as_ref().map(|scope| names(scope, 1 + room / 24, room))
}

pub(crate) fn progress(state: &State) -> String {
    format!(
        "{}/{} tasks done",
        state.tasks_with(TaskStatus::Completed).count(),
        state.tasks().len()
    )
}

pub(crate) fn reason(state: &State, room: usize) -> String {
    let goal = state.goal();
    let reason = goal.blocker.as_ref().or(goal.reason.as_ref());
    reason.map(|reason| format!(" ({})", data(reason, 2 * room))).unwrap_or_default()
}

/// What keeps these checks from being green. A pass is called stale only if the tree was read.
pub(crate) fn shortfall(checks: &[CheckReport], saw_tree: bool, room: usize) -> Option<String> {
    let describe = |check: &CheckReport| {
        let problem = match (check.status, check.outcome) {
            (Standing::NotRun, _) => "has not run".to_owned(),
            (Standing::Failed, Some(Outcome::TreeChanged)) => {
                "changed files while it ran".to_owned()
            }
            (Standing::Failed, _) => "failed".to_owned(),
            (Standing::Stale, _) if saw_tree => match check.changed(1 + room / 50, room) {
                Some(changed) => format!("is stale (changed: {changed})"),
                None => "is stale".to_owned(),
            },
            _ => return None,
        };
        Some(format!("{} {problem}", name(check.kind.as_str(), room)))
    };
    let mut problems: Vec<_> = checks.iter().filter_map(describe).collect();
    let rest = problems.split_off(problems.len().min(1 + room / 40));
    problems.extend((!rest.is_empty()).then(|| format!("{} more", rest.len())));
    (!problems.is_empty()).then(|| problems.join(", "))
}
