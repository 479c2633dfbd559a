//! `pota status`: the goal, for a person or for a script.

mod overview;

use clap::Args;
use pota_core::goal_status::{self, CheckReport, GoalReport, StatusReport as Report, TaskReport};
use pota_goal::{CheckStatus, RunOutcome, TaskId, TaskStatus, Verdict};
use pota_text::{clip, command_line, names, padded, width};

use crate::app::App;
use crate::console;
use crate::failure::Failure;
use pota_core::wording::duration;

use crate::locale::say;
use crate::style::{BAD, BUSY, DOUBTFUL, FAINT, GOOD, STRONG, paint};

#[derive(Debug, Args)]
pub(crate) struct StatusArgs {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 unless the last goal is finished, on the code as it is now
    #[arg(long)]
    check: bool,
    /// Follow the goal until it ends. With --json, print a line for each event
    #[arg(long)]
    watch: bool,
    /// Print one short line for a status bar, or nothing. It does not look at the files
    #[arg(long, conflicts_with_all = ["json", "check", "watch", "all"])]
    line: bool,
    /// List the open goals of every worktree
    #[arg(long, conflicts_with_all = ["check", "watch"])]
    all: bool,
}

pub(crate) fn run(app: &App, arguments: &StatusArgs) -> Result<(), Failure> {
    if arguments.all {
        return overview::all(app, arguments.json);
    }
    let workspace = app.workspace()?;
    if arguments.line {
        return overview::line(&workspace);
    }
    if arguments.watch {
        crate::watch::run(app, &workspace, arguments.json)?;
        if !arguments.check {
            return Ok(());
        }
    }
    let state = workspace.store().latest().or_else(|error| {
        console::warn(workspace.set_aside_corrupt_state(error.into())?);
        Ok::<_, Failure>(None)
    })?;
    let report = match &state {
        Some(state) => {
            goal_status::report(&workspace, state, workspace.scan_if_needed(state)?.as_ref())
        }
        None => Report::default(),
    };
    match (&report.goal, &state) {
        _ if arguments.watch => Ok(()),
        _ if arguments.json => console::json(&report),
        (Some(goal), _) => console::print(&render(goal, &report)),
        (None, Some(cancelled)) => {
            let goal = cancelled.goal();
            let reason = goal
                .reason
                .as_ref()
                .map(|reason| format!(": {}", clip(reason, 300)))
                .unwrap_or_default();
            console::print(&format!(
                "{}{reason}\n",
                say!(last_cancelled, title = clip(&goal.title, 200))
            ))
        }
        (None, None) => {
            if workspace.store().root().join(".pota/state.json").is_file() {
                console::warn(
                    "this repository holds a goal of an early Pota Harness; `pota cleanup --yes` moves it here",
                );
            }
            console::line(&say!(no_goal))
        }
    }?;
    let is_done = matches!(report.verdict, Verdict::Verified | Verdict::Waived);
    if arguments.check && !is_done { Err(Failure::Silent) } else { Ok(()) }
}

fn render(goal: &GoalReport, report: &Report) -> String {
    let mut lines =
        vec![paint(STRONG, clip(goal.title, 300)), verdict(goal, report), String::new()];
    lines.extend(report.tasks.iter().flat_map(task));
    lines.push(format!("{} {}", paint(FAINT, "◆"), say!(final_checks)));
    lines.extend(checks(&goal.checks));
    if report.verdict == Verdict::Stale && !report.stale_paths.is_empty() {
        let paths: Vec<_> = report.stale_paths.iter().collect();
        lines.push(format!("\n{}", say!(changed_since, paths = names(&paths, 10, 120))));
    }
    lines.extend(
        (!report.waivers.is_empty()).then(|| format!("\n{}", paint(DOUBTFUL, say!(waivers)))),
    );
    for waiver in &report.waivers {
        let whose = waiver.task_id.as_ref().map_or("goal".to_owned(), TaskId::to_string);
        lines.push(format!(
            "  {whose}: {}\n    {}",
            clip(&waiver.detail, 600),
            say!(because, reason = clip(&waiver.reason, 600))
        ));
    }
    lines.extend(
        report.next.as_ref().map(|next| format!("\n{}", say!(next, command = paint(STRONG, next)))),
    );
    lines.join("\n") + "\n"
}

