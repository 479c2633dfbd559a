//! Scans a tree into a manifest. It hashes only the files whose metadata differs from the cache.

use std::collections::HashSet;
use std::io;
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use pota_fs::{Checkout, Dir, Durability, FileKind, FileStamp, Stat, Worktree, ok_or_log};

use crate::codec::{self, FILE_LIMIT};
use crate::entry::{Content, Entry, Role};
use crate::git::Git;
use crate::listing::{Lister, MAX_FILES, Paths};
use crate::parallel::{for_chunks, join};
use crate::{Error, Manifest, digest};

const CACHE: &str = "stat-cache";

/// Returns the current time.
pub type Clock = fn() -> SystemTime;

/// A working tree, and the folder in which pota caches what it knows of it.
#[derive(Debug)]
pub struct Tree {
    worktree: Worktree,
    /// The git worktree around the root. It differs from `worktree` if the root is a folder inside
    /// a checkout.
    pub(crate) repository: Worktree,
    pub(crate) checkout: Checkout,
    home: Utf8PathBuf,
    environment: Environment,
    pub(crate) clock: Clock,
}

/// A path that a scan is working on.
struct ScanEntry {
    /// The path, with the content and stamp from the cache until the file is hashed.
    entry: Entry,
    role: Role,
    /// What is on the disk now, or `None` if nothing was found.
    stat: Option<Stat>,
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

    /// Whether anything exists at `path`, which is relative to the root.
    pub fn contains(&self, path: &str) -> bool {
        self.stat(path.as_bytes()).is_some()
    }

    pub(crate) fn stat(&self, path: &[u8]) -> Option<Stat> {
        self.checkout.stat_reader().stat(path).unwrap_or_else(|error| {
            log::debug!(
                "treating {:?} as absent, since it cannot be read: {error}",
                self.checkout.absolute(path)
            );
            None
        })
    }

