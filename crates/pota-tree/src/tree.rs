//! Reads a tree into a manifest, hashing only the files that the cache cannot vouch for.

use std::collections::HashSet;
use std::io;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use pota_fs::{Checkout, Dir, Durability, FileKind, Stamp, Stat, Worktree};

use crate::codec::{self, FILE_LIMIT};
use crate::entry::{Content, Entry, Role};
use crate::git::Git;
use crate::listing::{Lister, MAX_FILES, Paths};
use crate::parallel::{for_chunks, join};
use crate::{Error, Manifest, digest};

const CACHE: &str = "stat-cache";

/// Tells the time of day, whenever it is asked.
pub type Clock = fn() -> SystemTime;

/// A working tree, and the place where pota keeps what it knows of it.
#[derive(Debug)]
pub struct Tree {
    worktree: Worktree,
    /// The same, unless the root is a folder inside a checkout.
    pub(crate) repository: Worktree,
    pub(crate) checkout: Checkout,
    home: Utf8PathBuf,
    environment: Environment,
    pub(crate) clock: Clock,
}

/// A path on its way into a manifest.
struct Slot {
    /// As the cache has it, if it does.
    entry: Entry,
    role: Role,
    found: Option<Stat>,
}

impl Tree {
    pub fn open(
        home: &Utf8Path,
        root: &Utf8Path,
        environment: Environment,
        clock: Clock,
    ) -> Result<Self, Error> {
        let worktree = Worktree::at(root)?;
        Ok(Self {
            checkout: Checkout::open(worktree.root())?,
            repository: Worktree::around(worktree.root())?,
            worktree,
            home: home.to_owned(),
            environment,
            clock,
        })
    }

    pub fn contains(&self, path: &str) -> bool {
        matches!(self.checkout.stat_reader().stat(path.as_bytes()), Ok(Some(_)))
    }

