//! Writes runs, and the agent's word for runs, into the record.

use std::collections::HashMap;
use std::time::Duration;

use crate::format::Unknown;
use crate::state::stated;
use crate::{
    CheckKind, Fingerprint, PlannedRun, Receipt, Refusal, RunOutcome, Scope, Source, State, Target,
    TaskId, Timestamp, Waiver, WaiverKind,
};

/// What came of an [`PlannedRun`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// What was run.
    pub order: PlannedRun,
    /// How it ended.
    pub outcome: RunOutcome,
    /// The order's coverage, taken before the command started.
    pub fingerprint: Fingerprint,
    /// When it ended.
    pub ended_at: Timestamp,
    /// `None` if the command did not exit by itself.
    pub exit_code: Option<i32>,
    /// How long it ran.
    pub duration: Option<Duration>,
    /// A digest of all of its output.
    pub output_digest: Option<String>,
    /// The size of its output.
    pub summary: Option<String>,
    /// The name of the file that holds its output.
    pub log: Option<String>,
    /// Whether it was run in order to see it fail.
    pub expected_to_fail: bool,
}

impl Run {
    /// A run with nothing known of its output. A pass has exit code 0.
    pub fn new(
        order: PlannedRun,
        outcome: RunOutcome,
        fingerprint: Fingerprint,
        ended_at: Timestamp,
    ) -> Self {
        let exit_code = (outcome == RunOutcome::Passed).then_some(0);
        Self {
            order,
            outcome,
            fingerprint,
            ended_at,
            exit_code,
            duration: None,
            output_digest: None,
            summary: None,
            log: None,
            expected_to_fail: false,
        }
    }
}

/// The agent's word that a check passed. It counts only under [`crate::EvidencePolicy::Declared`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// `None` for a final check.
    pub task: Option<TaskId>,
    /// Which check.
    pub kind: CheckKind,
    /// What the agent says it ran.
    pub command: String,
    /// When. `None` means now.
    pub timestamp: Option<Timestamp>,
}

impl Declaration {
    /// A pass, just now.
    pub fn new(task: Option<TaskId>, kind: CheckKind, command: impl Into<String>) -> Self {
        Self { task, kind, command: command.into(), timestamp: None }
    }
}

impl State {
    /// Adds a receipt for each target of each run, and pins the commands.
    ///
    /// Refuses if, since the order was made, the goal was replaced or the check removed or pinned
    /// otherwise. A pass is also refused if its task's status, agent or scope has changed.
    pub fn record(&mut self, runs: &[Run], now: Timestamp) -> Result<(), Refusal> {
        let positions: HashMap<_, _> =
            self.tasks.iter().enumerate().map(|(index, task)| (task.id.clone(), index)).collect();
        self.change(now, |state| {
            for run in runs {
                let order = &run.order;
                if order.goal != state.goal.id || order.targets.len() != order.premises.len() {
                    return Err(Refusal::Superseded);
                }
                for (target, then) in order.targets.iter().zip(&order.premises) {
                    let index = target
                        .task
                        .as_ref()
                        .map(|id| positions.get(id).ok_or(Refusal::Superseded))
                        .transpose()?;
                    let present =
                        state.premise(index.map(|&index| &state.tasks[index]), &target.kind);
                    let was_repinned = present.pinned != then.pinned
                        && present.pinned.as_ref() != Some(&order.argv);
                    if was_repinned
                        || (run.outcome == RunOutcome::Passed && present.task != then.task)
                    {
                        return Err(Refusal::Superseded);
                    }
                    // A mistyped program must not become the pinned check.
                    if run.outcome == RunOutcome::NotStarted
                        && present.pinned.as_ref() != Some(&order.argv)
                    {
                        continue;
                    }
                    state.pin(index.copied(), target, order, now)?;
                    state.receipts.push(state.receipt_of(run, target));
                }
            }
            Ok(())
        })
    }

