//! `pota reflect`: the way out of a pause under the rule of three.

use std::cmp::Reverse;

use pota_fs::JsonFile;
use pota_goal::{RunOutcome, State};
use pota_text::{clip, command_line};

use crate::actor::Actor;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::reflection::{self, Reflection, ReflectionDecision};
use crate::session::{FailedCommand, SessionState};
use crate::workspace::Workspace;
use crate::{msg, session_files};

const MAX_TEXT_BYTES: usize = 16 << 10;

pub struct ReflectInput<'a> {
    pub facts: &'a str,
    pub diagnosis: &'a str,
    pub decision: ReflectionDecision,
}

/// Stores a reflection and lets edits go on. An escalation also blocks the open goal, unless it
/// comes from a worker. A person lifts the pause of every session in the worktree.
pub fn reflect(
    workspace: &Workspace,
    actor: &Actor,
    input: ReflectInput,
) -> Result<Outcome<Reflection>, Error> {
    let facts = input.facts.trim();
    let diagnosis = input.diagnosis.trim();
    if [facts, diagnosis].iter().any(|text| text.is_empty() || text.len() > MAX_TEXT_BYTES) {
        return Err(Error::usage(msg!(error_reflect_text)));
    }
    let store = workspace.store();
    let state = store.load()?;
    let sessions = session_files::matching(store, actor.session_id())?;
    let mut attempts = failures_seen_by_hooks(&sessions);
    if attempts.is_empty()
        && let Some(state) = &state
    {
        attempts = failed_checks(state);
    }
    let goal = state.as_ref().map(State::goal);
    let reflection = Reflection {
        at: workspace.now(),
        goal_id: goal.map(|goal| goal.id.clone()),
        goal: goal.map(|goal| clip(&goal.title, 300)),
        facts: facts.to_owned(),
        diagnosis: diagnosis.to_owned(),
        decision: input.decision,
        attempts,
    };
    reflection::save(workspace, &reflection)?;

    let next = match input.decision {
        ReflectionDecision::Resume => msg!(reflect_resumed),
        ReflectionDecision::Escalate if goal.is_some() && !actor.is_worker() => {
            store.update(|state| state.block(diagnosis, workspace.now()))?;
            msg!(reflect_goal_blocked)
        }
        ReflectionDecision::Escalate => msg!(reflect_escalated),
    };
    for file in &sessions {
        file.update(|session| session.failures.clear())?;
    }
    Ok(Outcome::new(reflection).with_next(next))
}

/// The five commands that failed most often. Among equals, the newest comes first.
fn failures_seen_by_hooks(sessions: &[JsonFile<SessionState>]) -> Vec<FailedCommand> {
    let mut commands = Vec::new();
    for file in sessions {
        match file.read() {
            Ok(session) => {
                commands.extend(session.failures.into_iter().map(|failure| failure.command))
            }
            Err(error) => log::debug!("the reflection lacks one session's attempts: {error}"),
        }
    }
    commands.reverse();
    commands.sort_by_key(|command| Reverse(command.count));
    commands.truncate(5);
    commands
}

/// The goal's three newest failed runs.
fn failed_checks(state: &State) -> Vec<FailedCommand> {
    let runs = state.receipts().iter().rev();
    let failed = runs.filter(|run| run.outcome != RunOutcome::Passed && !run.expected_to_fail);
    let commands = failed.take(3).map(|run| FailedCommand {
        command: clip(&command_line(run.argv.as_deref().unwrap_or_default()), 300),
        error: run.outcome.to_string(),
        count: 1,
    });
    commands.collect()
}
