//! The first stop after a goal has ended: the person is told how, once.

use pota_goal::{GoalStatus, State, TaskStatus, Verdict};
use pota_hosts::Reply;
use pota_text::{count, names, quoted};

use crate::memo::Ending;
use crate::stop::REASON;
use crate::tongue::{Tongue, say};
use crate::{Fault, Scene};

/// An edit after this is the person's next request, and no longer the goal's last step.
pub(crate) fn note_prompt(scene: &Scene) -> Result<(), Fault> {
    scene.remember(|memo| memo.ending = memo.ending.max(Ending::Held))
}

pub(crate) fn decide(scene: &Scene) -> Result<Reply, Fault> {
    let (state, ending) = (&scene.state, scene.remember(|memo| memo.ending)?);
    let close = |notice: String| {
        scene.remember(|memo| memo.ending = Ending::Told).map(|()| Reply::notice(notice))
    };
    let (title, tongue) = (quoted(&state.goal().title, 80), scene.process.tongue());
    if ending == Ending::Told {
        return Ok(Reply::default());
    }
    if state.goal().status == GoalStatus::Cancelled {
        let open = state.tasks().iter().filter(|task| task.status != TaskStatus::Completed).count();
        let reason = state
            .goal()
            .reason
            .as_ref()
            .map_or(say!(tongue, "no reason given", "이유 없음"), |reason| quoted(reason, 300));
        let tasks = count(open, "task");
        return close(say!(
            tongue,
            "Pota: goal {title} was cancelled with {tasks} open, and is not verified ({reason}).",
            "Pota: 목표 {title}, 작업 {open}개를 남기고 취소되었으며 검증되지 않았습니다({reason})."
        ));
    }
    let (workspace, survey) = scene.survey()?;
    let report = pota_core::goal_status::report(&workspace, state, survey.as_ref());
    let changed = |room| names(&report.stale_paths.iter().collect::<Vec<_>>(), 1 + room / 50, room);
    match report.verdict {
        Verdict::Stale if survey.is_none() => close(say!(
            tongue,
            "Pota: goal {title} was finished. `pota status` tells whether that still holds.",
            "Pota: 목표 {title}, 완료되었습니다. 지금도 유효한지는 `pota status`로 확인하세요."
        )),
        Verdict::Stale if ending == Ending::Fresh && !scene.event.is_planning => {
            scene.remember(|memo| memo.ending = Ending::Held)?;
            Ok(Reply::block(tongue.fit(REASON, |room| {
                say!(tongue, "Pota: the goal was finished, but files have changed since: {}. Run `pota goal recheck`, or tell the user that the result is not verified. {}",
"Pota: 목표를 마친 뒤 파일이 바뀌었습니다: {}. `pota goal recheck`를 실행하거나, 결과가 검증되지 않았다고 사용자에게 알리세요. {}", changed(room), tongue.no_approval()
                )
            })))
        }
        Verdict::Stale => close(say!(
            tongue,
            "Pota: goal {title} was finished, but is not verified on the code as it is now. `pota goal recheck` runs its checks again.",
            "Pota: 목표 {title}, 완료되었지만 현재 코드에서는 검증되지 않았습니다. `pota goal recheck`로 다시 검사합니다."
        )),
        _ => close(verified(tongue, state, &title)),
    }
}

fn verified(tongue: Tongue, state: &State, title: &str) -> String {
    let waivers = state.waivers();
    let shown = waivers.iter().take(5).map(|waiver| {
        say!(
            tongue,
            "{}, because {}",
            "{}, 이유 {}",
            pota_text::clip(&waiver.detail, 160),
            quoted(&waiver.reason, 160)
        )
    });
    let rest = if waivers.len() > 5 {
        say!(tongue, "; `pota report` has the rest", "; 나머지는 `pota report`에 있습니다")
    } else {
        String::new()
    };
    let (counted, shown) = (count(waivers.len(), "waiver"), shown.collect::<Vec<_>>().join("; "));
    match waivers.len() {
        0 => say!(tongue, "Pota: goal {title} is verified.", "Pota: 목표 {title}, 검증되었습니다."),
        number => say!(
            tongue,
            "Pota: goal {title} is verified, with {counted}: {shown}{rest}.",
            "Pota: 목표 {title}, 면제 {number}건과 함께 검증되었습니다: {shown}{rest}."
        ),
    }
}
