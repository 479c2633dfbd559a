//! Notices whether any process opens one of a few files. Only Linux can tell.

use std::io;
use std::path::PathBuf;

/// A watch on some files, which changes nothing in them.
#[derive(Debug)]
pub struct OpenWatch {
    #[cfg(target_os = "linux")]
    events: std::os::fd::OwnedFd,
    /// Each file, with the number by which events name it.
    #[cfg(target_os = "linux")]
    files: Vec<(i32, PathBuf)>,
}

#[cfg(target_os = "linux")]
impl OpenWatch {
    /// Starts to watch the `paths`. A link is not followed.
    pub fn start(paths: Vec<PathBuf>) -> io::Result<Self> {
        use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        let mut files = Vec::new();
        for path in paths {
            let flags = WatchFlags::OPEN | WatchFlags::DONT_FOLLOW;
            files.push((inotify::add_watch(&events, &path, flags)?, path));
        }
        Ok(Self { events, files })
    }

    /// A file that was opened since the last call.
    pub fn opened(&self) -> io::Result<Option<PathBuf>> {
        use rustix::fs::inotify::{ReadFlags, Reader};
        let mut buffer = [std::mem::MaybeUninit::uninit(); 1024];
        let mut reader = Reader::new(&self.events, &mut buffer);
        loop {
            match reader.next() {
                Ok(event) if event.events().contains(ReadFlags::OPEN) => {
                    let file = self.files.iter().find(|(number, _)| *number == event.wd());
                    return Ok(file.map(|(_, path)| path.clone()));
                }
                Ok(_) => {}
                Err(rustix::io::Errno::AGAIN) => return Ok(None),
                Err(errno) => return Err(errno.into()),
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl OpenWatch {
    pub fn start(_paths: Vec<PathBuf>) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn opened(&self) -> io::Result<Option<PathBuf>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
