//! Runs a child process under a deadline, and leaves nothing of it behind.
//!
//! The child gets no stdin and a process group of its own. Its output is handed on as it arrives,
//! so memory does not grow with it. Nothing here knows why a program is run.

mod descendants;
mod environment;
mod run;
mod supervisor;
mod tail;

pub use environment::Environment;
pub use run::{Captured, Ending, StartError, capture, stream};
pub use supervisor::Supervisor;
pub use tail::Tail;
