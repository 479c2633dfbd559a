//! Moves to the next client when one cannot work.

use std::sync::atomic::Ordering;

use pota_core::msg;

use crate::error::Error;
use crate::event::EventKind;
use crate::runner::Runner;

impl Runner<'_> {
    /// Calls `work` with each agent in turn until one is available, starting with the one that was
    /// used last. `work` may cancel the runner that it is given.
    pub(crate) fn with_available_agent<T>(
        &self,
        mut work: impl FnMut(&Runner) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut untried = self.agents.len();
        loop {
            untried -= 1;
            let index = self.preferred_agent.load(Ordering::Relaxed);
            let agent = self.agents[index].clone();
            match work(&Runner { agent, cancel: &self.cancel.child(), ..self.clone() }) {
                Err(Error::AgentUnavailable(_)) if self.cancel.is_cancelled() => {
                    return Err(Error::Interrupted);
                }
                Err(Error::AgentUnavailable(cause)) if untried > 0 => {
                    let next = (index + 1) % self.agents.len();
                    self.preferred_agent.store(next, Ordering::Relaxed);
                    let program = self.agents[next].program();
                    self.emit(EventKind::Switched, None, msg!(run_switched, program, cause));
                }
                result => return result,
            }
        }
    }
}
