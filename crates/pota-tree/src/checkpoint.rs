//! Saves the tree for a checkpoint, which a person relies on more than a hook does on its snapshot.

use std::time::Instant;

use pota_fs::Durability;

use crate::snapshot::{OBJECTS, SNAPSHOTS, stored_digests};
use crate::{Details, Digest, Error, Manifest, Snapshot, Tree};
use crate::{git_blobs, manifest_history, parallel};

impl Tree {
    /// Like [`Tree::snapshot`], and under the same lock. It also copies what git may not give back,
    /// and reads the details, which the caller has to store.
    pub fn checkpoint(
        &self,
        manifest: &Manifest,
        durability: Durability,
        deadline: Instant,
    ) -> Result<(Snapshot, Details), Error> {
        std::thread::scope(|scope| {
            let details = scope.spawn(|| self.survey(manifest));
            let mut snapshot = self.snapshot(manifest, deadline)?;
            self.copy_uncommitted(manifest, &mut snapshot, deadline)?;
            if durability == Durability::Synced {
                self.sync_snapshot(manifest, snapshot.id)?;
            }
            Ok((snapshot, parallel::join(details)))
        })
    }

    /// Flushes all that a snapshot of `manifest` needs to the disk, whichever snapshot wrote it.
    fn sync_snapshot(&self, manifest: &Manifest, id: Digest) -> Result<(), Error> {
        let dir = self.create_state()?.create_child(SNAPSHOTS)?;
        let objects = dir.create_child(OBJECTS)?;
        let mut copied = stored_digests(&objects)?;
        let digests = manifest.entries.iter().filter_map(|entry| Some(entry.content?.digest));
        let needed = digests.filter(|digest| copied.remove(digest));
        let names: Vec<_> = needed.map(|digest| blake3::Hash::from(digest).to_hex()).collect();
        objects.sync_files(&names)?;
        manifest_history::sync(&dir, id)?;
        Ok(dir.sync_files(dir.contains(git_blobs::FILE).then_some(git_blobs::FILE).as_slice())?)
    }
}
