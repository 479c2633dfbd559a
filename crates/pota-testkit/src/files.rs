//! Finds the workspace's committed files, and compares generated ones with them.

use camino::{Utf8Path, Utf8PathBuf};

/// The root folder of pota's own Cargo workspace.
pub fn workspace() -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// A temporary folder in memory, if the system has one, for tests that sync files thousands of times.
/// The system may forbid running programs from it.
pub fn in_memory() -> Utf8PathBuf {
    let shared_memory = Utf8PathBuf::from("/dev/shm");
    if shared_memory.is_dir() { shared_memory } else { std::env::temp_dir().try_into().unwrap() }
}

/// The text of a file below `fixtures/`.
pub fn fixture(path: &str) -> String {
    let path = workspace().join("fixtures").join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Asserts that a committed file holds `text`. With `INSTA_UPDATE=always`, it writes the file first.
#[track_caller]
pub fn assert_generated(path: &str, text: &str) {
    let absolute_path = workspace().join(path);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&absolute_path, text).unwrap();
    }
    match std::fs::read_to_string(&absolute_path) {
        Ok(stored) => {
            assert!(stored == text, "{path} is out of date; run with INSTA_UPDATE=always")
        }
        Err(error) => panic!("cannot read {path}: {error}; INSTA_UPDATE=always creates it"),
    }
}
