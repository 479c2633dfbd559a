//! Reads what an agent has changed in its tree.

use pota_fs::{Checkout, FileKind};
use pota_goal::TreePath;
use pota_text::{LetterCase, is_within};
use pota_tree::{Details, Manifest};

use crate::error::Error;
use crate::workspace::Workspace;

/// The changed files of one attempt are held in memory, up to this many bytes in all.
const MAX_BYTES: usize = 256 << 20;

/// A file that the agent has written or removed.
pub struct FileChange {
    pub(super) path: Box<[u8]>,
    pub(super) content: Content,
    pub is_note_or_plan: bool,
}

pub(super) enum Content {
    Removed,
    /// A file's bytes, or a link's target.
    Written(FileKind, Vec<u8>),
    /// The file is too large, or cannot be read.
    Unread,
}

impl FileChange {
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.path).into_owned()
    }

    pub fn is_within(&self, scope: &[TreePath]) -> bool {
        let holds = |folder: &str| is_within(&self.path, folder.as_bytes(), LetterCase::Ignored);
        scope.iter().any(|folder| holds(folder.as_str()))
    }
}

pub(super) fn read(
    workspace: &Workspace,
    start: Manifest,
    details: Details,
) -> Result<Vec<FileChange>, Error> {
    let tree = workspace.tree();
    let comparison = tree.compare(workspace.scan()?.manifest(), start, Some(details), |_| true);
    let folder = Checkout::open(workspace.root())?;
    let mut changes = Vec::new();
    let mut total = 0;
    // A file that was ignored at the start only seems new if the agent has changed the rules.
    for difference in comparison.differences.iter().filter(|file| !comparison.was_left_out(file)) {
        let path = difference.path.clone();
        // The disk decides, because a file that git has come to ignore is missing from a scan.
        let found = folder.examine(&path).map_err(|error| folder.error("read", &path, error))?;
        let content = match found.map(|found| found.stat.kind) {
            None | Some(FileKind::Directory) => Content::Removed,
            Some(FileKind::Special) => Content::Unread,
            Some(kind) => match tree.read_file(&path) {
                Some(bytes) if total + bytes.len() <= MAX_BYTES => {
                    total += bytes.len();
                    Content::Written(kind, bytes)
                }
                _ => Content::Unread,
            },
        };
        changes.push(FileChange { path, content, is_note_or_plan: difference.is_note_or_plan() });
    }
    Ok(changes)
}
