//! The lock files of Pota Harness 1.0.

use serde::Deserialize;

/// The content of a lock file.
#[derive(Deserialize)]
pub struct LegacyLock {
    pid: i32,
    hostname: String,
    pub nonce: String,
}

/// The state of the process that took a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockHolder {
    Dead,
    Live,
    /// It ran on another machine, so pota cannot tell whether it is alive.
    OtherMachine,
}

impl LegacyLock {
    /// Returns `None` if the bytes are not such a lock.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice::<Self>(bytes)
            .inspect_err(|error| log::debug!("this is not a lock of Pota Harness 1.0: {error}"))
            .ok()
            .filter(|lock| lock.pid > 0)
    }

    pub fn holder(&self) -> LockHolder {
        if self.hostname != pota_exec::host_name() {
            LockHolder::OtherMachine
        } else if pota_exec::is_running(self.pid) {
            LockHolder::Live
        } else {
            LockHolder::Dead
        }
    }
}
