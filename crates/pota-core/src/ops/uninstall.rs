//! `pota uninstall`.

use pota_hosts::InstallRequest;

use super::install::{ChangeOptions, InstallReport, Installation};
use crate::error::Error;
use crate::outcome::Outcome;

/// Removes pota from every host. Goals, pota's settings and repositories stay as they are.
pub fn uninstall(
    installation: &Installation,
    options: ChangeOptions,
) -> Result<Outcome<InstallReport>, Error> {
    installation.change(&InstallRequest::Uninstall, options)
}
