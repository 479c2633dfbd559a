//! Whether a task is done: its checks, the audit, and what it touched.

use pota_core::{Attempt, CheckpointRef, Job, Observer, Runner, Verified};
use pota_goal::{CheckKind, PlannedRun, RunOutcome, RunRequest, StoreError, TaskId, TreePath};
use pota_text::{clip, command_line, names};

use crate::flight::RunningTask;
use crate::{Error, EventKind, Run};

/// `Err` has the account of a failure, for the next attempt.
pub(crate) type Judgement = Result<(), String>;

struct Unobserved;

impl Observer for Unobserved {
    fn started(&mut self, _: &PlannedRun) {}
    fn wrote(&mut self, _: &[u8]) {}
    fn ended(&mut self) {}
}

impl Run<'_> {
    pub(crate) fn check(
        &self,
        job: &Job,
        kinds: Vec<CheckKind>,
    ) -> Result<Verified, pota_core::Error> {
        let mut request = RunRequest::default();
        request.kinds = kinds;
        let (workspace, supervisor, timeout) =
            (self.workspace, self.supervisor, self.check_timeout);
        Runner { workspace, supervisor, observer: &mut Unobserved, timeout, expects_failure: false }
            .run(job, &request)
    }

    /// Runs every check, whatever the worker has recorded, and completes the task if it may be.
    pub(crate) fn judge(&self, id: &TaskId) -> Result<Judgement, Error> {
        let (workspace, store) = (self.workspace, self.workspace.store());
        let kinds = store
            .load()?
            .ok_or(StoreError::NoGoal)?
            .task(id)
            .map_err(StoreError::from)?
            .required_evidence
            .clone();
        let Verified { attempts, state, survey, .. } = self.check(&Job::Task(id.clone()), kinds)?;
        match attempts.last() {
            _ if self.supervisor.is_interrupted() => return Err(Error::Interrupted),
            Some(last) if last.run.outcome != RunOutcome::Passed => return Ok(Err(failure(last))),
            _ => {}
        }
        let facts = workspace.audited_facts(&state, &survey);
        match store
            .update(|state| state.complete_task(id, &Default::default(), &facts, workspace.now()))
        {
            Err(StoreError::Refused(refusal)) => Ok(Err(refusal.to_string())),
            completed => Ok(completed.map(|_| Ok(()))?),
        }
    }

    /// Judges on a tree without the unfinished edits of `others`, and then puts those back.
    pub(crate) fn judge_apart<'a>(
        &self,
        id: &TaskId,
        others: impl Iterator<Item = &'a RunningTask>,
    ) -> Result<Judgement, Error> {
        let mut lifted = Vec::new();
        let lifting: Result<(), Error> = others.into_iter().try_for_each(|other| {
            lifted.extend(
                self.workspace
                    .restore(CheckpointRef::Id(other.base), other.paths(), true)?
                    .undo
                    .map(|undo| (undo, other.paths())),
            );
            Ok(())
        });
        let judgement = lifting.and_then(|()| self.judge(id));
        for (undo, paths) in lifted {
            self.workspace.restore(CheckpointRef::Id(undo), paths, true)?;
        }
        judgement
    }

    /// The files that differ from before the task's first attempt, less plans and notes.
    pub(crate) fn changes(&self, flight: &RunningTask) -> Result<Vec<TreePath>, Error> {
        let differences = self.workspace.compare(CheckpointRef::Id(flight.base), &[])?.differences;
        Ok(differences
            .iter()
            .filter(|difference| !difference.is_note_or_plan())
            .filter_map(|difference| difference.name().parse().ok())
            .collect())
    }

    /// Takes the edits at `paths` out of the tree. Returns how to get them back, if there were any.
    pub(crate) fn set_aside(
        &self,
        flight: &RunningTask,
        paths: &[TreePath],
    ) -> Result<Option<String>, Error> {
        let done = self.workspace.restore(CheckpointRef::Id(flight.base), paths, true)?;
        let files = [done.written, done.removed].concat();
        let way_back = done
            .undo
            .filter(|_| !files.is_empty())
            .map(|undo| format!("`pota restore --to {undo} PATH` brings back"));
        let account = way_back.map(|way_back| {
            format!("the edits to {} were set aside, which {way_back}", names(&files, 4, 80))
        });
        account
            .iter()
            .for_each(|account| self.tell(EventKind::SetAside, Some(&flight.id), account.clone()));
        Ok(account)
    }
}

/// Its first line can stand alone. The margin keeps the check's words from passing for pota's.
pub(crate) fn failure(attempt: &Attempt) -> String {
    let what = match (attempt.run.outcome, attempt.run.exit_code) {
        (RunOutcome::Failed, Some(code)) => format!("failed with exit code {code}"),
        (RunOutcome::TreeChanged, _) => {
            format!("changed files while it ran: {}", names(&attempt.wrote, 4, 80))
        }
        (RunOutcome::NoTests, _) => "ran no test".to_owned(),
        (RunOutcome::NotStarted, _) => "could not start".to_owned(),
        (outcome, _) => outcome.to_string().replace('-', " "),
    };
    let tail: String = attempt.tail.lines().map(|line| format!("\n| {line}")).collect();
    format!("`{}` {what}{tail}", clip(&command_line(&attempt.run.order.argv), 200))
}
