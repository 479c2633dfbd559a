//! Puts a goal's verdict into words, for `pota status` and for `pota report`.

use pota_goal::{GoalStatus, TaskStatus, Verdict};

use crate::goal_status::StatusReport;
use crate::message::Message;
use crate::msg;
use crate::proof::Proof;

/// What `pota status` says after the name of the verdict.
pub fn explanation(report: &StatusReport) -> Message {
    let done = report.tasks.iter().filter(|task| task.status == TaskStatus::Completed).count();
    let progress = msg!(progress, done, total = report.tasks.len());
    let reason = report.goal.as_ref().and_then(|goal| goal.reason);
    match (report.verdict, reason) {
        (Verdict::Verified, _) => msg!(verdict_verified),
        (Verdict::Waived, _) => msg!(verdict_waived, count = report.waivers.len()),
        (Verdict::Stale, _) => msg!(verdict_stale),
        (Verdict::Open, _) | (_, None) => progress,
        (_, Some(reason)) => msg!(verdict_on_hold, reason = pota_text::clip(reason, 400), progress),
    }
}

/// The verdict of a report, as a heading and as a sentence.
pub fn verdict(proof: &Proof) -> (Message, Message) {
    let is_cancelled = proof.status == GoalStatus::Cancelled;
    let (heading, sentence) = match proof.verdict {
        Verdict::Verified => (msg!(report_verified_heading), msg!(report_verified)),
        Verdict::Waived => {
            (msg!(report_waived_heading), msg!(report_waived, count = proof.waivers.len()))
        }
        Verdict::Stale => (msg!(report_stale_heading), msg!(report_stale)),
        _ if is_cancelled => (msg!(report_cancelled_heading), msg!(report_cancelled)),
        _ => (msg!(report_open_heading), msg!(report_open, status = proof.status.to_string())),
    };
    if proof.audited || is_cancelled {
        return (heading, sentence);
    }
    (heading, Message::join([sentence, msg!(report_not_audited)], " "))
}
