//! The agent wants to end its turn. This gathers the facts, lets the gate decide, stores the gate's
//! new state and words the reply. The rules themselves are in `gate.rs`.

use pota_goal::{Coverage, State, TaskStatus, Verdict};
use pota_text::{clip, name, names, quoted};

use super::context::{HookContext, try_scan};
use super::reply::{HookEffect, HookReply};
use super::{budget, wording};
use crate::error::Error;
use crate::gate::{self, Action, BlockReason, GateInput, GateState, GoalFacts, Notice, TreeFacts};
use crate::goal_status::{self, StatusReport};
use crate::message::{Locale, Message};
use crate::msg;
use crate::scan::{self, TreeScan};

const MAX_WAIVERS_SHOWN: usize = 5;

pub(super) fn handle(hook: &HookContext) -> Result<HookReply, Error> {
    let state = hook.latest_goal()?;
    let mut input = GateInput {
        now: hook.context.now(),
        session: hook.event.session.clone(),
        is_worker: hook.worker_task().is_some(),
        is_planning: hook.event.is_planning,
        goal: state.as_ref().map(goal_facts),
        tree: None,
        unchecked_edit: hook.session().unchecked_edit,
        state: GateState::default(),
        background: hook.event.background.clone(),
    };
    let mut action = decide_and_store(hook, state.as_ref(), &input)?;
    let mut scan = None;
    let mut report = StatusReport::default();
    if action == Action::ScanTree
        && let Some(state) = &state
    {
        let workspace = hook.open_workspace()?;
        scan = try_scan(&workspace, state);
        report = goal_status::report(&workspace, state, scan.as_ref());
        input.tree = Some(TreeFacts {
            fingerprint: scan.as_ref().map(|scan| scan.fingerprint(&Coverage::default())),
            is_goal_stale: report.verdict == Verdict::Stale,
        });
        action = decide_and_store(hook, Some(state), &input)?;
    }

    if let Action::Notify(Notice::UncheckedEdit { path, .. }) = &action {
        hook.update_session(|session| session.unchecked_edit = None)?;
        return Ok(HookReply::notice(msg!(hook_stop_unchecked_edit, path = name(path, 80))));
    }
    let Some(state) = &state else { return Ok(HookReply::default()) };
    Ok(GoalText { locale: hook.locale, state, report, scan }.reply(action))
}

/// Asks the gate, with its stored state in place of the one in `input`.
fn decide_and_store(
    hook: &HookContext,
    state: Option<&State>,
    input: &GateInput,
) -> Result<Action, Error> {
    let decide = |stored: &mut GateState| {
        let input = GateInput { state: stored.clone(), ..input.clone() };
        let decision = gate::decide(input.clone());
        *stored = decision.state;
        (input, decision.action)
    };
    let (input, action) = match state {
        Some(state) => hook.update_gate_state(state, decide)?,
        None => decide(&mut GateState::default()),
    };
    log::debug!("the gate was given {input:?}");
    log::debug!("the gate decided {action:?}");
    Ok(action)
}

fn goal_facts(state: &State) -> GoalFacts {
    let goal = state.goal();
    let statuses: Vec<_> = state.tasks().iter().map(|task| (&task.id, task.status)).collect();
    let newest_run = state.receipts().last().map(|receipt| &receipt.id);
    let work =
        serde_json::to_vec(&(statuses, newest_run)).expect("it holds only lists and strings");
    GoalFacts {
        owner: goal.owner_session_id.clone(),
        status: goal.status,
        status_since: goal.status_since.unwrap_or(goal.created_at),
        completed_tasks: state.tasks_with(TaskStatus::Completed).count(),
        work_digest: blake3::hash(&work).to_string(),
    }
}

/// Words the gate's decision about a goal.
struct GoalText<'a> {
    locale: Locale,
    state: &'a State,
    /// This is empty if the gate decided without the tree.
    report: StatusReport<'a>,
    scan: Option<TreeScan>,
}

