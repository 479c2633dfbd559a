//! What a worker is told. The same goal gives the same bytes, and the part that all briefs share
//! comes first, so that a model's prompt cache can reuse it.

use camino::Utf8Path;
use pota_fs::Dir;
use pota_goal::{CheckStatus, Facts, ModelHost, State, Step, Task, TaskKind, TreePath};
use pota_text::{clip, command_line, name, names, quoted};
use serde::Serialize;

use crate::command::PotaCommand;
use crate::message::Message;
use crate::models::{self, Routing};
use crate::msg;
use crate::workspace::Workspace;

#[derive(Debug, Serialize)]
pub struct Brief {
    pub brief: Message,
    #[serde(flatten)]
    pub routing: Routing,
}

pub fn brief(workspace: &Workspace, state: &State, task: &Task, host: Option<ModelHost>) -> Brief {
    let mut files = ["MEMORY.md"].into_iter().chain(state.goal().plan_id.as_deref());
    let inherits_model = files.any(|path| turns_routing_off(workspace, path));
    let host = if inherits_model { None } else { host };
    Brief { brief: text(state, task), routing: models::routing(task, host) }
}

/// Whether the file has a line `Model routing: inherited`.
fn turns_routing_off(workspace: &Workspace, path: &str) -> bool {
    // A plan's name need not be a path.
    let Ok(path) = path.parse::<TreePath>() else { return false };
    let path = Utf8Path::new(path.as_str());
    let Some((folder, file)) = path.parent().zip(path.file_name()) else { return false };
    let read = || match Dir::open(workspace.root(), folder)? {
        Some(dir) => dir.read(file, 4 << 20),
        None => Ok(None),
    };
    let bytes = match read() {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return false,
        Err(error) => {
            log::debug!("{error}; pota chooses the model, as it does by default");
            return false;
        }
    };
    pota_text::decode(&bytes).lines().any(|line| {
        let words = line.to_lowercase().replace(['`', '*'], "");
        words.trim_start_matches(['-', ' ']).starts_with("model routing: inherited")
    })
}

fn text(state: &State, task: &Task) -> Message {
    let mut title = format!("{} {}", task.id, quoted(&task.title, 500));
    if let Some(description) = &task.description {
        title = format!("{title}\n{}", quoted(description, 8000));
    }
    let checks = task.required_evidence.iter().map(|kind| match task.checks.get(kind) {
        Some(argv) => {
            let line = format!("- {kind}: {}", clip(&command_line(argv), 1000));
            let cwd = task.check_settings.get(kind).and_then(|settings| settings.cwd.as_ref());
            let folder = cwd.map(|cwd| msg!(check_in_folder, folder = name(cwd, 200)));
            Message::join([line.into(), folder.into()], " ")
        }
        None => msg!(brief_check_without_command, kind = kind.to_string()),
    });
    let method = match task.kind {
        Some(TaskKind::Design) => msg!(brief_must_design),
        _ => msg!(brief_must_do),
    };
    let mut forbidden = Vec::new();
    if let Some(scope) = &task.write_scope {
        forbidden.push(msg!(brief_scope, paths = names(scope, 50, 200)));
    }
    forbidden.push(msg!(brief_must_not));
    msg!(
        brief,
        task = title,
        checks = Message::join(checks, "\n"),
        command = PotaCommand::for_worker(Step::Verify(&task.id)),
        method,
        forbidden = Message::join(forbidden, " "),
        context = context(state, task),
    )
}

fn context(state: &State, task: &Task) -> Message {
    let goal = state.goal();
    let mut lines = vec![msg!(brief_goal, title = quoted(&goal.title, 500))];
    if let Some(plan) = &goal.plan_id {
        lines.push(msg!(brief_plan, plan = name(plan, 200)));
    }
    for criterion in goal.completion_criteria.iter().take(20) {
        lines.push(msg!(brief_criterion, criterion = quoted(criterion, 300)));
    }
    if !task.depends_on.is_empty() {
        lines.push(msg!(brief_after, tasks = names(&task.depends_on, 20, 64)));
    }
    for check in state.checks(&Facts::default()) {
        if check.task == Some(&task.id) && check.standing == CheckStatus::Failed {
            lines.push(msg!(brief_last_run_failed, kind = check.kind.to_string()));
        }
    }
    Message::join(lines, "\n")
}
