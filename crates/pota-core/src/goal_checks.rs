//! Runs a goal's checks, and records all of the runs in one write.

use std::collections::HashSet;
use std::time::Duration;

use camino::Utf8PathBuf;
use pota_check::{CheckExit, CheckResult, OutputLog, RunOptions};
use pota_config::CheckSpec;
use pota_exec::CancelToken;
use pota_fs::Dir;
use pota_goal::{Coverage, Facts, PlannedRun, Refusal, Run, RunOutcome, State, Timestamp};

use crate::checkpoints::{self, CheckpointKind, CheckpointRef};
use crate::error::Error;
use crate::msg;
use crate::scan::{TreeScan, digest_of};
use crate::workspace::{LOGS_FOLDER, Workspace};

/// This many logs are kept besides those of the runs that decide a check's status.
const SPARE_LOGS: usize = 100;

/// Follows a check while it runs. `()` follows nothing.
pub trait Observer {
    fn started(&mut self, _check: &CheckSpec) {}
    fn wrote(&mut self, _chunk: &[u8]) {}
    fn ended(&mut self) {}
}

impl Observer for () {}

/// How a front end wants checks to be run.
pub struct Execution<'a> {
    /// The time limit of each command.
    pub timeout: Duration,
    pub cancel: &'a CancelToken,
    pub observer: &'a mut dyn Observer,
}

/// What the caller hopes that the checks will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expectation {
    /// The first check that earns no pass ends the batch.
    Pass,
    /// The checks run in order to be seen failing, so a plain failure does not end the batch.
    Fail,
}

/// The commands to run for a goal.
pub(crate) struct Batch<'a> {
    pub(crate) state: &'a State,
    pub(crate) runs: Vec<PlannedRun>,
    pub(crate) expectation: Expectation,
    /// The reason given with `--amend`, which also lets a hollow check count.
    pub(crate) reason: Option<&'a str>,
}

/// One command that was run.
#[derive(Debug)]
pub(crate) struct FinishedRun {
    pub(crate) run: Run,
    pub(crate) result: CheckResult,
    /// The end of the output, which is safe to show.
    pub(crate) tail: String,
    pub(crate) log: Utf8PathBuf,
    /// The covered files that changed while the command ran.
    pub(crate) changed_during_run: Vec<String>,
    /// After a failure, the files that have changed since a check of this goal last passed.
    pub(crate) changed_since_pass: Vec<String>,
}

pub(crate) struct FinishedBatch {
    pub(crate) runs: Vec<FinishedRun>,
    /// The tree after the last run.
    pub(crate) scan: TreeScan,
    hollow_waivers: Vec<HollowWaiver>,
}

/// A command that counts as a check although it seems to prove nothing.
struct HollowWaiver {
    argv: Vec<String>,
    why: String,
    reason: String,
}

