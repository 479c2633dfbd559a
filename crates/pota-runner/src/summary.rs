//! What a run has achieved, judged by the goal's proof and not by the run's own result.

use pota_core::ops::report;
use pota_core::{Message, Proof, Workspace, msg};
use pota_goal::{State, Verdict, Waiver};
use pota_text::clip;
use serde::Serialize;

use crate::error::Error;
use crate::planner::Round;
use crate::rounds::{Ending, Rounds};

/// The last event of a run.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    event: &'static str,
    /// Whether the run ended without an error, and the goal is verified on the code as it is now.
    pub ok: bool,
    pub verdict: Verdict,
    pub error: Option<String>,
    pub waivers: Vec<Waiver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_by: Option<Ending>,
    /// Only a planned run has rounds. The verdict is that of the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<Vec<Round>>,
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
            ended_by: error.and_then(Ending::of),
            rounds: None,
        }))
    }

    /// The summary of a planned run. Its text is empty if no round was started.
    pub fn of_rounds(workspace: &Workspace, rounds: &Rounds) -> Result<Self, Error> {
        let error = rounds.result.as_ref().err();
        // Without a round, the latest goal is not this run's.
        let last = if rounds.rounds.is_empty() { None } else { Self::new(workspace, error)? };
        let summary = match last {
            Some(last) => {
                Self { text: Message::join([last.text, rounds.text.clone()], "\n"), ..last }
            }
            None => Self {
                event: "ended",
                ok: false,
                verdict: Verdict::None,
                error: error.map(ToString::to_string),
                waivers: Vec::new(),
                ended_by: None,
                rounds: None,
                text: Message::default(),
            },
        };
        Ok(Self { ended_by: rounds.ending, rounds: Some(rounds.rounds.clone()), ..summary })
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
