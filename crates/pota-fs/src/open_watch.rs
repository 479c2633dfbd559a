//! Counts how often any process opens each of some files. Only Linux can tell.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// A watch on some files, which changes nothing in them.
#[derive(Debug)]
pub struct OpenWatch {
    events: OwnedFd,
    /// The files, by the number with which events name them.
    files: HashMap<i32, PathBuf>,
    /// How often each file was opened, or `None` once the system has dropped events.
    counts: Mutex<Option<BTreeMap<PathBuf, u32>>>,
}

impl OpenWatch {
    /// Starts to watch the `paths`. A link is not followed.
    pub fn start(paths: Vec<PathBuf>) -> io::Result<Self> {
        let (events, files) = system::watch(paths)?;
        Ok(Self { events, files, counts: Mutex::new(Some(BTreeMap::new())) })
    }

    /// The files that were opened since the start, each with how often.
    pub fn counts(&self) -> io::Result<BTreeMap<PathBuf, u32>> {
        let mut stored = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let mut counts = stored.take().ok_or_else(too_many_events)?;
        for number in system::take_opens(&self.events)? {
            if let Some(path) = self.files.get(&number) {
                *counts.entry(path.clone()).or_default() += 1;
            }
        }
        Ok(stored.insert(counts).clone())
    }
}

fn too_many_events() -> io::Error {
    io::Error::other("the files were opened too often to count")
}

#[cfg(target_os = "linux")]
mod system {
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};

    use super::{HashMap, OwnedFd, PathBuf, io, too_many_events};

    pub(super) fn watch(paths: Vec<PathBuf>) -> io::Result<(OwnedFd, HashMap<i32, PathBuf>)> {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        // The system merges equal events that follow each other. A close between them prevents that.
        let flags = WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE | WatchFlags::DONT_FOLLOW;
        let mut files = HashMap::new();
        for path in paths {
            files.insert(inotify::add_watch(&events, &path, flags)?, path);
        }
        Ok((events, files))
    }

    pub(super) fn take_opens(events: &OwnedFd) -> io::Result<Vec<i32>> {
        let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
        let mut reader = Reader::new(events, &mut buffer);
        let mut numbers = Vec::new();
        loop {
            match reader.next() {
                Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                    return Err(too_many_events());
                }
                Ok(event) if event.events().contains(ReadFlags::OPEN) => numbers.push(event.wd()),
                Ok(_) => {}
                Err(rustix::io::Errno::AGAIN) => return Ok(numbers),
                Err(errno) => return Err(errno.into()),
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{HashMap, OwnedFd, PathBuf, io};

    pub(super) fn watch(_paths: Vec<PathBuf>) -> io::Result<(OwnedFd, HashMap<i32, PathBuf>)> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn take_opens(_events: &OwnedFd) -> io::Result<Vec<i32>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
