//! Keeps a state of the tree so that its files can be read back.
//!
//! A snapshot is a manifest. Content that git holds is only named; the rest is copied to `objects/`
//! under its digest. Whatever is read back is checked against that digest.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::time::Instant;

use camino::Utf8Path;
use pota_fs::{Dir, Durability, FileKind, Worktree};

use crate::entry::{self, Content, Entry, NOTE_AND_PLAN_PATHS, is_note_or_plan};
use crate::git::{Git, is_blob};
use crate::origins::{Origin, Origins, day_of};
use crate::{Digest, Error, Manifest, Selection, Tree, recall};

const SNAPSHOTS: &str = "snapshots";
const OBJECTS: &str = "objects";
const MAX_FILE_BYTES: u64 = 32 << 20;
/// Of new copies, in one snapshot. The smallest files go first.
const MAX_COPIED_BYTES: u64 = 256 << 20;

#[derive(Debug)]
pub struct Snapshot {
    pub id: Digest,
    pub copied_bytes: u64,
    /// Files that are over a cap, or that changed meanwhile. Their content cannot be read back.
    pub unkept: Vec<Box<[u8]>>,
}

/// One path at which two states of the tree differ.
#[derive(Clone, Debug)]
pub struct Difference {
    pub path: Box<[u8]>,
    pub(crate) before: Option<Content>,
    pub(crate) after: Option<Content>,
}

impl Difference {
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.path).into_owned()
    }

    pub fn existed(&self) -> bool {
        self.before.is_some()
    }

    pub fn exists(&self) -> bool {
        self.after.is_some()
    }

    /// Whether it is a plan, a note or one of their indexes.
    pub fn is_note_or_plan(&self) -> bool {
        is_note_or_plan(&self.path)
    }
}

impl Manifest {
    /// What a snapshot covers: the tree, with its plans and notes if the scan watched them.
    fn kept(&self) -> Vec<Entry> {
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
            .filter(|entry| selection.view(&entry.path, entry.content).is_some())
            .cloned()
            .collect()
    }

    pub fn differences_from(&self, earlier: &Self) -> Vec<Difference> {
        let (then, now) = (earlier.kept(), self.kept());
        let differ = |Entry { path, content, .. }| Difference {
            before: entry::find(&then, &path).and_then(|entry| entry.content),
            after: content,
            path,
        };
        entry::delta(&then, &now).into_iter().map(differ).collect()
    }
}

impl Tree {
    /// Callers take turns with each other and with [`Tree::drop_snapshots`].
    pub fn snapshot(
        &self,
        manifest: &Manifest,
        durability: Durability,
        deadline: Instant,
    ) -> Result<Snapshot, Error> {
        let dir = self.create_state()?.create_child(SNAPSHOTS)?;
        let (objects, today) = (dir.create_child(OBJECTS)?, day_of((self.clock)()));
        let (mut origins, kept) = (Origins::load(&dir), Manifest { entries: manifest.kept() });
        let mut held: HashSet<_> = objects
            .names()?
            .iter()
            .filter_map(|name| Some(*blake3::Hash::from_hex(name).ok()?.as_bytes()))
            .collect();
        let contents = kept.entries.iter().filter_map(|entry| Some((entry, entry.content?)));
        let mut unknown: Vec<_> = contents
            .filter(|(_, content)| {
                !held.contains(&content.digest) && !origins.vouches_for(&content.digest, today)
            })
            .collect();
        let id = kept.fingerprint(&Selection { scope: None, watch: NOTE_AND_PLAN_PATHS.into() });
        let (index, stored) = std::thread::scope(|scope| {
            let stored = scope.spawn(|| recall::store(&dir, &kept.entries, id, durability));
            ((!unknown.is_empty()).then(|| self.index(deadline)), crate::parallel::join(stored))
        });
        let mut taken = stored.map(|()| Snapshot { id, copied_bytes: 0, unkept: Vec::new() })?;
        let Some(index) = index else { return Ok(taken) };
        let (mut staged, mut doubtful, mut is_changed) =
            (index.entries().peekable(), Vec::new(), false);
        let mut learn = |digest, name: &str| {
            is_changed |= origins
                .0
                .insert(digest, Origin { name: name.into(), day: today })
                .is_none_or(|old| old.day != today)
        };
        for (entry, content) in unknown.drain(..) {
            while staged.next_if(|(path, _)| **path < *entry.path).is_some() {}
            match staged.next_if(|(path, _)| **path == *entry.path) {
                Some((_, file)) if file.is_at(entry.stamp) => learn(content.digest, file.name),
                file => doubtful.push((
                    self.size_of(&entry.path),
                    entry,
                    content,
                    file.map(|(_, file)| file.name),
                )),
            }
        }
        doubtful.sort_by_key(|(size, ..)| *size);
        for (size, entry, content, name) in doubtful {
            let has_room = taken.copied_bytes + size <= MAX_COPIED_BYTES;
            let bytes = (has_room || name.is_some())
                .then(|| self.present(&entry.path, content.kind))
                .flatten();
            match (bytes.filter(|bytes| blake3::hash(bytes) == content.digest), name) {
                _ if held.contains(&content.digest) => {}
                (Some(bytes), Some(name)) if is_blob(&bytes, name) => learn(content.digest, name),
                (Some(bytes), _) if has_room => {
                    objects.replace(
                        &blake3::Hash::from(content.digest).to_hex(),
                        &bytes,
                        durability,
                    )?;
                    held.insert(content.digest);
                    taken.copied_bytes += size;
                }
                _ => taken.unkept.push(entry.path.clone()),
            }
        }
        is_changed.then(|| origins.store(&dir, durability)).transpose()?;
        Ok(taken)
    }

