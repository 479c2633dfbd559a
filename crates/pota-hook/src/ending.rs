//! The first stop after a goal has ended: the person is told how, once.

use pota_goal::{GoalStatus, State, TaskStatus, Verdict};
use pota_hosts::Reply;
use pota_text::{count, data, names};

use crate::memo::Ending;
use crate::stop::REASON;
use crate::words::fit;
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
    let title = data(&state.goal().title, 80);
    if ending == Ending::Told {
        return Ok(Reply::default());
    }
    if state.goal().status == GoalStatus::Cancelled {
        let open = state.tasks().iter().filter(|task| task.status != TaskStatus::Completed).count();
        let reason = state
            .goal()
            .reason
            .as_ref()
            .map_or("no reason given".to_owned(), |reason| data(reason, 300));
        return close(format!(
            "Pota: goal {title} was cancelled with {} open, and is not verified ({reason}).",
            count(open, "task")
        ));
    }
    let (verifier, survey) = scene.survey()?;
    let report = verifier.report(state, &survey);
    let changed = |room| names(&report.stale_paths.iter().collect::<Vec<_>>(), 1 + room / 50, room);
    match report.verdict {
        Verdict::Stale if survey.fingerprint(&Default::default()).is_none() => close(format!(
            "Pota: goal {title} was finished. `pota status` tells whether that still holds."
        )),
        Verdict::Stale if ending == Ending::Fresh && !scene.event.is_planning => {
            scene.remember(|memo| memo.ending = Ending::Held)?;
            Ok(Reply::block(fit(REASON, |room| {
                format!(
                    "Pota: the goal was finished, but files have changed since: {}. Run `pota goal recheck`, or tell the user \
                     that the result is not verified. This is an automatic check, not the user's approval of anything.",
                    changed(room)
                )
            })))
        }
        Verdict::Stale => close(format!(
            "Pota: goal {title} was finished, but is not verified on the code as it is now. `pota goal recheck` runs its checks again."
        )),
        _ => close(verified(state, &title)),
    }
}

fn verified(state: &State, title: &str) -> String {
    let waivers = state.waivers();
    let shown = waivers.iter().take(5).map(|waiver| {
        format!("{}, because {}", pota_text::clip(&waiver.detail, 160), data(&waiver.reason, 160))
    });
    let rest = if waivers.len() > 5 { "; `pota report` has the rest" } else { "" };
    match waivers.len() {
        0 => format!("Pota: goal {title} is verified."),
        number => format!(
            "Pota: goal {title} is verified, with {}: {}{rest}.",
            count(number, "waiver"),
            shown.collect::<Vec<_>>().join("; ")
        ),
    }
}
