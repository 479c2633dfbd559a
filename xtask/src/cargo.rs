//! Calls cargo on the workspace.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use pota_testkit::workspace;

#[derive(Clone, Copy)]
pub(crate) enum Profile {
    Debug,
    /// As a debug build, that tests can make fail or pose as another version.
    Faulty,
    Release,
}

pub(crate) fn run(arguments: &[&str]) -> Result<()> {
    succeed(Command::new(env!("CARGO")).args(arguments).current_dir(workspace()))
}

pub(crate) fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Wherever cargo has been told to build, this program lies in it.
pub(crate) fn target() -> Result<Utf8PathBuf> {
    let program = Utf8PathBuf::try_from(std::env::current_exe()?)?;
    Ok(program.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned())
}

/// Builds `pota` and `pota-hook`, and gives their folder.
pub(crate) fn binaries(profile: Profile) -> Result<Utf8PathBuf> {
    let (option, folder) = match profile {
        Profile::Debug => ("--profile=dev", "debug"),
        Profile::Faulty => ("--features=faults", "debug"),
        Profile::Release => ("--release", "release"),
    };
    run(&["build", "--locked", "--package", "pota-cli", option])?;
    Ok(target()?.join(folder))
}
