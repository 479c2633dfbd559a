//! Says where each check stands on the present tree, without running or writing anything.

use pota_config::CheckSpec;
use pota_tree::Manifest;
use serde::Serialize;

use crate::inputs::Inputs;
use crate::job::Job;
use crate::store::{DefinitionId, ResultStore, StoredOutcome, StoredResult};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed,
    /// The check has no result for its inputs as they are now.
    NotRun,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckStatus {
    pub name: String,
    pub status: Status,
    /// The newest result for the check's present inputs.
    pub result: Option<StoredResult>,
}

pub fn statuses(specs: &[CheckSpec], manifest: &Manifest, store: &ResultStore) -> Vec<CheckStatus> {
    let jobs = Job::list(specs);
    job_statuses(&jobs, &Inputs::of(&jobs), manifest, store)
}

/// Like [`statuses`], for jobs. `inputs` has to be of the same list.
pub fn job_statuses(
    jobs: &[Job],
    inputs: &Inputs,
    manifest: &Manifest,
    store: &ResultStore,
) -> Vec<CheckStatus> {
    let histories = store.histories(&DefinitionId::of_each(jobs));
    let fingerprints = inputs.fingerprints(manifest);
    let mut statuses = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        let result = histories[index].result_for(fingerprints[index]);
        let status = match result {
            Some(result) if result.is_pass_for(job) => Status::Passed,
            Some(result) if result.outcome != StoredOutcome::InputsChanged => Status::Failed,
            _ => Status::NotRun,
        };
        statuses.push(CheckStatus { name: job.spec.name.clone(), status, result: result.cloned() });
    }
    statuses
}
