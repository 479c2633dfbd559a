use std::collections::{HashMap, HashSet};

use crate::state::stated_if_given;
use crate::{
    Refusal, State, Target, Task, TaskSpec, TaskStatus, Timestamp, Waiver, WaiverKind, plan,
};

impl State {
    /// Replaces every task that is not completed.
    ///
    /// A task that keeps its id keeps the pins and receipts of the checks that it leaves unchanged.
    /// Dropping a check whose last run failed needs a `reason`, and is a waiver.
    pub fn replan(
        &mut self,
        specs: &[TaskSpec],
        reason: Option<&str>,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        self.ensure_active()?;
        let reason = stated_if_given("the reason", reason)?;
        let completed: Vec<_> = self.tasks_with(TaskStatus::Completed).cloned().collect();
        let first_new = completed.len();
        let mut tasks = plan::extend(completed, specs, now)?;

        let old: HashMap<_, _> = self.open_tasks().map(|task| (&task.id, task)).collect();
        let mut kept = HashSet::new();
        let mut rescoped = HashSet::new();
        for (task, spec) in tasks[first_new..].iter_mut().zip(specs) {
            // A default id is only a position, so it takes the same title to be the same task.
            if let Some(old) =
                old.get(&task.id).filter(|old| spec.id.is_some() || old.title == task.title)
            {
                kept.extend(inherit_checks(task, old));
                rescoped.extend((task.write_scope != old.write_scope).then_some(&old.id));
            }
        }
        let is_dropped = |target: &Target| {
            target.task.as_ref().is_some_and(|task| old.contains_key(task))
                && !kept.contains(target)
        };

        let ledger = self.ledger();
        let mut waivers = Vec::new();
        for task in self.open_tasks() {
            for kind in &task.required_evidence {
                let target = Target::new(Some(&task.id), kind);
                let Some(failure) =
                    ledger.get(&(Some(&task.id), kind)).filter(|receipt| !receipt.is_pass())
                else {
                    continue;
                };
                if is_dropped(&target) {
                    let argv = pota_text::command_line(failure.argv.as_deref().unwrap_or_default());
                    waivers.push(Waiver {
                        kind: WaiverKind::Replan,
                        subject: None,
                        task_id: Some(task.id.clone()),
                        detail: format!("{kind} (`{argv}`) was dropped while failing"),
                        reason: reason.clone().ok_or(Refusal::DropsFailure { target })?,
                        at: now,
                    });
                }
            }
        }

        let (retired, receipts): (Vec<_>, _) = self.receipts.iter().cloned().partition(|receipt| {
            // A pass on the old scope does not speak for a new one.
            let was_rescoped = receipt.task_id.as_ref().is_some_and(|task| rescoped.contains(task));
            is_dropped(&Target::new(receipt.task_id.as_ref(), &receipt.kind))
                || (was_rescoped && receipt.scope_paths.is_some() && receipt.is_pass())
        });
        self.change(now, |state| {
            (state.tasks, state.receipts) = (tasks, receipts);
            state.retired_receipts.extend(retired);
            state.waivers.extend(waivers);
            state.advance(None, now);
            Ok(())
        })
    }
}

/// Carries over the pins that `task` does not declare anew, and returns the checks that stay the same.
fn inherit_checks(task: &mut Task, old: &Task) -> Vec<Target> {
    let mut unchanged = Vec::new();
    for kind in &task.required_evidence {
        let is_same = match old.checks.get(kind) {
            Some(pinned) => {
                task.checks.entry(kind.clone()).or_insert_with(|| pinned.clone()) == pinned
            }
            None => !task.checks.contains_key(kind),
        };
        unchanged.extend(is_same.then(|| Target::new(Some(&task.id), kind)));
    }
    unchanged
}
