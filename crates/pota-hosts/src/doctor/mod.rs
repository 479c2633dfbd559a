//! `pota doctor`: finds out whether the gate is live in each host. It changes nothing.

pub(crate) mod check;
pub(crate) mod report;
