//! Records which agent works on a task, with which model and effort, and holds the gates that heavy
//! work has to pass.

use crate::input::non_empty_if_given;
use crate::{
    AgentRun, Effort, Facts, ModelHost, Refusal, Route, SettingSource, State, Task, TaskId,
    TaskKind, TaskStatus, Timestamp,
};

/// How a task was assigned. A field that is `None` keeps the task's value, except for `agent`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assignment {
    /// The subagent. `None` takes the task back from its agent.
    pub agent: Option<String>,
    /// How much care the task calls for.
    pub route: Option<Route>,
    /// The task's special role.
    pub kind: Option<TaskKind>,
    /// The effort asked for.
    pub effort: Option<Effort>,
    /// How the effort was passed. It defaults to a host option, unless the effort is `inherited`.
    pub effort_source: Option<SettingSource>,
    /// The model asked for.
    pub model: Option<String>,
    /// How the model was passed. It defaults to a host option, unless the model is `inherited`.
    pub model_source: Option<SettingSource>,
    /// The host whose catalogue the model's name is from.
    pub host: Option<ModelHost>,
    /// The model that the host says answered, or `unreported`.
    pub effective_model: Option<String>,
    /// Whether the caller saw the agent being started. What an agent reports later does not replace
    /// what was seen.
    pub is_observed: bool,
    /// The gates to waive.
    pub waivers: GateWaivers,
}

/// Reasons to let a task past the gates for heavy work.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GateWaivers {
    /// Why its agent may run on inherited effort.
    pub inherited_effort: Option<String>,
    /// Why there may be no design on the strongest model.
    pub no_design_model: Option<String>,
}

/// A problem with an assignment that does not refuse it, but may matter when the task completes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DispatchWarning {
    /// A heavy task went to an agent with no effort in force.
    #[error("heavy task {0} has an agent, but no effort was passed to it")]
    NoEffort(TaskId),
    /// Another model answered than the one asked for.
    #[error("task {0} runs on another model than the one asked for")]
    OtherModel(TaskId),
    /// The model and effort given were not recorded.
    #[error("pota saw what the agent of task {0} was passed, and keeps that")]
    Observed(TaskId),
}

impl GateWaivers {
    pub(crate) fn apply(&self, task: &mut Task) -> Result<(), Refusal> {
        update(
            &mut task.effort_waiver,
            non_empty_if_given("the reason", self.inherited_effort.as_deref())?,
        );
        update(
            &mut task.design_waiver,
            non_empty_if_given("the reason", self.no_design_model.as_deref())?,
        );
        Ok(())
    }
}

impl State {
    /// The [`AgentRun`]s that were started for this goal, oldest first.
    pub fn dispatches(&self) -> &[AgentRun] {
        &self.agent_runs
    }

    /// Adds an [`AgentRun`], or replaces the one that has the same log.
    pub fn note_dispatch(&mut self, run: &AgentRun, now: Timestamp) -> Result<(), Refusal> {
        self.change(now, |state| {
            match state.agent_runs.iter_mut().rfind(|other| other.log == run.log) {
                Some(earlier) => earlier.clone_from(run),
                None => state.agent_runs.push(run.clone()),
            }
            Ok(())
        })
    }

