//! Which pota this is, and making way for a newer one that is installed.

use std::ffi::OsString;
use std::time::Duration;

use camino::Utf8PathBuf;
use pota_exec::Environment;
use pota_hosts::Release;
use pota_lifecycle::{Origin, Version};
use pota_update::Feed;

use crate::failure::Failure;

/// Holds the id of the process that handed over, so that nothing it starts takes it for its own.
const HANDED_OVER: &str = "POTA_HANDED_OVER";

/// What the build was given. Only a build for tests lets the environment say otherwise.
fn input<'a>(environment: &'a Environment, name: &str, built: Option<&'a str>) -> Option<&'a str> {
    let posed = cfg!(feature = "faults").then(|| environment.get(&format!("POTA_TEST_{name}")));
    posed.flatten().or(built).filter(|value| !value.is_empty())
}

pub(crate) fn this(environment: &Environment) -> Result<Release, Failure> {
    let program = std::env::current_exe().and_then(|path| path.canonicalize());
    let own = program.ok().and_then(|path| Utf8PathBuf::try_from(path.parent()?.to_owned()).ok());
    let folder = input(environment, "SOURCE", None).map(Utf8PathBuf::from).or(own);
    Ok(Release {
        version: input(environment, "VERSION", None)
            .unwrap_or(env!("CARGO_PKG_VERSION"))
            .parse()
            .map_err(Failure::usage)?,
        origin: input(environment, "PACKAGED", option_env!("POTA_PACKAGED"))
            .map_or(Origin::Checkout, |_| Origin::Package),
        folder: folder
            .ok_or_else(|| Failure::other("pota cannot find its own program".to_owned()))?,
    })
}

pub(crate) fn feed(environment: &Environment) -> Option<Feed> {
    let timeout =
        input(environment, "FEED_TIMEOUT_MS", None).and_then(|millis| millis.parse().ok());
    Some(Feed {
        url: input(environment, "FEED_URL", option_env!("POTA_FEED_URL"))?.to_owned(),
        key: input(environment, "FEED_KEY", option_env!("POTA_FEED_KEY"))?.to_owned(),
        timeout: Duration::from_millis(timeout.unwrap_or(30_000)),
    })
}

/// If a newer pota is installed, it takes this process's place, and this does not return.
pub(crate) fn hand_over(environment: &Environment, arguments: &[OsString]) -> Result<(), Failure> {
    let (Ok(home), pid) = (pota_config::home(environment), std::process::id().to_string()) else {
        return Ok(());
    };
    let program = home.join("install/bin/pota");
    let installed = program
        .read_link_utf8()
        .ok()
        .and_then(|target| target.iter().nth(2)?.parse::<Version>().ok());
    let is_newer = |version: &Version| {
        env!("CARGO_PKG_VERSION").parse().is_ok_and(|own: Version| *version > own)
    };
    let is_meant =
        arguments.iter().take_while(|word| *word != "--").any(|word| word == "--allow-downgrade");
    let Some(version) = installed.filter(|version| {
        is_newer(version) && !is_meant && environment.get(HANDED_OVER) != Some(&pid)
    }) else {
        return Ok(());
    };
    let mut command = environment.command(&program);
    command.args(arguments.iter().skip(1)).env(HANDED_OVER, pid);
    let error = pota_exec::replace_with(command);
    Err(Failure::Other {
        message: format!(
            "pota {version} is installed, and this older one cannot start it: {error}"
        ),
        hint: Some(format!(
            "run `pota install` from pota {version} or later, or go back to this one with `pota install --allow-downgrade`"
        )),
    })
}