impl GoalText<'_> {
    fn reply(&self, action: Action) -> HookReply {
        match action {
            Action::Allow(_) => HookReply::default(),
            Action::Notify(notice) => HookReply::notice(self.notice(notice)),
            Action::Block(reason) => HookEffect::Block(self.block_reason(reason)).into(),
            Action::ScanTree => unreachable!("the gate has been given the tree"),
        }
    }

    fn block_reason(&self, reason: BlockReason) -> Message {
        match reason {
            BlockReason::WorkNotDone => {
                let step = self.state.next_step(&scan::facts(self.state, self.scan.as_ref()));
                wording::block_reason(self.locale, |limit| {
                    let command = wording::command(step, limit);
                    msg!(hook_stop_block, remaining = self.remaining_work(limit), command)
                })
            }
            BlockReason::ChangedAfterFinish => {
                let paths: Vec<_> = self.report.stale_paths.iter().collect();
                wording::block_reason(self.locale, |limit| {
                    msg!(
                        hook_stop_changed_after_finish,
                        paths = names(&paths, 1 + limit / 50, limit)
                    )
                })
            }
        }
    }

    fn notice(&self, notice: Notice) -> Message {
        let goal = self.state.goal();
        let title = quoted(&goal.title, 80);
        match notice {
            Notice::UncheckedEdit { .. } => unreachable!("that notice is not about a goal"),
            Notice::Cancelled => {
                let completed = self.state.tasks_with(TaskStatus::Completed).count();
                let reason = match &goal.reason {
                    Some(reason) => quoted(reason, 300).into(),
                    None => msg!(hook_no_reason),
                };
                msg!(
                    hook_stop_cancelled,
                    title,
                    count = self.state.tasks().len() - completed,
                    reason
                )
            }
            Notice::FinishedButTreeUnreadable => msg!(hook_stop_finished_unread, title),
            Notice::FinishedButStale => msg!(hook_stop_finished_stale, title),
            Notice::Verified => self.verified(title),
            Notice::NotActive => {
                let reason = wording::status_reason(self.state, 150);
                msg!(hook_stop_not_active, title, status = goal.status.to_string(), reason)
            }
            Notice::Waiting(work) => msg!(hook_stop_waiting, work = names(&work, 3, 60)),
            Notice::NoProgress => self.released(msg!(hook_stop_no_progress)),
            Notice::BlockLimitReached => self.released(msg!(hook_stop_block_limit)),
        }
    }

    fn released(&self, why: Message) -> Message {
        budget::fit(self.locale, budget::BLOCK_REASON, |limit| {
            msg!(hook_stop_released, why = why.clone(), remaining = self.remaining_work(limit))
        })
    }

    fn verified(&self, title: String) -> Message {
        let waivers = self.state.waivers();
        if waivers.is_empty() {
            return msg!(hook_stop_verified, title);
        }
        let mut shown = Vec::new();
        for waiver in waivers.iter().take(MAX_WAIVERS_SHOWN) {
            let detail = clip(&waiver.detail, 160);
            shown.push(msg!(hook_waiver, detail, reason = quoted(&waiver.reason, 160)));
        }
        if waivers.len() > MAX_WAIVERS_SHOWN {
            shown.push(msg!(hook_more_waivers));
        }
        msg!(hook_stop_waived, title, count = waivers.len(), waivers = Message::join(shown, "; "))
    }

    fn remaining_work(&self, limit: usize) -> Message {
        let task = self.state.current_task();
        let checks = self.report.checks_of(task.map(|task| &task.id));
        let problems = wording::check_problems(checks, self.scan.is_some(), limit);
        let detail = match (task.map(|task| wording::task(task, limit)), problems) {
            (Some(task), Some(problems)) => msg!(hook_remaining_task_checks, task, problems),
            (Some(task), None) => msg!(hook_remaining_task, task),
            (None, Some(problems)) => msg!(hook_remaining_final_checks, problems),
            (None, None) => msg!(hook_remaining_finish),
        };
        let title = quoted(&self.state.goal().title, limit);
        msg!(hook_remaining, title, progress = wording::progress(self.state), detail)
    }
}
