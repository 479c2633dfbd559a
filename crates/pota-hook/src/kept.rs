//! A small file that hooks change, perhaps many at once.

use std::time::Duration;

use camino::Utf8Path;
use pota_fs::{Dir, Durability};
use serde::Serialize;
use serde::de::DeserializeOwned;

const LIMIT: u64 = 4 << 20;
const LOCK: &str = "hook.lock";
const TIMEOUT: Duration = Duration::from_millis(1500);

/// One that is missing or damaged reads as the default.
pub(crate) struct Kept<'a> {
    pub(crate) home: &'a Utf8Path,
    pub(crate) folder: &'a Utf8Path,
    pub(crate) name: &'a str,
    /// How many files of its kind the folder keeps, if it has nothing else.
    pub(crate) company: Option<usize>,
}

impl Kept<'_> {
    pub(crate) fn read<M: DeserializeOwned + Default>(&self) -> M {
        let bytes = Dir::open(self.home, self.folder)
            .ok()
            .flatten()
            .and_then(|dir| dir.read(self.name, LIMIT).ok()?);
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// `change` may run twice: most calls change nothing, and so need no lock.
    pub(crate) fn change<M, T>(&self, change: impl Fn(&mut M) -> T) -> Result<T, pota_fs::Error>
    where
        M: Clone + Default + DeserializeOwned + PartialEq + Serialize,
    {
        let attempt = || {
            let old: M = self.read();
            let mut new = old.clone();
            (change(&mut new), (new != old).then_some(new))
        };
        if let (value, None) = attempt() {
            return Ok(value);
        }
        let dir = Dir::create(self.home, self.folder)?;
        dir.with_lock(LOCK, TIMEOUT, || {
            let (value, changed) = attempt();
            if let Some(kept) = self.company.filter(|_| !dir.contains(self.name)) {
                dir.prune(kept, |name| name == LOCK)?;
            }
            if let Some(changed) = changed {
                dir.replace(
                    self.name,
                    &serde_json::to_vec(&changed).expect("every key is a string"),
                    Durability::Cached,
                )?;
            }
            Ok(value)
        })?
    }
}
