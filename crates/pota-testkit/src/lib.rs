//! Scratch homes and repositories for pota's tests, demo and benchmarks.
//!
//! Every process started from a [`Scratch`] has a cleared environment and a throw-away home.
//! A failure here is a broken test, so functions panic instead of returning errors.
#![allow(clippy::unwrap_used)]

mod dir_snapshot;
mod hook;
mod ran;
mod schema;
mod scratch;
mod transcript;

use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use proptest::test_runner::{Config, RngSeed};

pub use dir_snapshot::DirSnapshot;
pub use hook::{Answer, Payload, SESSION};
pub use ran::Ran;
pub use schema::{Form, assert_schema};
pub use scratch::Scratch;

/// Property tests try the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x706f_7461),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn workspace() -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// For tests that sync thousands of times. No program may be able to start from there.
pub fn in_memory() -> Utf8PathBuf {
    let memory = Some(Utf8PathBuf::from("/dev/shm")).filter(|folder| folder.is_dir());
    memory.unwrap_or_else(|| std::env::temp_dir().try_into().unwrap())
}

pub fn fixture(path: &str) -> String {
    let path = workspace().join("fixtures").join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Asserts that a committed file holds `text`. Whatever rewrites the snapshots rewrites it too.
#[track_caller]
pub fn assert_generated(path: &str, text: &str) {
    let whole = workspace().join(path);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&whole, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(&whole).is_ok_and(|stored| stored == text),
        "{path} is out of date; run with INSTA_UPDATE=always"
    );
}

/// Waits for something that another process is about to bring about.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(30), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Asserts that the processes with these ids, separated by white space, are gone or about to be.
#[track_caller]
pub fn assert_ends(pids: &str) {
    assert!(!pids.trim().is_empty(), "no process id was recorded");
    for pid in pids.split_whitespace() {
        eventually(&format!("the end of process {pid}"), || {
            let state = match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
                Ok(stat) => stat.rsplit_once(") ").unwrap().1.to_owned(),
                Err(_) if cfg!(target_os = "linux") => String::new(),
                Err(_) => {
                    Ran::of(std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]))
                        .stdout
                }
            };
            state.trim().is_empty() || state.trim().starts_with('Z')
        });
    }
}
