//! Where a goal stands, as `pota status --json` prints it.

use std::collections::{BTreeSet, HashMap};

use camino::Utf8PathBuf;
use pota_goal::{
    Check, CheckKind, CheckStatus, Coverage, Fingerprint, GoalId, GoalStatus, RunOutcome, State,
    TaskId, TaskStatus, Timestamp, TreePath, Verdict, Waiver,
};
use pota_tree::ManifestHistory;
use serde::Serialize;

use crate::output_log::LOGS;
use crate::survey::selection;
use crate::{TreeScan, Workspace, command_for};

/// Of one check. The report as a whole names every one.
const STALE_PATHS_SHOWN: usize = 20;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    schema_version: u32,
    pub verdict: Verdict,
    pub goal: Option<GoalReport<'a>>,
    pub tasks: Vec<TaskReport<'a>>,
    pub stale_paths: BTreeSet<String>,
    pub waivers: Vec<Waiver>,
    pub next: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GoalReport<'a> {
    pub id: &'a GoalId,
    pub title: &'a str,
    pub status: GoalStatus,
    /// Why it is paused or blocked.
    pub reason: Option<&'a str>,
    pub plan_id: Option<&'a str>,
    pub owner_session_id: Option<&'a str>,
    pub checks: Vec<CheckReport<'a>>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskReport<'a> {
    pub id: &'a TaskId,
    pub title: &'a str,
    pub status: TaskStatus,
    pub depends_on: &'a [TaskId],
    pub write_scope: Option<&'a [TreePath]>,
    pub assigned_agent_id: Option<&'a str>,
    pub blocker: Option<&'a str>,
    pub checks: Vec<CheckReport<'a>>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckReport<'a> {
    pub kind: &'a CheckKind,
    pub status: CheckStatus,
    pub argv: Option<&'a [String]>,
    pub outcome: Option<RunOutcome>,
    pub exit_code: Option<i32>,
    pub timestamp: Option<Timestamp>,
    pub duration_ms: Option<u64>,
    pub log: Option<Utf8PathBuf>,
    pub stale_paths: Vec<String>,
    pub stale_path_count: usize,
}

impl Default for Report<'_> {
    fn default() -> Self {
        Self {
            schema_version: 1,
            verdict: Verdict::None,
            goal: None,
            tasks: Vec::new(),
            stale_paths: BTreeSet::new(),
            waivers: Vec::new(),
            next: None,
        }
    }
}

impl Workspace {
    pub fn report<'a>(&self, state: &'a State, survey: &TreeScan) -> Report<'a> {
        let (facts, goal) = (survey.facts(state), state.goal());
        let verdict = state.verdict(&facts);
        if verdict == Verdict::None {
            return Report::default();
        }
        let recall = survey.manifest.as_ref().map(|manifest| self.tree.manifest_history(manifest));
        let mut staleness = Staleness { recall, known: HashMap::new(), all: BTreeSet::new() };
        if let Some(fingerprint) =
            goal.final_fingerprint.as_ref().filter(|_| verdict == Verdict::Stale)
        {
            staleness.since(fingerprint, Coverage::default());
        }
        let logs = self.store().path().join(LOGS);
        let mut checks: HashMap<_, Vec<_>> = HashMap::new();
        for check in state.checks(&facts) {
            checks.entry(check.task).or_default().push(describe(check, &logs, &mut staleness));
        }
        let tasks = state.tasks().iter().map(|task| TaskReport {
            id: &task.id,
            title: &task.title,
            status: task.status,
            depends_on: &task.depends_on,
            write_scope: task.write_scope.as_deref(),
            assigned_agent_id: task.assigned_agent_id.as_deref(),
            blocker: task.blocker.as_deref(),
            checks: checks.remove(&Some(&task.id)).unwrap_or_default(),
        });
        let tasks = tasks.collect();
        let goal = GoalReport {
            id: &goal.id,
            title: &goal.title,
            status: goal.status,
            reason: goal.blocker.as_deref().or(goal.reason.as_deref()),
            plan_id: goal.plan_id.as_deref(),
            owner_session_id: goal.owner_session_id.as_deref(),
            checks: checks.remove(&None).unwrap_or_default(),
        };
        Report {
            verdict,
            goal: Some(goal),
            tasks,
            stale_paths: staleness.all,
            waivers: state.waivers(),
            next: state
                .next_step(&facts)
                .map(command_for)
                .or((verdict == Verdict::Stale).then(|| "pota goal recheck".to_owned())),
            ..Report::default()
        }
    }
}

impl<'a> Report<'a> {
    /// The checks of one task, or the final ones.
    pub fn checks_of(&self, task: Option<&TaskId>) -> &[CheckReport<'a>] {
        let checks = match task {
            Some(id) => self.tasks.iter().find(|task| task.id == id).map(|task| &task.checks),
            None => self.goal.as_ref().map(|goal| &goal.checks),
        };
        checks.map_or(&[], Vec::as_slice)
    }
}

impl CheckReport<'_> {
    /// The first few changed files, each clipped to `limit` bytes, and a count of the rest.
    pub fn changed(&self, shown: usize, limit: usize) -> Option<String> {
        let first = &self.stale_paths[..shown.min(self.stale_paths.len())];
        let names = pota_text::names(first, shown, limit);
        match self.stale_path_count - first.len() {
            _ if first.is_empty() => None,
            0 => Some(names),
            rest => Some(format!("{names} and {rest} more")),
        }
    }
}

struct Staleness<'a> {
    recall: Option<ManifestHistory<'a>>,
    known: HashMap<(Fingerprint, Coverage), (Vec<String>, usize)>,
    all: BTreeSet<String>,
}

impl Staleness<'_> {
    /// The first paths that have changed, and their number. Nothing is known of a receipt of 1.0.
    fn since(&mut self, fingerprint: &Fingerprint, coverage: Coverage) -> (Vec<String>, usize) {
        let look_up = |(_, coverage): &(Fingerprint, Coverage)| {
            let recall = self.recall.as_mut().zip(fingerprint.as_str().parse().ok());
            let paths = recall
                .and_then(|(recall, digest)| recall.changes_since(digest, &selection(coverage)));
            let paths = paths.unwrap_or_default();
            let first = (paths.iter().take(STALE_PATHS_SHOWN).cloned().collect(), paths.len());
            self.all.extend(paths);
            first
        };
        self.known.entry((fingerprint.clone(), coverage)).or_insert_with_key(look_up).clone()
    }
}

fn describe<'a>(
    check: Check<'a>,
    logs: &Utf8PathBuf,
    staleness: &mut Staleness,
) -> CheckReport<'a> {
    let receipt = check.receipt;
    let stale = receipt.filter(|_| check.standing == CheckStatus::Stale);
    let changes = stale
        .and_then(|run| Some(staleness.since(run.workspace_fingerprint.as_ref()?, run.coverage())));
    let (stale_paths, stale_path_count) = changes.unwrap_or_default();
    CheckReport {
        kind: check.kind,
        status: check.standing,
        argv: check.argv,
        outcome: receipt.map(|run| run.outcome),
        exit_code: receipt.and_then(|run| run.exit_code),
        timestamp: receipt.map(|run| run.timestamp),
        duration_ms: receipt.and_then(|run| run.duration_ms),
        log: receipt
            .and_then(|run| run.log.as_ref())
            .filter(|name| !name.contains('/'))
            .map(|name| logs.join(name)),
        stale_paths,
        stale_path_count,
    }
}
