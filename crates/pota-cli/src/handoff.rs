//! `pota handoff`.

use pota_core::ops::handoff::handoff;

use crate::app::App;
use crate::console;
use crate::failure::Failure;

pub(crate) fn run(app: &App, is_json: bool) -> Result<(), Failure> {
    let handoff = handoff(&app.workspace()?)?;
    let text = if is_json { handoff.to_json() } else { handoff.to_text(console::reader()) };
    console::print(&text)
}
