//! Carries a plan out: journal, stage, validate, swap, commit.

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::user_files::{self, Content};

use crate::journal::{Edit, Journal, ensure_is};
use crate::manifest::Mark;
use crate::settings::{self, Text};
use crate::{Error, InstallRoot, Plan};

impl InstallRoot<'_> {
    /// On an error the home is as it was. Returns what went wrong without stopping the change.
    ///
    /// Call it under the lock, with a plan made under it.
    pub fn apply(&self, mut plan: Plan) -> Result<Vec<Error>, Error> {
        if plan.changes.is_empty() {
            return Ok(Vec::new());
        }
        if let Err(cause) = self.commit(&mut plan) {
            let undone = self.recover().map(|done| done.and_then(|mut done| done.troubles.pop()));
            return Err(match undone {
                Ok(None) => cause,
                Ok(Some(undo)) | Err(undo) => {
                    Error::NotUndone { cause: cause.into(), undo: undo.into() }
                }
            });
        }
        Ok(self.finish(&plan.journal).err().into_iter().collect())
    }

    fn commit(&self, plan: &mut Plan) -> Result<(), Error> {
        let journal = &mut plan.journal;
        self.record(journal)?;
        self.stage(journal, &plan.staged)?;
        self.call_until(journal, plan.calls_before)?;
        for swap in &journal.swaps {
            ensure_is(&swap.path, swap.before.as_ref())?;
            match swap.after {
                Some(_) => self.writer.rename(&journal.new_of(&swap.path), &swap.path),
                None => self.writer.rename(&swap.path, &journal.old_of(&swap.path)),
            }?;
        }
        self.call_until(journal, journal.calls.len())?;
        for edit in &journal.edits {
            self.edit(journal, edit, |before, now| {
                settings::revise(before, now, &edit.from, &edit.to)
            })?;
        }
        self.writer.sync(&journal.folders())?;
        Ok(self.writer.rename(&self.active(), &self.committed())?)
    }

    fn stage(&self, journal: &Journal, staged: &[(Utf8PathBuf, Content)]) -> Result<(), Error> {
        journal.created_folders.iter().try_for_each(|folder| self.writer.create_folder(folder))?;
        staged.iter().try_for_each(|(path, content)| self.writer.create(path, content))?;
        let files = staged.iter().map(|(path, _)| path.as_path());
        self.writer.sync(&files.chain(journal.folders()).collect::<Vec<_>>())?;
        staged.iter().try_for_each(|(path, content)| ensure_is(path, Some(&Mark::of(content))))
    }

    fn call_until(&self, journal: &mut Journal, end: usize) -> Result<(), Error> {
        for index in journal.calls_started..end {
            journal.calls_started = index + 1;
            self.record(journal)?;
            let call = &journal.calls[index];
            self.writer.delegate(Utf8Path::new(&call.client.program[0]))?;
            call.run(self.environment, &call.arguments)?;
        }
        Ok(())
    }

    /// Rewrites a settings file from its text before the transaction and its text now, since the
    /// host may have written it in between.
    pub(crate) fn edit(
        &self,
        journal: &Journal,
        edit: &Edit,
        rewrite: impl FnOnce(&Text, &Text) -> Result<Option<String>, Error>,
    ) -> Result<(), Error> {
        let path = &edit.path;
        let (before, now) = (user_files::read(&journal.old_of(path))?, user_files::read(path)?);
        let mark = now.as_ref().map(Mark::of);
        let (before, now) = (Text::of(path, before)?, Text::of(path, now)?);
        let unchanged = || ensure_is(path, mark.as_ref());
        match rewrite(&before, &now)? {
            same if same == now.text => Ok(()),
            Some(text) => {
                let access = now.access.or(before.access).unwrap_or(user_files::Access::Private);
                let content = Content::File { bytes: text.into(), access };
                self.put(&journal.new_of(path), path, &content, unchanged)
            }
            None => unchanged().and_then(|()| Ok(self.writer.remove(path)?)),
        }
    }
}
