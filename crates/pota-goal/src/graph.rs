//! Which tasks may run: dependencies, and room beside the tasks that are active.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::{PlanProblem, Refusal, State, Task, TaskId, TaskStatus};

pub(crate) const MAX_ACTIVE: usize = 4;

/// The open tasks, less those that wait for another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Queue<'a> {
    /// Being worked on.
    pub active: Vec<&'a TaskId>,
    /// Pending, with every dependency completed.
    pub ready: Vec<&'a TaskId>,
    /// Blocked.
    pub blocked: Vec<&'a TaskId>,
}

impl State {
    /// What runs, what could, and what cannot.
    pub fn queue(&self) -> Queue<'_> {
        let ids = |status| self.tasks_with(status).map(|task| &task.id).collect();
        let ready = self.ready().map(|task| &task.id).collect();
        Queue { active: ids(TaskStatus::Active), ready, blocked: ids(TaskStatus::Blocked) }
    }

    /// The first active task, else the first that is ready, else blocked, else pending.
    pub fn current_task(&self) -> Option<&Task> {
        let first = |status| self.tasks_with(status).next();
        let waiting = || first(TaskStatus::Blocked).or_else(|| first(TaskStatus::Pending));
        first(TaskStatus::Active).or_else(|| self.ready().next()).or_else(waiting)
    }

    pub(crate) fn ready(&self) -> impl Iterator<Item = &Task> {
        let completed = self.completed_ids();
        self.tasks_with(TaskStatus::Pending)
            .filter(move |task| task.depends_on.iter().all(|id| completed.contains(id)))
    }

    pub(crate) fn ensure_may_activate(&self, task: &Task) -> Result<(), Refusal> {
        let completed = self.completed_ids();
        let open: Vec<_> =
            task.depends_on.iter().filter(|id| !completed.contains(id)).cloned().collect();
        if !open.is_empty() {
            return Err(Refusal::DependenciesOpen { task: task.id.clone(), open });
        }
        let others: Vec<_> =
            self.tasks_with(TaskStatus::Active).filter(|other| other.id != task.id).collect();
        if others.len() >= MAX_ACTIVE {
            return Err(Refusal::TooManyActive);
        }
        others.into_iter().try_for_each(|other| ensure_disjoint(task, other))
    }

    fn completed_ids(&self) -> HashSet<&TaskId> {
        self.tasks_with(TaskStatus::Completed).map(|task| &task.id).collect()
    }
}

fn ensure_disjoint(task: &Task, other: &Task) -> Result<(), Refusal> {
    for (outer, inner) in [(task, other), (other, task)] {
        let scope = outer
            .write_scope
            .as_ref()
            .ok_or_else(|| Refusal::NoWriteScope { task: outer.id.clone() })?;
        let folders: HashSet<_> =
            scope.iter().map(|path| path.as_str().to_lowercase() + "/").collect();
        for path in inner.write_scope.iter().flatten() {
            let text = path.as_str().to_lowercase() + "/";
            if text.match_indices('/').any(|(end, _)| folders.contains(&text[..=end])) {
                return Err(Refusal::ScopesOverlap {
                    task: task.id.clone(),
                    other: other.id.clone(),
                    path: path.clone(),
                });
            }
        }
    }
    Ok(())
}

/// Checks that ids are unique and dependencies form no cycle. The error has the task's index.
pub(crate) fn validate(tasks: &[Task]) -> Result<(), (usize, PlanProblem)> {
    let mut positions = HashMap::with_capacity(tasks.len());
    for (index, task) in tasks.iter().enumerate() {
        if positions.insert(&task.id, index).is_some() {
            return Err((index, PlanProblem::DuplicateId(task.id.clone())));
        }
    }
    // Depth first, on a stack of our own, since a chain can be as long as the plan.
    let mut marks = vec![Mark::New; tasks.len()];
    for root in 0..tasks.len() {
        let mut path = vec![(root, tasks[root].depends_on.iter())];
        while let Some((index, rest)) = path.last_mut() {
            let index = *index;
            let Some(id) = rest.next() else {
                marks[index] = Mark::Done;
                path.pop();
                continue;
            };
            marks[index] = Mark::OnPath;
            let &next = positions
                .get(id)
                .ok_or_else(|| (index, PlanProblem::UnknownDependency(id.clone())))?;
            match marks[next] {
                Mark::New => path.push((next, tasks[next].depends_on.iter())),
                Mark::OnPath => {
                    let cycle = path
                        .iter()
                        .map(|(index, _)| &tasks[*index].id)
                        .skip_while(|step| *step != id);
                    return Err((next, PlanProblem::Cycle(cycle.cloned().collect())));
                }
                Mark::Done => {}
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Mark {
    New,
    OnPath,
    Done,
}
