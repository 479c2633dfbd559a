//! A scan that runs out of time or is cancelled says why, and keeps what it has done.

#![allow(clippy::unwrap_used)]

use std::fs::File;
use std::time::{Duration, Instant, SystemTime};

use pota_exec::CancelToken;
use pota_testkit::{Scratch, eventually};
use pota_tree::{Error, LargeFile, Manifest, Selection, Tree};

/// A sparse file of this size takes no room, and cannot be hashed in a minute.
const HUGE: u64 = 2 << 40;

fn scan(scratch: &Scratch, seconds: u64, cancel: &CancelToken) -> Result<Manifest, Error> {
    let late = || SystemTime::now() + Duration::from_secs(60);
    let tree =
        Tree::open(&scratch.pota_home(), &scratch.root(), scratch.variables().collect(), late);
    let deadline = Instant::now() + Duration::from_secs(seconds);
    tree.unwrap().with_cancel(cancel.clone()).scan(&[], deadline)
}

fn with_huge_file() -> (Scratch, LargeFile) {
    let scratch = Scratch::repository();
    File::create(scratch.root().join("disk.img")).unwrap().set_len(HUGE).unwrap();
    (scratch, LargeFile { path: "disk.img".into(), size: HUGE })
}

#[test]
fn a_file_too_large_to_hash_is_named_every_time_and_the_others_are_cached() {
    let (scratch, huge) = with_huge_file();
    for _ in 0..2 {
        let error = scan(&scratch, 60, &CancelToken::default()).unwrap_err();
        assert!(matches!(&error, Error::TimedOutHashing(file) if *file == huge), "{error}");
    }
    scratch.sh("grep -q src/cart.txt ~/.pota/projects/*/*/*/stat-cache");
    scratch.sh("echo disk.img >> .git/info/exclude");
    let manifest = scan(&scratch, 60, &CancelToken::default()).unwrap();
    assert!(manifest.selects("src/cart.txt", &Selection::default()));
}

/// Scans with no real deadline, and cancels the scan once `is_time` holds.
fn cancelled_when(scratch: &Scratch, is_time: impl FnMut() -> bool) -> Error {
    let cancel = CancelToken::default();
    std::thread::scope(|scope| {
        let scanning = scope.spawn(|| scan(scratch, 3600, &cancel));
        eventually("the scan to get there", is_time);
        cancel.cancel();
        scanning.join().unwrap().unwrap_err()
    })
}

#[test]
#[cfg(target_os = "linux")]
fn cancelling_ends_the_hashing_of_a_file_and_names_it() {
    let (scratch, huge) = with_huge_file();
    let path = scratch.root().join("disk.img");
    let error = cancelled_when(&scratch, || {
        let mut open_files = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
        open_files.any(|file| file.path().read_link().is_ok_and(|target| target == path))
    });
    assert!(matches!(&error, Error::InterruptedHashing(file) if *file == huge), "{error}");
}

#[test]
fn cancelling_ends_a_git_that_hangs() {
    let scratch = Scratch::repository();
    std::fs::remove_file(scratch.base().join("bin/git")).unwrap();
    scratch.script("../bin/git", "touch ../began; exec sleep 3600");
    let error = cancelled_when(&scratch, || scratch.base().join("began").exists());
    assert!(matches!(error, Error::Interrupted), "{error}");
}
