//! What a front end knows about the process that it runs in.

use camino::Utf8PathBuf;
use pota_exec::Environment;
use pota_goal::Timestamp;
use pota_tree::Clock;

use crate::error::Error;

/// The environment and the clock, which a program reads once and passes down.
#[derive(Clone, Debug)]
pub struct Context {
    pub environment: Environment,
    pub clock: Clock,
    /// Whether stdin is a terminal. An agent's commands have none.
    pub has_terminal: bool,
}

impl Context {
    /// Pota's home.
    pub fn home(&self) -> Result<Utf8PathBuf, Error> {
        Ok(pota_config::home(&self.environment)?)
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)().into()
    }
}
