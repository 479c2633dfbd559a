//! The names that release 2.0.0 exported, for programs that were written against it.
#![allow(deprecated)]

// An enum is re-exported, because a `use` of one of its variants cannot go through a type alias.
pub use crate::check_status::CheckStatus as Standing;
pub use crate::receipt::RunOutcome as Outcome;

/// The earlier name of [`AgentRun`](crate::AgentRun).
#[deprecated(note = "use `AgentRun`")]
pub type Dispatch = crate::agent_run::AgentRun;

/// The earlier name of [`AuditFinding`](crate::AuditFinding).
#[deprecated(note = "use `AuditFinding`")]
pub type Finding = crate::audit::AuditFinding;

/// The earlier name of [`CheckKind`](crate::CheckKind).
#[deprecated(note = "use `CheckKind`")]
pub type Kind = crate::name::CheckKind;

/// The earlier name of [`PlannedRun`](crate::PlannedRun).
#[deprecated(note = "use `PlannedRun`")]
pub type Order = crate::planned_run::PlannedRun;

/// The earlier name of [`RunRequest`](crate::RunRequest).
#[deprecated(note = "use `RunRequest`")]
pub type Request = crate::planned_run::RunRequest;

/// The earlier name of [`AuditResult`](crate::AuditResult).
#[deprecated(note = "use `AuditResult`")]
pub type Review = crate::audit::AuditResult;
