//! Turns what an agent planned into a goal and its tasks.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use crate::format::{SCHEMA, Unknown};
use crate::state::{stated, stated_if_given};
use crate::{
    CheckKind, EvidencePolicy, Goal, GoalId, GoalStatus, PlanProblem, Refusal, Route, State, Task,
    TaskId, TaskKind, TaskStatus, Timestamp, TreePath, graph,
};

pub(crate) const MAX_TASKS: usize = 10_000;
pub(crate) static FINAL_REVIEW: std::sync::LazyLock<CheckKind> =
    std::sync::LazyLock::new(|| CheckKind("finalReview".to_owned()));

/// A goal to start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GoalSpec {
    /// Has to be unique; pota uses `goal-` and a random UUID.
    pub id: GoalId,
    /// The goal in the user's words.
    pub title: String,
    /// At least one, and at most 10,000.
    pub tasks: Vec<TaskSpec>,
    /// Names the plan, in at most 128 characters.
    pub plan_id: Option<String>,
    /// Prose for a reviewer.
    pub criteria: Vec<String>,
    /// The kinds of the final checks. Empty means `finalReview`.
    pub required_evidence: Vec<CheckKind>,
    /// The command to pin for each of those kinds.
    pub final_check: Option<Vec<String>>,
    /// What counts as evidence.
    pub evidence_policy: EvidencePolicy,
    /// The session that hooks hold to the goal.
    pub owner: Option<String>,
    /// Further final checks, by name. With no final check of the goal's own, they are all it has.
    pub repository_checks: Vec<(String, Vec<String>)>,
    /// The text that those came from.
    pub policy: Option<String>,
    /// Names the snapshot of the tree as it is.
    pub baseline: Option<crate::Fingerprint>,
}

impl GoalSpec {
    /// A goal with no plan file, owner or final check yet.
    pub fn new(id: GoalId, title: impl Into<String>, tasks: Vec<TaskSpec>) -> Self {
        Self {
            id,
            title: title.into(),
            tasks,
            plan_id: None,
            criteria: Vec::new(),
            required_evidence: Vec::new(),
            final_check: None,
            evidence_policy: EvidencePolicy::default(),
            owner: None,
            repository_checks: Vec::new(),
            policy: None,
            baseline: None,
        }
    }
}

/// A task to plan. See [`Task`] for what the fields mean.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TaskSpec {
    /// One line.
    pub title: String,
    /// `None` means `task-<n>`, by position.
    pub id: Option<TaskId>,
    /// What the title leaves out.
    pub description: Option<String>,
    /// Kinds to require besides those of `checks`. With neither, `moduleAcceptance` and
    /// `surfaceIntegration` are required.
    pub required_evidence: Option<Vec<CheckKind>>,
    /// Kinds to require, each with the command to pin.
    pub checks: Vec<(CheckKind, Vec<String>)>,
    /// `None` means the task before this one.
    pub depends_on: Option<Vec<TaskId>>,
    /// Literal paths, not patterns.
    pub write_scope: Option<Vec<TreePath>>,
    /// How much care it calls for.
    pub route: Option<Route>,
    /// The part it plays.
    pub kind: Option<TaskKind>,
    /// The subagent that works on it.
    pub assigned_agent_id: Option<String>,
    /// Honoured at the start and ignored by a replan. Starting as completed spares no check.
    pub status: TaskStatus,
}

impl TaskSpec {
    /// A task with every default.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Requires a check, and pins its command.
    #[must_use]
    pub fn with_check(mut self, kind: CheckKind, argv: Vec<String>) -> Self {
        self.checks.push((kind, argv));
        self
    }
}

impl State {
    /// A new, active goal, with its first ready task active.
    pub fn start(spec: GoalSpec, now: Timestamp) -> Result<Self, Refusal> {
        let plan_id = stated_if_given("the plan's name", spec.plan_id.as_deref())?;
        if plan_id.as_ref().is_some_and(|plan| plan.chars().count() > 128) {
            return Err(Refusal::Invalid {
                problem: "the plan's name is longer than 128 characters",
            });
        }
        let mut required_evidence = distinct(spec.required_evidence);
        if required_evidence.is_empty()
            && (spec.repository_checks.is_empty() || spec.final_check.is_some())
        {
            required_evidence.push(FINAL_REVIEW.clone());
        }
        if spec.final_check.as_deref().is_some_and(is_blank) {
            return Err(Refusal::Empty { what: "the final check's command" });
        }
        let pin = |kind: &CheckKind| Some((kind.clone(), spec.final_check.clone()?));
        let mut checks: BTreeMap<_, _> = required_evidence.iter().filter_map(pin).collect();
        for (name, argv) in spec.repository_checks {
            required_evidence.push(CheckKind::of_repository(&name));
            checks.insert(CheckKind::of_repository(&name), argv);
        }
        let goal = Goal {
            id: spec.id,
            title: stated("the goal's title", &spec.title)?,
            plan_id,
            status: GoalStatus::Active,
            completion_criteria: spec.criteria,
            checks,
            required_evidence: distinct(required_evidence),
            evidence_policy: spec.evidence_policy,
            worktree_id: None,
            worktree_root: None,
            owner_session_id: stated_if_given("the session's id", spec.owner.as_deref())?,
            blocker: None,
            created_at: now,
            updated_at: now,
            reason: None,
            status_since: Some(now),
            final_fingerprint: None,
            baseline: spec.baseline,
            policy: spec.policy,
            unknown: Unknown::new(),
        };
        let mut state = Self {
            schema_version: SCHEMA,
            revision: 1,
            goal,
            tasks: extend(Vec::new(), &spec.tasks, now)?,
            receipts: Vec::new(),
            retired_receipts: Vec::new(),
            waivers: Vec::new(),
            review: None,
            dispatches: Vec::new(),
            unknown: Unknown::new(),
        };
        for (task, spec) in state.tasks.iter_mut().zip(&spec.tasks) {
            task.status = spec.status;
            task.blocker = (spec.status == TaskStatus::Blocked)
                .then(|| "It was planned as blocked.".to_owned());
        }
        state
            .tasks_with(TaskStatus::Active)
            .try_for_each(|task| state.ensure_may_activate(task))?;
        state.advance(None, now);
        Ok(state)
    }
}