fn verdict(goal: &GoalReport, report: &Report) -> String {
    let done = report.tasks.iter().filter(|task| task.status == TaskStatus::Completed).count();
    let progress = say!(progress, done = done, total = report.tasks.len());
    let (style, detail) = match report.verdict {
        Verdict::Verified => (GOOD, say!(verdict_verified)),
        Verdict::Waived => (DOUBTFUL, say!(verdict_waived, count = report.waivers.len())),
        Verdict::Stale => (DOUBTFUL, say!(verdict_stale)),
        Verdict::Open => (BUSY, progress),
        _ => (
            DOUBTFUL,
            goal.reason
                .map_or(progress.clone(), |reason| format!("{} ({progress})", clip(reason, 400))),
        ),
    };
    format!("{}: {detail}", paint(style.bold(), report.verdict))
}

fn task(task: &TaskReport) -> Vec<String> {
    let (style, mark, word) = match task.status {
        TaskStatus::Completed => (GOOD, "✓", say!(task_completed)),
        TaskStatus::Active => (BUSY, "▶", say!(task_active)),
        TaskStatus::Blocked => (BAD, "!", say!(task_blocked)),
        _ => (FAINT, "○", say!(task_pending)),
    };
    let mut facts = vec![word];
    facts.extend(
        (!task.depends_on.is_empty())
            .then(|| say!(task_after, tasks = names(task.depends_on, 6, 64))),
    );
    facts.extend(task.write_scope.map(|scope| say!(task_writes, paths = names(scope, 4, 80))));
    facts.extend(task.assigned_agent_id.map(|agent| say!(task_agent, agent = clip(agent, 64))));
    let facts = paint(FAINT, format!("({})", facts.join("; ")));
    let mut lines =
        vec![format!("{} {}  {} {facts}", paint(style, mark), task.id, clip(task.title, 200))];
    lines.extend(
        task.blocker
            .map(|blocker| format!("    {}  {}", paint(BAD, say!(blocker)), clip(blocker, 400))),
    );
    lines.extend(checks(&task.checks));
    lines
}

fn checks(checks: &[CheckReport]) -> Vec<String> {
    let words = [say!(check_passed), say!(check_stale), say!(check_failed), say!(check_not_run)];
    let column = words.iter().map(|word| width(word)).max().unwrap_or(0);
    let [passed, stale, failed, not_run] = &words;
    let describe = |check: &CheckReport| {
        let (style, word, detail) = match check.status {
            CheckStatus::Passed => (GOOD, passed, check.duration_ms.map(duration)),
            CheckStatus::Stale => (
                DOUBTFUL,
                stale,
                check.changed(3, 80).map(|paths| say!(check_changed, paths = paths)),
            ),
            CheckStatus::Failed => (BAD, failed, Some(failure(check))),
            _ => (FAINT, not_run, None),
        };
        let argv = check
            .argv
            .map_or(paint(FAINT, say!(no_command)), |argv| clip(&command_line(argv), 200));
        let detail = detail
            .map(|detail| format!(" {}", paint(FAINT, format!("({detail})"))))
            .unwrap_or_default();
        let log = check.log.as_ref().filter(|_| check.status == CheckStatus::Failed);
        let log = log
            .map(|log| {
                format!(
                    "\n      {:column$}{}",
                    "",
                    paint(FAINT, pota_text::shell_quote(log.as_str()))
                )
            })
            .unwrap_or_default();
        format!("    {}  {}: {argv}{detail}{log}", paint(style, padded(word, column)), check.kind)
    };
    checks.iter().map(describe).collect()
}

fn failure(check: &CheckReport) -> String {
    match (check.outcome, check.exit_code) {
        (Some(RunOutcome::TreeChanged), _) => say!(tree_changed),
        (Some(RunOutcome::Failed), None) => "killed".to_owned(),
        (Some(RunOutcome::Failed), Some(code)) => say!(exit_code, code = code),
        (outcome, _) => outcome.unwrap_or(RunOutcome::Failed).to_string().replace('-', " "),
    }
}
