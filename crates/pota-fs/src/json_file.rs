//! A small JSON file below pota's home, which several processes may change at once.

use std::marker::PhantomData;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::dir::{Dir, Durability};
use crate::error::{Cause, Error};

const SIZE_LIMIT: u64 = 64 << 20;

/// A missing file reads as `T::default()`. A damaged one is an error to [`JsonFile::read`], and is
/// renamed to `<name>.corrupt` by [`JsonFile::update`], so that work can go on and nothing is lost.
pub struct JsonFile<T> {
    home: Utf8PathBuf,
    folder: Utf8PathBuf,
    name: String,
    lock: &'static str,
    lock_timeout: Duration,
    durability: Durability,
    max_files_in_folder: Option<usize>,
    content: PhantomData<fn() -> T>,
}

impl<T: Clone + Default + DeserializeOwned + PartialEq + Serialize> JsonFile<T> {
    /// The file `home/folder/name`, guarded by the file `lock` in the same folder. Unless the
    /// methods below say otherwise, it suits a hook: the lock is awaited for 1.5 seconds, and
    /// writes are not synced.
    pub fn new(home: &Utf8Path, folder: &Utf8Path, name: &str, lock: &'static str) -> Self {
        Self {
            home: home.to_owned(),
            folder: folder.to_owned(),
            name: name.to_owned(),
            lock,
            lock_timeout: Duration::from_millis(1500),
            durability: Durability::Cached,
            max_files_in_folder: None,
            content: PhantomData,
        }
    }

    #[must_use]
    pub fn with_lock_timeout(self, lock_timeout: Duration) -> Self {
        Self { lock_timeout, ..self }
    }

    #[must_use]
    pub fn with_durability(self, durability: Durability) -> Self {
        Self { durability, ..self }
    }

    /// When this file is created, the oldest other files of its folder beyond `count` are removed.
    #[must_use]
    pub fn with_max_files_in_folder(self, count: usize) -> Self {
        Self { max_files_in_folder: Some(count), ..self }
    }

    pub fn read(&self) -> Result<T, Error> {
        match Dir::open(&self.home, &self.folder)? {
            Some(dir) => self.read_in(&dir),
            None => Ok(T::default()),
        }
    }

    /// Changes the content. Most calls change nothing and so need no lock, which means that
    /// `change` runs a second time, under the lock, when it does change something.
    pub fn update<R>(&self, change: impl Fn(&mut T) -> R) -> Result<R, Error> {
        // If the file cannot be read, the attempt under the lock reports that or recovers from it.
        if let Ok(old) = self.read() {
            let mut new = old.clone();
            let value = change(&mut new);
            if new == old {
                return Ok(value);
            }
        }
        self.update_locked(|content| Ok(change(content)))
    }

    /// Changes the content under the lock. Nothing is written if `change` fails.
    pub fn update_locked<R, E: From<Error>>(
        &self,
        change: impl FnOnce(&mut T) -> Result<R, E>,
    ) -> Result<R, E> {
        let dir = Dir::create(&self.home, &self.folder)?;
        dir.with_lock(self.lock, self.lock_timeout, || {
            let old = self.read_or_set_aside(&dir)?;
            let mut new = old.clone();
            let value = change(&mut new)?;
            if new != old {
                if let Some(count) = self.max_files_in_folder
                    && !dir.contains(&self.name)
                {
                    dir.prune(count, |name| name == self.lock)?;
                }
                let bytes = serde_json::to_vec(&new).expect("every key is a string");
                dir.replace(&self.name, &bytes, self.durability)?;
            }
            Ok(value)
        })?
    }

    fn read_in(&self, dir: &Dir) -> Result<T, Error> {
        let Some(bytes) = dir.read(&self.name, SIZE_LIMIT)? else { return Ok(T::default()) };
        serde_json::from_slice(&bytes).map_err(|error| {
            let error = std::io::Error::new(std::io::ErrorKind::InvalidData, error.to_string());
            Error::io("read", dir.path().join(&self.name), error)
        })
    }

    fn read_or_set_aside(&self, dir: &Dir) -> Result<T, Error> {
        let error = match self.read_in(dir) {
            Ok(content) => return Ok(content),
            Err(error) => error,
        };
        if matches!(&error.cause, Cause::Io(cause) if cause.kind() != std::io::ErrorKind::InvalidData)
        {
            return Err(error);
        }
        let new_name = format!("{}.corrupt", self.name);
        log::debug!("{error}; it is renamed to {new_name}, and a new one is started");
        dir.rename(&self.name, &new_name)?;
        Ok(T::default())
    }
}

#[cfg(test)]
mod tests {
    use pota_testkit::Scratch;

    use super::*;

    #[test]
    fn a_damaged_file_is_an_error_to_read_and_is_kept_when_a_new_one_is_started() {
        let scratch = Scratch::folder();
        let file = JsonFile::<Vec<u32>>::new(&scratch.root(), "a".into(), "n.json", "lock");
        assert_eq!(file.read().unwrap(), [0; 0]);
        file.update(|numbers| numbers.push(1)).unwrap();
        assert_eq!(file.read().unwrap(), [1]);

        scratch.write("a/n.json", "[1, ");
        assert!(file.read().unwrap_err().to_string().contains("n.json"));
        file.update(|numbers| numbers.push(2)).unwrap();
        assert_eq!(file.read().unwrap(), [2]);
        assert_eq!(scratch.read("a/n.json.corrupt"), "[1, ");
    }

    #[test]
    fn a_disposable_file_is_replaced_and_leaves_no_other_file_behind() {
        let scratch = Scratch::folder();
        let file = JsonFile::<Vec<u32>>::new(&scratch.root(), "a/b".into(), "n.json", "lock")
            .with_durability(Durability::Disposable);
        for number in 1..=3 {
            file.update(|numbers| numbers.push(number)).unwrap();
        }
        assert_eq!(file.read().unwrap(), [1, 2, 3]);
        let folder = Dir::open(&scratch.root(), "a/b".into()).unwrap().unwrap();
        assert_eq!(folder.names().unwrap(), ["lock", "n.json"]);
    }
}
