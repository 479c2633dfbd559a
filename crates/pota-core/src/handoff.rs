//! What someone else needs to go on. It names files, and holds nothing that is in them.

use pota_goal::{CheckStatus, RunOutcome, TaskStatus, Verdict};
use pota_text::{clip, command_line};
use serde::Serialize;

use crate::checkpoints::CheckpointRef;
use crate::{Error, Workspace, goal_status, restore};

/// Lists are cut short, and their counts are whole.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Handoff {
    schema_version: u32,
    pub verdict: Verdict,
    pub goal: Option<String>,
    pub plan_id: Option<String>,
    pub reason: Option<String>,
    pub open_tasks: Vec<OpenTask>,
    pub open_task_count: usize,
    pub last_failure: Option<LastFailure>,
    /// The newest first.
    pub reflections: Vec<String>,
    pub changed_paths: Vec<String>,
    pub changed_path_count: usize,
    pub next: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct OpenTask {
    pub id: String,
    pub title: String,
    pub status: TaskStatus,
    pub blocker: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LastFailure {
    pub task_id: Option<String>,
    pub command: String,
    pub outcome: RunOutcome,
    pub exit_code: Option<i32>,
}

impl Workspace {
    pub fn handoff(&self) -> Result<Handoff, Error> {
        let state = self
            .store()
            .latest()?
            .filter(|state| state.goal().status != pota_goal::GoalStatus::Cancelled);
        let survey = state.as_ref().map(|state| self.scan_for(state, &[])).transpose()?;
        let report = state
            .as_ref()
            .zip(survey.as_ref())
            .map(|(state, survey)| goal_status::report(self, state, Some(survey)))
            .unwrap_or_default();
        let goal = report.goal.as_ref();
        let mut open: Vec<_> =
            report.tasks.iter().filter(|task| task.status != TaskStatus::Completed).collect();
        open.sort_by_key(|task| task.status == TaskStatus::Pending);
        let checks = report
            .tasks
            .iter()
            .flat_map(|task| task.checks.iter().map(|check| (Some(task.id), check)));
        let checks =
            checks.chain(goal.iter().flat_map(|goal| &goal.checks).map(|check| (None, check)));
        let failure = checks
            .filter(|(_, check)| check.status == CheckStatus::Failed)
            .max_by_key(|(_, check)| check.timestamp);
        let changed_paths: Vec<_> = match restore::compare(self, CheckpointRef::Start, &[]) {
            Ok(comparison) if goal.is_some() => {
                comparison.differences.iter().map(pota_tree::Difference::name).collect()
            }
            _ => self.uncommitted(),
        };
        let reflections = self
            .reflections()
            .into_iter()
            .rev()
            .filter(|reflection| reflection.goal_id.as_ref() == goal.map(|goal| goal.id));
        Ok(Handoff {
            schema_version: 1,
            verdict: report.verdict,
            goal: goal.map(|goal| goal.title.to_owned()),
            plan_id: goal.and_then(|goal| goal.plan_id).map(Into::into),
            reason: goal.and_then(|goal| goal.reason).map(Into::into),
            open_task_count: open.len(),
            open_tasks: open
                .iter()
                .map(|task| OpenTask {
                    id: task.id.as_str().to_owned(),
                    title: task.title.to_owned(),
                    status: task.status,
                    blocker: task.blocker.map(Into::into),
                })
                .collect(),
            last_failure: failure.map(|(task, check)| LastFailure {
                task_id: task.map(|task| task.as_str().to_owned()),
                command: command_line(check.argv.unwrap_or_default()),
                outcome: check.outcome.unwrap_or(RunOutcome::Failed),
                exit_code: check.exit_code,
            }),
            reflections: reflections
                .map(|reflection| format!("{} (Facts: {})", reflection.diagnosis, reflection.facts))
                .collect(),
            changed_path_count: changed_paths.len(),
            changed_paths,
            next: report.next.as_ref().map(ToString::to_string),
        })
    }

    /// What differs from the last commit. Empty if git cannot tell.
    pub fn uncommitted(&self) -> Vec<String> {
        let files = self
            .tree()
            .diff_from_merge_base("HEAD", self.deadline())
            .map(|divergence| divergence.files);
        files
            .unwrap_or_default()
            .iter()
            .map(|file| String::from_utf8_lossy(&file.path).into_owned())
            .collect()
    }

    pub fn staged(&self) -> Vec<String> {
        self.tree().staged(self.deadline()).unwrap_or_default()
    }
}

impl Handoff {
    /// With about `room` bytes for each piece of text, and fewer pieces as that shrinks.
    #[must_use]
    pub fn shortened(&self, room: usize) -> Self {
        let (mut short, cut) = (self.clone(), |text: &mut String| *text = clip(text, room));
        short.open_tasks.truncate(1 + room / 16);
        short.changed_paths.truncate(1 + room / 8);
        short.reflections.truncate(1 + room / 80);
        short.reflections.iter_mut().for_each(|text| *text = clip(text, 3 * room));
        let of_tasks = short
            .open_tasks
            .iter_mut()
            .flat_map(|task| [&mut task.id, &mut task.title].into_iter().chain(&mut task.blocker));
        let of_failure = short
            .last_failure
            .iter_mut()
            .flat_map(|failure| failure.task_id.iter_mut().chain([&mut failure.command]));
        let of_goal =
            [&mut short.goal, &mut short.plan_id, &mut short.reason].into_iter().flatten();
        of_tasks.chain(of_failure).chain(of_goal).chain(&mut short.changed_paths).for_each(cut);
        short.next =
            short.next.map(|next| if next.len() < 160 { next } else { "pota status".to_owned() });
        short
    }
}
