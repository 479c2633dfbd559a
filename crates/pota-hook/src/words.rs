//! Pieces of text, and the budgets that they have to fit.

use pota_core::goal_status::CheckReport;
use pota_goal::{CheckStatus, RunOutcome, State, Step, Task, TaskStatus};
use pota_text::{clip, name, names, quoted};

use crate::tongue::{Tongue, say};

/// A command cannot be clipped. Where it does not fit, `pota status` shows it.
pub(crate) fn command(step: Option<Step>, room: usize) -> String {
    let command = step
        .map(command_for)
        .filter(|command| command.len() <= 48 + room && !command.contains('`'));
    format!("`{}`", command.as_deref().unwrap_or("pota status"))
}

pub(crate) fn task(task: &Task, room: usize) -> String {
    format!("{} {}", name(task.id.as_str(), room), quoted(&task.title, room))
}

pub(crate) fn scope(task: &Task, room: usize) -> Option<String> {
    task.write_scope.as_ref().map(|scope| names(scope, 1 + room / 24, room))
}

pub(crate) fn reason(state: &State, room: usize) -> String {
    let goal = state.goal();
    let reason = goal.blocker.as_ref().or(goal.reason.as_ref());
    reason.map(|reason| format!(" ({})", quoted(reason, 2 * room))).unwrap_or_default()
}

impl Tongue {
    /// Gives the user's text less and less room, in bytes a piece, until the whole fits `budget`.
    pub(crate) fn fit(self, budget: usize, render: impl Fn(usize) -> String) -> String {
        let mut texts = [160, 100, 64, 40, 24, 12].into_iter().map(&render);
        texts.find(|text| self.size(text) <= budget).unwrap_or_else(|| clip(&render(8), budget))
    }

    pub(crate) fn progress(self, state: &State) -> String {
        let (done, all) = (state.tasks_with(TaskStatus::Completed).count(), state.tasks().len());
        say!(self, "{done}/{all} tasks done", "작업 {done}/{all} 완료")
    }

    /// A host shows a block as if the user had written it.
    pub(crate) fn no_approval(self) -> String {
        say!(
            self,
            "This is an automatic check, not the user's approval of anything.",
            "이것은 자동 점검이며, 사용자가 무엇을 승인한 것이 아닙니다."
        )
    }

    /// What keeps these checks from being green. A pass is called stale only if the tree was read.
    pub(crate) fn shortfall(
        self,
        checks: &[CheckReport],
        saw_tree: bool,
        room: usize,
    ) -> Option<String> {
        let describe = |check: &CheckReport| {
            let problem = match (check.status, check.outcome) {
                (CheckStatus::NotRun, _) => say!(self, "has not run", "실행 안 됨"),
                (CheckStatus::Failed, Some(RunOutcome::TreeChanged)) => {
                    say!(self, "changed files while it ran", "실행 중 파일을 바꿈")
                }
                (CheckStatus::Failed, _) => say!(self, "failed", "실패"),
                (CheckStatus::Stale, _) if saw_tree => match check.changed(1 + room / 50, room) {
                    Some(changed) => {
                        say!(self, "is stale (changed: {changed})", "만료됨 (변경: {changed})")
                    }
                    None => say!(self, "is stale", "만료됨"),
                },
                _ => return None,
            };
            Some(format!("{} {problem}", name(check.kind.as_str(), room)))
        };
        let mut problems: Vec<_> = checks.iter().filter_map(describe).collect();
        let rest = problems.split_off(problems.len().min(1 + room / 40)).len();
        problems.extend((rest > 0).then(|| say!(self, "{rest} more", "외 {rest}개")));
        (!problems.is_empty()).then(|| problems.join(", "))
    }
}

pub(crate) fn command_for(step: Step) -> String {
    pota_core::PotaCommand::for_step(step).to_string()
}
