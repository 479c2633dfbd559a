//! Runs the checks that are due, and records all of them in one write.

use std::time::{Duration, Instant, SystemTime};

use camino::Utf8PathBuf;
use pota_exec::{Ending, StartError, Supervisor};
use pota_fs::Dir;
use pota_goal::{
    Coverage, Order, Outcome, Refusal, Request, Run, State, StoreError, TaskId, Updated,
};

use crate::log::{self, LOGS, Log};
use crate::{Error, Survey, Verifier};

/// Whose checks to run.
#[derive(Clone, Debug)]
pub enum Job {
    Task(TaskId),
    Goal,
    /// The goal's, and if they all pass, complete it.
    Finish,
}

/// Follows a check while it runs.
pub trait Observer {
    fn started(&mut self, order: &Order);
    fn wrote(&mut self, chunk: &[u8]);
    fn ended(&mut self);
}

pub struct Runner<'a> {
    pub verifier: &'a Verifier,
    pub supervisor: &'a Supervisor,
    pub observer: &'a mut dyn Observer,
    /// For each command.
    pub timeout: Duration,
}

/// One command that was run.
#[derive(Debug)]
pub struct Attempt {
    pub run: Run,
    pub ending: Result<Ending, StartError>,
    /// The end of its output, safe to show.
    pub tail: String,
    pub log: Utf8PathBuf,
    /// The covered files that changed while it ran.
    pub wrote: Vec<String>,
}

#[derive(Debug)]
pub struct Verified {
    /// In order. Only the last can have failed.
    pub attempts: Vec<Attempt>,
    pub state: State,
    /// The tree after the last of them.
    pub survey: Survey,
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
    pub fn run(&mut self, job: &Job, request: &Request) -> Result<Verified, Error> {
        let (verifier, store) = (self.verifier, self.verifier.store());
        let state = store.load()?.ok_or(StoreError::NoGoal)?;
        store.ensure_writable()?;
        if let Some(path) = request.watch.iter().find(|path| !verifier.tree.contains(path.as_str()))
        {
            return Err(Error::WatchMissing(path.clone()));
        }
        let mut survey = verifier.survey(&state, &[])?;
        let facts = survey.facts(&state);
        let orders = match job {
            Job::Task(task) => state.orders_for_task(task, request, &facts),
            Job::Goal => state.orders_for_goal(request, &facts),
            Job::Finish => state.orders_to_finish(request, &facts),
        }?;
        let coverages: Vec<_> = orders.iter().map(|order| order.coverage.clone()).collect();
        if coverages.iter().any(|coverage| !coverage.watch.is_empty()) {
            survey = verifier.survey(&state, &coverages)?;
        }

        let dir = verifier.state_dir()?;
        let (logs, mut attempts) = (dir.create_child(LOGS)?, Vec::new());
        for order in orders {
            let mut attempt = self.execute(order, &survey, &logs)?;
            let after = verifier.survey(&state, &coverages);
            // Without a second look there is no pass, but a failure stands.
            if attempt.run.outcome == Outcome::Passed || after.is_ok() {
                let after = after?;
                attempt.wrote = after.changes_since(&survey, &attempt.run.order.coverage);
                survey = after;
            }
            attempt.run.outcome = match attempt.run.outcome {
                Outcome::Passed if self.supervisor.is_interrupted() => Outcome::Interrupted,
                Outcome::Passed if !attempt.wrote.is_empty() => Outcome::TreeChanged,
                outcome => outcome,
            };
            if attempt.run.outcome == Outcome::Passed {
                remember(verifier, &survey, &attempt.run.order.coverage);
            }
            attempts.push(attempt);
            if !all_passed(&attempts) {
                break;
            }
        }
        let verified = record(verifier, job, state, attempts, survey)?;
        tidy(verifier, &dir, &logs, &verified.state);
        Ok(verified)
    }

