//! One headless agent, from its start to its exit.
//!
//! Its stdin is its brief, in a file that is locked. It holds that lock for as long as it lives,
//! whatever becomes of pota, and that is how a later run knows of it.

use std::io::{Seek, Write};
use std::time::Duration;

use pota_core::Workspace;
use pota_exec::Termination;
use pota_goal::{AgentRun, TaskId};
use pota_hosts::{AgentOutput, ClientError, OutputReader, SESSION_VARIABLES, TASK_VARIABLE};

use crate::agent::Terms;
use crate::{Agent, Error, Run};

const FOLDER: &str = "agents";
const BRIEF: &str = ".brief";
const LOGS_KEPT: usize = 500;
/// For the workers of a run that was just killed to follow it.
const GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Exit {
    pub(crate) has_timed_out: bool,
    pub(crate) account: AgentOutput,
    /// What it printed last, if it is a client that failed before any model answered.
    pub(crate) false_start: Option<String>,
}

impl Run<'_> {
    /// With no `task`, it is the reviewer.
    pub(crate) fn dispatch(&self, task: Option<&TaskId>, terms: &Terms) -> Result<Exit, Error> {
        let (workspace, dir) = (self.workspace, self.workspace.state_dir()?.create_child(FOLDER)?);
        dir.prune(LOGS_KEPT, |name| name.ends_with(BRIEF))?;
        let (mut log, mut listener) =
            (pota_core::goal_checks::create_log(&dir, workspace.now())?, OutputReader::default());
        let brief_name = format!("{}{BRIEF}", log.name());
        let mut brief = dir.create_file(&brief_name)?;
        let written = brief
            .lock()
            .and_then(|()| brief.write_all(terms.brief.as_bytes()))
            .and_then(|()| brief.rewind());
        written
            .map_err(|error| pota_fs::Error::io("write", dir.path().join(&brief_name), error))?;

        let mut record = AgentRun::default();
        (record.task_id, record.host) = (task.cloned(), self.agent.program().to_owned());
        (record.model, record.effort) = (terms.model.clone(), terms.effort);
        (record.started_at, record.log) = (workspace.now(), dir.path().join(log.name()).into());
        workspace.store().update(|state| {
            task.iter().try_for_each(|task| {
                state.assign(task, &self.assignment(terms), workspace.now()).map(drop)
            })?;
            state.note_dispatch(&record, workspace.now())
        })?;

        let ending = pota_exec::stream_with_input(
            self.command(task, terms),
            brief.into(),
            self.task_timeout,
            Some(self.supervisor),
            &mut |chunk| {
                log.push(chunk);
                listener.push(chunk);
                if listener.is_locked_out() {
                    self.supervisor.cancel();
                }
            },
        );
        dir.remove(&brief_name)?;
        let (is_locked_out, tail) = (listener.is_locked_out(), log.close().tail);
        let account = listener.close();
        record.ended_at = Some(workspace.now());
        record.exit_code =
            if let Ok(Termination::Exited(code)) = ending { Some(code) } else { None };
        (record.input_tokens, record.output_tokens, record.cost_usd) =
            (account.input_tokens, account.output_tokens, account.cost_usd);
        // If the goal has ended meanwhile, the run finds that out by itself.
        let _ = workspace.store().update(|state| state.note_dispatch(&record, workspace.now()));

        let (name, has_failed) = (self.agent.program(), record.exit_code != Some(0));
        let stop = |cause: &str, words: &str| {
            Err(Error::Client(format!("`{name}` {cause}: {}", pota_text::quoted(words, 300))))
        };
        match (ending, &account.trouble) {
            (Err(error), _) => stop("could not start", &error.source.to_string()),
            (Ok(Termination::Interrupted), _) if !is_locked_out => Err(Error::Interrupted),
            (_, Some(ClientError::Login(words))) if has_failed => stop("is not logged in", words),
            (_, Some(ClientError::Limit(words))) if has_failed => {
                stop("has reached a rate or usage limit", words)
            }
            (_, Some(ClientError::NoAnswer(words))) if has_failed => {
                stop("gets no answer, as under a rate or usage limit or in an outage", words)
            }
            (Ok(ending), _) => {
                let is_false_start = matches!(self.agent, Agent::Client(..))
                    && record.exit_code.is_some_and(|code| code != 0)
                    && !account.has_begun;
                let last_words =
                    tail[tail.floor_char_boundary(tail.len().saturating_sub(280))..].to_owned();
                Ok(Exit {
                    has_timed_out: ending == Termination::TimedOut,
                    account,
                    false_start: is_false_start.then_some(last_words),
                })
            }
        }
    }

    fn command(&self, task: Option<&TaskId>, terms: &Terms) -> std::process::Command {
        let mut command = self.environment.command_in(self.workspace.root(), &terms.launch.argv);
        // A run that an agent started must not make its workers a part of that agent's session.
        for name in SESSION_VARIABLES.into_iter().chain(["CLAUDECODE"]) {
            command.env_remove(name);
        }
        command
            .envs(terms.launch.variables.clone())
            .env(TASK_VARIABLE, task.map_or("-review", TaskId::as_str));
        command
    }
}

/// The logs of workers that an earlier run left alive.
pub(crate) fn survivors(workspace: &Workspace) -> Result<Vec<String>, Error> {
    let Some(dir) = workspace.state_dir()?.child(FOLDER)? else { return Ok(Vec::new()) };
    let mut logs = Vec::new();
    for name in dir.names()?.iter().filter(|name| name.ends_with(BRIEF)) {
        match dir.with_lock(name, GRACE, || dir.remove(name)) {
            Err(pota_fs::Error { cause: pota_fs::Cause::Busy, .. }) => {
                logs.push(dir.path().join(name.trim_end_matches(BRIEF)).into())
            }
            removed => removed??,
        }
    }
    Ok(logs)
}
