//! Hands a goal's tasks to headless agents, and alone decides whether each is done.
//!
//! All that outlasts a run is in the goal's state and its checkpoints, so a run can be killed at any
//! point, and a session can take over. Nothing here prints, or knows a client's wire format.

mod agent;
mod event;
mod flight;
mod judge;
mod plan;
mod review;
mod schedule;
mod worker;

use std::time::Duration;

use pota_core::{Actor, ErrorCode, Workspace};
use pota_exec::{CancelToken, Environment};
use pota_goal::{GoalStatus, State, StoreError};

pub use agent::Agent;
pub use event::{Event, EventKind};
pub use plan::{Planned, Problem};

/// Owns the goal, and is each task's agent, while a run lasts.
pub const SESSION: &str = "pota-run";
const LOCK: &str = "run.lock";

pub struct Run<'a> {
    pub workspace: &'a Workspace,
    pub environment: &'a Environment,
    pub supervisor: &'a CancelToken,
    pub agent: Agent,
    pub jobs: usize,
    pub attempts: u32,
    pub task_timeout: Duration,
    pub check_timeout: Duration,
    /// Gives what a reviewer is to judge, if there is to be one.
    pub dossier: Option<&'a (dyn Fn(&State) -> String + Sync)>,
    pub listener: &'a (dyn Fn(Event) + Sync),
}

/// Why a run did not end in a verified goal.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Verify(#[from] pota_core::Error),
    #[error("nothing was started:{}", .0.iter().map(|problem| format!("\n- {problem}")).collect::<String>())]
    Problems(Vec<Problem>),
    #[error("the run was interrupted")]
    Interrupted,
    #[error("the run stopped, because {0}")]
    Client(String),
    #[error("the run stopped, because {0}")]
    Overtaken(&'static str),
    #[error("these tasks are blocked: {0}")]
    Blocked(String),
    #[error("the review {0}")]
    Review(String),
    #[error("the final checks did not pass: {0}")]
    Final(String),
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::Verify(error.into())
    }
}

impl From<pota_fs::Error> for Error {
    fn from(error: pota_fs::Error) -> Self {
        Self::Verify(error.into())
    }
}

impl Run<'_> {
    /// The tasks in waves that could run side by side. It changes no goal and starts no agent.
    pub fn rehearse(&self) -> Result<Vec<Vec<Planned>>, Error> {
        self.exclusively(Ok)
    }

    pub fn carry_out(&self) -> Result<(), Error> {
        self.exclusively(|_| {
            let (store, now) = (self.workspace.store(), || self.workspace.now());
            let take_over = |state: &mut State| {
                let owner = state.goal().owner_session_id.clone();
                state.resume(now())?;
                state.claim(SESSION, now()).map(|()| owner)
            };
            let taken = store.update(take_over)?;
            let outcome =
                schedule::work(self, &taken.state).and_then(|()| self.finish(&taken.state));
            // If the goal has ended, there is nothing to hand back.
            let _ = store.update(|state| {
                let is_ours =
                    |task: &&pota_goal::Task| task.assigned_agent_id.as_deref() == Some(SESSION);
                for task in Vec::from_iter(
                    state
                        .tasks_with(pota_goal::TaskStatus::Active)
                        .filter(is_ours)
                        .map(|task| task.id.clone()),
                ) {
                    state.assign(&task, &Default::default(), now())?;
                }
                let owner = taken
                    .value
                    .filter(|_| state.goal().owner_session_id.as_deref() == Some(SESSION));
                owner.iter().try_for_each(|owner| state.claim(owner, now()))
            });
            outcome
        })
    }

    fn exclusively<T>(
        &self,
        work: impl FnOnce(Vec<Vec<Planned>>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let load = || Ok::<_, Error>(self.workspace.store().load()?.ok_or(StoreError::NoGoal)?);
        let state = load()?;
        self.workspace.store().ensure_writable()?;
        let locked = self.workspace.state_dir()?.with_lock(LOCK, Duration::ZERO, || {
            let (waves, mut problems) = plan::rehearse(self, &load()?);
            problems.extend(worker::survivors(self.workspace)?.into_iter().map(Problem::Survivor));
            if problems.is_empty() { work(waves) } else { Err(Error::Problems(problems)) }
        });
        match locked {
            Err(pota_fs::Error { cause: pota_fs::Cause::Busy, .. }) => {
                Err(Error::Problems([vec![Problem::Held], plan::rehearse(self, &state).1].concat()))
            }
            other => other?,
        }
    }

    /// The goal, unless someone else has had a hand in it since `start`.
    fn present(&self, start: &State) -> Result<State, Error> {
        let state =
            self.workspace.store().load()?.filter(|state| state.goal().id == start.goal().id);
        match state.ok_or(Error::Overtaken("the goal was ended meanwhile"))? {
            state if state.goal().status == GoalStatus::Paused => {
                Err(Error::Overtaken("the goal was paused"))
            }
            state if state.goal().owner_session_id != start.goal().owner_session_id => {
                Err(Error::Overtaken("a session has claimed the goal"))
            }
            state if state.waivers().len() > start.waivers().len() => {
                Err(Error::Overtaken("a waiver was added meanwhile, which only you may accept"))
            }
            state => Ok(state),
        }
    }

    fn finish(&self, start: &State) -> Result<(), Error> {
        let state = self.present(start)?;
        let blocked: Vec<_> = state.queue().blocked;
        if !blocked.is_empty() {
            return Err(Error::Blocked(pota_text::names(&blocked, 10, 64)));
        }
        self.dossier.iter().try_for_each(|dossier| review::hold(self, &dossier(&state)))?;
        self.present(start)?;
        self.tell(EventKind::Finishing, None, String::new());
        let finished = pota_core::ops::goal::finish(
            self.workspace,
            &Actor::Person,
            &Default::default(),
            self.execution(&mut ()),
        );
        let Err(error) = finished else { return Ok(()) };
        match error.code() {
            ErrorCode::Interrupted => Err(Error::Interrupted),
            ErrorCode::CheckFailed(account) => Err(Error::Final(account.to_string())),
            ErrorCode::Refused(refusal) => Err(Error::Final(refusal.to_string())),
            _ => Err(error.into()),
        }
    }
}
