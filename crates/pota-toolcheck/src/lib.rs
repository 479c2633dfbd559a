//! Finds a repository's stacks, the tools that they need, and the commands that check it.
//!
//! It reads the repository and runs nothing that the repository supplies: probes start outside it,
//! and with no trace of it in their environment. Nothing here knows of goals.

mod install;
mod probe;
mod project;
mod propose;
mod report;
mod stacks;

pub use install::{Installer, Manager, Recipe};
pub use probe::Prober;
pub use project::Project;
pub use propose::Proposal;
pub use report::{Availability, InstallConsent, ToolReport, ToolResult};
pub use stacks::Stack;
