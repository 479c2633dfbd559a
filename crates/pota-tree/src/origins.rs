//! Which contents git already holds, and under what name.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use pota_fs::{Dir, Durability, Stamp};

use crate::codec::FILE_LIMIT;
use crate::{Error, Tree};

const FILE: &str = "origins";
const VERSION: &[u8] = b"pota origins 1\n";
/// Git drops a blob two weeks after nothing refers to it, so a new snapshot asks again before that.
const TRUSTED_DAYS: u32 = 7;

/// By the BLAKE3 digest of the content. A record is that, the day, and the name after its length.
#[derive(Default)]
pub(crate) struct Origins(pub(crate) HashMap<[u8; 32], Origin>);

pub(crate) struct Origin {
    pub(crate) name: Box<str>,
    /// When it was last seen in git's index, in days since 1970.
    pub(crate) day: u32,
}

/// A file as git's index has it.
pub(crate) struct Staged<'a> {
    pub(crate) name: &'a str,
    /// Size, mtime and ctime.
    stamp: Option<(u64, i64, i64)>,
}

/// The output of `git ls-files --stage --debug`.
pub(crate) struct Index {
    listing: Vec<u8>,
    written: i64,
}

impl Origins {
    pub(crate) fn load(dir: &Dir) -> Self {
        let bytes = dir.read(FILE, FILE_LIMIT).ok().flatten().unwrap_or_default();
        let mut rest = bytes.strip_prefix(VERSION).unwrap_or_default();
        let record = || {
            let (digest, day) =
                (rest.split_off(..32)?.try_into().ok()?, rest.split_off(..4)?.try_into().ok()?);
            let length = usize::from(*rest.split_off_first()?);
            let name = str::from_utf8(rest.split_off(..length)?)
                .ok()
                .filter(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some((digest, Origin { name: name.into(), day: u32::from_le_bytes(day) }))
        };
        Self(std::iter::from_fn(record).collect())
    }

    pub(crate) fn store(&self, dir: &Dir, durability: Durability) -> Result<(), Error> {
        let mut bytes = VERSION.to_vec();
        for (digest, Origin { name, day }) in &self.0 {
            for part in
                [digest.as_slice(), &day.to_le_bytes(), &[name.len() as u8], name.as_bytes()]
            {
                bytes.extend_from_slice(part);
            }
        }
        Ok(dir.replace(FILE, &bytes, durability)?)
    }

    pub(crate) fn vouches_for(&self, digest: &[u8; 32], today: u32) -> bool {
        self.0.get(digest).is_some_and(|origin| today.saturating_sub(origin.day) < TRUSTED_DAYS)
    }
}

pub(crate) fn day_of(time: SystemTime) -> u32 {
    (since_epoch(time).as_secs() / 86_400) as u32
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

impl Tree {
    /// Empty if git cannot tell, so that everything is copied.
    pub(crate) fn index(&self, deadline: Instant) -> Index {
        let read = || {
            let written =
                self.repository.git_dir()?.join("index").metadata().ok()?.modified().ok()?;
            let listing = self
                .git(deadline)
                .run(&["ls-files", "-z", "--stage", "--debug", "--recurse-submodules"], None)
                .ok()?;
            Some(Index { listing, written: since_epoch(written).as_nanos() as i64 })
        };
        read().unwrap_or(Index { listing: Vec::new(), written: 0 })
    }
}

impl Index {
    /// Each record is `mode name stage\tpath\0`, and then five lines of the file's times and size.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&[u8], Staged<'_>)> {
        let mut rest = self.listing.as_slice();
        std::iter::from_fn(move || {
            let mut until = |end: u8| {
                Some(rest.split_off(..=rest.iter().position(|&byte| byte == end)?)?.split_last()?.1)
            };
            let name = str::from_utf8(until(b'\t')?).ok()?.split(' ').nth(1)?;
            let (path, lines) = (
                until(0)?,
                [(); 5].map(|()| {
                    until(b'\n').and_then(|line| str::from_utf8(line).ok()).unwrap_or_default()
                }),
            );
            let time = |line: &str, label| {
                let (seconds, nanoseconds) = line.strip_prefix(label)?.split_once(':')?;
                Some(
                    seconds.parse::<i64>().ok()? * 1_000_000_000
                        + nanoseconds.parse::<i64>().ok()?,
                )
            };
            let size = lines[4]
                .strip_prefix("  size: ")
                .and_then(|rest| rest.split('\t').next()?.parse().ok());
            let stamp =
                (|| Some((size?, time(lines[1], "  mtime: ")?, time(lines[0], "  ctime: ")?)))();
            // A file as new as the index may have changed again unnoticed.
            Some((path, Staged { name, stamp: stamp.filter(|stamp| stamp.2 < self.written) }))
        })
    }
}

impl Staged<'_> {
    /// Whether the file has not been touched since git read it.
    pub(crate) fn is_at(&self, stamp: Stamp) -> bool {
        self.stamp == Some((stamp.size, stamp.modified, stamp.changed))
    }
}
