//! Calls cargo on the workspace.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use pota_testkit::workspace;

#[derive(Clone, Copy)]
pub(crate) enum Profile {
    Debug,
    /// A debug build in which tests can inject failures and override the version.
    FaultInjection,
    Release,
}

pub(crate) fn run(arguments: &[&str]) -> Result<()> {
    run_command(Command::new(env!("CARGO")).args(arguments).current_dir(workspace()))
}

/// Runs any command, and returns an error unless it exits with 0.
pub(crate) fn run_command(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Cargo's target folder. It is found from this program's path, since the user may have moved it.
pub(crate) fn target_dir() -> Result<Utf8PathBuf> {
    let program = Utf8PathBuf::try_from(std::env::current_exe()?)?;
    Ok(program.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned())
}

/// Builds `pota` and `pota-hook`, and returns their folder.
pub(crate) fn build_binaries(profile: Profile) -> Result<Utf8PathBuf> {
    let (option, folder) = match profile {
        Profile::Debug => ("--profile=dev", "debug"),
        Profile::FaultInjection => ("--features=faults", "debug"),
        Profile::Release => ("--release", "release"),
    };
    run(&["build", "--locked", "--package", "pota-cli", option])?;
    Ok(target_dir()?.join(folder))
}
