//! `verify`, `finish` and `recheck`: the commands that run checks.

use std::time::Duration;

use pota_core::{Finished, Job, Runner, Verified};
use pota_goal::{
    CheckKind, Fingerprint, GoalId, GoalStatus, Receipt, RunOutcome, RunRequest, Scope,
};
use serde::Serialize;

use super::args::{PipeList, RunArgs, RunOptions, VerifyArgs};
use super::{Desk, attempt, ignore, outlook, task};
use crate::console;
use crate::failure::{Failure, verify_command};
use crate::progress::Progress;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pass<'a> {
    id: &'a str,
    scope: Scope,
    kind: &'a CheckKind,
    exit_code: Option<i32>,
    output_digest: Option<&'a str>,
    workspace_fingerprint: Option<&'a Fingerprint>,
}

#[derive(Serialize)]
struct Ended<'a> {
    id: &'a GoalId,
    status: GoalStatus,
}

impl<'a> Pass<'a> {
    fn of(receipt: &'a Receipt) -> Self {
        Self {
            id: &receipt.id,
            scope: receipt.scope,
            kind: &receipt.kind,
            exit_code: receipt.exit_code,
            output_digest: receipt.output_digest.as_deref(),
            workspace_fingerprint: receipt.workspace_fingerprint.as_ref(),
        }
    }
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
        if arguments.expect_fail {
            return self.expect_failure(&job, named, arguments.run);
        }
        let Verified { attempts, state, survey, .. } =
            self.run_checks(&job, named.clone(), arguments.run)?;
        let next = match task.as_ref().map(|id| state.task(id)).transpose()? {
            // Beside other tasks, the goal's next step may be about another one.
            Some(task)
                if state.queue().active.len() > 1 && state.queue().active.contains(&&task.id) =>
            {
                format!(
                    "next, run `{}`",
                    pota_core::command_for(state.next_step_for(task, &survey.facts(&state)))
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
        let newest = |kind: &CheckKind| {
            state
                .receipts()
                .iter()
                .rfind(|receipt| receipt.task_id == task && receipt.kind == *kind)
        };
        let passes = kinds.into_iter().filter_map(newest).map(Pass::of);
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

    pub(super) fn recheck(&self, timeout_ms: u64) -> Result<(), Failure> {
        let options = RunOptions { watch: None, timeout_ms, amend: None, argv: Vec::new() };
        let Verified { attempts, state, survey, finished } =
            self.run_checks(&Job::Recheck, Vec::new(), options)?;
        if let Finished::Refused(refusal) = finished {
            return Err(refusal.into());
        }
        let ran = if attempts.is_empty() {
            "no check is stale or failed".to_owned()
        } else {
            attempt::passed(&attempts)
        };
        console::tell("Pota", format!("{ran}; {}", outlook(&state, &survey)));
        self.print(&Ended { id: &state.goal().id, status: state.goal().status })
    }

    fn expect_failure(
        &self,
        job: &Job,
        kinds: Vec<CheckKind>,
        options: RunOptions,
    ) -> Result<(), Failure> {
        let Verified { attempts, state, .. } = self.attempt(job, kinds, options, true)?;
        if let Some(other) = attempts
            .last()
            .filter(|last| !matches!(last.run.outcome, RunOutcome::Passed | RunOutcome::Failed))
        {
            return Err(attempt::failure(other, &state, job));
        }
        let (red, green): (Vec<_>, Vec<_>) =
            attempts.iter().partition(|attempt| attempt.run.outcome == RunOutcome::Failed);
        let Some(first) = red.first() else {
            let hint = Some(
                "a test that passes without the change does not test it; write one that fails"
                    .to_owned(),
            );
            return Err(Failure::Other {
                message: "no check failed; each passes on the code as it is".to_owned(),
                hint,
            });
        };
        green.iter().for_each(|attempt| {
            console::warn(format!("{} passes without the change", attempt.run.order.targets[0]))
        });
        red.iter().for_each(|attempt| console::tell("Pota", attempt::expected(attempt)));
        console::tell(
            "Pota",
            format!(
                "if that is the right failure, make the change, then run `{}`",
                verify_command(&first.run.order.targets[0])
            ),
        );
        let recorded = red.iter().map(|attempt| attempt.run.log.as_ref());
        self.print(
            &state
                .receipts()
                .iter()
                .filter(|receipt| recorded.clone().any(|log| log == receipt.log.as_ref()))
                .map(Pass::of)
                .collect::<Vec<_>>(),
        )
    }

    /// Fails unless every command passed.
    fn run_checks(
        &self,
        job: &Job,
        kinds: Vec<CheckKind>,
        options: RunOptions,
    ) -> Result<Verified, Failure> {
        let verified = self.attempt(job, kinds, options, false)?;
        match verified.attempts.last().filter(|last| last.run.outcome != RunOutcome::Passed) {
            Some(failed) => Err(attempt::failure(failed, &verified.state, job)),
            None => Ok(verified),
        }
    }

    fn attempt(
        &self,
        job: &Job,
        kinds: Vec<CheckKind>,
        options: RunOptions,
        expects_failure: bool,
    ) -> Result<Verified, Failure> {
        let mut request = RunRequest::default();
        (request.kinds, request.watch) = (kinds, PipeList::items(options.watch));
        (request.argv, request.amend) =
            (Some(options.argv).filter(|argv| !argv.is_empty()), options.amend);
        let supervisor = crate::app::supervisor()?;
        let timeout = Duration::from_millis(options.timeout_ms);
        let mut runner = Runner {
            workspace: &self.workspace,
            supervisor: &supervisor,
            observer: &mut Progress::default(),
            timeout,
            expects_failure,
        };
        runner.run(job, &request).map_err(|error| self.explain(error.into()))
    }
}
