//! Finds a check's result on a mixture of the base and the checkout, or runs it in a scratch tree.

use std::time::Duration;

use pota_check::{
    CheckExit, CheckResult, Inputs, Job, Observer, OutputLines, Place, ResultStore, RunDetails,
    RunKey, RunOptions,
};
use pota_config::Policy;
use pota_exec::CancelToken;
use pota_scratch::{Isolation, ScratchTree};
use pota_text::{clip, name};

use super::sides::{Mixture, Sides};
use super::silence::cancel_when_silent;
use crate::error::Error;
use crate::msg;
use crate::workspace::Workspace;

/// An extra run is ended once it has printed nothing for this long, plus twice its usual duration.
const LEAST_SILENCE: Duration = Duration::from_secs(30);

pub(crate) struct ExtraRuns<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) policy: &'a Policy,
    /// Without a store, every run is made anew.
    pub(crate) store: Option<ResultStore>,
    /// The time limit of a check that has none of its own.
    pub(crate) timeout: Duration,
    pub(crate) cancel: &'a CancelToken,
    /// No stored result of a scratch tree is used.
    pub(crate) force: bool,
}

/// One check of a list.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) jobs: &'a [Job],
    pub(super) inputs: &'a Inputs,
    pub(super) index: usize,
    /// How long its run in the checkout took.
    pub(super) usual_duration: Duration,
}

impl<'a> Subject<'a> {
    /// `run` is the check's run in the checkout.
    pub(super) fn new(jobs: &'a [Job], inputs: &'a Inputs, index: usize, run: &RunDetails) -> Self {
        Self { jobs, inputs, index, usual_duration: Duration::from_millis(run.duration_ms) }
    }
}

impl ExtraRuns<'_> {
    /// The result of a run in the checkout itself, if one was made on the files of the mixture.
    pub(super) fn stored_in_checkout(
        &self,
        sides: &Sides,
        check: Subject,
        mixture: Mixture,
    ) -> Result<Option<RunDetails>, Error> {
        let Some(store) = &self.store else { return Ok(None) };
        Ok(store.details(&key(sides, check, mixture, Place::Checkout)?))
    }

    /// The result in a scratch tree. An error says why pota cannot tell what it is.
    pub(super) fn in_scratch_tree(
        &self,
        sides: &Sides,
        check: Subject,
        mixture: Mixture,
        place: Place,
        observer: &mut dyn Observer,
    ) -> Result<RunDetails, Error> {
        let key = key(sides, check, mixture, place)?;
        let stored = self.store.as_ref().filter(|_| !self.force).and_then(|it| it.details(&key));
        if let Some(details) = stored {
            return Ok(details);
        }
        if !self.policy.allows_extra_runs {
            return Err(Error::failed(msg!(extra_runs_off)));
        }
        let check_name = name(&check.jobs[check.index].spec.name, 40);
        log::debug!("running {check_name} in a scratch tree, on the mixture {mixture:?}");
        let label = match mixture {
            Mixture::Base => msg!(extra_label_base, check = check_name),
            Mixture::OldTests => msg!(extra_label_old_tests, check = check_name),
            Mixture::OldSource => msg!(extra_label_old_source, check = check_name),
            Mixture::Present => msg!(extra_label_present, check = check_name),
        };
        let request = pota_scratch::Request {
            tree: self.workspace.tree(),
            manifest: sides.manifest,
            replacements: &sides.replacements(mixture)?,
            settings: &self.policy.scratch,
            environment: self.workspace.environment(),
            cancel: self.cancel,
        };
        // A link back to the checkout shows the new source, which matters only where that is wrong.
        let needs_isolation = matches!(mixture, Mixture::Base | Mixture::OldSource)
            && sides.files.iter().any(|file| file.has_source_side());
        observer.extra_run_started(check.index, &label.to_string());
        let ran = pota_scratch::with_scratch_tree(&request, |tree| {
            if needs_isolation && let Isolation::Unknown(cause) = tree.isolation() {
                return Err(Error::failed(clip(cause, 300)));
            }
            self.run_with_prerequisites(tree, check, observer)
        });
        observer.extra_run_ended(check.index);
        let details = ran.map_err(|error| Error::failed(clip(&error.to_string(), 300)))??;
        if let Some(Err(error)) = self.store.as_ref().map(|it| it.save_details(&key, &details)) {
            log::debug!("this run may have to be repeated: {error}");
        }
        Ok(details)
    }

    fn run_with_prerequisites(
        &self,
        tree: &ScratchTree,
        check: Subject,
        observer: &mut dyn Observer,
    ) -> Result<RunDetails, Error> {
        let mut run = |index: usize, cancel: &CancelToken, on_output: &dyn Fn()| {
            let options = RunOptions {
                root: tree.root(),
                environment: tree.environment(),
                timeout: self.timeout,
                cancel,
            };
            let mut lines = OutputLines::default();
            let spec = tree.redirect(&check.jobs[index].spec);
            let result = pota_check::run(&spec, options, &mut |chunk| {
                on_output();
                lines.push(chunk);
                observer.wrote(check.index, chunk);
                log::debug!("| {}", pota_text::block(&String::from_utf8_lossy(chunk)));
            });
            RunDetails::of(&result, &lines, tree.root())
                .filter(|_| !cancel.is_cancelled())
                .ok_or_else(|| unfinished(&spec.name, &result))
        };
        let mut prerequisites = pota_check::with_dependencies(check.jobs, &[check.index]);
        prerequisites.retain(|&index| index != check.index);
        // A check comes after everything that its own prerequisites come after, so its list is longer.
        prerequisites
            .sort_by_key(|&index| pota_check::with_dependencies(check.jobs, &[index]).len());
        for index in prerequisites {
            let spec = &check.jobs[index].spec;
            if !run(index, self.cancel, &|| {})?.has_succeeded && !spec.settings.outputs.is_empty()
            {
                return Err(Error::failed(msg!(extra_build_failed, check = name(&spec.name, 40))));
            }
        }
        let limit = LEAST_SILENCE + 2 * check.usual_duration;
        cancel_when_silent(limit, self.cancel, |cancel, on_output| {
            run(check.index, cancel, on_output)
        })
    }
}

fn key(sides: &Sides, check: Subject, mixture: Mixture, place: Place) -> Result<RunKey, Error> {
    let inputs = check.inputs.fingerprint(check.index, &sides.manifest_of(mixture)?);
    Ok(RunKey::new(check.jobs, check.index, inputs, place))
}

fn unfinished(check: &str, result: &CheckResult) -> Error {
    let check = name(check, 40);
    Error::failed(match &result.exit {
        CheckExit::TimedOut => msg!(extra_timed_out, check),
        CheckExit::NotStarted(cause) | CheckExit::ServiceFailed(cause) => {
            msg!(extra_not_started, check, cause = clip(cause, 200))
        }
        CheckExit::Interrupted | CheckExit::Code(_) => msg!(extra_hangs, check),
        CheckExit::Signal(_) => msg!(extra_killed, check),
    })
}
