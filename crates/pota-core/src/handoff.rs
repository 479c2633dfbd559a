//! What another session needs to take over a goal. It names files, and holds none of their content.

use pota_goal::{RunOutcome, TaskStatus, Verdict};
use pota_text::{clip, name, names, quoted};
use serde::Serialize;

use crate::command::PotaCommand;
use crate::message::{Message, Reader};
use crate::msg;

/// A handoff is read into an agent's context, so in either format it is shorter than this.
const MAX_BYTES: usize = 2000;
/// The limits on each piece of text that are tried in turn until the whole fits.
const TEXT_LIMITS: [usize; 6] = [240, 160, 100, 64, 40, 24];
/// A clipped command would not run, so one of this length is replaced by `pota status`.
const MAX_COMMAND_BYTES: usize = 160;

/// The lists may be cut short, but their counts are always of the whole list.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Handoff {
    pub(crate) schema_version: u32,
    pub verdict: Verdict,
    pub goal: Option<String>,
    pub plan_id: Option<String>,
    pub reason: Option<String>,
    pub open_tasks: Vec<OpenTask>,
    pub open_task_count: usize,
    pub last_failure: Option<LastFailure>,
    /// The newest comes first.
    pub reflections: Vec<String>,
    pub changed_paths: Vec<String>,
    pub changed_path_count: usize,
    pub next: Option<PotaCommand>,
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

impl Handoff {
    /// One line of JSON, shortened until it fits.
    pub fn to_json(&self) -> String {
        self.fit(|short| serde_json::to_string(short).expect("every key is a string"))
    }

    /// Lines of text, shortened until they fit.
    pub fn to_text(&self, reader: &Reader) -> String {
        self.fit(|short| short.message().render(reader))
    }

    fn fit(&self, render: impl Fn(&Self) -> String) -> String {
        let mut text = String::new();
        for limit in TEXT_LIMITS {
            text = render(&self.shortened(limit)) + "\n";
            if text.len() < MAX_BYTES {
                break;
            }
        }
        text
    }

    /// A copy with at most `limit` bytes for each piece of text. A lower limit also keeps fewer items.
    fn shortened(&self, limit: usize) -> Self {
        let cut = |text: &str| clip(text, limit);
        let open_tasks = self.open_tasks.iter().take(1 + limit / 16).map(|task| OpenTask {
            id: cut(&task.id),
            title: cut(&task.title),
            status: task.status,
            blocker: task.blocker.as_deref().map(cut),
        });
        let last_failure = self.last_failure.as_ref().map(|failure| LastFailure {
            task_id: failure.task_id.as_deref().map(cut),
            command: cut(&failure.command),
            ..*failure
        });
        // A reflection explains the most, so it gets more room than other text.
        let reflections =
            self.reflections.iter().take(1 + limit / 80).map(|text| clip(text, 3 * limit));
        let changed_paths = self.changed_paths.iter().take(1 + limit / 8).map(|path| cut(path));
        let next = match &self.next {
            Some(next) if next.to_string().len() >= MAX_COMMAND_BYTES => {
                Some(PotaCommand::status())
            }
            next => next.clone(),
        };
        Self {
            goal: self.goal.as_deref().map(cut),
            plan_id: self.plan_id.as_deref().map(cut),
            reason: self.reason.as_deref().map(cut),
            open_tasks: open_tasks.collect(),
            last_failure,
            reflections: reflections.collect(),
            changed_paths: changed_paths.collect(),
            next,
            ..*self
        }
    }

    fn message(&self) -> Message {
        let mut lines = vec![self.goal_line()];
        if let Some(plan) = &self.plan_id {
            lines.push(msg!(handoff_plan, plan = name(plan, MAX_BYTES)));
        }
        lines.extend(self.open_tasks.iter().map(OpenTask::line));
        if self.open_task_count > self.open_tasks.len() {
            lines.push(msg!(
                handoff_more_tasks,
                count = self.open_task_count - self.open_tasks.len()
            ));
        }
        if let Some(failure) = &self.last_failure {
            lines.push(failure.line());
        }
        for reflection in &self.reflections {
            lines.push(msg!(handoff_reflection, text = quoted(reflection, MAX_BYTES)));
        }
        if !self.changed_paths.is_empty() {
            let paths = names(&self.changed_paths, self.changed_paths.len(), MAX_BYTES);
            lines.push(match self.changed_path_count - self.changed_paths.len() {
                0 => msg!(handoff_changed, paths),
                count => msg!(handoff_changed_and_more, paths, count),
            });
        }
        if let Some(command) = self.next.clone() {
            // A stale goal is finished, so it cannot be claimed.
            lines.push(match self.verdict {
                Verdict::Stale => msg!(handoff_next, command),
                _ => msg!(handoff_claim_then_next, command),
            });
        }
        Message::join(lines, "\n")
    }

    fn goal_line(&self) -> Message {
        let Some(title) = &self.goal else { return msg!(handoff_no_goal) };
        let verdict = with_reason(self.verdict.to_string(), self.reason.as_deref());
        msg!(handoff_goal, title = quoted(title, MAX_BYTES), verdict)
    }
}

impl OpenTask {
    fn line(&self) -> Message {
        let id = name(&self.id, MAX_BYTES);
        let title = quoted(&self.title, MAX_BYTES);
        with_reason(format!("- {id} {title} [{}]", self.status), self.blocker.as_deref()).into()
    }
}

impl LastFailure {
    fn line(&self) -> Message {
        let owner = match &self.task_id {
            Some(task) => name(task, MAX_BYTES).into(),
            None => msg!(handoff_final_check),
        };
        let outcome = self.outcome.to_string();
        let outcome = match self.exit_code {
            Some(code) => msg!(handoff_exit_code, outcome, code),
            None => outcome.into(),
        };
        msg!(handoff_last_failure, command = quoted(&self.command, MAX_BYTES), owner, outcome)
    }
}

fn with_reason(text: String, reason: Option<&str>) -> String {
    match reason {
        Some(reason) => format!("{text}: {}", quoted(reason, MAX_BYTES)),
        None => text,
    }
}
