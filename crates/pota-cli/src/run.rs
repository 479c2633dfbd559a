//! `pota run`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::Args;
use pota_core::{Message, Workspace, msg};
use pota_goal::Effort;
use pota_hosts::HostId;
use pota_runner::{DryRun, Error, Event, EventKind, RunOptions, Runner, Summary};
use pota_text::{clip, command_line};

use crate::app::{self, App};
use crate::console;
use crate::failure::Failure;
use crate::goal::{DEFAULT_TIMEOUT_MS, timeout_ms};
use crate::watch::{self, Screen};

#[derive(Debug, Args)]
pub(crate) struct RunArgs {
    #[arg(long, value_parser = parse_host, help = host_help())]
    host: Option<HostId>,
    /// How many tasks are worked on at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=4))]
    jobs: u8,
    /// How many attempts a task gets before it is blocked
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=100))]
    attempts: u32,
    /// How long each attempt may take, such as 90s, 20m or 2h. A bare number is seconds
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = pota_config::parse_duration)]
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

pub(crate) fn run(app: &App, arguments: RunArgs) -> Result<(), Failure> {
    let is_json = arguments.json;
    let options = RunOptions {
        host: arguments.host,
        argv: arguments.argv,
        jobs: arguments.jobs.into(),
        attempts: arguments.attempts,
        task_timeout: arguments.task_timeout,
        check_timeout: Duration::from_millis(arguments.timeout_ms),
        review: arguments.review,
    };
    let workspace = app.workspace()?;
    let cancel = app::cancel_on_signals()?;
    let screen = if is_json { None } else { Screen::open(app).map(Mutex::new) };
    let on_event = |event: Event| show_event(&event, screen.as_ref(), is_json);
    // The summary reads the tree after Ctrl-C too, so only the runner's scans are cancelled.
    let cancellable = app.workspace()?.with_cancel(cancel.clone());
    let runner = Runner::new(&cancellable, &app.actor(), options, &cancel, &on_event)?;

    if arguments.dry_run {
        let dry_run = runner.dry_run()?;
        if is_json {
            return console::json(&dry_run);
        }
        return console::say(&dry_run_text(&dry_run, arguments.review));
    }
    let result = match &screen {
        Some(screen) => run_with_board(&runner, &workspace, screen),
        None => runner.run(),
    };
    // A stream of JSON always ends with a summary. A person needs none if nothing was started.
    let has_started = !matches!(result, Err(Error::Problems(_)));
    if (is_json || has_started)
        && let Some(summary) = Summary::new(&workspace, result.as_ref().err())?
    {
        if is_json {
            console::json(&summary)?;
        } else {
            console::print(&format!("\n{}\n", console::render(&summary.text)))?;
        }
        summary.ensure_not_stale()?;
    }
    Ok(result?)
}

fn show_event(event: &Event, screen: Option<&Mutex<Screen>>, is_json: bool) {
    let Some(screen) = screen else {
        if let Err(error) = watch::print_event(event, is_json) {
            log::debug!("an event was not printed, which is no reason to stop the work: {error:?}");
        }
        return;
    };
    let is_on_board =
        matches!(event.event, EventKind::Started | EventKind::Checking | EventKind::Completed);
    if !is_on_board {
        screen.lock().expect("drawing does not panic").print_above(event);
    }
}

/// Redraws the board while the run lasts, and once more after it.
fn run_with_board(
    runner: &Runner,
    workspace: &Workspace,
    screen: &Mutex<Screen>,
) -> Result<(), Error> {
    let has_ended = AtomicBool::new(false);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            let mut is_last = false;
            while !is_last {
                std::thread::sleep(watch::REFRESH_INTERVAL);
                is_last = has_ended.load(Ordering::Relaxed);
                let mut screen = screen.lock().expect("drawing does not panic");
                match workspace.store().latest() {
                    Ok(Some(state)) => screen.draw(&state, workspace.now()),
                    Ok(None) => {}
                    Err(error) => log::debug!("the board stays as it was: {error}"),
                }
            }
        });
        let result = runner.run();
        has_ended.store(true, Ordering::Relaxed);
        result
    })
}

fn dry_run_text(dry_run: &DryRun, has_review: bool) -> Message {
    let mut lines = Vec::new();
    for (index, wave) in dry_run.waves.iter().enumerate() {
        let number = index + 1;
        lines.push(match wave.len() {
            1 => msg!(run_step, number),
            _ => msg!(run_step_side_by_side, number),
        });
        for task in wave {
            let model = clip(task.model.as_deref().unwrap_or("inherited"), 80);
            let effort = task.effort.unwrap_or(Effort::Inherited).to_string();
            let title = format!("  {}  {}", task.task_id, clip(&task.title, 200));
            lines.push(Message::join([title.into(), msg!(run_step_routing, model, effort)], "  "));
            lines.push(format!("    {}", command_line(&task.argv)).into());
        }
    }
    lines.push(if has_review { msg!(run_then_review) } else { msg!(run_then_final_checks) });
    Message::join(lines, "\n")
}

fn parse_host(name: &str) -> Result<HostId, String> {
    let mut hosts = HostId::headless_hosts().into_iter();
    hosts.find(|host| host.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let (others, last) = host_names();
        msg!(run_unknown_host, others = others.join(", "), last).to_string()
    })
}

fn host_help() -> String {
    let (others, last) = host_names();
    format!("`{}` or `{last}` [default: the first of those on the PATH]", others.join("`, `"))
}

/// The names of the hosts that a run can start. The last is apart, so that a sentence can list them.
fn host_names() -> (Vec<&'static str>, &'static str) {
    let mut names: Vec<_> = HostId::headless_hosts().into_iter().map(HostId::name).collect();
    let last = names.pop().expect("there is a headless host");
    (names, last)
}
