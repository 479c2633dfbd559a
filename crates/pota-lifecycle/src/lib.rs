//! Changes a person's home so that a crash at any point can be undone.
//!
//! A [`Blueprint`] says what should be there, and the [`Manifest`] what pota put there before.
//! [`InstallRoot::plan`] compares both with the disk, and refuses to touch what is not pota's.
//! [`InstallRoot::apply`] makes the journal durable before it changes anything, and [`InstallRoot::recover`]
//! finishes or undoes what a dead process left. Nothing here prints or knows a host.

mod apply;
mod blueprint;
mod call;
mod error;
mod inheritance;
mod journal;
mod manifest;
mod plan;
mod recover;
mod retention;
pub mod settings;

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use pota_fs::user_files::{self, Writer};

pub use blueprint::{Blueprint, File, Tenure};
pub use call::{Call, Client};
pub use error::{Conflict, Error};
pub use inheritance::Inheritance;
pub use manifest::{Identity, Manifest, Origin, Survey};
pub use plan::{Action, Change, Plan, Policy};
pub use recover::{Recovered, Recovery};
pub use semver::Version;

/// Below pota's home. It exists exactly while pota is installed.
pub const MANIFEST: &str = "install/lifecycle.json";
const LOCK: &str = "lifecycle.lock";

/// The installation under one pota home.
pub struct InstallRoot<'a> {
    home: Utf8PathBuf,
    environment: &'a Environment,
    writer: Writer<'a>,
}

impl<'a> InstallRoot<'a> {
    pub fn new(
        home: &Utf8Path,
        environment: &'a Environment,
        writer: Writer<'a>,
    ) -> Result<Self, Error> {
        Ok(Self { home: user_files::resolve(home)?, environment, writer })
    }

    /// Runs `work` while no other process changes the installation.
    pub fn with_lock<T>(&self, timeout: Duration, work: impl FnOnce() -> T) -> Result<T, Error> {
        Ok(pota_fs::Dir::create(&self.home, "".into())?.with_lock(LOCK, timeout, work)?)
    }

    /// Whether any process has ever set out to change it.
    pub fn has_lock(&self) -> bool {
        self.home.join(LOCK).exists()
    }
}
