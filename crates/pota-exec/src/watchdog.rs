//! Ends a child's process group if this process is killed, which no signal handler can see.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::Pid;

/// A shell that waits for this process to die, and then kills the group. Dropping it disarms it.
pub(crate) struct Watchdog(Child);

impl Watchdog {
    pub(crate) fn start(group: Pid) -> io::Result<Self> {
        // `read` returns when the pipe closes, and only this process holds the pipe's other end.
        let script = "read _; kill -s KILL -- \"-$0\"";
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script, &group.as_raw_nonzero().to_string()]);
        command.env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.process_group(0).spawn().map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Err(error) = self.0.kill().and_then(|()| self.0.wait()) {
            log::debug!("the watchdog had already ended: {error}");
        }
    }
}
