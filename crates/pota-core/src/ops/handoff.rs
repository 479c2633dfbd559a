//! `pota handoff`.

use pota_goal::{CheckStatus, GoalId, GoalStatus, RunOutcome, TaskStatus};
use pota_text::command_line;
use pota_tree::Difference;

use crate::checkpoints::CheckpointRef;
use crate::error::Error;
use crate::goal_status::{self, StatusReport};
use crate::handoff::{Handoff, LastFailure, OpenTask};
use crate::workspace::Workspace;
use crate::{msg, restore};

/// Describes the open or the last goal. With no goal, it still names the uncommitted files.
pub fn handoff(workspace: &Workspace) -> Result<Handoff, Error> {
    let state = workspace.store().latest()?;
    let report = match &state {
        Some(state) if state.goal().status != GoalStatus::Cancelled => {
            goal_status::report(workspace, state, Some(&workspace.scan_for(state, &[])?))
        }
        _ => StatusReport::default(),
    };
    let goal = report.goal.as_ref();
    let open_tasks = open_tasks(&report);
    let changed_paths = changed_paths(workspace, &report);
    Ok(Handoff {
        schema_version: 1,
        verdict: report.verdict,
        goal: goal.map(|goal| goal.title.to_owned()),
        plan_id: goal.and_then(|goal| goal.plan_id).map(str::to_owned),
        reason: goal.and_then(|goal| goal.reason).map(str::to_owned),
        open_task_count: open_tasks.len(),
        open_tasks,
        last_failure: last_failure(&report),
        reflections: reflections(workspace, goal.map(|goal| goal.id)),
        changed_path_count: changed_paths.len(),
        changed_paths,
        next: report.next.clone(),
    })
}

/// The pending tasks come last, so that they are the first to go when the list is cut short.
fn open_tasks(report: &StatusReport) -> Vec<OpenTask> {
    let mut tasks = Vec::new();
    for task in report.tasks.iter().filter(|task| task.status != TaskStatus::Completed) {
        tasks.push(OpenTask {
            id: task.id.as_str().to_owned(),
            title: task.title.to_owned(),
            status: task.status,
            blocker: task.blocker.map(str::to_owned),
        });
    }
    tasks.sort_by_key(|task| task.status == TaskStatus::Pending);
    tasks
}

/// Of the checks that are failing now, the one that ran last.
fn last_failure(report: &StatusReport) -> Option<LastFailure> {
    let mut checks = Vec::new();
    for task in &report.tasks {
        checks.extend(task.checks.iter().map(|check| (Some(task.id), check)));
    }
    checks.extend(report.checks_of(None).iter().map(|check| (None, check)));
    checks.retain(|(_, check)| check.status == CheckStatus::Failed);
    let (task, check) = checks.into_iter().max_by_key(|(_, check)| check.timestamp)?;
    Some(LastFailure {
        task_id: task.map(|task| task.as_str().to_owned()),
        command: command_line(check.argv.unwrap_or_default()),
        outcome: check.outcome.unwrap_or(RunOutcome::Failed),
        exit_code: check.exit_code,
    })
}

fn reflections(workspace: &Workspace, goal: Option<&GoalId>) -> Vec<String> {
    let mut texts = Vec::new();
    for reflection in workspace.reflections().into_iter().rev() {
        if reflection.goal_id.as_ref() == goal {
            let text =
                msg!(handoff_diagnosis, diagnosis = reflection.diagnosis, facts = reflection.facts);
            texts.push(text.to_string());
        }
    }
    texts
}

/// The files that have changed since the goal started, or else since the last commit.
fn changed_paths(workspace: &Workspace, report: &StatusReport) -> Vec<String> {
    if report.goal.is_some() {
        match restore::compare(workspace, CheckpointRef::Start, &[]) {
            Ok(comparison) => {
                return comparison.files.differences.iter().map(Difference::name).collect();
            }
            Err(error) => log::debug!("the last commit stands in for the goal's start: {error}"),
        }
    }
    workspace.uncommitted_paths().unwrap_or_else(|error| {
        log::debug!("no file is named, since a handoff has to work with no commit too: {error}");
        Vec::new()
    })
}
