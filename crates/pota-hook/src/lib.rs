//! One event of a host and the state in, one decision out.
//!
//! A hook never runs a stored or repository-supplied command, writes nothing in the repository,
//! and changes a goal only to record a dispatch. On a fault of its own it tells the person and lets work go on. What it
//! reads under pota's home may have been written by an agent, so all of it is shown as data.

mod context;
mod dispatch;
mod ending;
mod guard;
mod kept;
mod memo;
mod recall;
mod reminders;
mod session;
mod stop;
mod subagent;
mod tongue;
mod tools;
mod upgrade;
mod words;

use std::cell::LazyCell;
use std::io::BufRead;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_config::{Policy, Settings};
use pota_core::{TreeScan, Workspace};
use pota_exec::Environment;
use pota_goal::{GoalStatus, State, Store, StoreError};
use pota_hosts::{Author, Effect, Event, EventName, HostId, Reply, Tool, heartbeat, installed_cli};

pub use guard::{Guard, Outcome, Ruling, decisions, grant};
pub use session::{lift_pause, setbacks};
use tongue::{Tongue, say};
use tools::Call;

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
    Verify(#[from] pota_core::Error),
    #[error(transparent)]
    File(#[from] pota_fs::Error),
    #[error(transparent)]
    Home(#[from] pota_config::HomeError),
}

/// Answers one call of the hook.
pub fn answer(host: HostId, name: EventName, input: impl BufRead, process: &Process) -> Reply {
    // Read even when switched off, since a host may take a closed pipe for a failure.
    let event = host.read(name, input);
    if process.environment.is_on("POTA_DISABLE") {
        return Reply::default();
    }
    let decided = event.map_err(Fault::from).and_then(|event| {
        let home = pota_config::home(&process.environment)?;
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
fn within_reach(
    mut reply: Reply,
    host: HostId,
    home: &Utf8Path,
    environment: &Environment,
) -> Reply {
    let is_lost = || environment.find("pota", None).is_none();
    let respell =
        |text: &mut String| *text = pota_text::respelled(text, &installed_cli(home, environment));
    if let Effect::Context(text) | Effect::Block(text) | Effect::Deny(text) = &mut reply.effect
        && !host.puts_cli_on_path(home)
        && is_lost()
    {
        respell(text);
    }
    reply.notice.iter_mut().filter(|_| is_lost()).for_each(respell);
    reply
}

/// An event in the session that owns the goal.
struct Scene<'a> {
    host: HostId,
    event: &'a Event,
    process: &'a Process,
    store: Store,
    state: State,
}

fn decide(host: HostId, event: &Event, process: &Process) -> Result<Reply, Fault> {
    let Some((store, cwd)) = find_store(event, process)? else { return Ok(Reply::default()) };
    let guard = || Guard::at(&store, &cwd, &process.environment);
    let call = Call { host, event, process, store: &store, guard: LazyCell::new(&guard) };
    let of_goal = || decide_by_goal(host, event, process, store.clone());
    match (event.name, &event.tool) {
        (_, Some(Tool::Dispatch(_))) => of_goal(),
        (EventName::PreToolUse, Some(Tool::Shell { command })) => call.before_command(command),
        (EventName::PreToolUse, Some(Tool::Edit { paths })) => call.before_edit(paths),
        (EventName::PreToolUse, Some(Tool::Read { path, is_whole: true })) => {
            call.remind(call.about_reading(path))
        }
        (EventName::PreToolUse, Some(Tool::Search { path })) => {
            call.remind(call.about_searching(path))
        }
        (EventName::PostToolUse | EventName::PostToolUseFailure, Some(Tool::Shell { command })) => {
            call.after_command(command)
        }
        (EventName::PostToolUse, Some(Tool::Edit { paths })) => after_edit(&call, paths),
        (EventName::PreToolUse | EventName::PostToolUse | EventName::PostToolUseFailure, _) => {
            Ok(Reply::default())
        }
        (EventName::UserPromptSubmit, _) if event.agent.is_some() => Ok(Reply::default()),
        (EventName::UserPromptSubmit, _) => {
            let _ = (event.author != Some(Author::Machine)).then(|| call.start_over());
            of_goal()
        }
        (EventName::SessionStart, _) => {
            let mistakes = [
                Settings::load(store.home()).err().map(|error| error.to_string()),
                Policy::problem_at(store.root()).map(|error| error.to_string()),
            ];
            let notices = mistakes.into_iter().flatten().map(|error| {
                say!(
                    process.tongue(),
                    "Pota: {error}. The defaults apply.",
                    "Pota: {error}. 기본값을 적용합니다."
                )
            });
            // Nobody reads what a worker's session is told.
            let news =
                process.task().is_none().then(|| upgrade::attend(store.home(), process)).flatten();
            let notice = notices.chain(news).reduce(|first, second| format!("{first} {second}"));
            of_goal().map(|reply| Reply { notice, ..reply })
        }
        (EventName::Stop, _) => {
            let reply = of_goal()?;
            Ok(if reply == Reply::default() {
                Reply { notice: call.about_turn()?, ..reply }
            } else {
                reply
            })
        }
        (EventName::SubagentStart | EventName::SubagentStop, _) => of_goal(),
    }
}

fn after_edit(call: &Call, paths: &[Utf8PathBuf]) -> Result<Reply, Fault> {
    if call.process.task().is_some() {
        return call.remind(call.store.load()?.and_then(|state| call.about_scope(paths, &state)));
    }
    let is_held =
        |state: &State| owns(call.event, state) && state.goal().status == GoalStatus::Active;
    let Some(state) = call.store.load()?.filter(is_held) else {
        return call.note_edit(paths).map(|()| Reply::default());
    };
    match call.remind(call.about_scope(paths, &state))? {
        Reply { effect: Effect::None, .. } => context::after_edit(&Scene {
            host: call.host,
            event: call.event,
            process: call.process,
            store: call.store.clone(),
            state,
        }),
        reminder => Ok(reminder),
    }
}

fn decide_by_goal(
    host: HostId,
    event: &Event,
    process: &Process,
    store: Store,
) -> Result<Reply, Fault> {
    if let Some(task) = process.task() {
        return Ok(store
            .load()?
            .map(|state| subagent::of_worker(process.tongue(), event, &state, task))
            .unwrap_or_default());
    }
    let is_of_a_turn = matches!(event.name, EventName::Stop | EventName::UserPromptSubmit);
    // A finished goal that cannot be read is no reason to say anything at every prompt.
    let state =
        store.load()?.or_else(|| is_of_a_turn.then(|| store.latest().ok().flatten()).flatten());
    let Some(state) = state else {
        return Ok(context::without_goal(process.tongue(), event, store.root()));
    };
    let is_own = owns(event, &state);
    if state.goal().status.has_ended() {
        let idle = context::without_goal(process.tongue(), event, store.root());

        let scene = Scene { host, event, process, store, state };
        return match event.name {
            EventName::Stop if is_own => ending::decide(&scene),
            _ if is_own && event.author == Some(Author::Person) => {
                ending::note_prompt(&scene).map(|()| idle)
            }
            _ => Ok(idle),
        };
    }
    if !is_own {
        return Ok(context::of_anothers_goal(process.tongue(), event, &state, store.root()));
    }
    let mut scene = Scene { host, event, process, store, state };
    if let Some(Tool::Dispatch(call)) = &event.tool {
        return dispatch::observe(&scene, call).map(|()| Reply::default());
    }
    let is_active = scene.state.goal().status == GoalStatus::Active;
    Ok(match event.name {
        EventName::SessionStart => Reply::context(context::session_start(
            process.tongue(),
            &scene.state,
            scene.store.root(),
        )),
        EventName::UserPromptSubmit => {
            // A prompt goes through even if the count cannot be reset; the next stop reports why.
            if event.author != Some(Author::Machine) {
                let _ = scene.remember(|memo| (memo.turn, memo.starting) = Default::default());
            }
            Reply::context(context::position(process.tongue(), &scene.state))
        }
        EventName::Stop => stop::decide(&scene)?,
        EventName::SubagentStart if is_active => {
            scene.state = dispatch::identify(&scene)?.unwrap_or(scene.state);
            subagent::brief(&scene)
        }
        EventName::SubagentStop if is_active => subagent::hold(&scene)?,
        _ => Reply::default(),
    })
}

/// A goal with no owner is not that of a session with no name.
fn owns(event: &Event, state: &State) -> bool {
    event.session.is_some() && state.goal().owner_session_id == event.session
}

/// With the folder that the agent is in.
fn find_store(event: &Event, process: &Process) -> Result<Option<(Store, Utf8PathBuf)>, Fault> {
    let home = pota_config::home(&process.environment)?;
    if let (None, Some(root)) = (&event.cwd, process.environment.get("HARNESS_REPO_ROOT")) {
        return Ok(Some((Store::at(&home, root.into())?, root.into())));
    }
    // The agent may have removed the folder that it was in.
    let Some(cwd) = event.cwd.as_ref().or(process.cwd.as_ref()) else { return Ok(None) };
    let folder = cwd.ancestors().find(|folder| folder.is_dir());
    Ok(folder
        .map(|folder| Store::find(&home, folder))
        .transpose()?
        .map(|store| (store, cwd.clone())))
}

impl Process {
    /// Set in an agent that `pota run` started.
    fn task(&self) -> Option<&str> {
        self.environment.get(pota_hosts::TASK_VARIABLE)
    }

    fn tongue(&self) -> Tongue {
        Tongue::of(&self.environment)
    }

    fn workspace(&self, store: &Store) -> Result<Workspace, Fault> {
        let timeout = SURVEY_DEADLINE.saturating_sub(self.started.elapsed());
        Ok(Workspace::open(
            pota_core::Context { environment: self.environment.clone(), clock: self.clock },
            store.clone(),
            store.root(),
        )?
        .with_scan_timeout(timeout))
    }
}

impl Scene<'_> {
    /// The survey is blind if the tree could not be read in time.
    fn survey(&self) -> Result<(Workspace, Option<TreeScan>), Fault> {
        let workspace = self.process.workspace(&self.store)?;
        let survey = workspace.scan_for(&self.state, &[]).ok();
        Ok((workspace, survey))
    }
}
