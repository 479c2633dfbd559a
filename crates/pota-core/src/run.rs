//! Runs the checks that are due, and records all of them in one write.

use std::time::{Duration, Instant, SystemTime};

use camino::Utf8PathBuf;
use pota_audit::TestCounter;
use pota_exec::{StartError, Supervisor, Termination};
use pota_fs::Dir;
use pota_goal::{
    AuditResult, Coverage, Facts, PlannedRun, Refusal, Run, RunOutcome, RunRequest, State,
    StoreError, TaskId, Updated,
};

use crate::output_log::{self, LOGS, Log};
use crate::{CheckpointKind, CheckpointRef, Error, TreeScan, Workspace};

/// Whose checks to run.
#[derive(Clone, Debug)]
pub enum Job {
    Task(TaskId),
    Goal,
    /// The goal's, and if they all pass, complete it.
    Finish,
    /// Those that are stale or failed, of the open goal or else the last completed one.
    Recheck,
}

/// Follows a check while it runs.
pub trait Observer {
    fn started(&mut self, order: &PlannedRun);
    fn wrote(&mut self, chunk: &[u8]);
    fn ended(&mut self);
}

pub struct Runner<'a> {
    pub workspace: &'a Workspace,
    pub supervisor: &'a Supervisor,
    pub observer: &'a mut dyn Observer,
    /// For each command.
    pub timeout: Duration,
    /// The checks are run in order to see them fail, so a failure does not end the job.
    pub expects_failure: bool,
}

/// One command that was run.
#[derive(Debug)]
pub struct Attempt {
    pub run: Run,
    pub ending: Result<Termination, StartError>,
    /// The end of its output, safe to show.
    pub tail: String,
    pub log: Utf8PathBuf,
    /// The covered files that changed while it ran.
    pub wrote: Vec<String>,
    /// The line by which its test runner said that no test ran.
    pub no_tests: Option<String>,
    /// For a failure, the files that have changed since a check of this goal last passed.
    pub since_green: Vec<String>,
}

#[derive(Debug)]
pub struct Verified {
    /// In order. Only the last can have failed, unless failures were expected.
    pub attempts: Vec<Attempt>,
    pub state: State,
    /// The tree after the last of them.
    pub survey: TreeScan,
    pub finished: Finished,
}

#[derive(Debug)]
pub enum Finished {
    NotTried,
    /// Every check passed, but something else changed meanwhile.
    Refused(Refusal),
    Yes {
        memory_promotion: Option<pota_goal::MemoryPromotion>,
        warnings: Vec<StoreError>,
    },
}

