//! `stats`: figures for the open goal.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use pota_goal::{
    CheckKind, Effort, GoalId, GoalStatus, MemoryPromotion, ModelHost, Receipt, Route, RunOutcome,
    Scope, SettingSource, Source, Task, TaskId, TaskKind, TaskStatus,
};
use serde::Serialize;

use super::args::StatsArgs;
use super::{Desk, history, ignore};
use crate::console;
use crate::failure::Failure;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stats<'a> {
    goal_id: &'a GoalId,
    status: GoalStatus,
    receipts: u64,
    tool_receipts: u64,
    by_kind: BTreeMap<String, u64>,
    reruns: u64,
    stale: Vec<Stale<'a>>,
    tasks: Vec<Dispatch<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stale<'a> {
    scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    task_id: Option<&'a TaskId>,
    kind: &'a CheckKind,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Dispatch<'a> {
    id: &'a TaskId,
    status: TaskStatus,
    route: Option<Route>,
    effort: Option<Effort>,
    effort_source: Option<SettingSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effort_waiver: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<TaskKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_source: Option<SettingSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    design_waiver: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_host: Option<ModelHost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effective_model: Option<&'a str>,
}

impl Desk {
    pub(super) fn stats(&self, arguments: StatsArgs) -> Result<(), Failure> {
        ignore(arguments.surplus.words);
        if arguments.history {
            return history::print(&self.workspace.store().history()?, arguments.limit);
        }
        if arguments.limit.is_some() {
            return Err(Failure::usage("--limit goes with --history"));
        }
        let Some(state) = self.workspace.store().load()? else { return console::json(&()) };
        let runs = state.receipts().iter().filter(|receipt| receipt.source == Source::Tool);
        let mut newest: IndexMap<_, _> = runs.map(|run| ((&run.task_id, &run.kind), run)).collect();
        newest.retain(|_, run| run.outcome == RunOutcome::Passed);
        let coverages: Vec<_> = newest.values().map(|run| run.coverage()).collect();
        let survey = self.workspace.survey(&state, &coverages)?;
        let is_stale =
            |run: &&Receipt| survey.fingerprint(&run.coverage()) != run.workspace_fingerprint;
        let stale = newest.into_values().filter(is_stale);
        let counts = state.history_record(MemoryPromotion::Unknown).receipts;
        console::json(&Stats {
            goal_id: &state.goal().id,
            status: state.goal().status,
            receipts: counts.total,
            tool_receipts: counts.tool,
            by_kind: counts.by_kind,
            reruns: counts.reruns,
            stale: stale
                .map(|run| Stale {
                    scope: run.scope,
                    task_id: run.task_id.as_ref(),
                    kind: &run.kind,
                })
                .collect(),
            tasks: state.tasks().iter().map(dispatch).collect(),
        })
    }
}

fn dispatch(task: &Task) -> Dispatch<'_> {
    Dispatch {
        id: &task.id,
        status: task.status,
        route: task.route,
        effort: task.effort,
        effort_source: task.effort_source,
        effort_waiver: task.effort_waiver.as_deref(),
        kind: task.kind,
        model: task.model.as_deref(),
        model_source: task.model_source,
        design_waiver: task.design_waiver.as_deref(),
        model_host: task.model_host,
        effective_model: task.effective_model.as_deref(),
    }
}
