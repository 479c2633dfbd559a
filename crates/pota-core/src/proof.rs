//! All that speaks for a goal, as `pota report --format json` prints it.

use std::collections::HashMap;

use pota_goal::{
    ChangedFile, CheckKind, CheckStatus, Effort, GoalId, GoalStatus, Receipt, RunOutcome, Source,
    State, TaskId, TaskStatus, Timestamp, Verdict, Waiver,
};
use serde::Serialize;

use crate::audit::{self, FindingWithWaiver};
use crate::{Error, LOGS_FOLDER, Workspace, facts};

const OUTPUT_SHOWN: usize = 4000;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof<'a> {
    schema_version: u32,
    pub verdict: Verdict,
    pub id: &'a GoalId,
    pub title: &'a str,
    pub status: GoalStatus,
    pub plan_id: Option<&'a str>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub tasks: Vec<TaskProof<'a>>,
    pub checks: Vec<CheckProof<'a>>,
    /// Every run, oldest first. One that was for several checks is there once.
    pub runs: Vec<RunProof<'a>>,
    /// `false` if the goal has no baseline, so that nothing is known of its files and findings.
    pub audited: bool,
    pub file_count: usize,
    pub files: Vec<ChangedFile>,
    pub findings: Vec<FindingWithWaiver>,
    pub waivers: Vec<Waiver>,
    /// The agents that `pota run` started.
    pub dispatches: &'a [pota_goal::AgentRun],
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskProof<'a> {
    pub id: &'a TaskId,
    pub title: &'a str,
    pub status: TaskStatus,
    pub depends_on: &'a [TaskId],
    pub model: Option<&'a str>,
    pub effective_model: Option<&'a str>,
    pub effort: Option<Effort>,
    pub dispatch_observed: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckProof<'a> {
    pub task_id: Option<&'a TaskId>,
    pub kind: &'a CheckKind,
    pub argv: Option<&'a [String]>,
    pub status: CheckStatus,
    pub outcome: Option<RunOutcome>,
    /// Whether the agent only said that it passed.
    pub declared: bool,
    pub duration_ms: Option<u64>,
    /// The same command failed, and later passed.
    pub red_then_green: bool,
    /// The end of it, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunProof<'a> {
    pub task_id: Option<&'a TaskId>,
    pub argv: &'a [String],
    pub outcome: RunOutcome,
    pub expected_to_fail: bool,
    pub ended_at: Timestamp,
    pub duration_ms: u64,
}

impl Workspace {
    /// A completed goal is shown with the changes that it was completed with.
    pub fn proof<'a>(&self, state: &'a State, shows_output: bool) -> Result<Proof<'a>, Error> {
        let goal = state.goal();
        let survey = if goal.status == GoalStatus::Cancelled {
            None
        } else {
            Some(self.scan_for(state, &[])?)
        };
        let facts = facts(state, survey.as_ref());
        let review = if goal.status == GoalStatus::Completed {
            state.review().cloned()
        } else {
            match &survey {
                Some(scan) => audit::audit_goal(self, state, scan)?,
                None => None,
            }
        };
        let mut red = HashMap::<_, Vec<_>>::new();
        for run in state.receipts().iter().filter(|run| run.outcome == RunOutcome::Failed) {
            red.entry((run.task_id.as_ref(), &run.kind)).or_default().push(run);
        }
        let checks = state.checks(&facts).into_iter().map(|check| {
            let pass = check.receipt.filter(|run| run.outcome == RunOutcome::Passed);
            // On the same files, a failure and a pass show only that the check is flaky.
            let mends = |failure: &&Receipt| {
                pass.is_some_and(|pass| {
                    pass.argv == failure.argv
                        && pass.workspace_fingerprint != failure.workspace_fingerprint
                })
            };
            CheckProof {
                task_id: check.task,
                kind: check.kind,
                argv: check.argv,
                status: check.standing,
                outcome: check.receipt.map(|run| run.outcome),
                declared: check.receipt.is_some_and(|run| run.source == Source::Declared),
                duration_ms: check.receipt.and_then(|run| run.duration_ms),
                red_then_green: red
                    .get(&(check.task, check.kind))
                    .is_some_and(|failures| failures.iter().any(mends)),
                output: check.receipt.filter(|_| shows_output).and_then(|run| self.output_of(run)),
            }
        });
        let mut receipts: Vec<_> =
            state.receipts().iter().filter(|run| run.source == Source::Tool).collect();
        receipts.dedup_by(|a, b| (a.timestamp, &a.log, &a.argv) == (b.timestamp, &b.log, &b.argv));
        let runs = receipts.into_iter().map(|run| RunProof {
            task_id: run.task_id.as_ref(),
            argv: run.argv.as_deref().unwrap_or_default(),
            outcome: run.outcome,
            expected_to_fail: run.expected_to_fail,
            ended_at: run.timestamp,
            duration_ms: run.duration_ms.unwrap_or(0),
        });
        let tasks = state.tasks().iter().map(|task| TaskProof {
            id: &task.id,
            title: &task.title,
            status: task.status,
            depends_on: &task.depends_on,
            model: task.model.as_deref(),
            effective_model: task.effective_model.as_deref(),
            effort: task.effort,
            dispatch_observed: task.dispatch_observed,
        });
        let (audited, review, waivers) =
            (review.is_some(), review.unwrap_or_default(), state.waivers());
        let findings = review.findings.into_iter().map(|finding| {
            let waiver = waivers.iter().find(|waiver| waiver.subject.as_ref() == Some(&finding.id));
            FindingWithWaiver { waiver: waiver.map(|waiver| waiver.reason.clone()), finding }
        });
        Ok(Proof {
            schema_version: 1,
            verdict: state.verdict(&facts),
            id: &goal.id,
            title: &goal.title,
            status: goal.status,
            plan_id: goal.plan_id.as_deref(),
            started_at: goal.created_at,
            ended_at: goal.status_since.filter(|_| goal.status.has_ended()),
            tasks: tasks.collect(),
            checks: checks.collect(),
            runs: runs.collect(),
            audited,
            file_count: review.file_count,
            files: review.files,
            findings: findings.collect(),
            dispatches: state.dispatches(),
            waivers,
        })
    }

    /// The end of a run's log, safe to show.
    fn output_of(&self, run: &Receipt) -> Option<String> {
        let name = run.log.as_deref().filter(|name| !name.contains('/'))?;
        let bytes = self
            .existing_state_dir()
            .ok()??
            .child(LOGS_FOLDER)
            .ok()??
            .read(name, 16 << 20)
            .ok()??;
        let text = pota_text::block(&String::from_utf8_lossy(
            &bytes[bytes.len().saturating_sub(OUTPUT_SHOWN)..],
        ));
        Some(text.trim_end().to_owned()).filter(|text| !text.is_empty())
    }
}