    pub fn snapshot_manifest(&self, id: Digest) -> Option<Manifest> {
        Some(Manifest { entries: recall::load(&self.snapshots()?, id)? })
    }

    /// What each path held before, if it was there and its content was kept.
    pub fn old_contents(
        &self,
        differences: &[&Difference],
        deadline: Instant,
    ) -> Vec<Option<Vec<u8>>> {
        let Some(dir) = self.snapshots() else { return vec![None; differences.len()] };
        let (objects, origins) = (dir.child(OBJECTS).ok().flatten(), Origins::load(&dir));
        let copy = |difference: &&Difference| {
            let digest = blake3::Hash::from(difference.before?.digest);
            objects
                .as_ref()?
                .read(&digest.to_hex(), MAX_FILE_BYTES)
                .ok()?
                .filter(|bytes| blake3::hash(bytes) == digest)
        };
        let mut found: Vec<_> = differences.iter().map(copy).collect();
        let mut wanted = HashMap::<_, Vec<_>>::new();
        for (at, difference) in
            differences.iter().enumerate().filter(|(at, _)| found[*at].is_none())
        {
            let origin = difference
                .before
                .and_then(|content| Some((content.digest, origins.0.get(&content.digest)?)));
            origin.into_iter().for_each(|(digest, origin)| {
                wanted.entry(self.holder_of(&difference.path)).or_default().push((
                    at,
                    digest,
                    &*origin.name,
                ))
            });
        }
        for (root, files) in wanted {
            let Ok(repository) = Worktree::at(&root) else { continue };
            let git = Git {
                repository: &repository,
                folder: self.root().as_std_path(),
                ..self.git(deadline)
            };
            let blobs =
                git.blobs(&files.iter().map(|file| file.2).collect::<Vec<_>>()).unwrap_or_default();
            for ((at, digest, name), blob) in files.into_iter().zip(blobs) {
                let is_it = |bytes: &Vec<u8>| blake3::hash(bytes) == digest;
                // The user's own settings may convert line endings, or keep large files elsewhere.
                let converted = || {
                    git.run(
                        &[
                            "cat-file",
                            "--filters",
                            &format!("--path={}", differences[at].name()),
                            name,
                        ],
                        None,
                    )
                    .ok()
                };
                found[at] = blob.and_then(|blob| {
                    Some(blob).filter(is_it).or_else(|| converted().filter(is_it))
                });
            }
        }
        found
    }

    /// What `path` holds now, unless it is gone or over the cap for one file.
    pub fn read_file(&self, path: &[u8]) -> Option<Vec<u8>> {
        self.present(path, self.checkout.stat_reader().stat(path).ok()??.kind)
    }

    /// Drops every other snapshot, and the content that only those needed. Returns the bytes left.
    pub fn drop_snapshots(&self, kept: &[Digest]) -> Result<u64, Error> {
        let Some(dir) = self.snapshots() else { return Ok(0) };
        let needed: HashSet<_> = recall::keep_only(&dir, kept)?
            .iter()
            .filter_map(|entry| Some(entry.content?.digest))
            .collect();
        let objects = dir.create_child(OBJECTS)?;
        objects.prune(0, |name| {
            blake3::Hash::from_hex(name).is_ok_and(|digest| needed.contains(digest.as_bytes()))
        })?;
        let mut origins = Origins::load(&dir);
        origins.0.retain(|digest, _| needed.contains(digest));
        origins.store(&dir, Durability::Cached)?;
        Ok(objects
            .names()?
            .iter()
            .filter_map(|name| Some(objects.path().join(name).symlink_metadata().ok()?.len()))
            .sum())
    }

    fn snapshots(&self) -> Option<Dir> {
        self.open_state()?.child(SNAPSHOTS).ok()?
    }

    fn size_of(&self, path: &[u8]) -> u64 {
        self.checkout.stat_reader().stat(path).ok().flatten().map_or(0, |stat| stat.stamp.size)
    }

    fn present(&self, path: &[u8], kind: FileKind) -> Option<Vec<u8>> {
        if kind == FileKind::Link {
            return self.checkout.link_target(path).ok();
        }
        let mut bytes = Vec::new();
        let file =
            self.checkout.open_file(path).ok().filter(|_| self.size_of(path) <= MAX_FILE_BYTES)?;
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    /// The root of the repository or submodule that a path is in.
    fn holder_of(&self, path: &[u8]) -> camino::Utf8PathBuf {
        let path = self.root().join(&*String::from_utf8_lossy(path));
        let inner = path
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != self.root())
            .find(|folder| folder.join(".git").exists());
        inner.map_or_else(|| self.repository.root().to_owned(), Utf8Path::to_owned)
    }
}
