//! Whether a task is done: its checks, the audit, and what it touched.

use pota_core::checkpoints::CheckpointRef;
use pota_core::goal_checks::{Execution, Observer};
use pota_core::ops::goal::{self, Subject, TaskChange};
use pota_core::{Actor, ErrorCode};
use pota_goal::{RunRequest, StoreError, TaskId, TreePath};
use pota_text::names;

use crate::flight::RunningTask;
use crate::{Error, EventKind, Run};

/// `Err` has the account of a failure, for the next attempt.
pub(crate) type Judgement = Result<(), String>;

impl Run<'_> {
    pub(crate) fn execution<'a>(&'a self, observer: &'a mut dyn Observer) -> Execution<'a> {
        Execution { timeout: self.check_timeout, cancel: self.supervisor, observer }
    }

    /// Runs every check, whatever the worker has recorded, and completes the task if it may be.
    pub(crate) fn judge(&self, id: &TaskId) -> Result<Judgement, Error> {
        let workspace = self.workspace;
        let mut request = RunRequest::default();
        request.kinds =
            workspace.open_goal()?.task(id).map_err(StoreError::from)?.required_evidence.clone();
        let subject = Subject::Task(Some(id.clone()));
        let verified =
            goal::verify(workspace, &Actor::Person, subject, &request, self.execution(&mut ()));
        match verified {
            _ if self.supervisor.is_cancelled() => return Err(Error::Interrupted),
            Ok(_) => {}
            Err(error) => match error.code() {
                ErrorCode::CheckFailed(account) => return Ok(Err(account.to_string())),
                _ => return Err(error.into()),
            },
        }
        let change = TaskChange::Complete(Default::default());
        match goal::change_task(workspace, &Actor::Person, Some(id.clone()), change) {
            Ok(_) => Ok(Ok(())),
            Err(error) => match error.code() {
                ErrorCode::Refused(refusal) => Ok(Err(refusal.to_string())),
                _ => Err(error.into()),
            },
        }
    }

    /// Judges on a tree without the unfinished edits of `others`, and then puts those back.
    pub(crate) fn judge_apart<'a>(
        &self,
        id: &TaskId,
        others: impl Iterator<Item = &'a RunningTask>,
    ) -> Result<Judgement, Error> {
        let mut lifted = Vec::new();
        let lifting: Result<(), Error> = others.into_iter().try_for_each(|other| {
            lifted.extend(
                pota_core::restore::restore(
                    self.workspace,
                    CheckpointRef::Id(other.base),
                    other.paths(),
                    pota_core::restore::RestoreMode::Apply,
                )?
                .undo
                .map(|undo| (undo, other.paths())),
            );
            Ok(())
        });
        let judgement = lifting.and_then(|()| self.judge(id));
        for (undo, paths) in lifted {
            pota_core::restore::restore(
                self.workspace,
                CheckpointRef::Id(undo),
                paths,
                pota_core::restore::RestoreMode::Apply,
            )?;
        }
        judgement
    }

    /// The files that differ from before the task's first attempt, less plans and notes.
    pub(crate) fn changes(&self, flight: &RunningTask) -> Result<Vec<TreePath>, Error> {
        let differences =
            pota_core::restore::compare(self.workspace, CheckpointRef::Id(flight.base), &[])?
                .differences;
        Ok(differences
            .iter()
            .filter(|difference| !difference.is_note_or_plan())
            .filter_map(|difference| difference.name().parse().ok())
            .collect())
    }

    /// Takes the edits at `paths` out of the tree. Returns how to get them back, if there were any.
    pub(crate) fn set_aside(
        &self,
        flight: &RunningTask,
        paths: &[TreePath],
    ) -> Result<Option<String>, Error> {
        let done = pota_core::restore::restore(
            self.workspace,
            CheckpointRef::Id(flight.base),
            paths,
            pota_core::restore::RestoreMode::Apply,
        )?;
        let files = [done.written, done.removed].concat();
        let way_back = done
            .undo
            .filter(|_| !files.is_empty())
            .map(|undo| format!("`pota restore --to {undo} PATH` brings back"));
        let account = way_back.map(|way_back| {
            format!("the edits to {} were set aside, which {way_back}", names(&files, 4, 80))
        });
        account
            .iter()
            .for_each(|account| self.tell(EventKind::SetAside, Some(&flight.id), account.clone()));
        Ok(account)
    }
}
