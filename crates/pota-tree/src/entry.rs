use pota_fs::{FileKind, Stamp};

/// One path of a tree. Lists of entries are sorted by path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) path: Box<[u8]>,
    /// `None` if nothing is there.
    pub(crate) content: Option<Content>,
    /// How the file looked when it was read. The default matches no file.
    pub(crate) stamp: Stamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Content {
    pub(crate) kind: FileKind,
    pub(crate) digest: [u8; 32],
    pub(crate) role: Role,
}

/// Why a path was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Listed,
    /// Ignored, and so counted only by those who watch it.
    Watched,
}

pub(crate) fn find<'a>(entries: &'a [Entry], path: &[u8]) -> Option<&'a Entry> {
    entries.binary_search_by(|entry| (*entry.path).cmp(path)).ok().map(|index| &entries[index])
}

/// The entries that turn `old` into `new`.
pub(crate) fn delta(old: &[Entry], new: &[Entry]) -> Vec<Entry> {
    let removal = |entry: &Entry| Entry { content: None, ..entry.clone() };
    let (mut old, mut changes) = (old.iter().peekable(), Vec::new());
    for entry in new {
        changes
            .extend(std::iter::from_fn(|| old.next_if(|old| old.path < entry.path)).map(removal));
        if old.next_if(|old| old.path == entry.path).is_none_or(|old| old.content != entry.content)
        {
            changes.push(entry.clone());
        }
    }
    changes.extend(old.map(removal));
    changes
}

/// Whether `path` is `folder` or lies below it, ignoring case as some file systems do.
pub(crate) fn is_within(path: &[u8], folder: &[u8]) -> bool {
    path.split_at_checked(folder.len()).is_some_and(|(head, rest)| {
        matches!(rest, [] | [b'/', ..]) && head.eq_ignore_ascii_case(folder)
    })
}

/// What to watch for a snapshot to have the plans and notes too.
pub const NOTE_AND_PLAN_PATHS: [&str; 4] = ["MEMORY.md", "PLAN.md", "docs/memory", "docs/plan"];

/// Plans and notes describe the work and are no part of it.
pub(crate) fn is_note_or_plan(path: &[u8]) -> bool {
    let is_at = |folder: &&[u8]| path.starts_with(folder) && is_within(path, folder);
    matches!(path, b"MEMORY.md" | b"PLAN.md")
        || [b"docs/plan".as_slice(), b"docs/memory", b".pota"].iter().any(is_at)
}
