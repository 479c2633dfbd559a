//! `pota goal stats --history`: figures for the ended goals of a repository.

use pota_goal::{GoalStatus, HistoryRecord, MemoryPromotion, Timestamp};
use serde::Serialize;

use super::change;
use crate::error::Error;
use crate::workspace::Workspace;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HistorySummary {
    schema_version: u32,
    scope: &'static str,
    goals: usize,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[allow(clippy::large_enum_variant)] // Only one value is ever made.
enum Figures {
    None {
        #[serde(skip_serializing_if = "Option::is_none")]
        skipped_lines: Option<usize>,
    },
    Some {
        completed: usize,
        cancelled: usize,
        skipped_lines: usize,
        window: Window,
        duration_ms: Durations,
        tasks: Tasks,
        receipts: Receipts,
        waivers: Waivers,
        memory_promotion: Promotions,
        trend: Option<Trend>,
        recent: Vec<RecentGoal>,
    },
}

#[derive(Serialize)]
struct Window {
    from: Timestamp,
    to: Timestamp,
}

#[derive(Serialize)]
struct Durations {
    median: u64,
    p90: u64,
}

#[derive(Serialize)]
struct Tasks {
    total: u64,
    median: u64,
    heavy: u64,
    light: u64,
    delegated: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Receipts {
    total: u64,
    tool: u64,
    reruns: u64,
    rerun_rate: serde_json::Number,
    median: u64,
}

#[derive(Serialize)]
struct Waivers {
    effort: u64,
    design: u64,
}

#[derive(Serialize)]
struct Promotions {
    note: u64,
    none: u64,
    missing: u64,
    unknown: u64,
}

#[derive(Serialize)]
struct Trend {
    older: Half,
    newer: Half,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Half {
    goals: usize,
    duration_ms_median: u64,
    receipts_median: u64,
    rerun_rate: serde_json::Number,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RecentGoal {
    goal_id: String,
    plan_id: Option<String>,
    status: GoalStatus,
    ended_at: Timestamp,
    duration_ms: Option<u64>,
    tasks: u64,
    receipts: u64,
    reruns: u64,
    memory_promotion: MemoryPromotion,
}

#[derive(Clone, Copy)]
struct Goals<'a>(&'a [&'a HistoryRecord]);

/// With a `limit`, only that many of the newest goals count.
pub fn history(workspace: &Workspace, limit: Option<usize>) -> Result<HistorySummary, Error> {
    let history = change::for_anyone(workspace, || Ok(workspace.store().history()?))?;
    let skipped = limit.map_or(0, |limit| history.records.len().saturating_sub(limit));
    let records: Vec<_> = history.records[skipped..].iter().collect();
    let figures = figures(&records, history.skipped_lines);
    Ok(HistorySummary { schema_version: 1, scope: "repository", goals: records.len(), figures })
}

fn figures(records: &[&HistoryRecord], skipped_lines: usize) -> Figures {
    let Some((first, last)) = records.first().zip(records.last()) else {
        return Figures::None { skipped_lines: Some(skipped_lines).filter(|lines| *lines > 0) };
    };
    let completed: Vec<_> =
        records.iter().copied().filter(|record| record.status == GoalStatus::Completed).collect();
    let all = Goals(records);
    let done = Goals(&completed);
    let (older, newer) = completed.split_at(completed.len() / 2);
    let promoted = |promotion| all.sum(|record| (record.memory_promotion == promotion).into());
    let durations = done.sorted(|record| record.duration_ms);
    Figures::Some {
        completed: completed.len(),
        cancelled: records.len() - completed.len(),
        skipped_lines,
        window: Window { from: first.ended_at, to: last.ended_at },
        duration_ms: Durations {
            median: done.median(|record| record.duration_ms),
            p90: durations
                .get((durations.len() * 9).div_ceil(10).saturating_sub(1))
                .copied()
                .unwrap_or_default(),
        },
        tasks: Tasks {
            total: done.sum(|record| record.tasks.total),
            median: done.median(|record| Some(record.tasks.total)),
            heavy: done.sum(|record| record.tasks.heavy),
            light: done.sum(|record| record.tasks.light),
            delegated: done.sum(|record| record.tasks.delegated),
        },
        receipts: Receipts {
            total: done.sum(|record| record.receipts.total),
            tool: done.sum(|record| record.receipts.tool),
            reruns: done.sum(|record| record.receipts.reruns),
            rerun_rate: done.rerun_rate(),
            median: done.median(|record| Some(record.receipts.total)),
        },
        waivers: Waivers {
            effort: all.sum(|record| record.waivers.effort),
            design: all.sum(|record| record.waivers.design),
        },
        memory_promotion: Promotions {
            note: promoted(MemoryPromotion::Note),
            none: promoted(MemoryPromotion::None),
            missing: promoted(MemoryPromotion::Missing),
            unknown: promoted(MemoryPromotion::Unknown),
        },
        trend: (completed.len() >= 4)
            .then(|| Trend { older: Goals(older).half(), newer: Goals(newer).half() }),
        recent: records.iter().rev().take(5).map(|record| recent(record)).collect(),
    }
}

impl Goals<'_> {
    fn sum(self, figure: impl Fn(&HistoryRecord) -> u64) -> u64 {
        self.0.iter().fold(0, |sum, record| sum.saturating_add(figure(record)))
    }

    fn sorted(self, figure: impl Fn(&HistoryRecord) -> Option<u64>) -> Vec<u64> {
        let mut figures: Vec<_> = self.0.iter().filter_map(|record| figure(record)).collect();
        figures.sort_unstable();
        figures
    }

    /// For an even number of goals this is the mean of the middle two, rounded up.
    fn median(self, figure: impl Fn(&HistoryRecord) -> Option<u64>) -> u64 {
        let figures = self.sorted(figure);
        let middle =
            figures.get(figures.len().saturating_sub(1) / 2).zip(figures.get(figures.len() / 2));
        middle.map_or(0, |(low, high)| low + (high - low).div_ceil(2))
    }

    /// The rate has three decimals, and zero is written as `0`, as in Pota Harness 1.0.
    fn rerun_rate(self) -> serde_json::Number {
        let reruns = self.sum(|record| record.receipts.reruns);
        let total = self.sum(|record| record.receipts.total);
        let rate = (reruns as f64 / total as f64 * 1000.0).round() / 1000.0;
        serde_json::Number::from_f64(rate).filter(|_| rate != 0.0).unwrap_or(0.into())
    }

    fn half(self) -> Half {
        Half {
            goals: self.0.len(),
            duration_ms_median: self.median(|record| record.duration_ms),
            receipts_median: self.median(|record| Some(record.receipts.total)),
            rerun_rate: self.rerun_rate(),
        }
    }
}

fn recent(record: &HistoryRecord) -> RecentGoal {
    RecentGoal {
        goal_id: record.goal_id.clone(),
        plan_id: record.plan_id.clone(),
        status: record.status,
        ended_at: record.ended_at,
        duration_ms: record.duration_ms,
        tasks: record.tasks.total,
        receipts: record.receipts.total,
        reruns: record.receipts.reruns,
        memory_promotion: record.memory_promotion,
    }
}
