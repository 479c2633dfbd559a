//! Which model and effort a task calls for. The names are in `assets/models.json`.

use pota_goal::{Effort, ModelHost, Route, Task, TaskKind};
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize)]
pub struct Catalogue {
    pub host: ModelHost,
    pub fast: String,
    pub balanced: String,
    pub stronger: String,
    /// The strongest first. Any of them will do for a design.
    pub design: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Routing {
    /// `None` leaves the choice to the host.
    pub model: Option<String>,
    pub effort: Effort,
}

pub fn catalogues() -> Vec<Catalogue> {
    serde_json::from_str(include_str!("../../../assets/models.json"))
        .expect("the list of models is built in, and tested")
}

impl Catalogue {
    pub fn of(host: ModelHost) -> Option<Self> {
        catalogues().into_iter().find(|catalogue| catalogue.host == host)
    }
}

impl Routing {
    pub(crate) fn of(task: &Task, host: Option<ModelHost>) -> Self {
        let catalogue = host.and_then(Catalogue::of);
        let (model, effort) = match (task.kind, task.route) {
            (Some(TaskKind::Design), _) => {
                (catalogue.and_then(|models| models.design.into_iter().next()), Effort::High)
            }
            (_, Some(Route::Heavy)) => (catalogue.map(|models| models.stronger), Effort::High),
            _ => (catalogue.map(|models| models.balanced), Effort::Medium),
        };
        Self { model, effort }
    }
}
