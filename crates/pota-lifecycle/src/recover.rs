//! Undoes a transaction that was not committed, and finishes one that was.
//!
//! Each step looks at what is there before it acts, so recovery can itself be cut off and repeated.
//! A file that someone changed after the crash is left as they made it.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::journal::{Edit, Journal, SCHEMA, Swap};
use crate::manifest::{Mark, load};
use crate::{Error, InstallRoot, settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recovery {
    Undo,
    Finish,
}

#[derive(Debug)]
pub struct Recovered {
    pub recovery: Recovery,
    /// What could not be put back, and will not be tried again.
    pub troubles: Vec<Error>,
}

impl InstallRoot<'_> {
    /// What an interrupted transaction calls for, if there is one.
    pub fn interrupted(&self) -> Option<Recovery> {
        let is_active = self.active().exists() || self.draft().exists();
        self.committed()
            .exists()
            .then_some(Recovery::Finish)
            .or(is_active.then_some(Recovery::Undo))
    }

    /// Call it under the lock.
    pub fn recover(&self) -> Result<Option<Recovered>, Error> {
        let Some(recovery) = self.interrupted() else { return Ok(None) };
        self.writer.remove(&self.draft())?;
        load(&self.committed(), SCHEMA)?.map(|journal| self.finish(&journal)).transpose()?;
        let troubles =
            load(&self.active(), SCHEMA)?.map(|journal| self.undo(&journal)).transpose()?;
        Ok(Some(Recovered { recovery, troubles: troubles.unwrap_or_default() }))
    }

    pub(crate) fn finish(&self, journal: &Journal) -> Result<(), Error> {
        // The commit has to be durable before the old contents go.
        self.writer.sync(&[&self.home])?;
        journal.paths().try_for_each(|path| self.writer.remove(&journal.old_of(path)))?;
        journal.leftovers.iter().rev().try_for_each(|path| self.writer.remove(path))?;
        self.close(journal, self.committed())
    }

    fn undo(&self, journal: &Journal) -> Result<Vec<Error>, Error> {
        // One file that cannot be put back does not keep the others from it.
        let swaps = journal.swaps.iter().rev().map(|swap| self.undo_swap(journal, swap));
        let mut outcomes: Vec<_> = swaps.collect();
        // After the files, which a host needs in order to register them again.
        for call in journal.calls.iter().take(journal.calls_started).rev() {
            for arguments in &call.undo {
                self.writer.delegate(call.client.program[0].as_str().into())?;
                outcomes.push(call.run(self.environment, arguments));
            }
        }
        outcomes.extend(journal.edits.iter().rev().map(|edit| self.undo_edit(journal, edit)));
        let mut troubles = Vec::new();
        for outcome in outcomes {
            match outcome {
                Err(error @ Error::File(_)) => return Err(error),
                other => troubles.extend(other.err()),
            }
        }
        // The calls must not be repeated once the settings' old text, which tidies after them, is gone.
        if journal.calls_started > 0 {
            let mut rest: Journal = load(&self.active(), SCHEMA)?.unwrap_or_default();
            rest.calls_started = 0;
            self.writer.sync(&journal.folders())?;
            self.record(&rest)?;
        }
        for edit in &journal.edits {
            self.writer.remove(&journal.old_of(&edit.path))?;
        }
        journal.created_folders.iter().rev().try_for_each(|folder| self.writer.remove(folder))?;
        self.close(journal, self.active()).map(|()| troubles)
    }

    fn undo_swap(&self, journal: &Journal, swap: &Swap) -> Result<(), Error> {
        let (path, old) = (&swap.path, journal.old_of(&swap.path));
        self.writer.remove(&journal.new_of(path))?;
        let now = Mark::at(path)?;
        if now == swap.before {
            Ok(self.writer.remove(&old)?)
        } else if now.is_some() && now != swap.after {
            // The old content stays beside it.
            Err(Error::Raced { path: path.clone() })
        } else if swap.before.is_none() {
            Ok(self.writer.remove(path)?)
        } else if Mark::at(&old)? == swap.before {
            Ok(self.writer.rename(&old, path)?)
        } else {
            Ok(self.writer.remove(&old)?)
        }
    }

    fn undo_edit(&self, journal: &Journal, edit: &Edit) -> Result<(), Error> {
        self.writer.remove(&journal.new_of(&edit.path))?;
        // Without a whole copy, the file was either never touched or is already restored.
        if Mark::at(&journal.old_of(&edit.path))? != edit.before {
            return Ok(());
        }
        self.edit(journal, edit, |before, now| settings::revert(before, now, &edit.from, &edit.to))
    }

    fn close(&self, journal: &Journal, record: Utf8PathBuf) -> Result<(), Error> {
        self.writer.sync(&journal.folders())?;
        Ok(self.writer.remove(&record)?)
    }
}
