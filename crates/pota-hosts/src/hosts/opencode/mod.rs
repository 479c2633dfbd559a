//! OpenCode. It loads one script, `pota.js`, which forwards its events to the hook and registers
//! pota's skills, agents and commands.

mod permissions;
mod plugin;

use std::io::BufRead;

use camino::Utf8Path;
use camino::Utf8PathBuf;
use pota_exec::Environment;
use pota_lifecycle::Client;
use serde::Deserialize;

use crate::doctor::check::DoctorCheck;
use crate::error::{DecodeError, Error};
use crate::event::{Completion, Event, EventName};
use crate::headless::command::{HeadlessCommand, HeadlessHost, HeadlessOptions};
use crate::hook_json::field::{LossyString, parse_field};
use crate::hook_json::input::{self, ShellResult};
use crate::host::Host;
use crate::install::client::find_client;
use crate::install::context::InstallContext;
use crate::install::host::{DoctorContext, HostInstaller};
use crate::install::paths::InstallPaths;

const CONFIG_VARIABLE: &str = "XDG_CONFIG_HOME";

pub(super) struct OpenCode;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShellResponseWire {
    stdout: LossyString,
    exit: Option<i32>,
}

impl Host for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn program(&self) -> &'static str {
        "opencode"
    }

    fn is_gated(&self) -> bool {
        true
    }

    fn puts_cli_on_path(&self, _pota_home: &Utf8Path) -> bool {
        true
    }

    fn decode(&self, name: EventName, input: &mut dyn BufRead) -> Result<Event, DecodeError> {
        input::decode(name, input, completion)
    }
}

fn completion(result: &ShellResult) -> Option<Completion> {
    if result.error.is_some() {
        return None;
    }
    let response: ShellResponseWire = parse_field("tool_response", result.response)?;
    Some(Completion { exit_code: response.exit?, output: response.stdout.0 })
}

impl HeadlessHost for OpenCode {
    fn preference(&self) -> Option<u8> {
        Some(3)
    }

    fn command(&self, options: &HeadlessOptions) -> Option<HeadlessCommand> {
        let mut command = HeadlessCommand::new(self.program())
            .args(&["run", "--format", "json"])
            // OpenCode retries a refused request without end, and says so only in its log.
            .args(&["--print-logs", "--log-level", "ERROR"])
            .args(&["--variant", options.effort])
            .model(options.model);
        permissions::restrict(&mut command, options);
        Some(command)
    }
}

impl HostInstaller for OpenCode {
    fn path_variables(&self) -> &'static [&'static str] {
        &[CONFIG_VARIABLE]
    }

    fn home(&self, paths: &InstallPaths) -> Utf8PathBuf {
        paths.folder(&[CONFIG_VARIABLE], ".config").join("opencode")
    }

    fn client(&self, paths: &InstallPaths, environment: &Environment) -> Option<Client> {
        find_client(self.program(), CONFIG_VARIABLE, paths, environment)
    }

    fn install(&self, context: &mut InstallContext) -> Result<(), Error> {
        plugin::install(context, &self.home(&context.paths));
        Ok(())
    }

    fn doctor(&self, context: &DoctorContext) -> Result<Vec<DoctorCheck>, Error> {
        Ok(vec![match self.client(context.paths, context.environment) {
            Some(client) => plugin::check_loaded(context, client)?,
            None => self.missing_client_check(),
        }])
    }
}
