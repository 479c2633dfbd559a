//! Processes that this one does not wait for, and facts about the machine.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::io::Errno;
use rustix::process::Pid;

/// Starts a command that outlives this process, and holds none of its pipes.
pub fn detach(mut command: Command) -> io::Result<()> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .map(drop)
}

/// Returns only if the command could not take this process's place.
pub fn replace_with(mut command: Command) -> io::Error {
    command.exec()
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

pub fn is_running(pid: i32) -> bool {
    Pid::from_raw(pid.max(0))
        .is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(Errno::SRCH))
}
