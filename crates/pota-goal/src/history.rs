//! The statistics that are kept of a goal after it ends, in the format of Pota Harness 1.0.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{
    EvidencePolicy, GoalStatus, MemoryPromotion, Receipt, Route, Source, State, Task, TaskKind,
    TaskStatus, Timestamp,
};

string_enum! {
    /// What wrote a history record.
    #[derive(Default)]
    RecordedBy {
        /// The command that ended the goal.
        #[default]
        Transition = "transition",
        /// The start of the next goal, which found that the ended goal had not been archived.
        Start = "start",
    }
}

/// The statistics of one goal that has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HistoryRecord {
    pub(crate) schema_version: u64,
    /// The id of the goal.
    pub goal_id: String,
    /// The name of its plan.
    pub plan_id: Option<String>,
    /// The first 120 characters of its title.
    #[serde(default)]
    pub title: String,
    /// Whether it was completed or cancelled.
    pub status: GoalStatus,
    /// The id of the worktree that it belonged to.
    pub worktree_id: Option<String>,
    /// When it started.
    pub created_at: Option<Timestamp>,
    /// When it ended.
    pub ended_at: Timestamp,
    /// The milliseconds from its start to its end.
    pub duration_ms: Option<u64>,
    /// How often it changed.
    #[serde(default)]
    pub revision: u64,
    /// What counted as evidence.
    #[serde(default)]
    pub evidence_policy: EvidencePolicy,
    /// How many tasks it had.
    #[serde(default)]
    pub tasks: TaskCounts,
    /// How many runs of checks it had.
    #[serde(default)]
    pub receipts: ReceiptCounts,
    /// How many waivers it had.
    #[serde(default)]
    pub waivers: WaiverCounts,
    /// The number of tasks for each model that was requested.
    #[serde(default)]
    pub models: BTreeMap<String, u64>,
    /// The number of tasks for each effort that was requested.
    #[serde(default)]
    pub efforts: BTreeMap<String, u64>,
    /// What its plan said should be remembered.
    #[serde(default)]
    pub memory_promotion: MemoryPromotion,
    /// What wrote this record.
    #[serde(default)]
    pub recorded_by: RecordedBy,
}

/// A goal's tasks, counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct TaskCounts {
    /// The number of tasks.
    pub total: u64,
    /// The number of completed tasks.
    pub completed: u64,
    /// The number of tasks on the heavy route.
    pub heavy: u64,
    /// The number of tasks on the light route.
    pub light: u64,
    /// The number of tasks that were assigned to an agent.
    pub delegated: u64,
    /// The number of design tasks.
    pub design: u64,
}

/// A goal's receipts, counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReceiptCounts {
    /// The number of receipts.
    pub total: u64,
    /// The number of receipts for commands that pota ran.
    pub tool: u64,
    /// The number of receipts that were not the first for their check.
    pub reruns: u64,
    /// The number of receipts for each kind of check.
    pub by_kind: BTreeMap<String, u64>,
}

/// A goal's waivers, counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct WaiverCounts {
    /// The number of waivers of the effort gate.
    pub effort: u64,
    /// The number of waivers of the design gate.
    pub design: u64,
    /// The number of waivers of every kind. Pota Harness 1.0 did not count this.
    pub total: Option<u64>,
}

impl State {
    /// The goal's statistics so far.
    pub fn history_record(&self, memory_promotion: MemoryPromotion) -> HistoryRecord {
        let goal = &self.goal;
        let count =
            |holds: fn(&Task) -> bool| self.tasks.iter().filter(|task| holds(task)).count() as u64;
        let total = self.receipts.len() as u64;
        let run_by_pota = self.receipts.iter().filter(|receipt| receipt.source == Source::Tool);
        let distinct_checks: HashSet<_> = self.receipts.iter().map(Receipt::key).collect();
        HistoryRecord {
            schema_version: 1,
            goal_id: goal.id.as_str().to_owned(),
            plan_id: goal.plan_id.clone(),
            title: goal.title.chars().take(120).collect(),
            status: goal.status,
            worktree_id: goal.worktree_id.clone(),
            created_at: Some(goal.created_at),
            ended_at: goal.updated_at,
            duration_ms: Some(goal.updated_at.since(goal.created_at).as_millis() as u64),
            revision: self.revision,
            evidence_policy: goal.evidence_policy,
            tasks: TaskCounts {
                total: self.tasks.len() as u64,
                completed: count(|task| task.status == TaskStatus::Completed),
                heavy: count(|task| task.route == Some(Route::Heavy)),
                light: count(|task| task.route == Some(Route::Light)),
                delegated: count(|task| task.assigned_agent_id.is_some()),
                design: count(|task| task.kind == Some(TaskKind::Design)),
            },
            receipts: ReceiptCounts {
                total,
                tool: run_by_pota.count() as u64,
                reruns: total - distinct_checks.len() as u64,
                by_kind: count_by_name(
                    self.receipts.iter().map(|receipt| receipt.kind.as_str().to_owned()),
                ),
            },
            waivers: WaiverCounts {
                effort: count(|task| task.effort_waiver.is_some()),
                design: count(|task| task.design_waiver.is_some()),
                total: Some(self.waivers().len() as u64),
            },
            models: count_by_name(self.tasks.iter().filter_map(|task| task.model.clone())),
            efforts: count_by_name(
                self.tasks.iter().filter_map(|task| Some(task.effort?.to_string())),
            ),
            memory_promotion,
            recorded_by: RecordedBy::Transition,
        }
    }
}

fn count_by_name(names: impl Iterator<Item = String>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts
}
