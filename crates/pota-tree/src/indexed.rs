//! A manifest's files by their position, for callers that select files by rules of their own.

use crate::{Digest, Manifest, Selection};

impl Manifest {
    /// The path of every file, in sorted order. Ignored files that the scan watched are among them.
    pub fn sorted_paths(&self) -> Vec<&[u8]> {
        self.entries.iter().map(|entry| &*entry.path).collect()
    }

    /// Whether `selection` holds the file at this position of [`Manifest::sorted_paths`].
    pub fn is_selected(&self, position: usize, selection: &Selection) -> bool {
        let entry = &self.entries[position];
        selection.selected_content(&entry.path, entry.content).is_some()
    }

    /// Like [`Manifest::fingerprint`], for only the files at these ascending positions.
    pub fn fingerprint_of(
        &self,
        positions: impl Iterator<Item = usize>,
        selection: &Selection,
    ) -> Digest {
        let mut hasher = blake3::Hasher::new();
        let mut pending = Vec::new();
        for position in positions {
            let entry = &self.entries[position];
            let Some((kind, digest)) = selection.selected_content(&entry.path, entry.content)
            else {
                continue;
            };
            pending.extend_from_slice(&entry.path);
            pending.extend([0, kind]);
            pending.extend(digest);
            // BLAKE3 is several times faster when it is fed large blocks.
            if pending.len() >= 1 << 16 {
                hasher.update(&pending[..1 << 16]);
                pending.drain(..1 << 16);
            }
        }
        Digest(hasher.update(&pending).finalize())
    }
}
