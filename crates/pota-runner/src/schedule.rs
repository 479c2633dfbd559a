//! Decides which task runs when. Each worker and each task's checks have a thread, and the calling
//! thread makes all decisions.
//!
//! The workers share one tree. A pass beside other workers counts, because finishing the goal runs
//! every stale check again. A failure counts only once it is certain that no other worker caused it.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::Scope;
use std::time::Duration;

use pota_core::checkpoints::{self, CheckpointKind};
use pota_core::{FailureSummary, Message, msg};
use pota_goal::{State, TaskId, TreePath};
use pota_text::{clip, names, quoted};

use crate::checks::{self, AttemptOutcome};
use crate::dry_run::activate_next_tasks;
use crate::edits;
use crate::error::Error;
use crate::event::EventKind;
use crate::launch::LaunchSpec;
use crate::runner::Runner;
use crate::running_task::{Phase, RunningTask};
use crate::worker::{self, AgentExit};

/// How often the goal is read to see whether it has been paused or claimed.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// The next attempt is told this many bytes of the last failure.
const FAILURE_LIMIT: usize = 4000;

/// What a task's thread has done.
enum JobResult {
    WorkerExited(AgentExit),
    Checked(AttemptOutcome),
}

type FinishedJob = (TaskId, Result<JobResult, Error>);

struct Scheduler<'scope, 'env> {
    runner: &'env Runner<'env>,
    /// The goal as it was when the run claimed it.
    start: &'env State,
    threads: &'scope Scope<'scope, 'env>,
    sender: Sender<FinishedJob>,
    running: Vec<RunningTask>,
}

/// Returns when no task is left that could be worked on, and every thread has ended.
pub(crate) fn run_tasks(runner: &Runner, start: &State) -> Result<(), Error> {
    let (sender, receiver) = mpsc::channel();
    let result = std::thread::scope(|threads| {
        let mut scheduler = Scheduler { runner, start, threads, sender, running: Vec::new() };
        let result = scheduler.run_until_idle(&receiver);
        if result.is_err() {
            runner.cancel.cancel();
        }
        result
    });
    // A worker whose login is refused interrupts the others, and one of those may have reported
    // first. The user needs to hear of the login.
    if matches!(result, Err(Error::Interrupted)) {
        for (_, unread) in receiver.try_iter() {
            if let Err(cause @ Error::AgentUnavailable(_)) = unread {
                return Err(cause);
            }
        }
    }
    result
}