    /// Reads the tree, and everything at or below the paths to `watch`.
    pub fn scan(&self, watch: &[&str], deadline: Instant) -> Result<Manifest, Error> {
        let started = (self.clock)();
        let lister = self.lister(deadline);
        // Git is about to list nearly all of the cached paths, so their metadata is read while it runs.
        let (listed, cached) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| lister.root());
            let cached = self.stat_cached_files();
            (join(listing), cached)
        });
        let cached_count = cached.len();
        let mut files = self.collect_files(&lister, listed?, watch, cached)?;

        let listed_count = files.len();
        let mut to_hash: Vec<_> = files.iter_mut().filter(|file| !file.matches_cache()).collect();
        log::debug!(
            "scanning {:?}: listed {listed_count} files, hashing {} of them",
            self.root(),
            to_hash.len()
        );
        let has_changes = !to_hash.is_empty();
        for file in &mut to_hash {
            file.entry.content = None;
        }
        let hashed = for_chunks(&mut to_hash, |files| {
            let mut buffer = vec![0; 1 << 16];
            files.iter_mut().try_for_each(|file| self.hash(file, &mut buffer, started, deadline))
        });
        let entries: Vec<_> = files.into_iter().filter_map(ScanEntry::into_entry).collect();
        // The cache is written even after a timeout, so that the next scan gets further.
        if has_changes || entries.len() != cached_count {
            let written = self
                .create_state()
                .and_then(|dir| dir.replace(CACHE, &codec::encode(&entries), Durability::Cached));
            if let Err(error) = written {
                log::debug!("the cache was not updated, which only slows the next scan: {error}");
            }
        }
        hashed.map(|()| Manifest { entries })
    }

    /// Lists the paths of the tree, without reading or writing any file. It leaves out the files of
    /// nested repositories, and names that are not UTF-8.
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
        // A home that cannot be resolved does not exist yet, so there is nothing in it to leave out.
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
        ok_or_log(
            Dir::open(&self.home, &self.worktree.state_path()),
            "going on without cached data",
        )?
    }

    pub(crate) fn create_state(&self) -> Result<Dir, pota_fs::Error> {
        Dir::create(&self.home, &self.worktree.state_path())
    }

    /// Reads the current metadata of every cached path.
    ///
    /// An error discards the cache instead of failing the scan, because the path that failed may no
    /// longer belong to the tree.
    fn stat_cached_files(&self) -> Vec<ScanEntry> {
        let Some(cache) = self.read_cache() else {
            log::debug!("there is no usable cache, so every file is hashed");
            return Vec::new();
        };
        let mut files: Vec<_> = cache
            .into_iter()
            .map(|entry| ScanEntry { entry, role: Role::Listed, stat: None })
            .collect();
        if let Err(error) = for_chunks(&mut files, |files| self.stat_files(files.iter_mut())) {
            log::debug!("discarding the cache, so every file is hashed: {error}");
            return Vec::new();
        }
        files
    }

    fn read_cache(&self) -> Option<Vec<Entry>> {
        let bytes = self.open_state()?.read(CACHE, FILE_LIMIT);
        codec::decode(&ok_or_log(bytes, "going on without the cache")??)
    }

    fn stat_files<'a>(&self, files: impl Iterator<Item = &'a mut ScanEntry>) -> Result<(), Error> {
        let mut stat_reader = self.checkout.stat_reader();
        for file in files {
            let path = &file.entry.path;
            file.stat = match stat_reader.stat(path) {
                Ok(stat) => stat,
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    log::debug!(
                        "skipping {:?}, as git would: {error}",
                        self.checkout.absolute(path)
                    );
                    None
                }
                Err(error) => return Err(self.checkout.error("examine", path, error).into()),
            };
        }
        Ok(())
    }

    /// Returns every file and link, sorted by path. A path that turns out to be a folder is listed
    /// in the next round.
    fn collect_files(
        &self,
        lister: &Lister,
        listed: Paths,
        watch: &[&str],
        cached: Vec<ScanEntry>,
    ) -> Result<Vec<ScanEntry>, Error> {
        let mut paths: Vec<_> = listed.into_iter().map(|path| (path, Role::Listed)).collect();
        paths.extend(watch.iter().map(|path| (path.as_bytes().into(), Role::Watched)));
        let mut files = Vec::with_capacity(paths.len());
        while !paths.is_empty() {
            if files.len() + paths.len() > MAX_FILES {
                return Err(Error::TooMany { limit: MAX_FILES });
            }
            paths.sort();
            paths.dedup();
            let first = files.len();
            self.add_files(std::mem::take(&mut paths), &cached, &mut files)?;
            let round = &files[first..];
            for file in round.iter().filter(|file| file.is(FileKind::Directory)) {
                let folder = &file.entry.path;
                let inside = match file.role {
                    Role::Watched => lister.everything_in(folder)?,
                    // This tracked file became a folder, and git has already listed what is in it.
                    Role::Listed if below(round, folder).any(|file| file.role == Role::Listed) => {
                        continue;
                    }
                    Role::Listed => lister.inside(folder)?,
                };
                paths.extend(inside.into_iter().map(|path| (path, file.role)));
            }
        }
        drop(cached);
        if !files.is_sorted_by(|a, b| a.entry.path < b.entry.path) {
            files.sort_unstable_by(|a, b| (&a.entry.path, a.role).cmp(&(&b.entry.path, b.role)));
            files.dedup_by(|later, first| later.entry.path == first.entry.path);
        }
        // When a link has replaced a folder, git's index still names the files that were in it.
        // They are left out, so that the link is not followed.
        let links = files.iter().filter(|file| file.is(FileKind::Link));
        let behind_links = links.flat_map(|link| below(&files, &link.entry.path));
        let behind_links: HashSet<_> = behind_links
            .filter(|file| file.role == Role::Listed)
            .map(|file| file.entry.path.clone())
            .collect();
        files.retain(|file| {
            [FileKind::File, FileKind::Executable, FileKind::Link]
                .into_iter()
                .any(|kind| file.is(kind))
                && (behind_links.is_empty() || !behind_links.contains(&file.entry.path))
        });
        Ok(files)
    }

    /// Appends an entry for each of the sorted `paths`, with its cached content and current
    /// metadata.
    fn add_files(
        &self,
        paths: Vec<(Box<[u8]>, Role)>,
        cached: &[ScanEntry],
        files: &mut Vec<ScanEntry>,
    ) -> Result<(), Error> {
        let first = files.len();
        let mut cached = cached.iter().peekable();
        for (path, role) in paths {
            while cached.next_if(|known| known.entry.path < path).is_some() {}
            let known = cached.peek().filter(|known| known.entry.path == path);
            files.push(match known {
                Some(known) => {
                    let Entry { content, stamp, .. } = known.entry;
                    ScanEntry { entry: Entry { path, content, stamp }, role, stat: known.stat }
                }
                None => ScanEntry {
                    entry: Entry { path, content: None, stamp: FileStamp::default() },
                    role,
                    stat: None,
                },
            });
        }
        let mut without_stat: Vec<_> =
            files[first..].iter_mut().filter(|file| file.stat.is_none()).collect();
        for_chunks(&mut without_stat, |files| {
            self.stat_files(files.iter_mut().map(|file| &mut **file))
        })
    }

    fn hash(
        &self,
        file: &mut ScanEntry,
        buffer: &mut [u8],
        started: SystemTime,
        deadline: Instant,
    ) -> Result<(), Error> {
        let Some(stat) = file.stat else { return Ok(()) };
        let digest = digest::hash_file(&self.checkout, &file.entry.path, stat, buffer, deadline)?;
        file.entry.content =
            digest.map(|digest| Content { kind: stat.kind, digest, role: file.role });
        file.entry.stamp =
            if is_safe_to_cache(stat.stamp, started) { stat.stamp } else { FileStamp::default() };
        Ok(())
    }
}

impl ScanEntry {
    fn is(&self, kind: FileKind) -> bool {
        self.stat.is_some_and(|stat| stat.kind == kind)
    }

    /// Whether the file is unchanged since it was cached, so that its cached digest can be used.
    fn matches_cache(&self) -> bool {
        let cached =
            self.entry.content.map(|content| Stat { kind: content.kind, stamp: self.entry.stamp });
        cached == self.stat && self.entry.stamp != FileStamp::default()
    }

    fn into_entry(self) -> Option<Entry> {
        Some(Entry {
            content: Some(Content { role: self.role, ..self.entry.content? }),
            ..self.entry
        })
    }
}

/// The entries inside `folder`, from a list that is sorted by path.
fn below<'a>(
    files: &'a [ScanEntry],
    folder: &[u8],
) -> impl Iterator<Item = &'a ScanEntry> + use<'a> {
    let prefix = [folder, b"/"].concat();
    let first = files.partition_point(|file| *file.entry.path < *prefix);
    files[first..].iter().take_while(move |file| file.entry.path.starts_with(&prefix))
}

/// Whether a later write to the file is sure to change its stamp.
///
/// File times advance in coarse ticks. A file that was written within one tick of the scan could be
/// written again and keep its stamp, so the next scan has to read it too.
fn is_safe_to_cache(stamp: FileStamp, started: SystemTime) -> bool {
    let has_whole_seconds = stamp.changed % 1_000_000_000 == 0;
    let tick = Duration::from_millis(if has_whole_seconds { 2050 } else { 50 });
    SystemTime::UNIX_EPOCH + Duration::from_nanos(stamp.changed.max(0).unsigned_abs()) + tick
        < started
}
