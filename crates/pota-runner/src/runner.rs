//! The settings of a run, and what all its parts share.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use pota_core::checkpoints::CheckpointRef;
use pota_core::goal_checks::{Execution, Observer};
use pota_core::{Actor, Message, Workspace, msg};
use pota_exec::CancelToken;
use pota_goal::{GoalStatus, State, TaskId};
use pota_hosts::HostId;

use crate::agent::Agent;
use crate::error::{Error, TakenOver};
use crate::event::{Event, EventKind};
use crate::spending::Spending;

#[derive(Clone, Debug)]
pub struct RunOptions {
    /// Some of [`HostId::headless_hosts`], each of which stands in for the one before it. An empty
    /// list means the first host that is on the `PATH`.
    pub hosts: Vec<HostId>,
    /// Another agent's command line, or more options for the host if it starts with `-`.
    pub argv: Vec<String>,
    /// How many tasks are worked on at once.
    pub jobs: usize,
    /// How many attempts a task gets before it is blocked.
    pub attempts: u32,
    /// How long each attempt may take.
    pub task_timeout: Duration,
    /// How long each check may take.
    pub check_timeout: Duration,
    /// Whether a read-only agent has to accept the work before the final checks.
    pub review: bool,
    /// No agent starts once the agents have reported this cost, in US dollars.
    pub max_cost: Option<f64>,
    /// How long the whole run may take.
    pub max_time: Option<Duration>,
    pub placement: Placement,
}

/// Where the workers work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// Each attempt has a scratch tree of its own.
    Isolated,
    /// One worker at a time works in the checkout.
    InPlace,
}

#[derive(Clone)]
pub struct Runner<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) options: RunOptions,
    pub(crate) actor: Actor,
    /// The one of `agents` that this runner starts.
    pub(crate) agent: Agent,
    pub(crate) agents: Vec<Agent>,
    /// The index in `agents` of the one that is tried first.
    pub(crate) preferred_agent: Arc<AtomicUsize>,
    /// The reviewer is shown the changes since this checkpoint.
    pub(crate) review_base: CheckpointRef,
    pub(crate) spending: Arc<Spending>,
    pub(crate) cancel: &'a CancelToken,
    pub(crate) on_event: &'a (dyn Fn(Event) + Sync),
}

impl<'a> Runner<'a> {
    /// Cancelling `cancel` ends every worker and check.
    pub fn new(
        workspace: &'a Workspace,
        actor: &Actor,
        mut options: RunOptions,
        cancel: &'a CancelToken,
        on_event: &'a (dyn Fn(Event) + Sync),
    ) -> Result<Self, pota_core::Error> {
        actor.refuse_worker(msg!(run_refused_for_worker))?;
        if options.placement == Placement::InPlace {
            options.jobs = 1;
        }
        let agents = Agent::choose(&options.hosts, &options.argv, workspace.environment())?;
        log::debug!("the agents are {agents:?}");
        Ok(Self {
            workspace,
            actor: actor.clone(),
            agent: agents[0].clone(),
            agents,
            preferred_agent: Arc::default(),
            review_base: CheckpointRef::Start,
            spending: Arc::new(Spending::new(options.max_cost)),
            options,
            cancel,
            on_event,
        })
    }

    pub(crate) fn emit(&self, event: EventKind, task: Option<&TaskId>, detail: Message) {
        (self.on_event)(Event { event, at: self.workspace.now(), task_id: task.cloned(), detail });
    }

    pub(crate) fn execution(&self, observer: &'a mut dyn Observer) -> Execution<'a> {
        // A worker can write to the result store, so a run takes no pass from it.
        Execution {
            timeout: self.options.check_timeout,
            force: true,
            accept_known_failures: false,
            cancel: self.cancel,
            observer,
        }
    }

    /// Reads the goal again. It is an error if someone else has taken it over since `start`.
    pub(crate) fn reload_goal(&self, start: &State) -> Result<State, Error> {
        let state = match self.workspace.store().load()? {
            Some(state) if state.goal().id == start.goal().id => state,
            _ => return Err(Error::TakenOver(TakenOver::Ended)),
        };
        if state.goal().status == GoalStatus::Paused {
            return Err(Error::TakenOver(TakenOver::Paused));
        }
        if state.goal().owner_session_id != start.goal().owner_session_id {
            return Err(Error::TakenOver(TakenOver::Claimed));
        }
        if state.waivers().len() > start.waivers().len() {
            return Err(Error::TakenOver(TakenOver::WaiverAdded));
        }
        Ok(state)
    }
}