    /// Records which agent works on a task, and with which settings.
    pub fn assign(
        &mut self,
        id: &TaskId,
        assignment: &Assignment,
        now: Timestamp,
    ) -> Result<Vec<DispatchWarning>, Refusal> {
        let index = self.position(id)?;
        let model = non_empty_if_given("the model", assignment.model.as_deref())?;
        let effort_source = setting_source(
            assignment.effort.map(|effort| effort == Effort::Inherited),
            assignment.effort_source,
        )?;
        let model_source = setting_source(
            model.as_ref().map(|model| model == "inherited"),
            assignment.model_source,
        )?;
        self.change(now, |state| {
            let task = &mut state.tasks[index];
            let agent = non_empty_if_given("the agent's id", assignment.agent.as_deref())?;
            let has_settings = effort_source.or(model_source).is_some();
            if has_settings
                && task.dispatch_observed
                && !assignment.is_observed
                && agent == task.assigned_agent_id
            {
                assignment.waivers.apply(task)?;
                return Ok(vec![DispatchWarning::Observed(id.clone())]);
            }
            task.assigned_agent_id = agent;
            if has_settings {
                task.dispatch_observed = assignment.is_observed;
            }
            if effort_source.is_some() {
                task.effort = assignment.effort;
                task.effort_source = effort_source;
            }
            if model_source.is_some() {
                task.model = model;
                task.model_source = model_source;
            }
            update(&mut task.route, assignment.route);
            update(&mut task.kind, assignment.kind);
            update(&mut task.model_host, assignment.host);
            update(
                &mut task.effective_model,
                non_empty_if_given("the model", assignment.effective_model.as_deref())?,
            );
            assignment.waivers.apply(task)?;
            task.updated_at = now;
            Ok(warnings(task))
        })
    }

    pub(crate) fn ensure_gates(&self, task: &Task, facts: &Facts) -> Result<(), Refusal> {
        let id = || task.id.clone();
        if is_delegated_heavy(task)
            && task.effort_source != Some(SettingSource::HostOption)
            && task.effort_waiver.is_none()
        {
            return Err(Refusal::EffortNotPassed { task: id() });
        }
        if task.design_waiver.is_some() {
            return Ok(());
        }
        if task.kind == Some(TaskKind::Design) {
            let models = facts.design_models(task.model_host);
            // A short name matches a whole part of a long one, so `fable` matches `claude-fable-5`.
            let asked = format!("-{}-", task.model.as_deref().unwrap_or_default().to_lowercase());
            let is_strongest = models.iter().any(|model| asked.contains(&format!("-{model}-")));
            if !is_strongest || task.model_source != Some(SettingSource::HostOption) {
                return Err(Refusal::DesignModelNotPassed { task: id(), models });
            }
        } else if is_delegated_heavy(task)
            && !self
                .tasks_with(TaskStatus::Completed)
                .any(|task| task.kind == Some(TaskKind::Design))
        {
            return Err(Refusal::NoDesign { task: id() });
        }
        Ok(())
    }
}

fn is_delegated_heavy(task: &Task) -> bool {
    task.route == Some(Route::Heavy) && task.assigned_agent_id.is_some()
}

fn update<T>(field: &mut Option<T>, value: Option<T>) {
    if value.is_some() {
        *field = value;
    }
}

/// Works out how a model or effort was passed. `is_inherited` is `None` if no model or effort was
/// given.
fn setting_source(
    is_inherited: Option<bool>,
    given: Option<SettingSource>,
) -> Result<Option<SettingSource>, Refusal> {
    let invalid = |problem| Err(Refusal::Invalid { problem });
    match (is_inherited, given) {
        (None, None | Some(SettingSource::NotApplied)) | (Some(false), Some(_)) => Ok(given),
        (None, Some(_)) => {
            invalid("only the source `not-applied` may come without an effort or model")
        }
        (Some(false), None) => Ok(Some(SettingSource::HostOption)),
        (Some(true), None | Some(SettingSource::Inherited)) => Ok(Some(SettingSource::Inherited)),
        (Some(true), Some(_)) => invalid("the value `inherited` needs the source `inherited`"),
    }
}

fn warnings(task: &Task) -> Vec<DispatchWarning> {
    let lacks_effort =
        task.effort.is_none() || task.effort_source == Some(SettingSource::NotApplied);
    let differs =
        task.model.as_ref().zip(task.effective_model.as_ref()).is_some_and(|(asked, effective)| {
            asked != "inherited"
                && effective != "unreported"
                && !effective.to_lowercase().contains(&asked.to_lowercase())
        });
    let mut warnings = Vec::new();
    if is_delegated_heavy(task) && lacks_effort {
        warnings.push(DispatchWarning::NoEffort(task.id.clone()));
    }
    if differs {
        warnings.push(DispatchWarning::OtherModel(task.id.clone()));
    }
    warnings
}
