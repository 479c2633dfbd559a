//! Plays the run through on a copy of the goal, by the goal's own rules, with every check passing.

use pota_goal::{
    Effort, Fingerprint, GateWaivers, Refusal, RunOutcome, RunRequest, State, TaskId, TaskStatus,
    Timestamp,
};
use serde::Serialize;

use crate::{Agent, Run};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    pub task_id: TaskId,
    pub title: String,
    pub argv: Vec<String>,
    pub model: Option<String>,
    pub effort: Option<Effort>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Problem {
    #[error(
        "{kind} of task {task} has no command; give it one under `checks` with `pota goal replan`"
    )]
    Unpinned { task: TaskId, kind: pota_goal::CheckKind },
    #[error(
        "the final check {0} has no command; pin one with `pota goal verify --scope goal -- <command>`"
    )]
    UnpinnedFinal(pota_goal::CheckKind),
    #[error("`{}` is not installed here, or not on the PATH", pota_text::clip(.0, 200))]
    NoProgram(String),
    #[error("another run holds this goal")]
    Held,
    #[error("a worker of an earlier run is still at work, and has to end first; its output is in {}", pota_text::shell_quote(.0))]
    Survivor(String),
    #[error(
        "{refusal}; to go on regardless, waive that with `pota goal assign {task} {option} REASON`"
    )]
    Gate { refusal: Refusal, task: TaskId, option: &'static str },
    #[error("{0}")]
    Refused(Refusal),
}

/// Activates what can start now, until `room` tasks are found. Tasks that are active come first.
pub(crate) fn admit(
    state: &mut State,
    is_taken: impl Fn(&TaskId) -> bool,
    room: usize,
    now: Timestamp,
) -> Vec<TaskId> {
    let queue = state.queue();
    let candidates: Vec<_> =
        queue.active.into_iter().chain(queue.ready).filter(|id| !is_taken(id)).cloned().collect();
    candidates.into_iter().filter(|id| state.activate_task(id, now).is_ok()).take(room).collect()
}

pub(crate) fn rehearse(run: &Run, state: &State) -> (Vec<Vec<Planned>>, Vec<Problem>) {
    let unpinned =
        state.checks(&Default::default()).into_iter().filter(|check| check.argv.is_none());
    let mut problems: Vec<_> = unpinned
        .map(|check| match check.task {
            Some(task) => Problem::Unpinned { task: task.clone(), kind: check.kind.clone() },
            None => Problem::UnpinnedFinal(check.kind.clone()),
        })
        .collect();
    let program = run.agent.program();
    let is_found = match &run.agent {
        Agent::Program(_) if program.contains('/') => {
            run.workspace.store().root().join(program).is_file()
        }
        _ => run.environment.find(program, None).is_some(),
    };
    problems.extend((!is_found).then(|| Problem::NoProgram(program.to_owned())));
    let (mut copy, mut waves, now) = (state.clone(), Vec::new(), run.workspace.now());
    problems.extend(copy.resume(now).err().map(Problem::Refused));
    loop {
        let ids = admit(&mut copy, |_| false, run.jobs, now);
        let wave: Result<Vec<_>, _> =
            ids.iter().map(|id| pretend(run, &mut copy, id, &mut problems)).collect();
        match wave {
            Ok(wave) if !wave.is_empty() => waves.push(wave),
            ended => {
                problems.extend(ended.err().map(Problem::Refused));
                return (waves, problems);
            }
        }
    }
}

fn pretend(
    run: &Run,
    state: &mut State,
    id: &TaskId,
    problems: &mut Vec<Problem>,
) -> Result<Planned, Refusal> {
    let (task, now, same) = (state.task(id)?.clone(), run.workspace.now(), Fingerprint::new("any"));
    let terms = run.terms_for(state, &task);
    state.assign(id, &run.assignment(&terms), now)?;
    let mut request = RunRequest::default();
    (request.kinds, request.argv, request.amend) =
        (task.required_evidence, Some(vec!["any".to_owned()]), Some("any".to_owned()));
    let orders = state.orders_for_task(id, &request, &Default::default())?;
    state.record(
        &Vec::from_iter(
            orders
                .into_iter()
                .map(|order| pota_goal::Run::new(order, RunOutcome::Passed, same.clone(), now)),
        ),
        now,
    )?;
    let facts = state
        .coverages()
        .into_iter()
        .fold(pota_core::facts(state, None), |facts, coverage| facts.with(coverage, same.clone()));
    let mut waivers = GateWaivers::default();
    while state.task(id)?.status != TaskStatus::Completed {
        let Err(refusal) = state.complete_task(id, &waivers, &facts, now) else { break };
        let (waiver, option) = match refusal {
            Refusal::EffortNotPassed { .. } => {
                (&mut waivers.inherited_effort, "--allow-inherited-effort")
            }
            Refusal::DesignModelNotPassed { .. } | Refusal::NoDesign { .. } => {
                (&mut waivers.no_design_model, "--allow-no-design-model")
            }
            _ => return Err(refusal),
        };
        *waiver = Some("any".to_owned());
        problems.push(Problem::Gate { refusal, task: id.clone(), option });
    }
    Ok(Planned {
        task_id: task.id,
        title: task.title,
        argv: terms.launch.argv,
        model: terms.model,
        effort: terms.effort,
    })
}
