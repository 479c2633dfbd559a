//! Who asks for an operation.

use pota_exec::Environment;
use pota_hosts::{HostId, Session};

use crate::client_sessions::ClientSessions;
use crate::error::Error;
use crate::message::Message;
use crate::msg;

/// The owner of a goal that `pota run` is working on.
pub const RUN_SESSION: &str = "pota-run";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Actor {
    /// Someone whose environment names no agent's session.
    Person,
    Agent(Session),
    /// An agent that `pota run` started for one task.
    Worker {
        task: String,
        session: Option<Session>,
    },
}

impl Actor {
    /// Whoever started a process with this environment.
    pub fn of(environment: &Environment) -> Self {
        let session = innermost_session(environment);
        match (environment.get(pota_hosts::TASK_VARIABLE), session) {
            (Some(task), session) => Self::Worker { task: task.to_owned(), session },
            (None, Some(session)) => Self::Agent(session),
            (None, None) => Self::Person,
        }
    }

    pub fn session_id(&self) -> Option<&str> {
        self.session().map(|session| session.id.as_str())
    }

    pub fn host(&self) -> Option<HostId> {
        self.session()?.host
    }

    pub fn is_worker(&self) -> bool {
        matches!(self, Self::Worker { .. })
    }

    /// Fails with `refusal` for a worker, because the run that started it decides such things.
    pub fn refuse_worker(&self, refusal: Message) -> Result<(), Error> {
        if self.is_worker() {
            return Err(Error::failed(refusal).with_hint(msg!(hint_worker)));
        }
        Ok(())
    }

    fn session(&self) -> Option<&Session> {
        match self {
            Self::Person => None,
            Self::Agent(session) => Some(session),
            Self::Worker { session, .. } => session.as_ref(),
        }
    }
}

/// A client that another client's agent started inherits that session's variable beside its own.
fn innermost_session(environment: &Environment) -> Option<Session> {
    let mut sessions = pota_hosts::named_sessions(environment);
    if sessions.len() < 2 {
        return sessions.pop();
    }
    let home = pota_fs::ok_or_log(pota_config::home(environment), "the first variable counts");
    home.map(|home| ClientSessions::read(&home)).unwrap_or_default().innermost(sessions)
}