impl Batch<'_> {
    /// Refuses a hollow command that has no waiver and no reason for one.
    pub(crate) fn refuse_hollow_commands(&self) -> Result<(), Error> {
        for run in &self.runs {
            if self.reason.is_none()
                && !self.state.keeps_hollow(&run.argv)
                && let Some(why) = pota_check::hollow(&run.argv)
            {
                return Err(hollow_error(&run.argv, why).with_hint(msg!(hint_hollow)));
            }
        }
        Ok(())
    }

    /// Runs the commands in order. `scan` is the tree as it is now. The goal is not changed.
    pub(crate) fn run(
        &self,
        workspace: &Workspace,
        mut scan: TreeScan,
        execution: &mut Execution,
    ) -> Result<FinishedBatch, Error> {
        let coverages: Vec<_> = self.runs.iter().map(|run| run.coverage.clone()).collect();
        if coverages.iter().any(|coverage| !coverage.watch.is_empty()) {
            scan = workspace.scan_for(self.state, &coverages)?;
        }
        let logs = workspace.state_dir()?.create_child(LOGS_FOLDER)?;
        let mut runs = Vec::new();
        let mut hollow_waivers = Vec::new();
        for planned in &self.runs {
            let watcher = workspace.watch_changes(&scan)?;
            let mut finished = run_one(workspace, planned, &scan, &logs, execution)?;
            finished.run.expected_to_fail = self.expectation == Expectation::Fail;
            match workspace.scan_for(self.state, &coverages) {
                Ok(after) => {
                    finished.changed_during_run = after.changes_since(&scan, &planned.coverage);
                    let changed_back = after.changed_back(watcher, &planned.coverage);
                    finished.changed_during_run.extend(changed_back);
                    scan = after;
                }
                Err(error) if finished.run.outcome == RunOutcome::Passed => return Err(error),
                Err(error) => log::debug!("the check failed whatever the tree is like: {error}"),
            }
            let waiver = self.hollow_waiver(&finished);
            let may_be_hollow = waiver.is_some() || self.state.keeps_hollow(&planned.argv);
            hollow_waivers.extend(waiver);
            if finished.run.outcome == RunOutcome::Passed {
                if finished.result.no_tests_line.is_some() && !may_be_hollow {
                    finished.run.outcome = RunOutcome::NoTests;
                } else if execution.cancel.is_cancelled() {
                    finished.run.outcome = RunOutcome::Interrupted;
                } else if !finished.changed_during_run.is_empty() {
                    finished.run.outcome = RunOutcome::TreeChanged;
                } else {
                    save_manifest(workspace, &scan, &planned.coverage);
                }
            }
            let ends_batch = match finished.run.outcome {
                RunOutcome::Passed => false,
                RunOutcome::Failed => self.expectation == Expectation::Pass,
                _ => true,
            };
            if ends_batch {
                finished.changed_since_pass = changes_since_pass(workspace, self.state, &scan);
            }
            runs.push(finished);
            if ends_batch {
                break;
            }
        }
        let batch = FinishedBatch { runs, scan, hollow_waivers };
        batch.take_green_checkpoint(workspace, self.state);
        Ok(batch)
    }

    fn hollow_waiver(&self, finished: &FinishedRun) -> Option<HollowWaiver> {
        let reason = self.reason?.to_owned();
        let argv = &finished.run.order.argv;
        let why = match pota_check::hollow(argv) {
            Some(why) => why.to_string(),
            // A reason for replacing a command is not a reason for letting the new one run no test.
            None if finished.result.no_tests_line.is_some() && is_pinned(self.state, argv) => {
                msg!(hollow_no_tests).to_string()
            }
            None => return None,
        };
        Some(HollowWaiver { argv: argv.clone(), why, reason })
    }
}

impl FinishedBatch {
    /// The first run that earned no pass.
    pub(crate) fn first_failure(&self) -> Option<&FinishedRun> {
        self.runs.iter().find(|finished| finished.run.outcome != RunOutcome::Passed)
    }

    /// Whether the goal has anything to record. A mistyped program that is not pinned leaves no trace.
    pub(crate) fn has_news_for(&self, state: &State) -> bool {
        self.runs.iter().any(|finished| {
            finished.run.outcome != RunOutcome::NotStarted
                || is_pinned(state, &finished.run.order.argv)
        })
    }

    /// Stores the runs in the open goal that they were `planned_for`, and returns that goal.
    pub(crate) fn store(&self, workspace: &Workspace, planned_for: &State) -> Result<State, Error> {
        let state = if self.has_news_for(planned_for) {
            let record = |state: &mut State| self.record(state, planned_for, workspace.now());
            workspace.store().update(record)?.state
        } else {
            planned_for.clone()
        };
        clean_up(workspace, &state);
        Ok(state)
    }

    /// Adds the runs to `state`, which has to be the goal that they were `planned_for`.
    pub(crate) fn record(
        &self,
        state: &mut State,
        planned_for: &State,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        if state.goal().id != planned_for.goal().id {
            return Err(Refusal::Superseded);
        }
        let runs: Vec<_> = self.runs.iter().map(|finished| finished.run.clone()).collect();
        state.record(&runs, now)?;
        for waiver in &self.hollow_waivers {
            state.keep_hollow(&waiver.argv, &waiver.why, &waiver.reason, now)?;
        }
        Ok(())
    }

    fn take_green_checkpoint(&self, workspace: &Workspace, state: &State) {
        let (Some(last), None) = (self.runs.last(), self.first_failure()) else { return };
        let note = pota_text::clip(&pota_text::command_line(&last.run.order.argv), 200);
        let goal_id = Some(&state.goal().id);
        let kind = CheckpointKind::Green;
        if let Err(error) = checkpoints::take(workspace, &self.scan, kind, goal_id, Some(note)) {
            log::debug!("the pass counts although no checkpoint was taken: {error}");
        }
    }
}

pub(crate) fn hollow_error(argv: &[String], why: pota_check::Hollow) -> Error {
    let command = pota_text::clip(&pota_text::command_line(argv), 200);
    Error::failed(msg!(error_hollow, command, why = why.to_string()))
}

