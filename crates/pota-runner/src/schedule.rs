//! Who works when. Agents and checks have a thread each, and this one decides.
//!
//! A pass beside neighbours counts, since the finish runs every check again. A failure counts only
//! once it is certain that no neighbour caused it.

use std::sync::mpsc::{self, Sender};
use std::thread::Scope;
use std::time::Duration;

use pota_core::checkpoints::CheckpointKind;
use pota_goal::{State, TaskId, TreePath};
use pota_text::{clip, names};

use crate::flight::{Phase, RunningTask};
use crate::judge::Judgement;
use crate::worker::Exit;
use crate::{Error, EventKind, Run, plan};

/// How soon a pause or a claim is noticed.
const TICK: Duration = Duration::from_millis(500);

enum News {
    Exited(Exit),
    Judged(Judgement),
}

type Message = (TaskId, Result<News, Error>);

struct Schedule<'scope, 'env> {
    run: &'env Run<'env>,
    start: &'env State,
    threads: &'scope Scope<'scope, 'env>,
    sender: Sender<Message>,
    flights: Vec<RunningTask>,
}

/// Returns when no task is left that could be worked on.
pub(crate) fn work(run: &Run, start: &State) -> Result<(), Error> {
    let (sender, receiver) = mpsc::channel();
    let outcome = std::thread::scope(|threads| {
        let mut schedule = Schedule { run, start, threads, sender, flights: Vec::new() };
        let mut go = || {
            schedule.advance()?;
            while !schedule.flights.is_empty() {
                let message = receiver.recv_timeout(TICK).ok();
                run.present(start)?;
                if let Some((id, news)) = message {
                    schedule.hear(&id, news?)?;
                    schedule.advance()?;
                }
            }
            Ok(())
        };
        go().inspect_err(|_| run.supervisor.cancel())
    });
    // A client that was refused interrupts the others, and one of those may have been heard first.
    let cause = receiver
        .try_iter()
        .find_map(|(_, news)| news.err().filter(|error| matches!(error, Error::Client(_))));
    outcome.map_err(|error| {
        if matches!(error, Error::Interrupted) { cause.unwrap_or(error) } else { error }
    })
}

impl Schedule<'_, '_> {
    fn advance(&mut self) -> Result<(), Error> {
        if self.run.supervisor.is_cancelled() {
            return Err(Error::Interrupted);
        }
        let is_quiet = !self.flights.iter().any(RunningTask::is_busy);
        while let Some(at) = self.first(Phase::AwaitsQuiet).filter(|_| is_quiet) {
            let id = &self.flights[at].id;
            self.run.tell(
                EventKind::Checking,
                Some(id),
                "again, without its neighbours' unfinished edits".to_owned(),
            );
            let judgement =
                self.run.judge_apart(id, self.flights.iter().filter(|other| other.id != *id))?;
            self.conclude(at, judgement)?;
        }
        if let Some(at) = self.first(Phase::AwaitsSolitude).filter(|_| is_quiet) {
            self.launch(at, Phase::Alone)?;
        }
        if self.first(Phase::Alone).is_some() {
            return Ok(());
        }
        self.admit()?;
        while let Some(at) = self.first(Phase::Due) {
            self.launch(at, Phase::Working)?;
        }
        Ok(())
    }

    fn admit(&mut self) -> Result<(), Error> {
        let (workspace, room) =
            (self.run.workspace, self.run.jobs.saturating_sub(self.flights.len()));
        let taken: Vec<_> = self.flights.iter().map(|flight| flight.id.clone()).collect();
        let pick =
            |state: &mut State| plan::admit(state, |id| taken.contains(id), room, workspace.now());
        if pick(&mut self.run.present(self.start)?).is_empty() {
            return Ok(());
        }
        // What has strayed must not become a part of the tree that the new tasks start from.
        if let Some(at) = self.first(Phase::Working) {
            self.sweep(at, self.run.changes(&self.flights[at])?)?;
        }
        let admitted = workspace.store().update(|state| Ok(pick(state)))?;
        let note = Some(format!("before {}", names(&admitted.value, 4, 64)));
        let base = pota_core::checkpoints::take(
            workspace,
            &workspace.scan()?,
            CheckpointKind::Dispatch,
            Some(&self.start.goal().id),
            note,
        )?
        .id;
        for task in admitted.state.tasks().iter().filter(|task| admitted.value.contains(&task.id)) {
            let neighbours = self.flights.iter().flat_map(RunningTask::paths).cloned().collect();
            self.flights.iter_mut().for_each(|other| {
                other.neighbours.extend(task.write_scope.iter().flatten().cloned())
            });
            let (id, scope) = (task.id.clone(), task.write_scope.clone());
            self.flights.push(RunningTask {
                id,
                scope,
                phase: Phase::Due,
                base,
                neighbours,
                had_company: false,
                is_suspect: false,
                failures: Vec::new(),
            });
        }
        Ok(())
    }

