//! What a run has achieved, judged by the goal's proof and not by the run's own result.

use pota_core::ops::report;
use pota_core::{Message, Proof, Workspace, msg};
use pota_goal::{State, Verdict, Waiver};
use pota_text::clip;
use serde::Serialize;

use crate::error::Error;

/// The last event of a run.
#[derive(Debug, Serialize)]
pub struct Summary {
    event: &'static str,
    /// Whether the run ended without an error, and the goal is verified on the code as it is now.
    pub ok: bool,
    pub verdict: Verdict,
    pub error: Option<String>,
    pub waivers: Vec<Waiver>,
    /// The verdict, the blocked tasks, the waivers and what the run has spent, for a person.
    #[serde(skip)]
    pub text: Message,
}

impl Summary {
    /// `error` is the one with which the run ended. There is no summary if there is no goal.
    pub fn new(workspace: &Workspace, error: Option<&Error>) -> Result<Option<Self>, Error> {
        let Some(state) = workspace.store().latest()? else { return Ok(None) };
        let proof = report::proof(workspace, &state, false)?;
        let is_verified = matches!(proof.verdict, Verdict::Verified | Verdict::Waived);
        Ok(Some(Self {
            event: "ended",
            ok: is_verified && error.is_none(),
            verdict: proof.verdict,
            error: error.map(ToString::to_string),
            text: text(&state, &proof),
            waivers: proof.waivers,
        }))
    }

    /// Fails if the run finished the goal, but that verdict no longer holds.
    pub fn ensure_not_stale(&self) -> Result<(), pota_core::Error> {
        if !self.ok && self.error.is_none() {
            return Err(pota_core::Error::failed(msg!(run_changed_after_finish)));
        }
        Ok(())
    }
}

fn text(state: &State, proof: &Proof) -> Message {
    let (verdict, explanation) = report::verdict(proof);
    let mut lines = vec![msg!(run_summary_verdict, verdict, explanation)];
    for task in state.tasks() {
        if let Some(blocker) = &task.blocker {
            let reason = clip(blocker, 800);
            lines.push(msg!(run_summary_blocked, task = task.id.as_str(), reason));
        }
    }
    for waiver in &proof.waivers {
        let detail = clip(&waiver.detail, 300);
        lines.push(msg!(run_summary_waiver, detail, reason = clip(&waiver.reason, 300)));
    }
    let figures = [
        msg!(run_summary_files, count = proof.file_count),
        msg!(run_summary_agent_runs, count = proof.dispatches.len()),
        report::spending(proof.dispatches).into(),
    ];
    lines.push(msg!(run_summary_figures, figures = Message::join(figures, ", ")));
    Message::join(lines, "\n")
}
