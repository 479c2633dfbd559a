//! Decides which checks have to run and in what order, and runs them side by side.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use pota_fs::Dir;
use pota_tree::{Digest, Manifest};

use crate::failures::KnownFailureJudge;
use crate::job::{self, Job};
use crate::observer::Observer;
use crate::report::{CheckOutcome, CheckReport, ScheduleReport};
use crate::run::RunOptions;
use crate::store::{DefinitionId, History};
use crate::worker::{Assignment, Event, Tracking, Worker};

pub struct Schedule<'a> {
    /// The names in `after` refer to this list. A name that is not in it is passed over.
    pub jobs: &'a [Job],
    /// The jobs to run, or `None` for all of them. Those that they come after are added.
    pub selected: Option<&'a [usize]>,
    pub run: RunOptions<'a>,
    /// How many checks may run at once.
    pub parallel: usize,
    /// The selected checks run even if they have a pass.
    pub force: bool,
    /// The checks start in the order of the list, and none starts after a failure. Otherwise the
    /// check that failed last starts first, and a failure stops only the checks that come after it.
    pub stop_at_first_failure: bool,
    /// If set, each run gets a new log in this folder, which the caller prunes. Otherwise the store
    /// keeps the latest log of each check.
    pub logs: Option<&'a Dir>,
    /// Without this, the tree is not read, and no result is looked up or stored.
    pub tracking: Option<Tracking<'a>>,
    /// It is asked about each failure of a job that allows known failures.
    pub known_failures: Option<&'a dyn KnownFailureJudge>,
}

/// What is known of each job before anything runs.
struct Plan {
    /// The jobs to run, in the order in which they are to start.
    pending: Vec<Assignment>,
    /// The report of each job that has one, by its index.
    reports: Vec<Option<CheckReport>>,
    expected: Duration,
}

