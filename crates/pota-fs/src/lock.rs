//! Lock files, which let one process at a time change a folder.

use std::io;
use std::time::{Duration, Instant};

use cap_std::fs::OpenOptions;

use crate::{Cause, Dir, Error};

impl Dir {
    /// Runs `work` while this process alone holds the lock file `name`.
    ///
    /// The system releases the lock when its holder dies. The file is never removed, because two
    /// processes could then lock two different files of that name. The lock is not re-entrant.
    pub fn with_lock<T>(
        &self,
        name: &str,
        timeout: Duration,
        work: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        let file =
            self.open_file("lock", name, OpenOptions::new().read(true).write(true).create(true))?;
        let mut lock = fd_lock::RwLock::new(file);
        let deadline = Instant::now() + timeout;
        loop {
            match lock.try_write() {
                Ok(_guard) => return Ok(work()),
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => {
                    return Err(self.error_with_cause("lock", name, Cause::Io(error)));
                }
                Err(_) if Instant::now() >= deadline => {
                    return Err(self.error_with_cause("lock", name, Cause::Busy));
                }
                Err(_) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}
