//! Describes the running pota, and hands over to a newer one that is installed.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pota_core::{Error, msg};
use pota_exec::Environment;
use pota_hosts::Release;
use pota_lifecycle::{Origin, Version};
use pota_update::Feed;

use crate::failure::Failure;

#[cfg(all(feature = "faults", not(debug_assertions)))]
compile_error!(
    "the `faults` feature lets a variable replace the update key and feed, so a release build \
     must not have it; build without `--all-features`"
);

/// Holds the id of the process that handed over. A plain flag would be inherited by its children,
/// and an older pota among them would then not hand over.
const HANDED_OVER_VARIABLE: &str = "POTA_HANDED_OVER";
const FEED_TIMEOUT: Duration = Duration::from_secs(30);

/// Lets a test replace, with `POTA_TEST_<name>`, a value that is otherwise fixed at build time.
#[cfg(all(feature = "faults", debug_assertions))]
fn test_override<'a>(environment: &'a Environment, name: &str) -> Option<&'a str> {
    environment.get(&format!("POTA_TEST_{name}"))
}

#[cfg(not(all(feature = "faults", debug_assertions)))]
fn test_override<'a>(_environment: &'a Environment, _name: &str) -> Option<&'a str> {
    None
}

fn build_setting<'a>(
    environment: &'a Environment,
    name: &str,
    built: Option<&'a str>,
) -> Option<&'a str> {
    test_override(environment, name).or(built).filter(|value| !value.is_empty())
}

/// The pota that is running.
pub(crate) fn current(environment: &Environment) -> Result<Release, Error> {
    let version = match test_override(environment, "VERSION") {
        Some(version) => version.parse().expect("a test gives a valid version"),
        None => own_version(),
    };
    let origin = match build_setting(environment, "PACKAGED", option_env!("POTA_PACKAGED")) {
        Some(_) => Origin::Package,
        None => Origin::Checkout,
    };
    let folder = match test_override(environment, "SOURCE") {
        Some(folder) => folder.into(),
        None => own_folder().map_err(|error| {
            log::debug!("the path of the running program is unknown: {error}");
            Error::failed(msg!(install_own_program_lost))
        })?,
    };
    Ok(Release { version, origin, folder })
}

/// Where this build looks for upgrades, if it was given a feed and a key.
pub(crate) fn feed(environment: &Environment) -> Option<Feed> {
    let timeout = match test_override(environment, "FEED_TIMEOUT_MS") {
        Some(millis) => Duration::from_millis(millis.parse().expect("a test gives a number")),
        None => FEED_TIMEOUT,
    };
    Some(Feed {
        url: build_setting(environment, "FEED_URL", option_env!("POTA_FEED_URL"))?.to_owned(),
        key: build_setting(environment, "FEED_KEY", option_env!("POTA_FEED_KEY"))?.to_owned(),
        timeout,
    })
}

/// If a newer pota is installed, it replaces this process, and this function does not return.
pub(crate) fn hand_over(environment: &Environment, arguments: &[OsString]) -> Result<(), Failure> {
    let program = match pota_config::home(environment) {
        Ok(home) => home.join("install/bin/pota"),
        Err(error) => {
            log::debug!("not looking for a newer pota, since there is no home: {error}");
            return Ok(());
        }
    };
    let Some(version) = linked_version(&program) else { return Ok(()) };
    let pid = std::process::id().to_string();
    let has_handed_over = environment.get(HANDED_OVER_VARIABLE) == Some(&pid);
    let mut options = arguments.iter().take_while(|word| *word != "--");
    let wants_downgrade = options.any(|word| word == "--allow-downgrade");
    if version <= own_version() || wants_downgrade || has_handed_over {
        return Ok(());
    }
    let mut command = environment.command(&program);
    command.args(arguments.iter().skip(1)).env(HANDED_OVER_VARIABLE, pid);
    let error = pota_exec::replace_with(command).to_string();
    let version = version.to_string();
    let message = msg!(install_cannot_start_newer, version = version.as_str(), error);
    Err(Error::failed(message).with_hint(msg!(install_hint_use_newer, version)).into())
}

/// Reads the installed version from the link's target, which is `../runtime/<version>/bin/pota`.
fn linked_version(link: &Utf8Path) -> Option<Version> {
    let target = link
        .read_link_utf8()
        .inspect_err(|error| log::debug!("there is no pota to hand over to at `{link}`: {error}"))
        .ok()?;
    let version = target.iter().nth(2)?.parse();
    version.inspect_err(|error| log::debug!("`{target}` names no version of pota: {error}")).ok()
}

fn own_version() -> Version {
    env!("CARGO_PKG_VERSION").parse().expect("cargo accepts only a valid version")
}

fn own_folder() -> io::Result<Utf8PathBuf> {
    let mut path = std::env::current_exe()?.canonicalize()?;
    path.pop();
    Utf8PathBuf::try_from(path).map_err(io::Error::other)
}
