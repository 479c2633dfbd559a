//! `pota repair`.

use pota_goal::Store;
use pota_hosts::InstallRequest;

use super::install::{ChangeOptions, InstallReport, Installation};
use crate::error::Error;
use crate::outcome::Outcome;

#[derive(Clone, Copy, Debug)]
pub struct RepairInput {
    pub is_dry_run: bool,
}

/// Settles an interrupted change, restores missing files, and sets corrupt goal files aside.
/// It never replaces a file that the user has edited.
pub fn repair(
    installation: &Installation,
    input: RepairInput,
) -> Result<Outcome<InstallReport>, Error> {
    let options = ChangeOptions { is_forced: false, is_dry_run: input.is_dry_run };
    let mut outcome = installation.change(&InstallRequest::Repair, options)?;
    outcome.value.set_aside = if input.is_dry_run {
        Store::corrupt_files(&installation.home)?
    } else {
        Store::set_aside_all(&installation.home, installation.context.now())?
    };
    Ok(outcome)
}
