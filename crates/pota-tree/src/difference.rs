//! Compares two states of a tree, as far as a snapshot covers them.

use crate::entry::{self, Content, Entry, NOTE_AND_PLAN_PATHS, is_note_or_plan};
use crate::{Manifest, Selection};

/// One path at which two states of the tree differ.
#[derive(Clone, Debug)]
pub struct Difference {
    pub path: Box<[u8]>,
    pub(crate) before: Option<Content>,
    pub(crate) after: Option<Content>,
}

impl Difference {
    /// The path as text, to show to a person.
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.path).into_owned()
    }

    /// Whether the path existed in the earlier state.
    pub fn existed(&self) -> bool {
        self.before.is_some()
    }

    /// Whether the path exists in the later state.
    pub fn exists(&self) -> bool {
        self.after.is_some()
    }

    /// Whether it is a plan, a note or one of their indexes.
    pub fn is_note_or_plan(&self) -> bool {
        is_note_or_plan(&self.path)
    }
}

impl Manifest {
    /// The entries that a snapshot covers: the tree, and its plans and notes if the scan watched
    /// them.
    pub(crate) fn snapshot_entries(&self) -> Vec<Entry> {
        // Folders have no entries, so `docs` has one only if it is a link or a file.
        let is_linked = entry::find(&self.entries, b"docs").is_some();
        let selection = Selection {
            scope: None,
            watch: NOTE_AND_PLAN_PATHS
                .into_iter()
                .filter(|path| !is_linked || !path.contains('/'))
                .collect(),
        };
        self.entries
            .iter()
            .filter(|entry| selection.selected_content(&entry.path, entry.content).is_some())
            .cloned()
            .collect()
    }

    /// The paths that were added, changed or removed since `earlier`.
    pub fn differences_from(&self, earlier: &Self) -> Vec<Difference> {
        let then = earlier.snapshot_entries();
        let now = self.snapshot_entries();
        let differ = |Entry { path, content, .. }| Difference {
            before: entry::find(&then, &path).and_then(|entry| entry.content),
            after: content,
            path,
        };
        entry::delta(&then, &now).into_iter().map(differ).collect()
    }
}
