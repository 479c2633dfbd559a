//! Finds a host's program and asks it questions.

use pota_exec::Environment;
use pota_lifecycle::Client;
use serde::de::DeserializeOwned;

use super::paths::InstallPaths;
use crate::error::Error;

/// Finds a program on the `PATH`, or at `name` if that is a path.
pub(crate) fn find_program(name: &str, environment: &Environment) -> Option<String> {
    let path = if name.contains('/') {
        std::path::absolute(name)
            .inspect_err(|error| log::debug!("treating `{name}` as missing: {error}"))
            .ok()
            .filter(|path| path.exists())
    } else {
        environment.find(name, None)
    };
    path?
        .into_os_string()
        .into_string()
        .inspect_err(|path| log::debug!("treating {path:?} as missing, since it is not UTF-8"))
        .ok()
}

/// Finds `program`, and has it run with the value of `home_variable` that pota has recorded.
pub(crate) fn find_client(
    program: &str,
    home_variable: &str,
    paths: &InstallPaths,
    environment: &Environment,
) -> Option<Client> {
    let home = paths.variables.get(home_variable).cloned();
    Some(Client {
        program: vec![find_program(program, environment)?],
        variables: [(home_variable.to_owned(), home)].into(),
    })
}

/// Runs the client and parses what it prints as JSON.
pub(crate) fn query<T: DeserializeOwned>(
    client: &Client,
    environment: &Environment,
    arguments: &[&str],
) -> Result<T, Error> {
    serde_json::from_str(&client.output(environment, arguments)?).map_err(|error| Error::Answer {
        command: client.line(arguments),
        problem: pota_text::clip(&error.to_string(), 200),
    })
}