impl<'scope> Scheduler<'scope, '_> {
    fn run_until_idle(&mut self, receiver: &Receiver<FinishedJob>) -> Result<(), Error> {
        self.start_jobs()?;
        while !self.running.is_empty() {
            let received = receiver.recv_timeout(POLL_INTERVAL);
            self.runner.reload_goal(self.start)?;
            let (id, result) = match received {
                Ok(job) => job,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => unreachable!("the scheduler has a sender"),
            };
            let index = self.running.iter().position(|task| task.id == id);
            let index = index.expect("only a running task has a thread");
            match result? {
                JobResult::WorkerExited(exit) => self.on_worker_exit(index, &exit)?,
                JobResult::Checked(outcome) => self.on_checked(index, outcome)?,
            }
            self.start_jobs()?;
        }
        Ok(())
    }

    /// Starts everything that can start now.
    fn start_jobs(&mut self) -> Result<(), Error> {
        if self.runner.cancel.is_cancelled() {
            return Err(Error::Interrupted);
        }
        if !self.running.iter().any(RunningTask::is_busy) {
            while let Some(index) = self.first_in(Phase::WaitingToCheckAlone) {
                self.check_alone(index)?;
            }
            if let Some(index) = self.first_in(Phase::WaitingToWorkAlone) {
                self.start_attempt(index, Phase::WorkingAlone)?;
            }
        }
        if self.first_in(Phase::WorkingAlone).is_some() {
            return Ok(());
        }
        self.add_ready_tasks()?;
        while let Some(index) = self.first_in(Phase::Ready) {
            self.start_attempt(index, Phase::Working)?;
        }
        Ok(())
    }

    /// Activates as many more tasks as there are free jobs, and takes a checkpoint for them.
    fn add_ready_tasks(&mut self) -> Result<(), Error> {
        let workspace = self.runner.workspace;
        let free_jobs = self.runner.options.jobs.saturating_sub(self.running.len());
        let running: Vec<_> = self.running.iter().map(|task| task.id.clone()).collect();
        let activate =
            |state: &mut State| activate_next_tasks(state, &running, free_jobs, workspace.now());
        // This is tried on a copy first, so that the state is written only if a task can start.
        if activate(&mut self.runner.reload_goal(self.start)?).is_empty() {
            return Ok(());
        }
        // An edit outside every scope must not get into the checkpoint of the new tasks.
        if let Some(index) = self.first_in(Phase::Working) {
            let changed = edits::changed_paths(self.runner, &self.running[index])?;
            self.revert_edits_outside_scopes(index, changed)?;
        }
        let updated = workspace.store().update(|state| Ok(activate(state)))?;
        let activated = &updated.value;
        let note = msg!(run_checkpoint_note, tasks = names(activated, 4, 64)).to_string();
        let checkpoint = checkpoints::take(
            workspace,
            &workspace.scan()?,
            CheckpointKind::Dispatch,
            Some(&self.start.goal().id),
            Some(note),
        )?;
        for task in updated.state.tasks().iter().filter(|task| activated.contains(&task.id)) {
            let mut new_task = RunningTask::new(task, checkpoint.id);
            for other in &mut self.running {
                new_task.other_scopes.extend_from_slice(&other.scope);
                other.other_scopes.extend_from_slice(&new_task.scope);
            }
            self.running.push(new_task);
        }
        Ok(())
    }

    fn start_attempt(&mut self, index: usize, phase: Phase) -> Result<(), Error> {
        let runner = self.runner;
        let state = runner.reload_goal(self.start)?;
        let is_parallel = self.running.len() > 1;
        for task in &mut self.running {
            task.ran_in_parallel |= is_parallel;
        }
        let task = &mut self.running[index];
        task.phase = phase;
        task.ran_in_parallel = is_parallel;
        task.may_have_left_scope = false;

        let mut launch = LaunchSpec::for_worker(runner, &state, state.task(&task.id)?);
        if let Some(failure) = task.failures.last() {
            let mut failure = failure.with_output().to_string();
            failure.truncate(failure.floor_char_boundary(FAILURE_LIMIT));
            launch.prompt += &format!("\n{}\n", msg!(run_prompt_last_failure, failure));
        }
        let number = task.failures.len() + 1;
        let limit = runner.options.attempts;
        let detail = match launch.model.as_deref() {
            Some(model) => msg!(run_attempt_with_model, number, limit, model),
            None => msg!(run_attempt, number, limit),
        };
        runner.emit(EventKind::Started, Some(&task.id), detail);
        self.spawn(index, move |id| {
            worker::run_agent(runner, Some(id), &launch).map(JobResult::WorkerExited)
        });
        Ok(())
    }

    fn on_worker_exit(&mut self, index: usize, exit: &AgentExit) -> Result<(), Error> {
        let runner = self.runner;
        let changed = edits::changed_paths(runner, &self.running[index])?;
        // If the task's files have changed, the host did work, whatever its output suggests.
        if let Some(output) = &exit.startup_error
            && !changed.iter().any(|path| self.running[index].may_write(path))
        {
            let program = runner.agent.program();
            let words = quoted(output, 300);
            return Err(Error::AgentUnavailable(msg!(run_agent_ended_early, program, words)));
        }
        let reverted = self.revert_edits_outside_scopes(index, changed)?;
        let task = &mut self.running[index];
        let worked_alone = task.phase == Phase::WorkingAlone || !task.ran_in_parallel;
        if worked_alone && !reverted.is_empty() {
            let failure = msg!(run_wrote_outside_scope, paths = names(&reverted, 8, 120));
            return self.end_attempt(index, AttemptOutcome::failed(failure));
        }
        if exit.has_timed_out {
            let seconds = runner.options.task_timeout.as_secs_f32().to_string();
            let failure = msg!(run_agent_timed_out, seconds);
            return self.end_attempt(index, AttemptOutcome::failed(failure));
        }
        if task.may_have_left_scope {
            task.phase = Phase::WaitingToWorkAlone;
            runner.emit(EventKind::Waiting, Some(&task.id), msg!(run_waiting_to_work_alone));
            return Ok(());
        }
        task.phase = Phase::Checking;
        runner.emit(EventKind::Checking, Some(&task.id), Message::default());
        self.spawn(index, move |id| checks::check_and_complete(runner, id).map(JobResult::Checked));
        Ok(())
    }

    fn on_checked(&mut self, index: usize, outcome: AttemptOutcome) -> Result<(), Error> {
        let task = &mut self.running[index];
        if let AttemptOutcome::Failed(failure) = &outcome
            && task.ran_in_parallel
        {
            task.phase = Phase::WaitingToCheckAlone;
            let detail = msg!(run_waiting_to_check_alone, failure = short_reason(failure));
            self.runner.emit(EventKind::Waiting, Some(&task.id), detail);
            return Ok(());
        }
        self.end_attempt(index, outcome)
    }

    fn check_alone(&mut self, index: usize) -> Result<(), Error> {
        let id = &self.running[index].id;
        self.runner.emit(EventKind::Checking, Some(id), msg!(run_checking_alone));
        let others: Vec<_> = self.running.iter().filter(|other| other.id != *id).collect();
        let outcome = checks::check_and_complete_without(self.runner, id, &others)?;
        self.end_attempt(index, outcome)
    }

    /// Sets aside those of the `changed` paths that are in no task's scope, and returns them.
    fn revert_edits_outside_scopes(
        &mut self,
        index: usize,
        mut changed: Vec<TreePath>,
    ) -> Result<Vec<TreePath>, Error> {
        let task = &self.running[index];
        changed.retain(|path| task.is_outside_every_scope(path));
        if changed.is_empty() {
            return Ok(changed);
        }
        edits::set_aside(self.runner, task, &changed)?;
        // The tree does not show who made an edit, so it may have been any of the workers.
        for task in &mut self.running {
            if task.phase == Phase::Working {
                task.may_have_left_scope = true;
            }
        }
        Ok(changed)
    }

    /// After a failure, the task is tried again, or is blocked if that was its last attempt.
    fn end_attempt(&mut self, index: usize, outcome: AttemptOutcome) -> Result<(), Error> {
        let AttemptOutcome::Failed(failure) = outcome else {
            let task = self.running.remove(index);
            self.runner.emit(EventKind::Completed, Some(&task.id), Message::default());
            return Ok(());
        };
        let task = &mut self.running[index];
        let reason = short_reason(&failure);
        self.runner.emit(EventKind::Failed, Some(&task.id), reason.clone());
        task.failures.push(failure);
        if task.failures.len() >= self.runner.options.attempts as usize {
            return self.block(index, reason);
        }
        task.phase = match task.phase {
            Phase::WorkingAlone => Phase::WaitingToWorkAlone,
            _ => Phase::Ready,
        };
        Ok(())
    }

    fn block(&mut self, index: usize, mut reason: Message) -> Result<(), Error> {
        let runner = self.runner;
        let task = self.running.remove(index);
        // The task's edits must not make other tasks fail. If no task follows, they stay in the
        // tree for the user to look at.
        let has_more_work =
            !self.running.is_empty() || !runner.reload_goal(self.start)?.queue().ready.is_empty();
        if has_more_work && let Some(notice) = edits::set_aside(runner, &task, &task.scope)? {
            reason = Message::join([reason, notice], "; ");
        }
        let reason = reason.to_string();
        let workspace = runner.workspace;
        workspace.store().update(|state| state.block_task(&task.id, &reason, workspace.now()))?;
        let detail = msg!(run_blocked_after, count = task.failures.len());
        runner.emit(EventKind::Blocked, Some(&task.id), detail);
        Ok(())
    }

    fn first_in(&self, phase: Phase) -> Option<usize> {
        self.running.iter().position(|task| task.phase == phase)
    }

    fn spawn(
        &self,
        index: usize,
        job: impl FnOnce(&TaskId) -> Result<JobResult, Error> + Send + 'scope,
    ) {
        let id = self.running[index].id.clone();
        let sender = self.sender.clone();
        self.threads.spawn(move || {
            let result = job(&id);
            sender.send((id, result)).expect("the receiver outlives every thread");
        });
    }
}

/// The failure without the check's output, which may hold secrets and must stay out of the goal.
fn short_reason(failure: &FailureSummary) -> Message {
    clip(&failure.headline.to_string(), 400).into()
}
