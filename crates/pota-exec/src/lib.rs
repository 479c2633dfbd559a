//! Runs a child process under a deadline, and leaves nothing of it behind.
//!
//! The child has a process group of its own, and never this process's stdin. Its output is handed on as it arrives,
//! so memory does not grow with it. Nothing here knows why a program is run.

mod descendants;
mod environment;
mod machine;
mod run;
mod supervisor;
mod tail;

pub use environment::Environment;
pub use machine::{detach, host_name, is_running, replace_with};
pub use run::{Captured, StartError, Termination, ask, capture, feed, stream, stream_fed};
pub use supervisor::Supervisor;
pub use tail::Tail;