    /// Reads the tree, and everything at or below the paths to `watch`.
    pub fn scan(&self, watch: &[&str], deadline: Instant) -> Result<Manifest, Error> {
        let (started, lister) = ((self.clock)(), self.lister(deadline));
        // Nearly all of the cached paths are about to be listed, so they are examined meanwhile.
        let (listed, cached) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| lister.root());
            let cached = self.examine_cached();
            (join(listing), cached)
        });
        let cached_count = cached.len();
        let mut slots = self.gather(&lister, listed?, watch, cached)?;

        let mut unknown: Vec<_> = slots.iter_mut().filter(|slot| !slot.is_vouched_for()).collect();
        let has_news = !unknown.is_empty();
        unknown.iter_mut().for_each(|slot| slot.entry.content = None);
        let hashed = for_chunks(&mut unknown, |slots| {
            let mut buffer = vec![0; 1 << 16];
            slots.iter_mut().try_for_each(|slot| self.hash(slot, &mut buffer, started, deadline))
        });
        let entries: Vec<_> = slots.into_iter().filter_map(Slot::into_entry).collect();
        // Even after a timeout, so that the next scan gets further. A read-only home costs only time.
        if has_news || entries.len() != cached_count {
            let _ = self
                .create_state()
                .and_then(|dir| dir.replace(CACHE, &codec::encode(&entries), Durability::Cached));
        }
        hashed.map(|()| Manifest { entries })
    }

    /// The paths of the tree, less those of repositories inside it. It reads and writes no file.
    pub fn paths(&self, deadline: Instant) -> Result<Vec<String>, Error> {
        let paths = self.lister(deadline).root()?;
        Ok(paths.into_iter().filter_map(|path| String::from_utf8(path.into()).ok()).collect())
    }

    pub(crate) fn root(&self) -> &Utf8Path {
        self.worktree.root()
    }

    pub(crate) fn git(&self, deadline: Instant) -> Git<'_> {
        Git {
            repository: &self.repository,
            folder: self.root().as_std_path(),
            environment: &self.environment,
            deadline,
        }
    }

    fn lister(&self, deadline: Instant) -> Lister<'_> {
        let home = self.home.canonicalize_utf8().ok();
        let home = home.as_ref().and_then(|home| home.strip_prefix(self.worktree.root()).ok());
        Lister {
            checkout: &self.checkout,
            worktree: &self.worktree,
            environment: &self.environment,
            home: home.map(|home| home.as_str().into()),
            deadline,
        }
    }

    pub(crate) fn open_state(&self) -> Option<Dir> {
        Dir::open(&self.home, &self.worktree.state_path()).ok()?
    }

    pub(crate) fn create_state(&self) -> Result<Dir, pota_fs::Error> {
        Dir::create(&self.home, &self.worktree.state_path())
    }

    /// Empty if anything is amiss, since a path that fails here may no longer be the tree's.
    fn examine_cached(&self) -> Vec<Slot> {
        let cache =
            self.open_state().and_then(|dir| codec::decode(&dir.read(CACHE, FILE_LIMIT).ok()??));
        let slot = |entry| Slot { entry, role: Role::Listed, found: None };
        let mut slots: Vec<_> = cache.unwrap_or_default().into_iter().map(slot).collect();
        match for_chunks(&mut slots, |slots| self.examine(slots.iter_mut())) {
            Ok(()) => slots,
            Err(_) => Vec::new(),
        }
    }

    fn examine<'a>(&self, mut slots: impl Iterator<Item = &'a mut Slot>) -> Result<(), Error> {
        let mut stat_reader = self.checkout.stat_reader();
        slots.try_for_each(|slot| {
            slot.found = match stat_reader.stat(&slot.entry.path) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => None,
                stat => {
                    stat.map_err(|error| self.checkout.error("examine", &slot.entry.path, error))?
                }
            };
            Ok(())
        })
    }

    /// A slot for every file and link, sorted. Folders that turn up are listed in their turn.
    fn gather(
        &self,
        lister: &Lister,
        listed: Paths,
        watch: &[&str],
        cached: Vec<Slot>,
    ) -> Result<Vec<Slot>, Error> {
        let mut paths: Vec<_> = listed.into_iter().map(|path| (path, Role::Listed)).collect();
        paths.extend(watch.iter().map(|path| (path.as_bytes().into(), Role::Watched)));
        let mut slots = Vec::with_capacity(paths.len());
        while !paths.is_empty() {
            if slots.len() + paths.len() > MAX_FILES {
                return Err(Error::TooMany { limit: MAX_FILES });
            }
            paths.sort();
            paths.dedup();
            let first = slots.len();
            self.fill(std::mem::take(&mut paths), &cached, &mut slots)?;
            let round = &slots[first..];
            for slot in round.iter().filter(|slot| slot.is(FileKind::Directory)) {
                let folder = &slot.entry.path;
                let inside = match slot.role {
                    Role::Watched => lister.everything_in(folder)?,
                    // A tracked file that became a folder: git has listed what is in it.
                    Role::Listed if below(round, folder).any(|slot| slot.role == Role::Listed) => {
                        continue;
                    }
                    Role::Listed => lister.inside(folder)?,
                };
                paths.extend(inside.into_iter().map(|path| (path, slot.role)));
            }
        }
        drop(cached);
        if !slots.is_sorted_by(|a, b| a.entry.path < b.entry.path) {
            slots.sort_unstable_by(|a, b| (&a.entry.path, a.role).cmp(&(&b.entry.path, b.role)));
            slots.dedup_by(|later, first| later.entry.path == first.entry.path);
        }
        // The index still names the files of a folder that a link has replaced.
        let links = slots.iter().filter(|slot| slot.is(FileKind::Link));
        let beyond = links.flat_map(|link| below(&slots, &link.entry.path));
        let beyond: HashSet<_> = beyond
            .filter(|slot| slot.role == Role::Listed)
            .map(|slot| slot.entry.path.clone())
            .collect();
        slots.retain(|slot| {
            [FileKind::File, FileKind::Executable, FileKind::Link]
                .into_iter()
                .any(|kind| slot.is(kind))
                && (beyond.is_empty() || !beyond.contains(&slot.entry.path))
        });
        Ok(slots)
    }

    /// Appends a slot for each of the sorted `paths`, with what the cache and the disk say of it.
    fn fill(
        &self,
        paths: Vec<(Box<[u8]>, Role)>,
        cached: &[Slot],
        slots: &mut Vec<Slot>,
    ) -> Result<(), Error> {
        let first = slots.len();
        let mut cached = cached.iter().peekable();
        for (path, role) in paths {
            while cached.next_if(|known| known.entry.path < path).is_some() {}
            let known = cached.peek().filter(|known| known.entry.path == path);
            let (content, stamp, found) = known
                .map(|known| (known.entry.content, known.entry.stamp, known.found))
                .unwrap_or_default();
            slots.push(Slot { entry: Entry { path, content, stamp }, role, found });
        }
        let mut unseen: Vec<_> =
            slots[first..].iter_mut().filter(|slot| slot.found.is_none()).collect();
        for_chunks(&mut unseen, |slots| self.examine(slots.iter_mut().map(|slot| &mut **slot)))
    }

    fn hash(
        &self,
        slot: &mut Slot,
        buffer: &mut [u8],
        started: SystemTime,
        deadline: Instant,
    ) -> Result<(), Error> {
        let Some(stat) = slot.found else { return Ok(()) };
        let digest = digest::of(&self.checkout, &slot.entry.path, stat, buffer, deadline)?;
        slot.entry.content =
            digest.map(|digest| Content { kind: stat.kind, digest, role: slot.role });
        slot.entry.stamp =
            if is_settled(stat.stamp, started) { stat.stamp } else { Stamp::default() };
        Ok(())
    }
}

impl Slot {
    fn is(&self, kind: FileKind) -> bool {
        self.found.is_some_and(|stat| stat.kind == kind)
    }

    fn is_vouched_for(&self) -> bool {
        let cached =
            self.entry.content.map(|content| Stat { kind: content.kind, stamp: self.entry.stamp });
        cached == self.found && self.entry.stamp != Stamp::default()
    }

    fn into_entry(self) -> Option<Entry> {
        Some(Entry {
            content: Some(Content { role: self.role, ..self.entry.content? }),
            ..self.entry
        })
    }
}

fn below<'a>(slots: &'a [Slot], folder: &[u8]) -> impl Iterator<Item = &'a Slot> + use<'a> {
    let prefix = [folder, b"/"].concat();
    let first = slots.partition_point(|slot| *slot.entry.path < *prefix);
    slots[first..].iter().take_while(move |slot| slot.entry.path.starts_with(&prefix))
}

/// File times tick coarsely. A file written within a tick of the scan could be written again and
/// keep its stamp, so it has to be read the next time too.
fn is_settled(stamp: Stamp, started: SystemTime) -> bool {
    let has_whole_seconds = stamp.changed % 1_000_000_000 == 0;
    let tick = Duration::from_millis(if has_whole_seconds { 2050 } else { 50 });
    SystemTime::UNIX_EPOCH + Duration::from_nanos(stamp.changed.max(0).unsigned_abs()) + tick
        < started
}