/// Appends `specs` to `tasks`, as pending.
pub(crate) fn extend(
    mut tasks: Vec<Task>,
    specs: &[TaskSpec],
    now: Timestamp,
) -> Result<Vec<Task>, Refusal> {
    if specs.is_empty() {
        return Err(Refusal::Empty { what: "the list of tasks" });
    }
    let refuse =
        |index: usize, problem| Refusal::Plan { index, title: specs[index].title.clone(), problem };
    let (kept, offset) = (tasks.len(), id_offset(&tasks, specs));
    for (index, spec) in specs.iter().enumerate() {
        if tasks.len() >= MAX_TASKS {
            return Err(refuse(index, PlanProblem::TooMany));
        }
        let id = spec.id.clone().unwrap_or_else(|| default_id(offset + index));
        tasks.push(build(spec, id, tasks.last(), now).map_err(|problem| refuse(index, problem))?);
    }
    graph::validate(&tasks)
        .map_err(|(index, problem)| refuse(index.saturating_sub(kept), problem))?;
    Ok(tasks)
}

fn default_id(index: usize) -> TaskId {
    TaskId(format!("task-{}", index + 1))
}

/// Default ids count from 1, unless that would repeat the id of a task that is kept.
fn id_offset(kept: &[Task], specs: &[TaskSpec]) -> usize {
    let taken: HashSet<_> = kept.iter().map(|task| &task.id).collect();
    let collides = specs
        .iter()
        .enumerate()
        .any(|(index, spec)| spec.id.is_none() && taken.contains(&default_id(index)));
    let number = |task: &Task| task.id.as_str().strip_prefix("task-")?.parse::<u32>().ok();
    if collides { kept.iter().filter_map(number).max().unwrap_or_default() as usize } else { 0 }
}

fn build(
    spec: &TaskSpec,
    id: TaskId,
    previous: Option<&Task>,
    now: Timestamp,
) -> Result<Task, PlanProblem> {
    let required_evidence = match (&spec.required_evidence, spec.checks.as_slice()) {
        (None, []) => {
            ["moduleAcceptance", "surfaceIntegration"].map(|kind| CheckKind(kind.to_owned())).into()
        }
        (kinds, checks) => {
            distinct(kinds.iter().flatten().chain(checks.iter().map(|(kind, _)| kind)).cloned())
        }
    };
    let emptiness = [
        ("title", spec.title.trim().is_empty()),
        ("requiredEvidence", required_evidence.is_empty()),
        ("writeScope", spec.write_scope.as_ref().is_some_and(Vec::is_empty)),
        ("a command in checks", spec.checks.iter().any(|(_, argv)| is_blank(argv))),
    ];
    if let Some((what, _)) = emptiness.into_iter().find(|(_, is_empty)| *is_empty) {
        return Err(PlanProblem::Empty(what));
    }
    let is_awkward =
        |name: &&str| name.starts_with('-') || name.contains(|c: char| c.is_control() || c == '|');
    if let Some(name) =
        required_evidence.iter().map(CheckKind::as_str).chain([id.as_str()]).find(is_awkward)
    {
        return Err(PlanProblem::AwkwardName(name.to_owned()));
    }
    // Brackets are left to be literal: web frameworks name folders `[id]`.
    if let Some(path) =
        spec.write_scope.iter().flatten().find(|path| path.as_str().contains(['*', '?', '{', '}']))
    {
        return Err(PlanProblem::Pattern(path.clone()));
    }
    let text = |text: &Option<String>| {
        text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(Into::into)
    };
    Ok(Task {
        id,
        title: spec.title.trim().to_owned(),
        status: TaskStatus::Pending,
        assigned_agent_id: text(&spec.assigned_agent_id),
        required_evidence,
        depends_on: spec
            .depends_on
            .clone()
            .map_or_else(|| distinct(previous.map(|task| task.id.clone())), distinct),
        write_scope: spec.write_scope.clone().map(distinct),
        route: spec.route,
        effort: None,
        effort_source: None,
        effort_waiver: None,
        kind: spec.kind,
        model: None,
        model_source: None,
        design_waiver: None,
        model_host: None,
        effective_model: None,
        blocker: None,
        created_at: now,
        updated_at: now,
        description: text(&spec.description),
        checks: BTreeMap::from_iter(spec.checks.clone()),
        dispatch_observed: false,
        unknown: Unknown::new(),
    })
}

pub(crate) fn is_blank(argv: &[String]) -> bool {
    argv.first().is_none_or(|program| program.trim().is_empty())
}

/// The first of each, in their order.
pub(crate) fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