pub(crate) fn outcome_of(exit: &CheckExit) -> RunOutcome {
    match exit {
        CheckExit::Code(0) => RunOutcome::Passed,
        CheckExit::Code(_) | CheckExit::Signal(_) => RunOutcome::Failed,
        CheckExit::TimedOut => RunOutcome::TimedOut,
        CheckExit::Interrupted => RunOutcome::Interrupted,
        CheckExit::NotStarted(_) | CheckExit::ServiceFailed(_) => RunOutcome::NotStarted,
    }
}

/// Creates a log that is named after the present time.
pub fn create_log(folder: &Dir, now: Timestamp) -> Result<OutputLog, pota_fs::Error> {
    OutputLog::create(folder, &now.to_string().replace([':', '-'], ""))
}

/// Keeps the list of files behind a fingerprint, so that a stale pass can name what changed.
pub(crate) fn save_manifest(workspace: &Workspace, scan: &TreeScan, coverage: &Coverage) {
    if let Err(error) = workspace.tree().save_manifest(scan.manifest(), scan.digest(coverage)) {
        log::debug!("when this pass goes stale, the changed files cannot be named: {error}");
    }
}

/// Removes old logs, manifests and temporary files.
pub(crate) fn clean_up(workspace: &Workspace, state: &State) {
    let checks = state.checks(&Facts::default());
    let receipts: Vec<_> = checks.iter().filter_map(|check| check.receipt).collect();
    let remove_unused = || -> Result<(), Error> {
        let fingerprints = receipts.iter().filter_map(|run| run.workspace_fingerprint.as_ref());
        let fingerprints = fingerprints.chain(&state.goal().final_fingerprint);
        workspace.tree().prune_manifests(fingerprints.filter_map(digest_of))?;
        let dir = workspace.state_dir()?;
        let logs: HashSet<_> = receipts.iter().filter_map(|run| run.log.as_deref()).collect();
        dir.create_child(LOGS_FOLDER)?.prune(SPARE_LOGS, |name| logs.contains(name))?;
        // The time comes from the file system, whose clock may differ from this machine's.
        if let Some(now) = dir.modified(LOGS_FOLDER) {
            dir.remove_stale_temporaries(now - Duration::from_secs(3600))?;
        }
        Ok(())
    };
    if let Err(error) = remove_unused() {
        log::debug!("cleaning up is tried again after the next run: {error}");
    }
}

fn run_one(
    workspace: &Workspace,
    planned: &PlannedRun,
    scan: &TreeScan,
    logs: &Dir,
    execution: &mut Execution,
) -> Result<FinishedRun, Error> {
    let spec = CheckSpec::new(planned.targets[0].kind.as_str(), planned.argv.clone());
    let options = RunOptions {
        root: workspace.root(),
        environment: workspace.environment(),
        timeout: execution.timeout,
        cancel: execution.cancel,
    };
    let mut log = create_log(logs, workspace.now())?;
    execution.observer.started(&spec);
    let result = pota_check::run(&spec, options, &mut |chunk| {
        log.push(chunk);
        execution.observer.wrote(chunk);
    });
    execution.observer.ended();
    let output = log.close();

    let fingerprint = scan.fingerprint(&planned.coverage);
    let mut run = Run::new(planned.clone(), outcome_of(&result.exit), fingerprint, workspace.now());
    let log = logs.path().join(&output.name);
    run.exit_code = result.exit.code();
    run.duration = Some(result.duration);
    run.log = Some(output.name);
    run.output_digest = Some(output.digest);
    run.summary = Some(output.summary);
    Ok(FinishedRun {
        run,
        result,
        tail: output.tail,
        log,
        changed_during_run: Vec::new(),
        changed_since_pass: Vec::new(),
    })
}

fn is_pinned(state: &State, argv: &[String]) -> bool {
    state.checks(&Facts::default()).iter().any(|check| check.argv == Some(argv))
}

fn changes_since_pass(workspace: &Workspace, state: &State, scan: &TreeScan) -> Vec<String> {
    match checkpoints::find(workspace, CheckpointRef::Green) {
        Ok((green, old_tree)) if green.goal_id.as_ref() == Some(&state.goal().id) => {
            scan.manifest().changes_since(&old_tree, &Default::default())
        }
        Ok(_) => Vec::new(),
        Err(error) => {
            log::debug!("the failure is shown without the files that changed before it: {error}");
            Vec::new()
        }
    }
}
