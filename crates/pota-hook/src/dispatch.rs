//! Records the model and effort that a task's agent was really started with.
//!
//! The call that starts an agent has those, and the event at which it starts has its id. Nothing
//! links the two, so they are matched only while one call is under way.

use crate::words::command_for;
use pota_goal::{Assignment, Effort, ModelHost, Step, Task, TaskId, TaskStatus};
use pota_hosts::{Dispatch, EventName, HostId};

use crate::{Fault, Scene};

pub(crate) fn observe(scene: &Scene, dispatch: &Dispatch) -> Result<(), Fault> {
    let task = task_of(scene, dispatch);
    let id = task.map(|task| task.id.clone());
    if scene.event.name == EventName::PreToolUse {
        return scene.remember(|memo| memo.starting.push(id.clone()));
    }
    // Codex may return from the call before the agent starts, and with a name that is not its id.
    let has_id = dispatch.agent.as_ref().is_none_or(|agent| !agent.starts_with('/'));
    let has_started = scene.remember(|memo| {
        let position = memo.starting.iter().position(|other| *other == id);
        position.filter(|_| has_id).map(|at| memo.starting.remove(at));
        position.is_none()
    })?;
    let (Some(task), Some(agent)) = (task, &dispatch.agent) else { return Ok(()) };
    let known = task.assigned_agent_id.as_ref().filter(|_| has_started && !has_id);
    let mut assignment = Assignment::default();
    assignment.agent = Some(known.unwrap_or(agent).clone());
    assignment.model = dispatch.model.clone().or(Some("inherited".to_owned()));
    assignment.effort = Some(match dispatch.effort.as_deref() {
        None => Effort::Inherited,
        Some("none" | "minimal") => Effort::Low,
        Some(word) => word.parse().unwrap_or(Effort::Max),
    });
    (assignment.effective_model, assignment.host) =
        (dispatch.effective_model.clone(), model_host(scene.host));
    assignment.is_observed = true;
    assign(scene, &task.id, &assignment).map(drop)
}

/// Gives a starting agent the task that it was dispatched for. Returns the goal if that changed it.
pub(crate) fn identify(scene: &Scene) -> Result<Option<pota_goal::State>, Fault> {
    let sole =
        scene.remember(|memo| (memo.starting.len() == 1).then(|| memo.starting.remove(0)))?;
    let mut assignment = Assignment::default();
    assignment.agent.clone_from(&scene.event.agent);
    sole.flatten()
        .filter(|task| scene.state.task(task).is_ok())
        .map(|task| assign(scene, &task, &assignment))
        .transpose()
}

/// The one active task whose brief the prompt holds or points to.
fn task_of<'a>(scene: &'a Scene, dispatch: &Dispatch) -> Option<&'a Task> {
    let role = dispatch.role.as_deref().unwrap_or_default().to_lowercase();
    let active: Vec<_> =
        scene.state.tasks_with(TaskStatus::Active).filter(|_| !role.contains("explore")).collect();
    let is_named = |task: &&Task| {
        let verify = command_for(Step::Verify(&task.id));
        [verify.replacen("verify", "brief", 1), verify].iter().any(|command| {
            let mut rests = dispatch.prompt.split(command.as_str()).skip(1);
            rests.any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c)))
        })
    };
    let named: Vec<_> = active.iter().copied().filter(is_named).collect();
    match (named.as_slice(), active.as_slice()) {
        ([task], _) => Some(task),
        ([], [task]) if matches!(&*role, "pota:worker" | "pota-worker") => Some(task),
        _ => None,
    }
}

fn assign(
    scene: &Scene,
    task: &TaskId,
    assignment: &Assignment,
) -> Result<pota_goal::State, Fault> {
    let now = (scene.process.clock)().into();
    Ok(scene.store.update(|state| state.assign(task, assignment, now))?.state)
}

fn model_host(host: HostId) -> Option<ModelHost> {
    match host {
        HostId::Claude => Some(ModelHost::ClaudeCode),
        HostId::Codex => Some(ModelHost::Codex),
        HostId::Antigravity | HostId::OpenCode => None,
    }
}
