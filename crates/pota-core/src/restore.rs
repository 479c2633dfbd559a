//! Compares the tree with a checkpoint, and puts files back as the checkpoint has them.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};
use pota_goal::TreePath;
use pota_text::{LetterCase, is_within};
use pota_tree::{Difference, Manifest};
use serde::Serialize;

use crate::checkpoints::{self, Checkpoint, CheckpointKind, CheckpointRef};
use crate::error::Error;
use crate::message::Message;
use crate::msg;
use crate::scan::TreeScan;
use crate::workspace::Workspace;

/// The earlier contents of this many files are in memory at once.
const BATCH_SIZE: usize = 64;

pub struct Comparison {
    pub checkpoint: Checkpoint,
    pub differences: Vec<Difference>,
    old_tree: Manifest,
    scan: TreeScan,
}

/// A file that differs, with its contents. A side is `None` if it is absent or was not kept.
pub struct FileContents<'a> {
    pub difference: &'a Difference,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestoreMode {
    Preview,
    Apply,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RestoreResult {
    schema_version: u32,
    pub checkpoint: u64,
    pub applied: bool,
    /// Restoring this checkpoint undoes the restore.
    pub undo: Option<u64>,
    pub written: Vec<String>,
    pub removed: Vec<String>,
    pub skipped: Vec<SkippedFile>,
}

#[derive(Debug, Serialize)]
pub struct SkippedFile {
    pub path: String,
    pub reason: Message,
}

/// If `paths` is not empty, only the files at or below them are compared.
pub fn compare(
    workspace: &Workspace,
    reference: CheckpointRef,
    paths: &[TreePath],
) -> Result<Comparison, Error> {
    let (checkpoint, old_tree) = checkpoints::find(workspace, reference)?;
    let scan = workspace.scan()?;
    let mut differences = differences(&scan, &old_tree, paths);
    differences.retain(|difference| !workspace.tree().is_only_ignored(difference));
    Ok(Comparison { checkpoint, differences, old_tree, scan })
}

pub fn contents<'a>(
    workspace: &'a Workspace,
    differences: &'a [Difference],
) -> impl Iterator<Item = FileContents<'a>> {
    let tree = workspace.tree();
    differences.chunks(BATCH_SIZE).flat_map(move |batch| {
        let old = tree.old_contents(&batch.iter().collect::<Vec<_>>(), workspace.deadline());
        batch.iter().zip(old).map(|(difference, before)| FileContents {
            difference,
            before,
            after: tree.read_file(&difference.path),
        })
    })
}

/// A file is changed only once a synced checkpoint holds what is there, so that a restore can be
/// undone wherever it is cut off.
pub fn restore(
    workspace: &Workspace,
    reference: CheckpointRef,
    paths: &[TreePath],
    mode: RestoreMode,
) -> Result<RestoreResult, Error> {
    let Comparison { checkpoint, differences: found, old_tree, scan } =
        compare(workspace, reference, paths)?;
    let mut undo = None;
    if mode == RestoreMode::Apply && !found.is_empty() {
        let note = Some(msg!(checkpoint_before_restore, id = checkpoint.id).to_string());
        let goal_id = checkpoint.goal_id.as_ref();
        let kind = CheckpointKind::BeforeRestore;
        undo = Some(checkpoints::take(workspace, &scan, kind, goal_id, note)?);
    }
    let mut result = RestoreResult {
        schema_version: 1,
        checkpoint: checkpoint.id,
        applied: mode == RestoreMode::Apply,
        undo: undo.as_ref().map(|undo| undo.id),
        written: Vec::new(),
        removed: Vec::new(),
        skipped: Vec::new(),
    };
    let revert = |file: &FileContents| revert(workspace, file, undo.as_ref(), mode);
    let (old_files, mut new_files): (Vec<_>, Vec<_>) =
        found.into_iter().partition(Difference::existed);
    let mut to_retry = Vec::new();
    for file in contents(workspace, &old_files) {
        match revert(&file) {
            Ok(()) => result.written.push(file.difference.name()),
            // A new file may be in the way, so this is tried again after the removals.
            Err(_) => to_retry.push(file.difference.clone()),
        }
    }
    // With the old `.gitignore` back, some of the new files may be ignored ones, which stay.
    if mode == RestoreMode::Apply {
        let remaining = differences(&workspace.scan()?, &old_tree, paths);
        let remaining: HashSet<_> = remaining.into_iter().map(|file| file.path).collect();
        new_files.retain(|difference| remaining.contains(&difference.path));
    }
    // A plan or a note that was written since the checkpoint is kept.
    new_files.retain(|difference| !difference.is_note_or_plan());
    new_files.extend(to_retry);
    for file in contents(workspace, &new_files) {
        let path = file.difference.name();
        match revert(&file) {
            Ok(()) if file.difference.existed() => result.written.push(path),
            Ok(()) => result.removed.push(path),
            Err(reason) => result.skipped.push(SkippedFile { path, reason }),
        }
    }
    Ok(result)
}

/// Resolves paths as git does, from the folder `current`. The result is empty for the whole tree.
pub(crate) fn resolve_paths(
    workspace: &Workspace,
    current: &Utf8Path,
    paths: &[Utf8PathBuf],
) -> Result<Vec<TreePath>, Error> {
    let mut selected = Vec::new();
    let mut is_whole_tree = false;
    for path in paths {
        let absolute = pota_fs::user_files::resolve_folder_of(&current.join(path))
            .or_else(|_| path.canonicalize_utf8());
        let relative = absolute.as_ref().map(|absolute| absolute.strip_prefix(workspace.root()));
        let Ok(Ok(relative)) = relative else {
            let path = pota_text::name(path.as_str(), 200);
            return Err(Error::usage(msg!(error_not_in_tree, path)));
        };
        match relative.as_str().parse() {
            Ok(path) => selected.push(path),
            Err(_) => is_whole_tree = true,
        }
    }
    Ok(if is_whole_tree { Vec::new() } else { selected })
}

/// The error is the reason why the file is left as it is.
fn revert(
    workspace: &Workspace,
    file: &FileContents,
    undo: Option<&Checkpoint>,
    mode: RestoreMode,
) -> Result<(), Message> {
    let difference = file.difference;
    if difference.existed() && file.before.is_none() {
        return Err(msg!(restore_not_kept));
    }
    if undo.is_some_and(|undo| undo.omitted_files.contains(&difference.name())) {
        return Err(msg!(restore_too_large));
    }
    let reverted = match mode {
        RestoreMode::Preview => workspace.tree().ensure_revertible(difference),
        RestoreMode::Apply => {
            workspace.tree().revert(difference, file.before.as_deref().unwrap_or_default())
        }
    };
    reverted.map_err(|error| pota_text::line(&error.to_string()).into())
}

fn differences(scan: &TreeScan, old_tree: &Manifest, paths: &[TreePath]) -> Vec<Difference> {
    let mut differences = scan.manifest().differences_from(old_tree);
    if !paths.is_empty() {
        differences.retain(|difference| {
            let holds = |path: &TreePath| {
                is_within(&difference.path, path.as_str().as_bytes(), LetterCase::Exact)
            };
            paths.iter().any(holds)
        });
    }
    differences
}
