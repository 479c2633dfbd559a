//! What the agents of one run have cost, over all its goals.

use std::sync::{Mutex, MutexGuard};

use pota_goal::AgentRun;

use crate::error::{Error, Limit};

pub(crate) struct Spending {
    max_cost: Option<f64>,
    runs: Mutex<Vec<AgentRun>>,
}

impl Spending {
    pub(crate) fn new(max_cost: Option<f64>) -> Self {
        Self { max_cost, runs: Mutex::default() }
    }

    /// The agents that have exited, oldest first.
    pub(crate) fn runs(&self) -> MutexGuard<'_, Vec<AgentRun>> {
        self.runs.lock().expect("nothing panics while it holds the list")
    }

    /// Fails unless it is known that the run has cost less than its limit.
    pub(crate) fn ensure_some_left(&self) -> Result<(), Error> {
        let Some(max_cost) = self.max_cost else { return Ok(()) };
        let runs = self.runs();
        if runs.iter().filter_map(|run| run.cost_usd).sum::<f64>() >= max_cost {
            return Err(Error::Limit(Limit::Cost));
        }
        // A client that failed or was ended had no chance to report its cost.
        match runs.iter().find(|run| run.exit_code == Some(0) && run.cost_usd.is_none()) {
            Some(run) => Err(Error::Limit(Limit::CostUnknown { program: run.host.clone() })),
            None => Ok(()),
        }
    }
}
