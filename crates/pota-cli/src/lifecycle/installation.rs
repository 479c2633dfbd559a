//! Opens the installation for the commands that work on it.

use pota_core::ops::install::Installation;
use pota_fs::user_files::Writer;

use crate::app::App;
use crate::failure::Failure;
use crate::release;

pub(super) fn with_installation<T>(
    app: &App,
    work: impl FnOnce(&Installation) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let release = release::current(&app.environment)?;
    #[cfg(all(feature = "faults", debug_assertions))]
    let before_write = super::faults::inject(&app.environment);
    #[cfg(not(all(feature = "faults", debug_assertions)))]
    let before_write = |_, _: &[&camino::Utf8Path]| Ok(());
    work(&Installation::new(&app.context(), release, Writer(&before_write))?)
}
