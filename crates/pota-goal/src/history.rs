//! What is remembered of a goal after its end. The format is that of Pota Harness 1.0.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{
    EvidencePolicy, GoalStatus, MemoryPromotion, Receipt, Route, Source, State, Task, TaskKind,
    TaskStatus, Timestamp,
};

words! {
    /// What wrote a history record.
    #[derive(Default)]
    RecordedBy {
        /// The command that ended the goal.
        #[default]
        Transition = "transition",
        /// The next start, which found the ended goal left behind.
        Start = "start",
    }
}

/// One ended goal, in figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HistoryRecord {
    pub(crate) schema_version: u64,
    /// Which goal.
    pub goal_id: String,
    /// Its plan.
    pub plan_id: Option<String>,
    /// The first 120 characters of its title.
    #[serde(default)]
    pub title: String,
    /// Completed or cancelled.
    pub status: GoalStatus,
    /// Where it was worked on.
    pub worktree_id: Option<String>,
    /// When it started.
    pub created_at: Option<Timestamp>,
    /// When it ended.
    pub ended_at: Timestamp,
    /// The time between.
    pub duration_ms: Option<u64>,
    /// How often it changed.
    #[serde(default)]
    pub revision: u64,
    /// What counted as evidence.
    #[serde(default)]
    pub evidence_policy: EvidencePolicy,
    /// Its tasks.
    #[serde(default)]
    pub tasks: TaskCounts,
    /// Its runs.
    #[serde(default)]
    pub receipts: ReceiptCounts,
    /// Its shortcuts.
    #[serde(default)]
    pub waivers: WaiverCounts,
    /// Tasks by the model asked for.
    #[serde(default)]
    pub models: BTreeMap<String, u64>,
    /// Tasks by the effort asked for.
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
    /// All of them.
    pub total: u64,
    /// Those completed.
    pub completed: u64,
    /// Those on the heavy route.
    pub heavy: u64,
    /// Those on the light route.
    pub light: u64,
    /// Those with an agent.
    pub delegated: u64,
    /// Design tasks.
    pub design: u64,
}

/// A goal's receipts, counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReceiptCounts {
    /// All of them.
    pub total: u64,
    /// Those that pota ran.
    pub tool: u64,
    /// Those that were not the first for their check.
    pub reruns: u64,
    /// All of them, by kind.
    pub by_kind: BTreeMap<String, u64>,
}

/// A goal's waivers, counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct WaiverCounts {
    /// Of the effort gate.
    pub effort: u64,
    /// Of the design gate.
    pub design: u64,
    /// Of every kind. Pota Harness 1.0 did not count this.
    pub total: Option<u64>,
}

impl State {
    /// The goal's figures so far.
    pub fn history_record(&self, memory_promotion: MemoryPromotion) -> HistoryRecord {
        let goal = &self.goal;
        let count =
            |holds: fn(&Task) -> bool| self.tasks.iter().filter(|task| holds(task)).count() as u64;
        let total = self.receipts.len() as u64;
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
                tool: self.receipts.iter().filter(|receipt| receipt.source == Source::Tool).count()
                    as u64,
                reruns: total
                    - self.receipts.iter().map(Receipt::key).collect::<HashSet<_>>().len() as u64,
                by_kind: tally(
                    self.receipts.iter().map(|receipt| receipt.kind.as_str().to_owned()),
                ),
            },
            waivers: WaiverCounts {
                effort: count(|task| task.effort_waiver.is_some()),
                design: count(|task| task.design_waiver.is_some()),
                total: Some(self.waivers().len() as u64),
            },
            models: tally(self.tasks.iter().filter_map(|task| task.model.clone())),
            efforts: tally(self.tasks.iter().filter_map(|task| Some(task.effort?.to_string()))),
            memory_promotion,
            recorded_by: RecordedBy::Transition,
        }
    }
}

fn tally(names: impl Iterator<Item = String>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}
