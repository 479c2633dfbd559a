//! Restores one path to the state that a snapshot has.

use std::io;

use pota_fs::FileKind;

use crate::{Difference, Tree};

impl Tree {
    /// Whether a file that seems removed is still there unchanged, and git has only started to
    /// ignore it.
    pub fn is_only_ignored(&self, difference: &Difference) -> bool {
        let before = difference.before.filter(|_| !difference.exists());
        before.is_some_and(|before| self.digest_of(difference) == Some(before.digest))
    }

    /// Refuses unless the path still holds what the later scan saw, so that reverting it loses
    /// nothing.
    pub fn ensure_revertible(&self, difference: &Difference) -> io::Result<()> {
        let found = self
            .checkout
            .stat_reader()
            .stat(&difference.path)?
            .filter(|stat| stat.kind != FileKind::Directory);

        match (found, difference.after) {
            (Some(_), None) => Err(io::Error::other("git ignores the file that is there now")),
            (Some(_), Some(seen)) if self.digest_of(difference) != Some(seen.digest) => {
                Err(io::Error::other("it is too large for a checkpoint, or changed meanwhile"))
            }
            _ => Ok(()),
        }
    }

    /// Writes `bytes`, the path's earlier content. A path that did not exist earlier is removed.
    pub fn revert(&self, difference: &Difference, bytes: &[u8]) -> io::Result<()> {
        self.ensure_revertible(difference)?;
        match difference.before {
            Some(content) => self.checkout.put(&difference.path, content.kind, bytes),
            None => self.checkout.delete(&difference.path),
        }
    }

    fn digest_of(&self, difference: &Difference) -> Option<[u8; 32]> {
        self.read_file(&difference.path).map(|bytes| blake3::hash(&bytes).into())
    }
}
