//! The layout and the colours of `pota status` for a person.

use pota_core::goal_status::{CheckReport, GoalReport, StatusReport, TaskReport};
use pota_core::ops::status;
use pota_core::wording::duration;
use pota_core::{Message, msg};
use pota_goal::{CheckStatus, RunOutcome, TaskId, TaskStatus, Verdict};
use pota_text::{clip, command_line, names, padded, shell_quote, width};

use crate::console::render;
use crate::style::{BAD, BUSY, DOUBTFUL, FAINT, GOOD, STRONG, paint};

pub(super) fn page(goal: &GoalReport, report: &StatusReport) -> String {
    let mut lines = vec![paint(STRONG, clip(goal.title, 300)), verdict_line(report), String::new()];
    let column = status_column_width();
    for task in &report.tasks {
        lines.push(task_line(task));
        if let Some(blocker) = task.blocker {
            let label = paint(BAD, render(&msg!(blocker)));
            lines.push(format!("    {label}  {}", clip(blocker, 400)));
        }
        lines.extend(task.checks.iter().map(|check| check_text(check, column)));
    }
    lines.push(format!("{} {}", paint(FAINT, "◆"), render(&msg!(final_checks))));
    lines.extend(goal.checks.iter().map(|check| check_text(check, column)));
    if report.verdict == Verdict::Stale && !report.stale_paths.is_empty() {
        let paths: Vec<_> = report.stale_paths.iter().collect();
        lines.push(String::new());
        lines.push(render(&msg!(changed_since, paths = names(&paths, 10, 120))));
    }
    if !report.waivers.is_empty() {
        lines.push(String::new());
        lines.push(paint(DOUBTFUL, render(&msg!(waivers))));
    }
    for waiver in &report.waivers {
        let owner = waiver.task_id.as_ref().map_or("goal".to_owned(), TaskId::to_string);
        lines.push(format!("  {owner}: {}", clip(&waiver.detail, 600)));
        lines.push(format!("    {}", render(&msg!(because, reason = clip(&waiver.reason, 600)))));
    }
    if !report.notes.is_empty() {
        lines.push(String::new());
        lines.extend(crate::check::text::note_lines(report.notes.iter().copied()));
    }
    if goal.owner_session_id.is_none() && !goal.status.has_ended() {
        lines.push(String::new());
        lines.push(paint(DOUBTFUL, render(&msg!(no_owner))));
    }
    if let Some(next) = &report.next {
        lines.push(String::new());
        lines.push(render(&msg!(next, command = paint(STRONG, next))));
    }
    lines.join("\n") + "\n"
}

fn verdict_line(report: &StatusReport) -> String {
    let style = match report.verdict {
        Verdict::Verified => GOOD,
        Verdict::Open => BUSY,
        _ => DOUBTFUL,
    };
    format!("{}: {}", paint(style.bold(), report.verdict), render(&status::explanation(report)))
}

fn task_line(task: &TaskReport) -> String {
    let (style, mark, status) = match task.status {
        TaskStatus::Completed => (GOOD, "✓", msg!(task_completed)),
        TaskStatus::Active => (BUSY, "▶", msg!(task_active)),
        TaskStatus::Blocked => (BAD, "!", msg!(task_blocked)),
        _ => (FAINT, "○", msg!(task_pending)),
    };
    let mut details = vec![status];
    if !task.depends_on.is_empty() {
        details.push(msg!(task_after, tasks = names(task.depends_on, 6, 64)));
    }
    if let Some(scope) = task.write_scope {
        details.push(msg!(task_writes, paths = names(scope, 4, 80)));
    }
    if let Some(agent) = task.assigned_agent_id {
        details.push(msg!(task_agent, agent = clip(agent, 64)));
    }
    let details = in_parentheses(&Message::join(details, "; "));
    format!("{} {}  {} {details}", paint(style, mark), task.id, clip(task.title, 200))
}

/// The width of the longest word for a check's status, which depends on the language.
fn status_column_width() -> usize {
    let words = [msg!(check_passed), msg!(check_stale), msg!(check_failed), msg!(check_not_run)];
    words.iter().map(|word| width(&render(word))).max().unwrap_or(0)
}

/// A line for the check, and for a failed one a second line with the path of its log.
fn check_text(check: &CheckReport, column: usize) -> String {
    let (style, status, detail) = match check.status {
        CheckStatus::Passed => {
            (GOOD, msg!(check_passed), check.duration_ms.map(duration).map(Message::from))
        }
        CheckStatus::Stale => {
            let changed = check.changed(3, 80).map(|paths| msg!(check_changed, paths));
            (DOUBTFUL, msg!(check_stale), changed)
        }
        CheckStatus::Failed => (BAD, msg!(check_failed), Some(failure_cause(check))),
        _ => (FAINT, msg!(check_not_run), None),
    };
    let status = paint(style, padded(&render(&status), column));
    let command = match check.argv {
        Some(argv) => clip(&command_line(argv), 200),
        None => paint(FAINT, render(&msg!(no_command))),
    };
    let mut text = format!("    {status}  {}: {command}", check.kind.safe_label(200));
    if let Some(cwd) = &check.settings.cwd {
        let folder = msg!(check_in_folder, folder = pota_text::name(cwd, 120));
        text += &format!(" {}", in_parentheses(&folder));
    }
    if let Some(detail) = detail {
        text += &format!(" {}", in_parentheses(&detail));
    }
    if check.status == CheckStatus::Failed
        && let Some(log) = &check.log
    {
        text += &format!("\n    {:column$}  {}", "", paint(FAINT, shell_quote(log.as_str())));
    }
    text
}

fn failure_cause(check: &CheckReport) -> Message {
    match (check.outcome, check.exit_code) {
        (Some(RunOutcome::TreeChanged), _) => msg!(tree_changed),
        (Some(RunOutcome::Failed), None) => msg!(check_ended_by_signal),
        (Some(RunOutcome::Failed), Some(code)) => msg!(exit_code, code),
        (outcome, _) => outcome.unwrap_or(RunOutcome::Failed).to_string().replace('-', " ").into(),
    }
}

fn in_parentheses(detail: &Message) -> String {
    paint(FAINT, format!("({})", render(detail)))
}
