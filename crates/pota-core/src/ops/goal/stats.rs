//! `pota goal stats`: figures for the open goal.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use pota_goal::{
    CheckKind, Effort, GoalId, GoalStatus, MemoryPromotion, ModelHost, Route, RunOutcome, Scope,
    SettingSource, Source, State, Task, TaskId, TaskKind, TaskStatus,
};
use serde::Serialize;

use super::change;
use crate::error::Error;
use crate::workspace::Workspace;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GoalStats {
    goal_id: GoalId,
    status: GoalStatus,
    receipts: u64,
    tool_receipts: u64,
    by_kind: BTreeMap<String, u64>,
    reruns: u64,
    stale: Vec<StaleCheck>,
    tasks: Vec<TaskStats>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StaleCheck {
    scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    task_id: Option<TaskId>,
    kind: CheckKind,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskStats {
    id: TaskId,
    status: TaskStatus,
    route: Option<Route>,
    effort: Option<Effort>,
    effort_source: Option<SettingSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effort_waiver: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<TaskKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_source: Option<SettingSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    design_waiver: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_host: Option<ModelHost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effective_model: Option<String>,
}

/// The figures are `None` if no goal is open.
pub fn stats(workspace: &Workspace) -> Result<Option<GoalStats>, Error> {
    change::for_anyone(workspace, || {
        let Some(state) = workspace.store().load()? else { return Ok(None) };
        let counts = state.history_record(MemoryPromotion::Unknown).receipts;
        Ok(Some(GoalStats {
            goal_id: state.goal().id.clone(),
            status: state.goal().status,
            receipts: counts.total,
            tool_receipts: counts.tool,
            by_kind: counts.by_kind,
            reruns: counts.reruns,
            stale: stale_checks(workspace, &state)?,
            tasks: state.tasks().iter().map(task_stats).collect(),
        }))
    })
}

/// As in Pota Harness 1.0, this lists every check whose newest run passed on other files, also one
/// that the goal does not require. `pota status` judges only the required ones.
fn stale_checks(workspace: &Workspace, state: &State) -> Result<Vec<StaleCheck>, Error> {
    let runs = state.receipts().iter().filter(|receipt| receipt.source == Source::Tool);
    let mut passes: IndexMap<_, _> = runs.map(|run| ((&run.task_id, &run.kind), run)).collect();
    passes.retain(|_, run| run.outcome == RunOutcome::Passed);
    let coverages: Vec<_> = passes.values().map(|run| state.coverage_of(run)).collect();
    let scan = workspace.scan_for(state, &coverages)?;
    let mut stale = Vec::new();
    let outputs = state.outputs();
    for (run, coverage) in passes.into_values().zip(&coverages) {
        if run.workspace_fingerprint != Some(scan.fingerprint_without(coverage, &outputs)) {
            let task_id = run.task_id.clone();
            stale.push(StaleCheck { scope: run.scope, task_id, kind: run.kind.clone() });
        }
    }
    Ok(stale)
}

fn task_stats(task: &Task) -> TaskStats {
    TaskStats {
        id: task.id.clone(),
        status: task.status,
        route: task.route,
        effort: task.effort,
        effort_source: task.effort_source,
        effort_waiver: task.effort_waiver.clone(),
        kind: task.kind,
        model: task.model.clone(),
        model_source: task.model_source,
        design_waiver: task.design_waiver.clone(),
        model_host: task.model_host,
        effective_model: task.effective_model.clone(),
    }
}
