//! Whether the agent may end its turn. Every block has a way out, and none repeats without progress.

use std::time::Duration;

use pota_core::goal_status::StatusReport as Report;
use pota_goal::{Coverage, GoalStatus, State, TaskStatus, Timestamp};
use pota_hosts::{Background, BackgroundKind, Reply};
use pota_text::{names, quoted};

use crate::memo::{Marker, Memo, Turn};
use crate::tongue::{Tongue, say};
use crate::words;
use crate::{Fault, Scene};

pub(crate) const REASON: usize = 600;
const MAX_BLOCKS: u32 = 5;
/// After this long a background command is taken for a server, which nobody waits for.
const SHELL_PATIENCE: Duration = Duration::from_secs(30 * 60);

enum Ruling {
    Block,
    Unchanged,
    Exhausted,
}

pub(crate) fn decide(scene: &Scene) -> Result<Reply, Fault> {
    let Scene { event, state, .. } = scene;
    let (goal, tongue) = (state.goal(), scene.process.tongue());
    if event.is_planning {
        return Ok(Reply::default());
    }
    if goal.status != GoalStatus::Active {
        let since = goal.status_since.unwrap_or(goal.created_at);
        let is_news = scene.remember(|memo| memo.told.replace(since) != Some(since))?;
        let (title, reason) = (quoted(&goal.title, 80), words::reason(state, 150));
        let notice = say!(
            tongue,
            "Pota: goal {title} is {}{reason}, and not verified. `pota goal resume` takes it up again.",
            "Pota: 목표 {title}, 상태 {}{reason}. 검증되지 않았습니다. `pota goal resume`으로 다시 이어 갑니다.",
            goal.status
        );
        return Ok(if is_news { Reply::notice(notice) } else { Reply::default() });
    }
    let now = (scene.process.clock)().into();
    let awaited = scene.remember(|memo| awaited(memo, &event.background, now))?;
    if !awaited.is_empty() {
        let awaited = names(&awaited, 3, 60);
        return Ok(Reply::notice(say!(
            tongue,
            "Pota: the goal is still open, and waits for background work: {awaited}.",
            "Pota: 목표가 아직 열려 있으며 백그라운드 작업을 기다립니다: {awaited}."
        )));
    }

    let (workspace, survey) = scene.survey()?;
    let marker = Marker {
        tree: survey.as_ref().map(|scan| scan.fingerprint(&Coverage::default())),
        work: work_digest(state),
        completed: state.tasks_with(TaskStatus::Completed).count(),
    };
    let (report, step) = (
        pota_core::goal_status::report(&workspace, state, survey.as_ref()),
        state.next_step(&pota_core::facts(state, survey.as_ref())),
    );
    let open = |room| what_is_open(tongue, state, &report, marker.tree.is_some(), room);
    let why = match scene.remember(|memo| rule(&mut memo.turn, &marker))? {
        Ruling::Unchanged => say!(
            tongue,
            "nothing has changed since the agent was last sent back",
            "에이전트를 되돌려 보낸 뒤 달라진 것이 없음"
        ),
        Ruling::Exhausted => say!(
            tongue,
            "the agent was sent back five times without completing a task",
            "다섯 번 되돌려 보냈지만 완료한 작업이 없음"
        ),
        Ruling::Block => {
            return Ok(Reply::block(tongue.fit(REASON, |room| {
                say!(
                    tongue,
                    "Pota: the work is not done. {} Next: {}. To ask the user, or if you are stuck, run `pota goal pause --reason TEXT --quiet` and say so. {}",
                    "Pota: 일이 끝나지 않았습니다. {} 다음: {}. 사용자에게 물어야 하거나 막혔다면 `pota goal pause --reason TEXT --quiet`를 실행하고 그렇게 말하세요. {}",
                    open(room),
                    words::command(step, room),
                    tongue.no_approval()
                )
            })));
        }
    };
    Ok(Reply::notice(tongue.fit(REASON, |room| {
        say!(
            tongue,
            "Pota: released unverified, because {why}. {} See `pota status`.",
            "Pota: 검증 없이 종료를 허용했습니다({why}). {} `pota status`를 보세요.",
            open(room)
        )
    })))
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
            return Ruling::Unchanged;
        }
        if now.completed > last.completed {
            turn.blocks = 0;
        }
    }
    if turn.blocks >= MAX_BLOCKS {
        return Ruling::Exhausted;
    }
    *turn = Turn { blocks: turn.blocks + 1, last: Some(now.clone()) };
    Ruling::Block
}

fn work_digest(state: &State) -> String {
    let statuses: Vec<_> = state.tasks().iter().map(|task| (&task.id, task.status)).collect();
    let work = (statuses, state.receipts().last().map(|receipt| &receipt.id));
    blake3::hash(&serde_json::to_vec(&work).expect("there are no keys")).to_string()
}

fn what_is_open(
    tongue: Tongue,
    state: &State,
    report: &Report,
    saw_tree: bool,
    room: usize,
) -> String {
    let task = state.current_task();
    let shortfall = tongue.shortfall(report.checks_of(task.map(|task| &task.id)), saw_tree, room);
    let detail = match (task, shortfall) {
        (Some(task), Some(shortfall)) => {
            say!(tongue, "in {}, {shortfall}", "{}에서 {shortfall}", words::task(task, room))
        }
        (Some(task), None) => {
            say!(tongue, "{} is not completed", "{} 미완료", words::task(task, room))
        }
        (None, Some(shortfall)) => {
            say!(tongue, "the final check {shortfall}", "최종 검사 {shortfall}")
        }
        (None, None) => say!(tongue, "it has not been finished", "아직 마무리하지 않음"),
    };
    say!(
        tongue,
        "Goal {} has {}; {detail}.",
        "목표 {}: {}; {detail}.",
        quoted(&state.goal().title, room),
        tongue.progress(state)
    )
}
