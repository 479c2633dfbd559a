//! `pota run`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::Args;
use pota_core::Workspace;
use pota_core::checkpoints::CheckpointRef;
use pota_core::ops::report;
use pota_goal::{State, Verdict, Waiver};
use pota_hosts::HostId;
use pota_runner::{Agent, Error, Event, EventKind, Planned, Run};
use pota_text::{clip, command_line, count};
use serde::Serialize;

use crate::app::App;
use crate::console;
use crate::failure::Failure;
use crate::goal::{DEFAULT_TIMEOUT_MS, timeout_ms};
use crate::watch::{self, Screen};

const DIFF_SHOWN: usize = 200 << 10;
const HOSTS: [HostId; 3] = [HostId::Claude, HostId::Codex, HostId::OpenCode];

#[derive(Debug, Args)]
pub(crate) struct RunArgs {
    /// `claude`, `codex` or `opencode` [default: the first of those on the PATH]
    #[arg(long, value_parser = parse_host)]
    host: Option<HostId>,
    /// How many tasks are worked on at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=4))]
    jobs: u8,
    /// How many attempts a task gets before it is blocked
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=100))]
    attempts: u32,
    /// How long each attempt may take, such as 90s, 20m or 2h. A bare number is seconds
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_time)]
    task_timeout: Duration,
    /// How long each check may take
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TIMEOUT_MS, value_parser = timeout_ms())]
    timeout_ms: u64,
    /// Have a fresh, read-only agent accept the work before the final checks
    #[arg(long)]
    review: bool,
    /// Print what would run, in which order, and start nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one line of JSON for each event
    #[arg(long)]
    json: bool,
    /// Another agent's command line; it gets the brief on stdin. After --host, more options for that client
    #[arg(last = true, value_name = "AGENT")]
    argv: Vec<String>,
}

#[derive(Serialize)]
struct Rehearsal<'a> {
    waves: &'a [Vec<Planned>],
}

#[derive(Serialize)]
struct Summary<'a> {
    event: &'static str,
    ok: bool,
    verdict: Verdict,
    error: Option<String>,
    waivers: &'a [Waiver],
}

pub(crate) fn run(app: &App, arguments: RunArgs) -> Result<(), Failure> {
    app.actor().refuse_worker("a worker of a run cannot start a run".into())?;
    let RunArgs { host, argv, json, .. } = arguments;
    let agent = match (host, argv.first().is_none_or(|first| first.starts_with('-'))) {
        (Some(_), false) => {
            return Err(Failure::usage(
                "give --host or another agent's command line, and not both",
            ));
        }
        (None, false) => Agent::Program(argv),
        (host, true) => Agent::Client(
            host.or(HOSTS
                .into_iter()
                .find(|host| app.environment.find(host.program(), None).is_some()))
                .unwrap_or(HostId::Claude),
            argv,
        ),
    };
    let (workspace, supervisor) = (app.workspace()?, crate::app::cancel_on_signals()?);
    let screen = Screen::open(app).filter(|_| !json && !arguments.dry_run).map(Mutex::new);
    let listener = |event: Event| match screen.as_ref().and_then(|screen| screen.lock().ok()) {
        // The board shows the rest.
        Some(_)
            if matches!(
                event.event,
                EventKind::Started | EventKind::Checking | EventKind::Completed
            ) => {}
        Some(mut screen) => screen.note(&watch::line(&event)),
        None => drop(watch::print(&event, json)),
    };
    let dossier = |state: &State| dossier(&workspace, state);
    let run = Run {
        workspace: &workspace,
        environment: &app.environment,
        supervisor: &supervisor,
        agent,
        jobs: arguments.jobs.into(),
        attempts: arguments.attempts,
        task_timeout: arguments.task_timeout,
        check_timeout: Duration::from_millis(arguments.timeout_ms),
        dossier: arguments.review.then_some(&dossier),
        listener: &listener,
    };
    if arguments.dry_run {
        let waves = run.rehearse().map_err(explain)?;
        return if json {
            console::json(&Rehearsal { waves: &waves })
        } else {
            console::print(&rehearsal(&waves, arguments.review))
        };
    }
    let is_over = AtomicBool::new(false);
    let outcome = std::thread::scope(|threads| {
        if let Some(screen) = &screen {
            threads.spawn(|| {
                let mut is_last = false;
                while !is_last {
                    std::thread::sleep(watch::INTERVAL);
                    is_last = is_over.load(Ordering::Relaxed);
                    if let (Ok(mut screen), Ok(Some(state))) =
                        (screen.lock(), workspace.store().latest())
                    {
                        screen.draw(&state, workspace.now());
                    }
                }
            });
        }
        let outcome = run.carry_out();
        is_over.store(true, Ordering::Relaxed);
        outcome
    });
    if json || !matches!(outcome, Err(Error::Problems(_))) {
        summarise(&workspace, outcome.as_ref().err(), json)?;
    }
    outcome.map_err(explain)
}

