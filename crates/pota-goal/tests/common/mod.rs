// Each test binary uses its own share of these.
#![allow(unreachable_pub, dead_code)]

use pota_goal::{
    Facts, Fingerprint, GoalSpec, PlannedRun, Run, RunOutcome, State, TaskId, TaskSpec, Timestamp,
};

pub fn now() -> Timestamp {
    "2026-03-02T09:00:00Z".parse().unwrap()
}

pub fn id(text: &str) -> TaskId {
    text.parse().unwrap()
}

pub fn argv(text: &str) -> Vec<String> {
    text.split(' ').map(Into::into).collect()
}

/// A task with one check, `unit`, pinned to `test <name>`.
pub fn task(name: &str) -> TaskSpec {
    let mut task =
        TaskSpec::new(name).with_check("unit".parse().unwrap(), argv(&format!("test {name}")));
    task.id = Some(id(name));
    task
}

pub fn spec(tasks: Vec<TaskSpec>) -> GoalSpec {
    let mut spec = GoalSpec::new("goal-1".parse().unwrap(), "Ship it", tasks);
    spec.final_check = Some(argv("test all"));
    spec
}

/// Every coverage has the fingerprint `tree`.
pub fn facts(state: &State, tree: &str) -> Facts {
    state
        .coverages()
        .into_iter()
        .fold(Facts::default(), |facts, coverage| facts.with(coverage, Fingerprint::new(tree)))
}

pub fn runs(orders: Vec<PlannedRun>, outcome: RunOutcome, tree: &str) -> Vec<Run> {
    orders
        .into_iter()
        .map(|order| Run::new(order, outcome, Fingerprint::new(tree), now()))
        .collect()
}
