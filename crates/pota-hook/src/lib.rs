//! One event of a host and the state in, one decision out.
//!
//! A hook never runs a stored or repository-supplied command, writes nothing in the repository,
//! and changes a goal only to record a dispatch. On a fault of its own it tells the person and lets work go on. What it
//! reads under pota's home may have been written by an agent, so all of it is shown as data.

mod context;
mod dispatch;
mod ending;
mod memo;
mod recall;
mod stop;
mod subagent;
mod words;

use std::io::BufRead;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use pota_goal::{GoalStatus, State, Store, StoreError};
use pota_hosts::{Author, Effect, Event, EventName, Host, Reply, Tool, heartbeat, installed_cli};
use pota_verify::{Survey, Verifier};

/// When a hook that is still busy has to give up. Hosts are promised three seconds.
pub const DEADLINE: Duration = Duration::from_millis(2600);
/// Earlier, so that a slow tree still gets a decision.
const SURVEY_DEADLINE: Duration = Duration::from_millis(1800);

/// What the process knew when it started.
pub struct Process {
    pub environment: Environment,
    pub cwd: Option<Utf8PathBuf>,
    pub clock: fn() -> SystemTime,
    pub started: Instant,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Wire(#[from] pota_hosts::WireError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Verify(#[from] pota_verify::Error),
    #[error(transparent)]
    File(#[from] pota_fs::Error),
}

/// Answers one call of the hook.
pub fn answer(host: Host, name: EventName, input: impl BufRead, process: &Process) -> Reply {
    // Read even when switched off, since a host may take a closed pipe for a failure.
    let event = host.read(name, input);
    if process.environment.is_on("POTA_DISABLE") {
        return Reply::default();
    }
    let decided = event.map_err(Fault::from).and_then(|event| {
        let home = pota_verify::home(&process.environment)?;
        heartbeat::record(&home, host, env!("CARGO_PKG_VERSION"), (process.clock)());
        Ok(within_reach(decide(host, &event, process)?, host, &home, &process.environment))
    });
    decided.unwrap_or_else(|fault| match fault {
        Fault::Store(StoreError::Corrupt { .. }) => {
            give_up(&format!("{fault}. `pota status` sets it aside"))
        }
        _ => give_up(&fault.to_string()),
    })
}

/// The reply of a hook that could not do its job.
pub fn give_up(cause: &str) -> Reply {
    Reply::notice(format!(
        "Pota checked nothing here, and lets the work go on: {}.",
        pota_text::clip(cause, 500)
    ))
}

/// The agent has to be able to run the commands that it is given.
fn within_reach(mut reply: Reply, host: Host, home: &Utf8Path, environment: &Environment) -> Reply {
    if let Effect::Context(text) | Effect::Block(text) = &mut reply.effect
        && !host.puts_cli_on_path(home)
        && environment.find("pota", None).is_none()
    {
        *text = pota_text::respelled(text, &installed_cli(home, environment));
    }
    reply
}

/// An event in the session that owns the goal.
struct Scene<'a> {
    host: Host,
    event: &'a Event,
    process: &'a Process,
    store: Store,
    state: State,
}

fn decide(host: Host, event: &Event, process: &Process) -> Result<Reply, Fault> {
    let is_of_interest = match event.name {
        EventName::PreToolUse | EventName::PostToolUseFailure => {
            matches!(event.tool, Some(Tool::Dispatch(_)))
        }
        EventName::PostToolUse => matches!(event.tool, Some(Tool::Edit { .. } | Tool::Dispatch(_))),
        EventName::UserPromptSubmit => event.agent.is_none(),
        EventName::SessionStart
        | EventName::SubagentStart
        | EventName::SubagentStop
        | EventName::Stop => true,
    };
    let Some(store) = is_of_interest.then(|| find_store(event, process)).transpose()?.flatten()
    else {
        return Ok(Reply::default());
    };
    let is_of_a_turn = matches!(event.name, EventName::Stop | EventName::UserPromptSubmit);
    // A finished goal that cannot be read is no reason to say anything at every prompt.
    let state =
        store.load()?.or_else(|| is_of_a_turn.then(|| store.latest().ok().flatten()).flatten());
    let Some(state) = state else { return Ok(context::without_goal(event, store.root())) };
    if state.goal().status.has_ended() {
        let idle = context::without_goal(event, store.root());
        let is_own = event.session.is_some() && state.goal().owner_session_id == event.session;
        let scene = Scene { host, event, process, store, state };
        return match event.name {
            EventName::Stop if is_own => ending::decide(&scene),
            _ if is_own && event.author == Some(Author::Person) => {
                ending::note_prompt(&scene).map(|()| idle)
            }
            _ => Ok(idle),
        };
    }
    if event.session.is_none() || state.goal().owner_session_id != event.session {
        return Ok(context::of_anothers_goal(event, &state, store.root()));
    }
    let mut scene = Scene { host, event, process, store, state };
    if let Some(Tool::Dispatch(call)) = &event.tool {
        return dispatch::observe(&scene, call).map(|()| Reply::default());
    }
    let is_active = scene.state.goal().status == GoalStatus::Active;
    Ok(match event.name {
        EventName::SessionStart => {
            Reply::context(context::session_start(&scene.state, scene.store.root()))
        }
        EventName::UserPromptSubmit => {
            // A prompt goes through even if the count cannot be reset; the next stop reports why.
            if event.author != Some(Author::Machine) {
                let _ = scene.remember(|memo| (memo.turn, memo.starting) = Default::default());
            }
            Reply::context(context::position(&scene.state))
        }
        EventName::Stop => stop::decide(&scene)?,
        EventName::PostToolUse if is_active => context::after_edit(&scene)?,
        EventName::SubagentStart if is_active => {
            scene.state = dispatch::identify(&scene)?.unwrap_or(scene.state);
            subagent::brief(&scene)
        }
        EventName::SubagentStop if is_active => subagent::hold(&scene)?,
        _ => Reply::default(),
    })
}

fn find_store(event: &Event, process: &Process) -> Result<Option<Store>, Fault> {
    let home = pota_verify::home(&process.environment)?;
    if let (None, Some(root)) = (&event.cwd, process.environment.get("HARNESS_REPO_ROOT")) {
        return Ok(Some(Store::at(&home, root.into())?));
    }
    // The agent may have removed the folder that it was in.
    let cwd = event.cwd.as_ref().or(process.cwd.as_ref());
    let folder = cwd.and_then(|cwd| cwd.ancestors().find(|folder| folder.is_dir()));
    Ok(folder.map(|folder| Store::find(&home, folder)).transpose()?)
}

impl Scene<'_> {
    /// The survey is blind if the tree could not be read in time.
    fn survey(&self) -> Result<(Verifier, Survey), Fault> {
        let Process { environment, clock, started, .. } = self.process;
        let verifier = Verifier::new(self.store.clone(), environment.clone(), *clock)?
            .with_patience(SURVEY_DEADLINE.saturating_sub(started.elapsed()));
        let survey = verifier.survey(&self.state, &[]).unwrap_or_else(|_| Survey::blind());
        Ok((verifier, survey))
    }
}