impl Schedule<'_> {
    pub fn run(&self, observer: &mut dyn Observer) -> ScheduleReport {
        let ids = DefinitionId::of_each(self.jobs);
        let Plan { pending, mut reports, expected } = self.plan(&ids);
        let mut manifest = self.tracking.as_ref().map(|tracking| Arc::clone(&tracking.manifest));
        let mut store_error = None;
        if !pending.is_empty() {
            observer.planned(expected);
            let worker = Worker::new(
                self.jobs,
                &ids,
                self.run,
                self.logs,
                self.tracking.as_ref(),
                self.known_failures,
            );
            let started_on = self.run_pending(&worker, pending, &mut reports, observer);
            manifest = worker.latest_manifest();
            store_error = worker.into_store_error();
            if let (Some(tracking), Some(now)) = (&self.tracking, &manifest) {
                withdraw_stale_passes(&mut reports, &started_on, tracking, now);
                if let Err(error) = tracking.store.prune(&ids) {
                    log::debug!("old results are removed after the next run: {error}");
                }
            }
        }
        ScheduleReport { checks: reports.into_iter().flatten().collect(), manifest, store_error }
    }

    fn plan(&self, ids: &[DefinitionId]) -> Plan {
        let all: Vec<_> = (0..self.jobs.len()).collect();
        let selected = self.selected.unwrap_or(&all);
        let mut needed = job::with_dependencies(self.jobs, selected);
        needed.sort_unstable();
        needed.dedup();
        let mut plan =
            Plan { pending: Vec::new(), reports: vec![None; all.len()], expected: Duration::ZERO };
        let Some(tracking) = &self.tracking else {
            plan.pending = needed.into_iter().map(Assignment::new).collect();
            return plan;
        };

        let histories = tracking.store.histories(ids);
        let fingerprints = tracking.inputs.fingerprints(&tracking.manifest);
        let stored = |index: usize| histories[index].result_for(fingerprints[index]);
        let is_forced = |index: usize| self.force && selected.contains(&index);
        let mut to_run = needed.clone();
        to_run.retain(|&index| {
            is_forced(index) || !stored(index).is_some_and(|old| old.is_pass_for(&self.jobs[index]))
        });
        let mut rebuilt = Vec::new();
        for producer in to_run.iter().flat_map(|&index| job::producers(self.jobs, index)) {
            if !self.has_current_outputs(producer, &histories[producer], fingerprints[producer]) {
                rebuilt.push(producer);
            }
        }

        for index in needed {
            let job = &self.jobs[index];
            if to_run.contains(&index) || rebuilt.contains(&index) {
                plan.pending.push(Assignment {
                    index,
                    is_forced: is_forced(index) || rebuilt.contains(&index),
                    known_result: stored(index).cloned(),
                });
            } else if let Some(pass) = stored(index) {
                let report =
                    CheckReport::from_stored(index, job, fingerprints[index], pass, tracking.store);
                plan.reports[index] = Some(report);
            }
        }
        if !self.stop_at_first_failure {
            self.put_last_failures_first(&mut plan.pending, &histories);
        }
        plan.expected = self.expected_duration(&plan.pending, &histories);
        plan
    }

    /// Whether the files that a check builds are there, and come from its present inputs. A pass
    /// does not show that, because the check may have run on another tree since.
    fn has_current_outputs(&self, index: usize, history: &History, inputs: Digest) -> bool {
        let is_missing = |pattern: &String| {
            let is_plain_path = !pattern.contains(['!', '*', '?', '[', '\\']);
            is_plain_path && !self.run.root.join(pattern.trim_start_matches('/')).exists()
        };
        !history.has_unfinished_run
            && history.latest().is_some_and(|latest| latest.inputs == inputs.to_string())
            && !self.jobs[index].spec.settings.outputs.iter().any(is_missing)
    }

    /// A check that failed is the likeliest to fail again. What it comes after moves up with it.
    fn put_last_failures_first(&self, pending: &mut [Assignment], histories: &[History]) {
        let mut failed_at = vec![None; self.jobs.len()];
        for assignment in &*pending {
            let job = &self.jobs[assignment.index];
            let latest = histories[assignment.index].latest();
            let Some(failure) = latest.filter(|result| !result.is_pass_for(job)) else { continue };
            for index in job::with_dependencies(self.jobs, &[assignment.index]) {
                failed_at[index] = failed_at[index].max(Some(failure.finished_at_ms));
            }
        }
        pending.sort_by_key(|assignment| std::cmp::Reverse(failed_at[assignment.index]));
    }

    fn expected_duration(&self, pending: &[Assignment], histories: &[History]) -> Duration {
        let mut longest = 0;
        let mut total = 0u64;
        for assignment in pending {
            if let Some(latest) = histories[assignment.index].latest()
                && !assignment.has_unreported_result()
            {
                longest = longest.max(latest.duration_ms);
                total = total.saturating_add(latest.duration_ms);
            }
        }
        Duration::from_millis(longest.max(total / self.parallel.max(1) as u64))
    }

    /// Fills in `reports`, and returns the tree that each job started on.
    fn run_pending(
        &self,
        worker: &Worker,
        mut pending: Vec<Assignment>,
        reports: &mut [Option<CheckReport>],
        observer: &mut dyn Observer,
    ) -> Vec<Option<Arc<Manifest>>> {
        let mut started_on = vec![None; self.jobs.len()];
        std::thread::scope(|scope| {
            // The channel is bounded, so a check that writes faster than it is shown has to wait.
            let (sender, receiver) = mpsc::sync_channel(16);
            let mut running = Vec::new();
            let mut is_stopped = false;
            loop {
                is_stopped |= self.run.cancel.is_cancelled();
                self.skip_dependents_of_failures(&mut pending, reports);
                while !is_stopped
                    && running.len() < self.parallel.max(1)
                    && let Some(position) = self.next_to_start(&pending, &running, reports)
                {
                    let assignment = pending.remove(position);
                    running.push(assignment.index);
                    let sender = sender.clone();
                    scope.spawn(move || worker.carry_out(&assignment, &sender));
                }
                if running.is_empty() {
                    break;
                }
                let (report, manifest) = self.next_report(&receiver, observer);
                let index = report.index;
                running.retain(|&other| other != index);
                is_stopped |= self.stop_at_first_failure && !report.has_passed();
                started_on[index] = manifest;
                reports[index] = Some(report);
            }
        });
        for Assignment { index, .. } in pending {
            let outcome = CheckOutcome::Skipped { after: None };
            reports[index] = Some(CheckReport::not_run(index, &self.jobs[index], outcome));
        }
        started_on
    }

    /// Passes events to the observer until a check ends.
    fn next_report(
        &self,
        receiver: &mpsc::Receiver<Event>,
        observer: &mut dyn Observer,
    ) -> (CheckReport, Option<Arc<Manifest>>) {
        loop {
            match receiver.recv().expect("the scheduler holds a sender") {
                Event::Waiting(index) => observer.waiting(index, &self.jobs[index].spec),
                Event::WasCutShort(index) => observer.was_cut_short(index, &self.jobs[index].spec),
                Event::Started(index) => observer.started(index, &self.jobs[index].spec),
                Event::Wrote(index, chunk) => observer.wrote(index, &chunk),
                Event::ExtraRunStarted(index, label) => observer.extra_run_started(index, &label),
                Event::Ended { report, started_on } => {
                    observer.ended(&report);
                    return (*report, started_on);
                }
            }
        }
    }

    fn skip_dependents_of_failures(
        &self,
        pending: &mut Vec<Assignment>,
        reports: &mut [Option<CheckReport>],
    ) {
        pending.retain(|&Assignment { index, .. }| {
            let earlier = job::with_dependencies(self.jobs, &[index]);
            let mut ended = earlier.iter().filter_map(|&other| reports[other].as_ref());
            let failed = ended.find(|report| {
                !matches!(report.outcome, CheckOutcome::Passed | CheckOutcome::Skipped { .. })
            });
            let Some(failed) = failed else { return true };
            let outcome = CheckOutcome::Skipped { after: Some(failed.name.clone()) };
            reports[index] = Some(CheckReport::not_run(index, &self.jobs[index], outcome));
            false
        });
    }

    fn next_to_start(
        &self,
        pending: &[Assignment],
        running: &[usize],
        reports: &[Option<CheckReport>],
    ) -> Option<usize> {
        let port_of =
            |index: usize| Some(self.jobs[index].spec.settings.service.as_ref()?.ready.port);
        pending.iter().position(|&Assignment { index, .. }| {
            let earlier = job::with_dependencies(self.jobs, &[index]);
            // Two services cannot listen on one port at once.
            let is_port_taken = port_of(index).is_some()
                && running.iter().any(|&other| port_of(other) == port_of(index));
            !is_port_taken && earlier[1..].iter().all(|&other| reports[other].is_some())
        })
    }
}

/// A pass does not hold for the tree as it is now if a later check, or anyone else, has changed its
/// inputs since.
fn withdraw_stale_passes(
    reports: &mut [Option<CheckReport>],
    started_on: &[Option<Arc<Manifest>>],
    tracking: &Tracking,
    now: &Manifest,
) {
    let fingerprints = tracking.inputs.fingerprints(now);
    for report in reports.iter_mut().flatten() {
        if report.has_passed() && report.fingerprint != Some(fingerprints[report.index]) {
            let earlier = started_on[report.index].as_ref().unwrap_or(&tracking.manifest);
            let changed = tracking.inputs.changes(report.index, earlier, now);
            report.outcome = CheckOutcome::InputsChanged(changed);
        }
    }
}