    fn launch(&mut self, at: usize, phase: Phase) -> Result<(), Error> {
        let (run, state, has_company) =
            (self.run, self.run.present(self.start)?, self.flights.len() > 1);
        self.flights.iter_mut().for_each(|flight| flight.had_company |= has_company);
        let flight = &mut self.flights[at];
        (flight.phase, flight.had_company, flight.is_suspect) = (phase, has_company, false);
        let mut terms =
            run.terms_for(&state, state.task(&flight.id).map_err(pota_goal::StoreError::from)?);
        terms.brief.extend(flight.failures.last().map(|failure| {
            format!(
                "\n## THE LAST ATTEMPT FAILED\n{}\n",
                &failure[..failure.floor_char_boundary(4000)]
            )
        }));
        let model =
            terms.model.as_ref().map(|model| format!(", model {model}")).unwrap_or_default();
        run.tell(
            EventKind::Started,
            Some(&flight.id),
            format!("attempt {} of {}{model}", flight.failures.len() + 1, run.attempts),
        );
        self.spawn(at, move |id| run.dispatch(Some(id), &terms).map(News::Exited));
        Ok(())
    }

    fn hear(&mut self, id: &TaskId, news: News) -> Result<(), Error> {
        let at = self
            .flights
            .iter()
            .position(|flight| flight.id == *id)
            .expect("only a flight has a thread");
        match news {
            News::Exited(exit) => self.examine(at, exit),
            News::Judged(Err(failure)) if self.flights[at].had_company => {
                self.flights[at].phase = Phase::AwaitsQuiet;
                self.run.tell(
                    EventKind::Waiting,
                    Some(id),
                    format!("for a quiet tree, since {}", headline(&failure)),
                );
                Ok(())
            }
            News::Judged(judgement) => self.conclude(at, judgement),
        }
    }

    fn examine(&mut self, at: usize, exit: Exit) -> Result<(), Error> {
        let (run, flight) = (self.run, &self.flights[at]);
        let changes = run.changes(flight)?;
        if let Some(words) = exit.false_start.filter(|_| {
            !changes.iter().any(|path| {
                flight.paths().is_empty() || flight.paths().iter().any(|own| own.contains(path))
            })
        }) {
            return Err(Error::Client(format!(
                "`{}` ended before a model answered: {}",
                run.agent.program(),
                pota_text::quoted(&words, 300)
            )));
        }
        let strays = self.sweep(at, changes)?;
        let flight = &mut self.flights[at];
        if !strays.is_empty() && (flight.phase == Phase::Alone || !flight.had_company) {
            return self.conclude(
                at,
                Err(format!(
                    "files outside the write scope changed, and were put back: {}",
                    names(&strays, 8, 120)
                )),
            );
        }
        if exit.has_timed_out {
            return self.conclude(
                at,
                Err(format!("the agent did not end within {} s", run.task_timeout.as_secs_f32())),
            );
        }
        if flight.is_suspect {
            flight.phase = Phase::AwaitsSolitude;
            run.tell(
                EventKind::Waiting,
                Some(&flight.id),
                "to work again alone, since it or a neighbour wrote outside every scope".to_owned(),
            );
        } else {
            flight.phase = Phase::Checking;
            run.tell(EventKind::Checking, Some(&flight.id), String::new());
            self.spawn(at, move |id| run.judge(id).map(News::Judged));
        }
        Ok(())
    }

    /// Sets aside those of a flight's `changes` that are in no scope. Any agent at work may have made them.
    fn sweep(&mut self, at: usize, mut changes: Vec<TreePath>) -> Result<Vec<TreePath>, Error> {
        changes.retain(|path| self.flights[at].is_stray(path));
        if !changes.is_empty() {
            self.run.set_aside(&self.flights[at], &changes)?;
            self.flights
                .iter_mut()
                .filter(|flight| flight.phase == Phase::Working)
                .for_each(|flight| flight.is_suspect = true);
        }
        Ok(changes)
    }

    fn conclude(&mut self, at: usize, judgement: Judgement) -> Result<(), Error> {
        let (run, flight) = (self.run, &mut self.flights[at]);
        let Err(failure) = judgement else {
            run.tell(EventKind::Completed, Some(&self.flights.remove(at).id), String::new());
            return Ok(());
        };
        let mut reason = headline(&failure);
        run.tell(EventKind::Failed, Some(&flight.id), reason.clone());
        flight.failures.push(failure);
        if flight.failures.len() < run.attempts as usize {
            flight.phase =
                if flight.phase == Phase::Alone { Phase::AwaitsSolitude } else { Phase::Due };
            return Ok(());
        }
        let flight = self.flights.remove(at);
        // What it left must not fail the tasks that go on. If there are none, it is left to be looked at.
        if !self.flights.is_empty() || !run.present(self.start)?.queue().ready.is_empty() {
            reason.extend(
                run.set_aside(&flight, flight.paths())?.map(|account| format!("; {account}")),
            );
        }
        run.workspace
            .store()
            .update(|state| state.block_task(&flight.id, &reason, run.workspace.now()))?;
        run.tell(
            EventKind::Blocked,
            Some(&flight.id),
            format!("after {}", pota_text::count(flight.failures.len(), "attempt")),
        );
        Ok(())
    }

    fn first(&self, phase: Phase) -> Option<usize> {
        self.flights.iter().position(|flight| flight.phase == phase)
    }
}

impl<'scope> Schedule<'scope, '_> {
    fn spawn(&self, at: usize, work: impl FnOnce(&TaskId) -> Result<News, Error> + Send + 'scope) {
        let (id, sender) = (self.flights[at].id.clone(), self.sender.clone());
        self.threads.spawn(move || {
            let news = work(&id);
            let _ = sender.send((id, news));
        });
    }
}

/// Without a check's output, which may hold secrets and does not belong in a goal.
fn headline(failure: &str) -> String {
    clip(failure.split("\n|").next().unwrap_or(failure), 400)
}
