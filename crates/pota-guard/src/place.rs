//! Where a command runs, and what a path is to the person there.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

/// Its paths are real ones, with no link in them.
pub struct GuardContext<'a> {
    pub cwd: &'a Utf8Path,
    pub root: &'a Utf8Path,
    pub home: &'a Utf8Path,
    pub pota_home: &'a Utf8Path,
    /// The first is `$TMPDIR`.
    pub temporary: &'a [Utf8PathBuf],
    pub disk: &'a dyn Disk,
}

pub trait Disk {
    /// Where `path` really is, if anything is there.
    fn real(&self, path: &Utf8Path) -> Option<Utf8PathBuf>;
    /// The branch that is checked out at `folder`.
    fn branch(&self, folder: &Utf8Path) -> Option<String>;
}

impl GuardContext<'_> {
    /// A link on the way is followed, and one at the end only before a slash, as `rm` does.
    pub fn locate(&self, cwd: &Utf8Path, text: &str) -> Utf8PathBuf {
        let mut path = Utf8PathBuf::new();
        for part in cwd.join(text).components() {
            match part {
                Utf8Component::ParentDir => drop(path.pop()),
                _ => path.push(part),
            }
        }
        let real =
            |folder: &Utf8Path| Some(self.disk.real(folder)?.join(path.strip_prefix(folder).ok()?));
        let found =
            path.ancestors().skip(usize::from(!text.ends_with('/'))).take(32).find_map(real);
        found.unwrap_or(path)
    }

    /// A session that was started in the home has no worktree to do as it likes in.
    pub(crate) fn is_in_worktree(&self, path: &Utf8Path) -> bool {
        path.starts_with(self.root) && !self.home.starts_with(self.root)
    }

    /// In a temporary folder, and neither a part of the project or the home nor around them.
    pub(crate) fn is_scratch(&self, path: &Utf8Path) -> bool {
        let holds = |folder: &Utf8PathBuf| {
            let is_apart = |kept: &Utf8Path| {
                !kept.starts_with(path) && (!path.starts_with(kept) || folder.starts_with(kept))
            };
            path.starts_with(folder) && path != folder && is_apart(self.root) && is_apart(self.home)
        };
        self.temporary.iter().any(holds)
    }

    pub(crate) fn is_potas(&self, path: &Utf8Path) -> bool {
        path.starts_with(self.pota_home)
            || path == self.root.join("pota.toml") && self.disk.real(path).is_some()
    }
}
