//! Starts a goal on the repository's terms, from a snapshot of the tree.

use pota_goal::{GoalSpec, State, StoreError, TaskSpec, Updated};

use crate::{CheckpointKind, Error, Policy, Workspace};

impl Workspace {
    /// Returns the files that were too large for the snapshot.
    pub fn start(&self, mut spec: GoalSpec) -> Result<(Updated<()>, Vec<String>), Error> {
        refuse_hollow(&spec.tasks, spec.final_check.as_deref())?;
        spec.policy = Policy::text_at(self.store().root())?;
        let policy = Policy::parse(spec.policy.as_deref().unwrap_or_default())?;
        spec.repository_checks =
            policy.checks().map(|(name, argv)| (name.to_owned(), argv.to_vec())).collect();
        State::start(spec.clone(), self.now())?;
        // With a goal open the start is refused, and its checkpoint must stay the last of that kind.
        let mut unkept = Vec::new();
        if self.store().load()?.is_none() {
            let taken =
                self.checkpoint(&self.survey_tree()?, CheckpointKind::Start, Some(&spec.id), None);
            let checkpoint = taken.map_err(Error::naming_a_sandbox)?;
            (spec.baseline, unkept) = (Some(checkpoint.snapshot), checkpoint.unkept);
        }
        let has_baseline = spec.baseline.is_some();
        let state = State::start(spec, self.now())?;
        match self.store().load()? {
            None if !has_baseline => Err(StoreError::from(pota_goal::Refusal::Superseded).into()),
            _ => Ok((self.store().start(state)?, unkept)),
        }
    }
}

/// So that the agent learns of it while it plans, and not at the end.
pub fn refuse_hollow(tasks: &[TaskSpec], final_check: Option<&[String]>) -> Result<(), Error> {
    let mut commands = tasks
        .iter()
        .flat_map(|task| &task.checks)
        .map(|(_, argv)| argv.as_slice())
        .chain(final_check);
    let found = commands.find_map(|argv| {
        Some(Error::Hollow {
            argv: argv.to_vec(),
            why: pota_audit::hollow(argv)?,
            is_planned: true,
        })
    });
    found.map_or(Ok(()), Err)
}
