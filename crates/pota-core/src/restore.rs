//! The tree against a checkpoint, and the way back to it.

use pota_goal::TreePath;
use pota_tree::{Difference, Manifest};
use serde::Serialize;

use crate::{Checkpoint, CheckpointKind, CheckpointRef, Error, TreeScan, Workspace};

/// How many files' earlier contents are in memory at once.
const BATCH: usize = 64;

pub struct Comparison {
    pub checkpoint: Checkpoint,
    pub differences: Vec<Difference>,
    then: Manifest,
    now: TreeScan,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Restoration {
    schema_version: u32,
    pub checkpoint: u64,
    pub applied: bool,
    /// The checkpoint that undoes it.
    pub undo: Option<u64>,
    pub written: Vec<String>,
    pub removed: Vec<String>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Workspace {
    /// With `paths`, only what is at or below them.
    pub fn compare(&self, point: CheckpointRef, paths: &[TreePath]) -> Result<Comparison, Error> {
        let ((checkpoint, then), now) = (self.find_checkpoint(point)?, self.survey_tree()?);
        let mut differences = differences(&now, &then, paths);
        differences.retain(|difference| !self.tree.is_only_ignored(difference));
        Ok(Comparison { checkpoint, differences, then, now })
    }

    /// Each difference with its file's content then and now, as far as that is to be had.
    pub fn contents<'a>(
        &'a self,
        differences: &'a [Difference],
    ) -> impl Iterator<Item = (&'a Difference, [Option<Vec<u8>>; 2])> {
        let earlier = |batch: &'a [Difference]| {
            batch
                .iter()
                .zip(self.tree.old_contents(&batch.iter().collect::<Vec<_>>(), self.deadline()))
        };
        differences.chunks(BATCH).flat_map(earlier).map(|(difference, before)| {
            (difference, [before, self.tree.read_file(&difference.path)])
        })
    }

    /// Changes a file only if a synced checkpoint holds what is there, so a restore can be undone
    /// wherever it is cut off.
    pub fn restore(
        &self,
        point: CheckpointRef,
        paths: &[TreePath],
        applies: bool,
    ) -> Result<Restoration, Error> {
        let Comparison { checkpoint, differences: found, then, now } =
            self.compare(point, paths)?;
        let note = Some(format!("before restoring {}", checkpoint.id));
        let undo = (applies && !found.is_empty())
            .then(|| {
                self.checkpoint(
                    &now,
                    CheckpointKind::BeforeRestore,
                    checkpoint.goal_id.as_ref(),
                    note,
                )
            })
            .transpose()
            .map_err(Error::naming_a_sandbox)?;
        let mut done = Restoration {
            schema_version: 1,
            checkpoint: checkpoint.id,
            applied: applies,
            undo: undo.as_ref().map(|undo| undo.id),
            written: Vec::new(),
            removed: Vec::new(),
            skipped: Vec::new(),
        };
        let unkept = undo.map(|undo| undo.unkept).unwrap_or_default();
        let revert = |difference: &Difference, before: Option<Vec<u8>>| match before {
            None if difference.existed() => Err("its earlier content was not kept".to_owned()),
            _ if unkept.contains(&difference.name()) => {
                Err("it is too large for a checkpoint, so this could not be undone".to_owned())
            }
            _ if !applies => self.tree.may_revert(difference).map_err(|error| error.to_string()),
            _ => self
                .tree
                .revert(difference, before.as_deref().unwrap_or_default())
                .map_err(|error| error.to_string()),
        };
        let (old, mut new): (Vec<_>, Vec<_>) = found.into_iter().partition(Difference::existed);
        let mut failed = Vec::new();
        for (difference, [before, _]) in self.contents(&old) {
            match revert(difference, before) {
                Ok(()) => done.written.push(difference.name()),
                Err(_) => failed.push(difference.clone()),
            }
        }
        // With the old `.gitignore` back, some of the new files may be ignored ones.
        if applies {
            let still: std::collections::HashSet<_> =
                differences(&self.survey_tree()?, &then, paths)
                    .into_iter()
                    .map(|difference| difference.path)
                    .collect();
            new.retain(|difference| still.contains(&difference.path));
        }
        // A plan or a note that was written since is kept. A write may have waited for a removal.
        new.retain(|difference| !difference.is_note_or_plan());
        new.extend(failed);
        for (difference, [before, _]) in self.contents(&new) {
            match revert(difference, before) {
                Ok(()) if difference.existed() => done.written.push(difference.name()),
                Ok(()) => done.removed.push(difference.name()),
                Err(reason) => done.skipped.push(Skipped { path: difference.name(), reason }),
            }
        }
        Ok(done)
    }
}

fn differences(now: &TreeScan, then: &Manifest, paths: &[TreePath]) -> Vec<Difference> {
    let is_wanted = |difference: &Difference| {
        let is_below = |path: &TreePath| {
            difference
                .path
                .strip_prefix(path.as_str().as_bytes())
                .is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
        };
        paths.is_empty() || paths.iter().any(is_below)
    };
    now.manifest.iter().flat_map(|now| now.differences_from(then)).filter(is_wanted).collect()
}
