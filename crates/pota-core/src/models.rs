//! Which model and effort a task calls for. The models' names are in `assets/models.json`.

use pota_goal::{Effort, ModelHost, Route, Task, TaskKind};
use pota_hosts::HostId;
use serde::{Deserialize, Serialize};

/// The models of one host.
#[derive(Debug, Deserialize)]
pub struct HostModels {
    pub host: ModelHost,
    pub fast: String,
    pub balanced: String,
    pub stronger: String,
    /// The models that will do for a design, with the strongest first.
    pub design: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Routing {
    /// `None` leaves the choice to the host.
    pub model: Option<String>,
    pub effort: Effort,
}

pub fn all() -> Vec<HostModels> {
    serde_json::from_str(include_str!("../../../assets/models.json"))
        .expect("the list of models is built in, and tested")
}

pub fn of(host: ModelHost) -> Option<HostModels> {
    all().into_iter().find(|models| models.host == host)
}

/// The name under which a goal records this host's models, if pota chooses models for it.
pub fn model_host(host: HostId) -> Option<ModelHost> {
    Some(host.model_catalogue()?.parse().expect("a host names a list of models that exists"))
}

pub(crate) fn routing(task: &Task, host: Option<ModelHost>) -> Routing {
    let models = host.and_then(of);
    let (model, effort) = match (task.kind, task.route) {
        (Some(TaskKind::Design), _) => {
            (models.and_then(|models| models.design.into_iter().next()), Effort::High)
        }
        (_, Some(Route::Heavy)) => (models.map(|models| models.stronger), Effort::High),
        _ => (models.map(|models| models.balanced), Effort::Medium),
    };
    Routing { model, effort }
}