fn summarise(workspace: &Workspace, error: Option<&Error>, is_json: bool) -> Result<(), Failure> {
    let Some(state) = workspace.store().latest()? else { return Ok(()) };
    let proof = report::proof(workspace, &state, false)?;
    let is_done = matches!(proof.verdict, Verdict::Verified | Verdict::Waived);
    if is_json {
        console::json(&Summary {
            event: "ended",
            ok: is_done && error.is_none(),
            verdict: proof.verdict,
            error: error.map(ToString::to_string),
            waivers: &proof.waivers,
        })?;
    } else {
        let (word, sentence) = report::verdict(&proof);
        let figures = [
            count(proof.file_count, "file") + " changed",
            count(proof.dispatches.len(), "agent run"),
            report::spending(proof.dispatches),
        ];
        let blocked = state.tasks().iter().filter_map(|task| {
            Some(format!("\nBlocked: {}: {}", task.id, clip(task.blocker.as_ref()?, 800)))
        });
        let waivers = proof.waivers.iter().map(|waiver| {
            format!(
                "\nWaiver: {}, because {}",
                clip(&waiver.detail, 300),
                clip(&waiver.reason, 300)
            )
        });
        let figures = figures.join(", ");
        console::line(&format!(
            "\n{word}. {sentence}{}\n{}. `pota report` has the rest.",
            blocked.chain(waivers).collect::<String>(),
            figures.trim_end_matches([',', ' '])
        ))?;
    }
    if is_done || error.is_some() {
        Ok(())
    } else {
        Err(Failure::other("files changed just after the finish".to_owned()))
    }
}

fn explain(error: Error) -> Failure {
    let hint = match error {
        Error::Verify(error) => return error.into(),
        Error::Problems(_) => None,
        Error::Blocked(_) => Some(
            "put one back with `pota goal task pending ID` and run again, or take over in a session with `pota handoff`",
        ),
        Error::Review(_) | Error::Final(_) => Some(
            "the goal is open; add a task with `pota goal replan` and run again, or take over in a session",
        ),
        Error::Interrupted | Error::Client(_) | Error::Overtaken(_) => {
            Some("no attempt was used up; `pota run` goes on from here")
        }
    };
    Failure::Other { message: error.to_string(), hint: hint.map(str::to_owned) }
}

fn rehearsal(waves: &[Vec<Planned>], has_review: bool) -> String {
    let mut text = String::new();
    for (number, wave) in waves.iter().enumerate() {
        text +=
            &format!("Step {}{}\n", number + 1, if wave.len() > 1 { ", side by side" } else { "" });
        for task in wave {
            let (model, effort) = (
                task.model.as_deref().unwrap_or("inherited"),
                task.effort.unwrap_or(pota_goal::Effort::Inherited),
            );
            text += &format!(
                "  {}  {}  (model {}, effort {effort})\n    {}\n",
                task.task_id,
                clip(&task.title, 200),
                clip(model, 80),
                command_line(&task.argv)
            );
        }
    }
    text + if has_review {
        "Then a review, and the final checks.\n"
    } else {
        "Then the final checks.\n"
    }
}

fn dossier(workspace: &Workspace, state: &State) -> String {
    let proof = report::proof(workspace, state, false)
        .map(|proof| report::markdown(&proof))
        .unwrap_or_default();
    let changes =
        pota_core::ops::diff::diff(workspace, Some(CheckpointRef::Start), workspace.root(), &[]);
    let mut diff = String::new();
    for file in changes.iter().flat_map(|changes| changes.patches()) {
        let patch = format!("{}\n{}\n", file.header, file.body.trim_end_matches('\n'));
        diff += &if diff.len() + patch.len() > DIFF_SHOWN {
            format!("Not shown, so read it yourself: {}\n", file.path)
        } else {
            patch
        };
    }
    format!("{proof}\n## Diff\n\n{diff}")
}

fn parse_host(name: &str) -> Result<HostId, &'static str> {
    HOSTS
        .into_iter()
        .find(|host| host.name().eq_ignore_ascii_case(name))
        .ok_or("the hosts are claude, codex and opencode")
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units.into_iter().find_map(|(unit, seconds)| {
        Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * seconds)
    });
    seconds
        .filter(|seconds| (0.001..=86_400.0).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or("give a time of at most 24h, such as 90s or 20m")
}
