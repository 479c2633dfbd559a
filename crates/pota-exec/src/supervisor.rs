use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// Makes this process answer for its children. One per process.
///
/// A child in its own group misses Ctrl-C, so the signals that would end this process are caught
/// and end the child first. On Linux orphans are adopted too, so that a daemon cannot slip away.
#[derive(Debug)]
pub struct Supervisor {
    interrupted: Arc<AtomicBool>,
    /// It runs one child at a time, so every descendant of this process is that child's.
    pub(crate) is_sole: bool,
}

impl Supervisor {
    /// For one child at a time.
    pub fn install() -> io::Result<Self> {
        // Some sandboxes refuse this. The process group still catches all but daemons.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        Ok(Self { is_sole: true, ..Self::for_many()? })
    }

    /// For children that run side by side. It cannot tell whose an orphan is, and adopts none.
    pub fn for_many() -> io::Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        Ok(Self { interrupted, is_sole: false })
    }

    /// Ends every child, as a signal would.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

/// Kills a process group if this process dies first, as by `kill -9`, which no handler sees.
pub(crate) struct DeadMansSwitch(Child);

impl DeadMansSwitch {
    pub(crate) fn arm(group: Pid) -> Option<Self> {
        // `read` returns when the pipe closes, and only this process holds its other end.
        let mut command = Command::new("/bin/sh");
        command.args([
            "-c",
            "read _; kill -s KILL -- \"-$0\"",
            &group.as_raw_nonzero().to_string(),
        ]);
        command.env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.process_group(0).spawn().ok().map(Self)
    }

    pub(crate) fn pid(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for DeadMansSwitch {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
