//! `pota goal status` and `pota goal ready`.

use pota_goal::State;

use super::change;
use crate::error::Error;
use crate::workspace::Workspace;

/// The open goal, if there is one.
pub fn status(workspace: &Workspace) -> Result<Option<State>, Error> {
    change::for_anyone(workspace, || Ok(workspace.store().load()?))
}
