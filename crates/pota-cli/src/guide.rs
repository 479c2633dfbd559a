//! `pota guide`.

use pota_core::msg;
use pota_core::ops::guide;

use crate::console;
use crate::failure::Failure;

/// Prints one page, or the list of all pages.
pub(crate) fn run(page: Option<&str>) -> Result<(), Failure> {
    if let Some(name) = page {
        return console::print(&guide::page(name, console::reader())?);
    }
    let mut text = format!("{}\n", msg!(guide_pages));
    for (name, path) in guide::pages() {
        text += &format!("  {name:16}pota://{path}\n");
    }
    console::print(&text)
}
