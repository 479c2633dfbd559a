//! Who works on a task, with which model and effort, and what heavy work owes on those counts.

use crate::state::stated_if_given;
use crate::{
    Effort, Facts, ModelHost, Refusal, Route, SettingSource, State, Task, TaskId, TaskKind,
    TaskStatus, Timestamp,
};

/// How a task was handed out. `None` keeps what the task has, except for the agent.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assignment {
    /// The subagent. `None` takes the task back from its agent.
    pub agent: Option<String>,
    /// How much care the task calls for.
    pub route: Option<Route>,
    /// The part it plays.
    pub kind: Option<TaskKind>,
    /// The effort asked for.
    pub effort: Option<Effort>,
    /// Defaults to a host option, unless the effort is `inherited`.
    pub effort_source: Option<SettingSource>,
    /// The model asked for.
    pub model: Option<String>,
    /// Defaults to a host option, unless the model is `inherited`.
    pub model_source: Option<SettingSource>,
    /// Whose name the model's is.
    pub host: Option<ModelHost>,
    /// The model that the host says answered, or `unreported`.
    pub effective_model: Option<String>,
    /// Whether the caller saw the dispatch itself. An agent's word does not replace what was seen.
    pub is_observed: bool,
    /// Gates to waive.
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

/// Something about an assignment that will matter later.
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
            stated_if_given("the reason", self.inherited_effort.as_deref())?,
        );
        update(
            &mut task.design_waiver,
            stated_if_given("the reason", self.no_design_model.as_deref())?,
        );
        Ok(())
    }
}

impl State {
    /// Records how a task was handed out.
    pub fn assign(
        &mut self,
        id: &TaskId,
        assignment: &Assignment,
        now: Timestamp,
    ) -> Result<Vec<DispatchWarning>, Refusal> {
        let index = self.position(id)?;
        let model = stated_if_given("the model", assignment.model.as_deref())?;
        let effort_source = source(
            assignment.effort.map(|effort| effort == Effort::Inherited),
            assignment.effort_source,
        )?;
        let model_source =
            source(model.as_ref().map(|model| model == "inherited"), assignment.model_source)?;
        self.change(now, |state| {
            let task = &mut state.tasks[index];
            let agent = stated_if_given("the agent's id", assignment.agent.as_deref())?;
            let has_settings = effort_source.or(model_source).is_some();
            if has_settings
                && task.dispatch_observed
                && !assignment.is_observed
                && agent == task.assigned_agent_id
            {
                return assignment
                    .waivers
                    .apply(task)
                    .map(|()| vec![DispatchWarning::Observed(id.clone())]);
            }
            task.assigned_agent_id = agent;
            if has_settings {
                task.dispatch_observed = assignment.is_observed;
            }
            if effort_source.is_some() {
                (task.effort, task.effort_source) = (assignment.effort, effort_source);
            }
            if model_source.is_some() {
                (task.model, task.model_source) = (model, model_source);
            }
            update(&mut task.route, assignment.route);
            update(&mut task.kind, assignment.kind);
            update(&mut task.model_host, assignment.host);
            update(
                &mut task.effective_model,
                stated_if_given("the model", assignment.effective_model.as_deref())?,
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
            // `fable` also stands for `claude-fable-5`.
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
    *field = value.or(field.take());
}

/// `is_inherited` is `None` when no value was given.
fn source(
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
    let no_effort = (is_delegated_heavy(task) && lacks_effort)
        .then(|| DispatchWarning::NoEffort(task.id.clone()));
    no_effort
        .into_iter()
        .chain(differs.then(|| DispatchWarning::OtherModel(task.id.clone())))
        .collect()
}
