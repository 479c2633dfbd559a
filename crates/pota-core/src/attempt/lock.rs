//! Lets one writer at a time change the checkout.

use crate::error::Error;
use crate::restore::LOCK;
use crate::workspace::Workspace;

/// The lock is not re-entrant.
pub(super) fn with_lock<T>(
    checkout: &Workspace,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let locked = checkout.state_dir()?.with_lock(LOCK, checkout.lock_timeout(), work);
    locked.map_err(Error::writing_state)?
}
