//! Whether a task is done: its checks, the audit, and what it touched.

use pota_goal::{Kind, Order, Outcome, Request, StoreError, TaskId, TreePath};
use pota_text::{clip, command, names};
use pota_verify::{Attempt, Job, Observer, Point, Runner, Verified};

use crate::flight::Flight;
use crate::{Error, Happening, Run};

/// `Err` has the account of a failure, for the next attempt.
pub(crate) type Judgement = Result<(), String>;

struct Unobserved;

impl Observer for Unobserved {
    fn started(&mut self, _: &Order) {}
    fn wrote(&mut self, _: &[u8]) {}
    fn ended(&mut self) {}
}

impl Run<'_> {
    pub(crate) fn check(
        &self,
        job: &Job,
        kinds: Vec<Kind>,
    ) -> Result<Verified, pota_verify::Error> {
        let mut request = Request::default();
        request.kinds = kinds;
        let (verifier, supervisor, timeout) = (self.verifier, self.supervisor, self.check_timeout);
        Runner { verifier, supervisor, observer: &mut Unobserved, timeout, expects_failure: false }
            .run(job, &request)
    }

    /// Runs every check, whatever the worker has recorded, and completes the task if it may be.
    pub(crate) fn judge(&self, id: &TaskId) -> Result<Judgement, Error> {
        let (verifier, store) = (self.verifier, self.verifier.store());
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
            Some(last) if last.run.outcome != Outcome::Passed => return Ok(Err(failure(last))),
            _ => {}
        }
        let facts = verifier.audited_facts(&state, &survey);
        match store
            .update(|state| state.complete_task(id, &Default::default(), &facts, verifier.now()))
        {
            Err(StoreError::Refused(refusal)) => Ok(Err(refusal.to_string())),
            completed => Ok(completed.map(|_| Ok(()))?),
        }
    }

    /// Judges on a tree without the unfinished edits of `others`, and then puts those back.
    pub(crate) fn judge_apart<'a>(
        &self,
        id: &TaskId,
        others: impl Iterator<Item = &'a Flight>,
    ) -> Result<Judgement, Error> {
        let mut lifted = Vec::new();
        let lifting: Result<(), Error> = others.into_iter().try_for_each(|other| {
            lifted.extend(
                self.verifier
                    .restore(Point::Id(other.base), other.paths(), true)?
                    .undo
                    .map(|undo| (undo, other.paths())),
            );
            Ok(())
        });
        let judgement = lifting.and_then(|()| self.judge(id));
        for (undo, paths) in lifted {
            self.verifier.restore(Point::Id(undo), paths, true)?;
        }
        judgement
    }

    /// The files that differ from before the task's first attempt, less plans and notes.
    pub(crate) fn changes(&self, flight: &Flight) -> Result<Vec<TreePath>, Error> {
        let differences = self.verifier.compare(Point::Id(flight.base), &[])?.differences;
        Ok(differences
            .iter()
            .filter(|difference| !difference.is_bookkeeping())
            .filter_map(|difference| difference.name().parse().ok())
            .collect())
    }

    /// Takes the edits at `paths` out of the tree. Returns how to get them back, if there were any.
    pub(crate) fn set_aside(
        &self,
        flight: &Flight,
        paths: &[TreePath],
    ) -> Result<Option<String>, Error> {
        let done = self.verifier.restore(Point::Id(flight.base), paths, true)?;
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
            .for_each(|account| self.tell(Happening::SetAside, Some(&flight.id), account.clone()));
        Ok(account)
    }
}

/// Its first line can stand alone. The margin keeps the check's words from passing for pota's.
pub(crate) fn failure(attempt: &Attempt) -> String {
    let what = match (attempt.run.outcome, attempt.run.exit_code) {
        (Outcome::Failed, Some(code)) => format!("failed with exit code {code}"),
        (Outcome::TreeChanged, _) => {
            format!("changed files while it ran: {}", names(&attempt.wrote, 4, 80))
        }
        (Outcome::NoTests, _) => "ran no test".to_owned(),
        (Outcome::NotStarted, _) => "could not start".to_owned(),
        (outcome, _) => outcome.to_string().replace('-', " "),
    };
    let tail: String = attempt.tail.lines().map(|line| format!("\n| {line}")).collect();
    format!("`{}` {what}{tail}", clip(&command(&attempt.run.order.argv), 200))
}