impl Runner<'_> {
    pub fn run(&mut self, job: &Job, request: &RunRequest) -> Result<Verified, Error> {
        let (workspace, store) = (self.workspace, self.workspace.store());
        let open = store.load()?;
        let was_completed = open.is_none();
        let state = if matches!(job, Job::Recheck) {
            store.revisable()?
        } else {
            open.ok_or(StoreError::NoGoal)?
        };
        store.ensure_writable()?;
        // With no command to change to, the reason is for keeping one that seems hollow.
        let (reason, mut request) = (request.amend.as_deref(), request.clone());
        request.amend.take_if(|_| request.argv.is_none());
        let request = &request;
        if let Some(path) =
            request.watch.iter().find(|path| !workspace.tree.contains(path.as_str()))
        {
            return Err(Error::WatchMissing(path.clone()));
        }
        let mut survey = workspace.survey(&state, &[])?;
        let facts = survey.facts(&state);
        let orders = match job {
            Job::Task(task) => state.orders_for_task(task, request, &facts),
            Job::Goal => state.orders_for_goal(request, &facts),
            Job::Finish => state.orders_to_finish(request, &facts),
            Job::Recheck => state.orders_to_recheck(request, &facts),
        }?;
        let mut ledger = Ledger {
            concludes: matches!(job, Job::Finish) || was_completed,
            was_completed,
            review: None,
            hollow: Vec::new(),
            reason,
        };
        for order in orders.iter().filter(|order| !state.keeps_hollow(&order.argv)) {
            if let Some(why) = pota_audit::hollow(&order.argv) {
                reason.ok_or_else(|| Error::Hollow {
                    argv: order.argv.clone(),
                    why,
                    is_planned: false,
                })?;
                ledger.hollow.push((order.argv.clone(), why.to_string()));
            }
        }
        // Before the checks, which may take long. They earn no pass if the tree changes meanwhile.
        ledger.review = ledger.concludes.then(|| workspace.review(&state, &survey)).flatten();
        state.ensure_no_findings(None, &ledger.facts(&state, &survey))?;
        let coverages: Vec<_> = orders.iter().map(|order| order.coverage.clone()).collect();
        if coverages.iter().any(|coverage| !coverage.watch.is_empty()) {
            survey = workspace.survey(&state, &coverages)?;
        }

        let dir = workspace.state_dir()?;
        let (logs, mut attempts) = (dir.create_child(LOGS)?, Vec::new());
        for order in orders {
            let mut attempt = self.execute(order, &survey, &logs)?;
            let after = workspace.survey(&state, &coverages);
            // Without a second look there is no pass, but a failure stands.
            if attempt.run.outcome == RunOutcome::Passed || after.is_ok() {
                let after = after?;
                attempt.wrote = after.changes_since(&survey, &attempt.run.order.coverage);
                survey = after;
            }
            let argv = &attempt.run.order.argv;
            // A reason given for replacing a command is none for keeping the new one.

            if attempt.no_tests.is_some() && reason.is_some() && is_pinned(&state, argv) {
                ledger.hollow.push((argv.clone(), "it ran no test".to_owned()));
            }
            let is_kept =
                state.keeps_hollow(argv) || ledger.hollow.iter().any(|(kept, _)| kept == argv);
            attempt.run.outcome = match attempt.run.outcome {
                RunOutcome::Passed if attempt.no_tests.is_some() && !is_kept => RunOutcome::NoTests,
                RunOutcome::Passed if self.supervisor.is_interrupted() => RunOutcome::Interrupted,
                RunOutcome::Passed if !attempt.wrote.is_empty() => RunOutcome::TreeChanged,
                outcome => outcome,
            };
            if attempt.run.outcome == RunOutcome::Passed {
                remember(workspace, &survey, &attempt.run.order.coverage);
            }
            let goes_on = attempt.run.outcome == RunOutcome::Passed
                || attempt.run.outcome == RunOutcome::Failed && self.expects_failure;
            if !goes_on {
                attempt.since_green = workspace.changes_since_green(&state, &survey);
            }
            attempts.push(attempt);
            if !goes_on {
                break;
            }
        }
        if let Some(last) = attempts.last().filter(|_| all_passed(&attempts)) {
            // A checkpoint that cannot be taken costs no pass.
            let note = Some(pota_text::clip(&pota_text::command_line(&last.run.order.argv), 200));
            let _ =
                workspace.checkpoint(&survey, CheckpointKind::Green, Some(&state.goal().id), note);
        }
        let verified = ledger.record(workspace, state, attempts, survey)?;
        tidy(workspace, &dir, &logs, &verified.state);
        Ok(verified)
    }

    fn execute(
        &mut self,
        order: PlannedRun,
        before: &TreeScan,
        logs: &Dir,
    ) -> Result<Attempt, Error> {
        let workspace = self.workspace;
        let mut log = Log::create(logs, workspace.now())?;
        let (command, mut tally) = (workspace.command(&order.argv), TestCounter::of(&order.argv));
        self.observer.started(&order);
        let started = Instant::now();
        let ending =
            pota_exec::stream(command, self.timeout, Some(self.supervisor), &mut |chunk| {
                log.push(chunk);
                tally.push(chunk);
                self.observer.wrote(chunk);
            });
        let (duration, output) = (started.elapsed(), log.close());
        self.observer.ended();
        let (outcome, exit_code) = outcome_of(&ending);
        let fingerprint = before.fingerprint(&order.coverage).expect("the tree was read");
        let mut run = Run::new(order, outcome, fingerprint, workspace.now());
        let path = logs.path().join(&output.name);
        (run.exit_code, run.duration, run.log) = (exit_code, Some(duration), Some(output.name));
        (run.output_digest, run.summary) = (Some(output.digest), Some(output.summary));
        run.expected_to_fail = self.expects_failure;
        let no_tests = tally.found_none().filter(|_| outcome == RunOutcome::Passed);
        Ok(Attempt {
            run,
            ending,
            tail: output.tail,
            log: path,
            wrote: Vec::new(),
            no_tests,
            since_green: Vec::new(),
        })
    }
}

pub(crate) fn outcome_of(ending: &Result<Termination, StartError>) -> (RunOutcome, Option<i32>) {
    match *ending {
        Ok(Termination::Exited(0)) => (RunOutcome::Passed, Some(0)),
        Ok(Termination::Exited(code)) => (RunOutcome::Failed, Some(code)),
        Ok(Termination::Signalled(_)) => (RunOutcome::Failed, None),
        Ok(Termination::TimedOut) => (RunOutcome::TimedOut, None),
        Ok(Termination::Interrupted) => (RunOutcome::Interrupted, None),
        Err(_) => (RunOutcome::NotStarted, None),
    }
}

