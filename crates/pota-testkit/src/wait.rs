//! Waits for what other processes do, so that no test has to sleep for a fixed time.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::Ran;

/// Polls until `condition` is true, and panics with `what` if that takes 30 seconds.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(30), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Waits until each of these processes has ended. `pids` holds their ids, separated by white space.
#[track_caller]
pub fn assert_ends(pids: &str) {
    assert!(!pids.trim().is_empty(), "no process id was recorded");
    for pid in pids.split_whitespace() {
        eventually(&format!("the end of process {pid}"), || has_ended(pid));
    }
}

/// A zombie, in state `Z`, has ended too. Its parent just has not collected its exit code yet.
fn has_ended(pid: &str) -> bool {
    if cfg!(target_os = "linux") {
        return match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
            // The state follows the program's name, which is in parentheses.
            Ok(stat) => stat.rsplit_once(") ").unwrap().1.starts_with('Z'),
            // The file goes away with the process.
            Err(_) => true,
        };
    }
    let state = Ran::of(Command::new("ps").args(["-o", "stat=", "-p", pid])).stdout;
    state.trim().is_empty() || state.trim().starts_with('Z')
}
