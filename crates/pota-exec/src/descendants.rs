//! Finds the processes that one call started, also those that left its process group.
//!
//! This reads `/proc`, so it finds none on other systems. A process can end at any moment, so an
//! entry that cannot be read is taken for a process that is gone.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use rustix::process::{Pid, Signal};

/// A variable that is unique to one call. A daemon inherits it, and so can be recognised after its
/// parent has exited.
pub(crate) struct CallMarker(String);

impl CallMarker {
    pub(crate) fn set_on(command: &mut Command) -> Self {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        let call = CALLS.fetch_add(1, Ordering::Relaxed);
        // Sandboxed processes can share a process id, so the time is part of the name.
        let time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos());
        // The id is in the name, so that a pota that runs inside a check adds its own marker
        // without replacing this one.
        let name = format!("POTA_CALL_{}_{call}_{time:x}", std::process::id());
        command.env(&name, "1");
        Self(format!("{name}=1"))
    }

    fn processes(&self) -> Vec<Pid> {
        let mut marked = Vec::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let Some(pid) = entry.file_name().to_str().and_then(parse_pid) else { continue };
            let Ok(variables) = fs::read(entry.path().join("environ")) else { continue };
            if variables.split(|&byte| byte == 0).any(|variable| variable == self.0.as_bytes()) {
                marked.push(pid);
            }
        }
        marked
    }
}

/// Kills every other process that was started with this value of the variable `name`.
pub fn end_processes_with(name: &str, value: &str) {
    for pid in CallMarker(format!("{name}={value}")).processes() {
        if pid != rustix::process::getpid()
            && let Err(error) = rustix::process::kill_process(pid, Signal::KILL)
        {
            log::debug!("the process {pid:?} is not killed, and may have ended: {error}");
        }
    }
}

/// Every live process that has the marker, or descends from `child` or from one that has it.
pub(crate) fn find(child: Pid, marker: Option<&CallMarker>) -> Vec<Pid> {
    let mut found = marker.map(CallMarker::processes).unwrap_or_default();
    if !found.contains(&child) {
        found.push(child);
    }
    let mut visited = 0;
    while let Some(&parent) = found.get(visited) {
        for pid in children(parent) {
            if !found.contains(&pid) {
                found.push(pid);
            }
        }
        visited += 1;
    }
    found.retain(|&pid| pid != child && is_live(pid));
    found
}

pub(crate) fn is_live(pid: Pid) -> bool {
    let Ok(stat) = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero())) else {
        return false;
    };
    // The state follows the program's name, which may itself hold a parenthesis.
    stat.rsplit_once(") ").is_some_and(|(_, rest)| !rest.starts_with('Z'))
}

fn children(parent: Pid) -> Vec<Pid> {
    let mut children = Vec::new();
    let threads = fs::read_dir(format!("/proc/{}/task", parent.as_raw_nonzero()));
    for thread in threads.into_iter().flatten().flatten() {
        if let Ok(list) = fs::read_to_string(thread.path().join("children")) {
            children.extend(list.split(' ').filter_map(parse_pid));
        }
    }
    children
}

fn parse_pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}
