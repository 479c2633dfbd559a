//! The names that release 2.0.0 exported, for programs that were written against it.
#![allow(deprecated)]

// An enum is re-exported, because a `use` of one of its variants cannot go through a type alias.
pub use crate::evidence::CheckStatus as Standing;
pub use crate::receipt::RunOutcome as Outcome;

/// The earlier name of [`AgentRun`](crate::AgentRun).
#[deprecated(note = "use `AgentRun`")]
pub type Dispatch = crate::errand::AgentRun;

/// The earlier name of [`AuditFinding`](crate::AuditFinding).
#[deprecated(note = "use `AuditFinding`")]
pub type Finding = crate::review::AuditFinding;

/// The earlier name of [`CheckKind`](crate::CheckKind).
#[deprecated(note = "use `CheckKind`")]
pub type Kind = crate::name::CheckKind;

/// The earlier name of [`PlannedRun`](crate::PlannedRun).
#[deprecated(note = "use `PlannedRun`")]
pub type Order = crate::order::PlannedRun;

/// The earlier name of [`RunRequest`](crate::RunRequest).
#[deprecated(note = "use `RunRequest`")]
pub type Request = crate::order::RunRequest;

/// The earlier name of [`AuditResult`](crate::AuditResult).
#[deprecated(note = "use `AuditResult`")]
pub type Review = crate::review::AuditResult;
