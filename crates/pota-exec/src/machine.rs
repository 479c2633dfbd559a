//! Other processes of this machine, as lock files name them.

use rustix::io::Errno;
use rustix::process::Pid;

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

pub fn is_running(pid: i32) -> bool {
    Pid::from_raw(pid.max(0))
        .is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(Errno::SRCH))
}
