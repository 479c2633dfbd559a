//! What `pota check` is asked to do.

use std::time::Duration;

use pota_exec::CancelToken;

pub struct CheckRequest<'a> {
    /// The checks to run. An empty list means all of them.
    pub names: &'a [String],
    pub force: bool,
    /// A check counts as passed, with a waiver, if it has no failure that the base lacks.
    pub accept_known_failures: bool,
    /// The time limit of a check that has none of its own.
    pub timeout: Duration,
    pub cancel: &'a CancelToken,
    /// This is the process that `--background` started.
    pub is_background: bool,
}
