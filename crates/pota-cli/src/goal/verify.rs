//! `verify` and `finish`: the commands that run checks.

use std::time::Duration;

use pota_exec::Supervisor;
use pota_goal::{Fingerprint, GoalId, GoalStatus, Kind, Outcome, Request, Scope};
use pota_verify::{Finished, Job, Runner, Verified};
use serde::Serialize;

use super::args::{PipeList, RunArgs, RunOptions, VerifyArgs};
use super::{Desk, attempt, ignore, outlook, task};
use crate::console;
use crate::failure::Failure;
use crate::progress::Progress;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pass<'a> {
    id: &'a str,
    scope: Scope,
    kind: &'a Kind,
    exit_code: Option<i32>,
    output_digest: Option<&'a str>,
    workspace_fingerprint: Option<&'a Fingerprint>,
}

#[derive(Serialize)]
struct Ended<'a> {
    id: &'a GoalId,
    status: GoalStatus,
}

impl Desk {
    pub(super) fn verify(&self, arguments: VerifyArgs) -> Result<(), Failure> {
        let before = self.open_goal()?;
        let task = task::subject(arguments.subject, &before)?;
        let required = match &task {
            Some(id) => &before.task(id)?.required_evidence,
            None => &before.goal().required_evidence,
        };
        let named = PipeList::items(arguments.kind);
        for kind in named.iter().filter(|kind| !required.contains(kind)) {
            console::warn(format!(
                "{kind} is not a required check, so it decides nothing; required are {}",
                pota_text::names(required, 6, 64)
            ));
        }
        let job = task.clone().map_or(Job::Goal, Job::Task);
        let Verified { attempts, state, survey, .. } =
            self.run_checks(&job, named.clone(), arguments.run)?;
        let next = match task.as_ref().map(|id| state.task(id)).transpose()? {
            // Beside other tasks, the goal's next step may be about another one.
            Some(task)
                if state.queue().active.len() > 1 && state.queue().active.contains(&&task.id) =>
            {
                format!(
                    "next, run `{}`",
                    pota_verify::command_for(state.next_step_for(task, &survey.facts(&state)))
                )
            }
            _ => outlook(&state, &survey),
        };
        console::tell("Pota", format!("{}; {next}", attempt::passed(&attempts)));

        let mut kinds: Vec<_> = if named.is_empty() { required } else { &named }
            .iter()
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect();
        if named.is_empty() && !attempts.is_empty() {
            kinds.retain(|kind| {
                attempts
                    .iter()
                    .flat_map(|attempt| &attempt.run.order.targets)
                    .any(|target| target.kind == **kind && target.task == task)
            });
        }
        let newest = |kind: &Kind| {
            state
                .receipts()
                .iter()
                .rfind(|receipt| receipt.task_id == task && receipt.kind == *kind)
        };
        let passes = kinds.into_iter().filter_map(newest).map(|receipt| Pass {
            id: &receipt.id,
            scope: receipt.scope,
            kind: &receipt.kind,
            exit_code: receipt.exit_code,
            output_digest: receipt.output_digest.as_deref(),
            workspace_fingerprint: receipt.workspace_fingerprint.as_ref(),
        });
        match passes.collect::<Vec<_>>().as_slice() {
            [pass] => self.print(pass),
            passes => self.print(&passes),
        }
    }

    pub(super) fn finish(&self, arguments: RunArgs) -> Result<(), Failure> {
        ignore(arguments.surplus.words);
        let Verified { attempts, state, survey, finished } =
            self.run_checks(&Job::Finish, Vec::new(), arguments.run)?;
        let (promotion, warnings) = match finished {
            Finished::Yes { memory_promotion, warnings } => (memory_promotion, warnings),
            Finished::Refused(refusal) => return Err(self.explain(refusal.into())),
            Finished::NotTried => return Err(Failure::other("the goal was not finished".into())),
        };
        warnings.iter().for_each(console::warn);
        console::tell(
            "Pota",
            format!("{}; {}", attempt::passed(&attempts), outlook(&state, &survey)),
        );
        self.remind(&state, promotion);
        self.print(&Ended { id: &state.goal().id, status: state.goal().status })
    }

    /// Fails unless every command passed.
    fn run_checks(
        &self,
        job: &Job,
        kinds: Vec<Kind>,
        options: RunOptions,
    ) -> Result<Verified, Failure> {
        let mut request = Request::default();
        (request.kinds, request.watch) = (kinds, PipeList::items(options.watch));
        (request.argv, request.amend) =
            (Some(options.argv).filter(|argv| !argv.is_empty()), options.amend);
        let supervisor = Supervisor::install()
            .map_err(|error| Failure::other(format!("cannot handle signals: {error}")))?;
        let timeout = Duration::from_millis(options.timeout_ms);
        let mut runner = Runner {
            verifier: &self.verifier,
            supervisor: &supervisor,
            observer: &mut Progress::default(),
            timeout,
        };
        let verified = runner.run(job, &request).map_err(|error| self.explain(error.into()))?;
        match verified.attempts.last().filter(|last| last.run.outcome != Outcome::Passed) {
            Some(failed) => Err(attempt::failure(failed, &verified.state, job)),
            None => Ok(verified),
        }
    }
}
