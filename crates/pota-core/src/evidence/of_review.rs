//! Adds what the runs show to the review of the agents' change, for `pota check` and goals alike.

use pota_check::{Observer, RunDetails};
use pota_config::CheckSpec;
use pota_tree::Manifest;

use super::examination::{CheckList, Examination};
use super::extra_runs::ExtraRuns;
use super::seen_failing;
use super::sides::Sides;
use crate::change::{self, Review};
use crate::error::Error;
use crate::workspace::Workspace;

/// The findings about the checks in `lists` that have passed.
pub(crate) fn examine(
    runs: &ExtraRuns,
    review: &Review,
    manifest: &Manifest,
    lists: &[CheckList],
    observer: &mut dyn Observer,
) -> Result<Vec<pota_audit::Finding>, Error> {
    let specs = lists.iter().flat_map(|list| list.jobs).map(|job| &job.spec);
    let sides = Sides::new(runs.workspace, manifest, &review.change, runs.policy, specs);
    let examination = Examination {
        runs,
        sides: &sides,
        text_findings: &review.change.findings,
        seen_failing: review.seen_failures(),
    };
    examination.findings(lists, observer)
}

/// Remembers these failures until the base moves.
pub(crate) fn remember_failures(
    workspace: &Workspace,
    review: &Review,
    manifest: &Manifest,
    failures: &[(&CheckSpec, &RunDetails)],
) -> Result<(), Error> {
    let mut seen = Vec::new();
    for (spec, run) in failures {
        let sides = sides_for(workspace, review, manifest, spec);
        seen.push(seen_failing::failure_of(&sides, spec, run)?);
    }
    change::add_seen_failures(workspace, &seen)
}

/// Whether the check, which has just passed, failed earlier with the same tests on other source.
pub(crate) fn was_red_first(
    workspace: &Workspace,
    review: &Review,
    manifest: &Manifest,
    spec: &CheckSpec,
) -> Result<bool, Error> {
    let sides = sides_for(workspace, review, manifest, spec);
    seen_failing::was_red_first(review.seen_failures(), &sides, spec)
}

fn sides_for<'a>(
    workspace: &'a Workspace,
    review: &'a Review,
    manifest: &'a Manifest,
    spec: &CheckSpec,
) -> Sides<'a> {
    let specs = review.policy.checks.iter().chain([spec]);
    Sides::new(workspace, manifest, &review.change, &review.policy, specs)
}
