//! The installation that the install operations work on.

use std::num::NonZeroU32;
use std::time::Duration;

use camino::Utf8PathBuf;
use pota_fs::user_files::Writer;
use pota_hosts::{InstallOptions, InstallRequest, Installer, Release};

use super::report::InstallReport;
use crate::context::Context;
use crate::error::Error;
use crate::msg;
use crate::outcome::Outcome;

const TIMEOUT_VARIABLE: &str = "POTA_LIFECYCLE_LOCK_TIMEOUT_MS";
const DEFAULT_LOCK_TIMEOUT: Duration = Duration::from_secs(60);

/// Pota's files in its home and in the hosts, whether or not they exist yet.
pub struct Installation<'a> {
    pub(in crate::ops) installer: Installer<'a>,
    pub(in crate::ops) home: Utf8PathBuf,
    pub(in crate::ops) context: &'a Context,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ChangeOptions {
    /// Whether a file that is in the way is moved to a backup instead of stopping the change.
    pub is_forced: bool,
    pub is_dry_run: bool,
}

impl<'a> Installation<'a> {
    /// `release` is the running pota, and every write goes through `writer`.
    pub fn new(context: &'a Context, release: Release, writer: Writer<'a>) -> Result<Self, Error> {
        let home = context.home()?;
        let installer =
            Installer::new(&home, &context.environment, release, writer, context.clock)?;
        Ok(Self { installer, home, context })
    }

    pub(in crate::ops) fn change(
        &self,
        request: &InstallRequest,
        options: ChangeOptions,
    ) -> Result<Outcome<InstallReport>, Error> {
        let ChangeOptions { is_forced, is_dry_run } = options;
        let options = InstallOptions { is_forced, is_dry_run, timeout: self.lock_timeout()? };
        let result = self.installer.run(request, options)?;
        let warnings = result.warnings.iter().map(|warning| warning.to_string().into()).collect();
        Ok(Outcome { warnings, ..Outcome::new(InstallReport::new(request, is_dry_run, result)) })
    }

    /// How long to wait for another installer.
    fn lock_timeout(&self) -> Result<Duration, Error> {
        let Some(text) = self.context.environment.get(TIMEOUT_VARIABLE) else {
            return Ok(DEFAULT_LOCK_TIMEOUT);
        };
        match text.parse::<NonZeroU32>() {
            Ok(millis) => Ok(Duration::from_millis(millis.get().into())),
            Err(_) => Err(Error::failed(msg!(install_bad_timeout, variable = TIMEOUT_VARIABLE))),
        }
    }
}
