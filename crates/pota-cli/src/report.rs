//! `pota report`: the proof of a goal, for a pull request, a script or a browser.

mod html;
pub(crate) mod markdown;

use clap::{Args, ValueEnum};
use pota_core::audit::FindingWithWaiver;
use pota_core::{CheckProof, Proof, TaskProof};
use pota_goal::{AgentRun, CheckStatus, GoalId, GoalStatus, RunOutcome, StoreError, Verdict};
use pota_text::count;

use crate::app::App;
use crate::console;
use crate::failure::Failure;

#[derive(Debug, Args)]
pub(crate) struct ReportArgs {
    /// A finished goal's id, as `pota goal stats --history` lists them [default: the open or last one]
    goal: Option<GoalId>,
    /// `md` for a pull request, `json`, or `html` for a self-contained page
    #[arg(long, value_enum, default_value = "md", hide_possible_values = true)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Include the end of each check's output, which may hold secrets
    #[arg(long)]
    output: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Md,
    Json,
    Html,
}

pub(crate) fn run(app: &App, arguments: &ReportArgs) -> Result<(), Failure> {
    let workspace = app.workspace()?;
    let latest = workspace.store().latest()?;
    let state = match &arguments.goal {
        Some(id) if latest.as_ref().is_none_or(|state| state.goal().id != *id) => workspace
            .store()
            .proof(id)?
            .ok_or_else(|| Failure::other(format!("this worktree has no finished goal {id}")))?,
        _ => latest.ok_or(StoreError::NoGoal)?,
    };
    let proof = workspace.proof(&state, arguments.output)?;
    match if arguments.json { Format::Json } else { arguments.format } {
        Format::Md => console::print(&markdown::proof(&proof)),
        Format::Json => console::json(&proof),
        Format::Html => console::print(&html::page(&proof)),
    }
}

/// The verdict as a word, and as a sentence.
pub(crate) fn verdict(proof: &Proof) -> (&'static str, String) {
    let (word, sentence) = match proof.verdict {
        Verdict::Verified => {
            ("Verified", "Every check passed on the code as it is now.".to_owned())
        }
        Verdict::Waived => (
            "Verified, with waivers",
            format!(
                "Every check passed on the code as it is now, with {}.",
                count(proof.waivers.len(), "waiver")
            ),
        ),
        Verdict::Stale => (
            "Stale",
            "The goal was finished, but its checks have not passed on the code as it is now."
                .to_owned(),
        ),
        _ if proof.status == GoalStatus::Cancelled => {
            ("Cancelled", "The goal was given up, and is not verified.".to_owned())
        }
        _ => ("Not done", format!("The goal is {}, and not verified.", proof.status)),
    };
    (
        word,
        if proof.audited || proof.status == GoalStatus::Cancelled {
            sentence
        } else {
            sentence + " It has no baseline, so its changes were not audited."
        },
    )
}

/// Tokens and cost, as far as the clients reported them.
pub(crate) fn spending(dispatches: &[AgentRun]) -> String {
    let sum = |part: fn(&AgentRun) -> Option<u64>| {
        dispatches.iter().filter_map(part).reduce(u64::saturating_add)
    };
    let tokens = sum(|dispatch| dispatch.input_tokens).zip(sum(|dispatch| dispatch.output_tokens));
    let cost = dispatches.iter().filter_map(|dispatch| dispatch.cost_usd).reduce(|a, b| a + b);
    let parts = tokens
        .map(|(input, output)| format!("{input} tokens in, {output} out"))
        .into_iter()
        .chain(cost.map(|cost| format!("{cost:.2} USD")));
    parts.collect::<Vec<_>>().join(", ")
}

/// For whom, by what, its end, its time, what it spent, and the name of its log.
fn dispatch(dispatch: &AgentRun) -> [String; 6] {
    let agent = [
        Some(dispatch.host.clone()),
        dispatch.model.clone(),
        dispatch.effort.map(|effort| format!("effort {effort}")),
    ];
    [
        dispatch.task_id.as_ref().map_or("review", |task| task.as_str()).to_owned(),
        agent.into_iter().flatten().collect::<Vec<_>>().join(", "),
        dispatch.exit_code.map_or(
            if dispatch.ended_at.is_some() { "stopped" } else { "unknown" }.to_owned(),
            |code| code.to_string(),
        ),
        dispatch
            .ended_at
            .map(|end| {
                pota_core::wording::duration(end.since(dispatch.started_at).as_millis() as u64)
            })
            .unwrap_or_default(),
        spending(std::slice::from_ref(dispatch)),
        dispatch.log.rsplit('/').next().unwrap_or_default().to_owned(),
    ]
}

fn result(check: &CheckProof) -> String {
    let word = match (check.status, check.outcome) {
        (CheckStatus::Failed, Some(outcome)) if outcome != RunOutcome::Failed => {
            outcome.to_string()
        }
        (CheckStatus::Passed, _) if check.declared => "declared, not run by pota".to_owned(),
        (status, _) => status.to_string(),
    };
    word.replace('-', " ") + if check.red_then_green { ", seen red first" } else { "" }
}

fn standing(judged: &FindingWithWaiver) -> &'static str {
    match (judged.finding.blocking, &judged.waiver) {
        (false, _) => "noted",
        (true, None) => "blocking",
        (true, Some(_)) => "waived",
    }
}

fn model(task: &TaskProof) -> String {
    let effective = task.effective_model.filter(|name| *name != "unreported");
    let parts: Vec<_> = effective
        .or(task.model)
        .map(str::to_owned)
        .into_iter()
        .chain(task.effort.map(|effort| format!("effort {effort}")))
        .collect();
    let source = if task.dispatch_observed { "observed" } else { "self-reported" };
    if parts.is_empty() { String::new() } else { format!("{} ({source})", parts.join(", ")) }
}