fn is_pinned(state: &State, argv: &[String]) -> bool {
    state.checks(&Facts::default()).iter().any(|check| check.argv == Some(argv))
}

fn all_passed(attempts: &[Attempt]) -> bool {
    attempts.iter().all(|attempt| attempt.run.outcome == RunOutcome::Passed)
}

/// What is written besides the runs.
struct Ledger<'a> {
    /// Whether the goal is done if they all pass.
    concludes: bool,
    was_completed: bool,
    review: Option<AuditResult>,
    /// Commands to keep though they seem hollow, and how they seem so.
    hollow: Vec<(Vec<String>, String)>,
    reason: Option<&'a str>,
}

impl Ledger<'_> {
    fn facts(&self, state: &State, survey: &TreeScan) -> Facts {
        self.review.clone().into_iter().fold(survey.facts(state), Facts::with_review)
    }

    fn record(
        &self,
        workspace: &Workspace,
        state: State,
        attempts: Vec<Attempt>,
        survey: TreeScan,
    ) -> Result<Verified, Error> {
        let runs: Vec<_> = attempts.iter().map(|attempt| attempt.run.clone()).collect();
        let should_finish = self.concludes && all_passed(&attempts);

        if !should_finish
            && runs.iter().all(|run| {
                run.outcome == RunOutcome::NotStarted && !is_pinned(&state, &run.order.argv)
            })
        {
            return Ok(Verified { attempts, state, survey, finished: Finished::NotTried });
        }
        if should_finish {
            remember(workspace, &survey, &Coverage::default());
        }
        let change = |present: &mut State| {
            if present.goal().id != state.goal().id {
                return Err(Refusal::Superseded);
            }
            present.record(&runs, workspace.now())?;
            for (argv, why) in self
                .hollow
                .iter()
                .filter(|(argv, _)| runs.iter().any(|run| run.order.argv == *argv))
            {
                present.keep_hollow(argv, why, self.reason.unwrap_or_default(), workspace.now())?;
            }
            Ok(should_finish
                .then(|| present.finish(&self.facts(present, &survey), workspace.now())))
        };
        let store = workspace.store();
        let Updated { state, value, memory_promotion, warnings, .. } =
            if self.was_completed { store.revise(change) } else { store.update(change) }?;
        let finished = match value {
            None => Finished::NotTried,
            Some(Err(refusal)) => Finished::Refused(refusal),
            Some(Ok(())) => Finished::Yes { memory_promotion, warnings },
        };
        Ok(Verified { attempts, state, survey, finished })
    }
}

impl Workspace {
    fn changes_since_green(&self, state: &State, survey: &TreeScan) -> Vec<String> {
        let green = self
            .find_checkpoint(CheckpointRef::Green)
            .ok()
            .filter(|(green, _)| green.goal_id.as_ref() == Some(&state.goal().id));
        let changes = green
            .zip(survey.manifest.as_ref())
            .map(|((_, then), now)| now.changes_since(&then, &Default::default()));
        changes.unwrap_or_default()
    }

    /// Completes a goal whose evidence is already fresh. It runs nothing.
    pub fn complete(&self) -> Result<Updated<()>, Error> {
        let before = self.store().load()?.ok_or(StoreError::NoGoal)?;
        let survey = self.survey(&before, &[])?;
        let facts = self.audited_facts(&before, &survey);
        remember(self, &survey, &Coverage::default());
        Ok(self.store().update(|state| state.complete(&facts, self.now()))?)
    }
}

/// A failure here costs only the names of the files that later go stale.
fn remember(workspace: &Workspace, survey: &TreeScan, coverage: &Coverage) {
    if let Some((manifest, digest)) = survey.manifest.as_ref().zip(survey.digest(coverage)) {
        let _ = workspace.tree.save_manifest(manifest, digest);
    }
}

/// What cannot be removed now is tried again after the next run.
fn tidy(workspace: &Workspace, dir: &Dir, logs: &Dir, state: &State) {
    let checks = state.checks(&Default::default());
    let deciding = checks.iter().filter_map(|check| check.receipt?.workspace_fingerprint.as_ref());
    let in_use = deciding
        .chain(&state.goal().final_fingerprint)
        .filter_map(|fingerprint| fingerprint.as_str().parse().ok());
    let _ = workspace.tree.prune_manifests(in_use);
    let _ = output_log::prune(logs, state);
    let an_hour_ago = |now: SystemTime| now - Duration::from_secs(3600);
    let _ = dir.modified(LOGS).map(|now| dir.sweep(an_hour_ago(now)));
}