    /// Adds a receipt on the agent's word.
    pub fn declare(&mut self, declaration: &Declaration, now: Timestamp) -> Result<(), Refusal> {
        let command = stated("the command", &declaration.command)?;
        if let Some(word) = placeholder(&command) {
            return Err(Refusal::Placeholder { word: word.to_owned() });
        }
        declaration.task.iter().try_for_each(|id| self.started_task(id).map(drop))?;
        let target = Target::new(declaration.task.as_ref(), &declaration.kind);
        self.change(now, |state| {
            state.receipts.push(state.declared_receipt(
                &target,
                command,
                declaration.timestamp.unwrap_or(now),
            ));
            Ok(())
        })
    }

    fn pin(
        &mut self,
        task: Option<usize>,
        target: &Target,
        order: &PlannedRun,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        let pins = match task {
            Some(index) => {
                self.tasks[index].updated_at = now;
                &mut self.tasks[index].checks
            }
            None => &mut self.goal.checks,
        };
        let Some(pinned) = pins
            .insert(target.kind.clone(), order.argv.clone())
            .filter(|pinned| *pinned != order.argv)
        else {
            return Ok(());
        };
        let (from, to) = (pota_text::command_line(&pinned), pota_text::command_line(&order.argv));
        self.waivers.push(Waiver {
            kind: WaiverKind::Amend,
            subject: None,
            task_id: target.task.clone(),
            detail: format!("{} changed from `{from}` to `{to}`", target.kind),
            reason: order
                .amend
                .clone()
                .ok_or_else(|| Refusal::Pinned { target: target.clone(), pinned })?,
            at: now,
        });
        Ok(())
    }

    fn receipt_of(&self, run: &Run, target: &Target) -> Receipt {
        let PlannedRun { argv, coverage, .. } = &run.order;
        let quoted: Vec<_> = argv
            .iter()
            .map(|argument| serde_json::Value::from(argument.as_str()).to_string())
            .collect();
        Receipt {
            exit_code: run.exit_code,
            source: Source::Tool,
            argv: Some(argv.clone()),
            output_digest: run.output_digest.clone(),
            summary: run.summary.clone(),
            workspace_fingerprint: Some(run.fingerprint.clone()),
            watch_paths: Some(coverage.watch.iter().map(|path| path.as_str().to_owned()).collect()),
            scope_paths: coverage.scope.clone(),
            outcome: run.outcome,
            duration_ms: run.duration.map(|duration| duration.as_millis() as u64),
            log: run.log.clone(),
            expected_to_fail: run.expected_to_fail,
            ..self.declared_receipt(target, quoted.join(" "), run.ended_at)
        }
    }

    fn declared_receipt(&self, target: &Target, command: String, timestamp: Timestamp) -> Receipt {
        // Derived, so that the crate needs no source of randomness.
        let seed = format!("{}/{}/{}", self.goal.id, self.revision, self.receipts.len());
        let mut bytes = [0; 16];
        blake3::Hasher::new().update(seed.as_bytes()).finalize_xof().fill(&mut bytes);
        Receipt {
            id: format!("receipt-{}", uuid::Builder::from_random_bytes(bytes).into_uuid()),
            scope: if target.task.is_some() { Scope::Task } else { Scope::Goal },
            kind: target.kind.clone(),
            task_id: target.task.clone(),
            goal_id: self.goal.id.clone(),
            plan_id: self.goal.plan_id.clone(),
            command,
            exit_code: Some(0),
            timestamp,
            source: Source::Declared,
            argv: None,
            output_digest: None,
            summary: None,
            workspace_fingerprint: None,
            watch_paths: None,
            scope_paths: None,
            outcome: RunOutcome::Passed,
            duration_ms: None,
            log: None,
            expected_to_fail: false,
            unknown: Unknown::new(),
        }
    }
}

/// A word by which the text admits that nothing was run. Flags and file names do not count.
fn placeholder(command: &str) -> Option<&'static str> {
    const WORDS: [&str; 13] = [
        "skip",
        "skipped",
        "todo",
        "tbd",
        "na",
        "n/a",
        "placeholder",
        "not run",
        "not-run",
        "notrun",
        "not applicable",
        "not-applicable",
        "notapplicable",
    ];
    let words = command
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| c != '-' && c.is_ascii_punctuation()));
    let text = format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase());
    WORDS.into_iter().find(|word| text.contains(&format!(" {word} ")))
}
