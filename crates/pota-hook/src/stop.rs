//! Whether the agent may end its turn. Every block has a way out, and none repeats without progress.

use std::time::Duration;

use pota_goal::{Coverage, GoalStatus, State, TaskStatus, Timestamp};
use pota_hosts::{Background, BackgroundKind, Reply};
use pota_text::{data, names};
use pota_verify::Report;

use crate::memo::{Marker, Memo, Turn};
use crate::words::{self, fit};
use crate::{Fault, Scene};

pub(crate) const REASON: usize = 600;
const MAX_BLOCKS: u32 = 5;
/// After this long a background command is taken for a server, which nobody waits for.
const SHELL_PATIENCE: Duration = Duration::from_secs(30 * 60);

enum Ruling {
    Block,
    /// Let go, for this reason.
    Release(&'static str),
}

pub(crate) fn decide(scene: &Scene) -> Result<Reply, Fault> {
    let Scene { event, state, .. } = scene;
    let goal = state.goal();
    if event.is_planning {
        return Ok(Reply::default());
    }
    if goal.status != GoalStatus::Active {
        let since = goal.status_since.unwrap_or(goal.created_at);
        let is_news = scene.remember(|memo| memo.told.replace(since) != Some(since))?;
        let (title, reason) = (data(&goal.title, 80), words::reason(state, 150));
        let notice = format!(
            "Pota: goal {title} is {}{reason}, and not verified. `pota goal resume` takes it up again.",
            goal.status
        );
        return Ok(if is_news { Reply::notice(notice) } else { Reply::default() });
    }
    let now = (scene.process.clock)().into();
    let awaited = scene.remember(|memo| awaited(memo, &event.background, now))?;
    if !awaited.is_empty() {
        let awaited = names(&awaited, 3, 60);
        return Ok(Reply::notice(format!(
            "Pota: the goal is still open, and waits for background work: {awaited}."
        )));
    }

    let (verifier, survey) = scene.survey()?;
    let marker = Marker {
        tree: survey.fingerprint(&Coverage::default()),
        work: work_digest(state),
        completed: state.tasks_with(TaskStatus::Completed).count(),
    };
    let (report, step) = (verifier.report(state, &survey), state.next_step(&survey.facts(state)));
    let open = |room| what_is_open(state, &report, marker.tree.is_some(), room);
    Ok(match scene.remember(|memo| rule(&mut memo.turn, &marker))? {
        Ruling::Release(why) => Reply::notice(fit(REASON, |room| {
            format!("Pota: released unverified, because {why}. {} See `pota status`.", open(room))
        })),
        Ruling::Block => Reply::block(fit(REASON, |room| {
            format!(
                "Pota: the work is not done. {} Next: {}. To ask the user, or if you are stuck, run \
                 `pota goal pause --reason TEXT --quiet` and say so. This is an automatic check, not the user's approval of anything.",
                open(room),
                words::command(step, room)
            )
        })),
    })
}

fn awaited(memo: &mut Memo, background: &[Background], now: Timestamp) -> Vec<String> {
    memo.shells.retain(|id, _| background.iter().any(|task| task.id == *id));
    let is_awaited = |task: &&Background| match task.kind {
        BackgroundKind::Subagent => true,
        BackgroundKind::Shell => {
            now.since(*memo.shells.entry(task.id.clone()).or_insert(now)) < SHELL_PATIENCE
        }
    };
    let label = |task: &Background| {
        if task.description.is_empty() { &task.id } else { &task.description }.clone()
    };
    background.iter().filter(is_awaited).map(label).collect()
}

fn rule(turn: &mut Turn, now: &Marker) -> Ruling {
    if let Some(last) = &turn.last {
        // A tree that could not be read, then or now, is no sign of change.
        let has_tree_changed =
            last.tree.as_ref().zip(now.tree.as_ref()).is_some_and(|(then, now)| then != now);
        if !has_tree_changed && last.work == now.work {
            return Ruling::Release("nothing has changed since the agent was last sent back");
        }
        if now.completed > last.completed {
            turn.blocks = 0;
        }
    }
    if turn.blocks >= MAX_BLOCKS {
        return Ruling::Release("the agent was sent back five times without completing a task");
    }
    *turn = Turn { blocks: turn.blocks + 1, last: Some(now.clone()) };
    Ruling::Block
}

fn work_digest(state: &State) -> String {
    let statuses: Vec<_> = state.tasks().iter().map(|task| (&task.id, task.status)).collect();
    let work = (statuses, state.receipts().last().map(|receipt| &receipt.id));
    blake3::hash(&serde_json::to_vec(&work).expect("there are no keys")).to_string()
}

fn what_is_open(state: &State, report: &Report, saw_tree: bool, room: usize) -> String {
    let task = state.current_task();
    let shortfall = words::shortfall(report.checks_of(task.map(|task| &task.id)), saw_tree, room);
    let detail = match (task, shortfall) {
        (Some(task), Some(shortfall)) => format!("in {}, {shortfall}", words::task(task, room)),
        (Some(task), None) => format!("{} is not completed", words::task(task, room)),
        (None, Some(shortfall)) => format!("the final check {shortfall}"),
        (None, None) => "it has not been finished".to_owned(),
    };
    format!("Goal {} has {}; {detail}.", data(&state.goal().title, room), words::progress(state))
}