    fn execute(&mut self, order: Order, before: &Survey, logs: &Dir) -> Result<Attempt, Error> {
        let verifier = self.verifier;
        let mut log = Log::create(logs, verifier.now())?;
        let mut command = verifier.environment.command(&order.argv[0]);
        let root = verifier.store().root();
        command.args(&order.argv[1..]).current_dir(root).env("PWD", root);
        self.observer.started(&order);
        let started = Instant::now();
        let ending =
            pota_exec::stream(command, self.timeout, Some(self.supervisor), &mut |chunk| {
                log.push(chunk);
                self.observer.wrote(chunk);
            });
        let (duration, output) = (started.elapsed(), log.close());
        self.observer.ended();
        let (outcome, exit_code) = match ending {
            Ok(Ending::Exited(0)) => (Outcome::Passed, Some(0)),
            Ok(Ending::Exited(code)) => (Outcome::Failed, Some(code)),
            Ok(Ending::Signalled(_)) => (Outcome::Failed, None),
            Ok(Ending::TimedOut) => (Outcome::TimedOut, None),
            Ok(Ending::Interrupted) => (Outcome::Interrupted, None),
            Err(_) => (Outcome::NotStarted, None),
        };
        let fingerprint = before.fingerprint(&order.coverage).expect("the tree was read");
        let mut run = Run::new(order, outcome, fingerprint, verifier.now());
        let path = logs.path().join(&output.name);
        (run.exit_code, run.duration, run.log) = (exit_code, Some(duration), Some(output.name));
        (run.output_digest, run.summary) = (Some(output.digest), Some(output.summary));
        Ok(Attempt { run, ending, tail: output.tail, log: path, wrote: Vec::new() })
    }
}

fn all_passed(attempts: &[Attempt]) -> bool {
    attempts.last().is_none_or(|attempt| attempt.run.outcome == Outcome::Passed)
}

fn record(
    verifier: &Verifier,
    job: &Job,
    state: State,
    attempts: Vec<Attempt>,
    survey: Survey,
) -> Result<Verified, Error> {
    let runs: Vec<_> = attempts.iter().map(|attempt| attempt.run.clone()).collect();
    let should_finish = matches!(job, Job::Finish) && all_passed(&attempts);
    let is_pinned = |run: &Run| {
        state.checks(&Default::default()).iter().any(|check| check.argv == Some(&run.order.argv))
    };
    if !should_finish
        && runs.iter().all(|run| run.outcome == Outcome::NotStarted && !is_pinned(run))
    {
        return Ok(Verified { attempts, state, survey, finished: Finished::NotTried });
    }
    if should_finish {
        remember(verifier, &survey, &Coverage::default());
    }
    let Updated { state, value, memory_promotion, warnings, .. } =
        verifier.store().update(|state| {
            state.record(&runs, verifier.now())?;
            Ok(should_finish.then(|| state.finish(&survey.facts(state), verifier.now())))
        })?;
    let finished = match value {
        None => Finished::NotTried,
        Some(Err(refusal)) => Finished::Refused(refusal),
        Some(Ok(())) => Finished::Yes { memory_promotion, warnings },
    };
    Ok(Verified { attempts, state, survey, finished })
}

impl Verifier {
    /// Completes a goal whose evidence is already fresh. It runs nothing.
    pub fn complete(&self) -> Result<Updated<()>, Error> {
        let survey = self.survey(&self.store().load()?.ok_or(StoreError::NoGoal)?, &[])?;
        remember(self, &survey, &Coverage::default());
        Ok(self.store().update(|state| state.complete(&survey.facts(state), self.now()))?)
    }
}

/// A failure here costs only the names of the files that later go stale.
fn remember(verifier: &Verifier, survey: &Survey, coverage: &Coverage) {
    if let Some((manifest, digest)) = survey.manifest.as_ref().zip(survey.digest(coverage)) {
        let _ = verifier.tree.remember(manifest, digest);
    }
}

/// What cannot be removed now is tried again after the next run.
fn tidy(verifier: &Verifier, dir: &Dir, logs: &Dir, state: &State) {
    let checks = state.checks(&Default::default());
    let deciding = checks.iter().filter_map(|check| check.receipt?.workspace_fingerprint.as_ref());
    let in_use = deciding
        .chain(&state.goal().final_fingerprint)
        .filter_map(|fingerprint| fingerprint.as_str().parse().ok());
    let _ = verifier.tree.forget_others(in_use);
    let _ = log::prune(logs, state);
    let an_hour_ago = |now: SystemTime| now - Duration::from_secs(3600);
    let _ = dir.modified(LOGS).map(|now| dir.sweep(an_hour_ago(now)));
}
