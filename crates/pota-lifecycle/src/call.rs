//! Runs a host's own program, for changes such as registering a plugin that only it may make.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use pota_exec::{Environment, Termination};
use serde::{Deserialize, Serialize};

use crate::error::Error;

const OUTPUT_LIMIT: usize = 64 << 20;

/// Says how to start a host's program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub program: Vec<String>,
    /// These variables are set in the program's environment. A value of `None` unsets one.
    pub variables: BTreeMap<String, Option<String>>,
}

/// One run of a host's program, as a step of a transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub client: Client,
    pub arguments: Vec<String>,
    /// To undo the call, the program is run once with each of these argument lists.
    pub undo: Vec<Vec<String>>,
    /// If a failed call prints one of these phrases, it had nothing to do, and counts as a success.
    #[serde(rename = "needless")]
    pub no_op_phrases: Vec<String>,
}

impl Client {
    pub const TIMEOUT: Duration = Duration::from_secs(120);

    /// Builds the command. It starts in `/`, so that no project's settings apply to it.
    pub fn command<S: AsRef<str>>(&self, environment: &Environment, arguments: &[S]) -> Command {
        let argv = self.argv(arguments);
        let mut command = environment.command(argv[0]);
        command.args(&argv[1..]).current_dir("/");
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    /// Runs the program and returns its stdout. It is an error if the program does not succeed.
    pub fn output<S: AsRef<str>>(
        &self,
        environment: &Environment,
        arguments: &[S],
    ) -> Result<String, Error> {
        let failed = |detail: String| Error::Call {
            command: self.line(arguments),
            detail: pota_text::clip(&detail, 1000),
        };
        let captured =
            pota_exec::capture(self.command(environment, arguments), Self::TIMEOUT, OUTPUT_LIMIT)
                .map_err(|error| failed(error.source.to_string()))?;
        let stdout = String::from_utf8_lossy(&captured.stdout.unwrap_or_default()).into_owned();
        match captured.ending {
            Termination::Exited(0) => Ok(stdout),
            Termination::TimedOut => Err(failed("it did not end within two minutes".to_owned())),
            _ if stdout.is_empty() && captured.stderr.is_empty() => {
                Err(failed("it gave no reason".to_owned()))
            }
            _ => Err(failed(format!("{stdout} {}", captured.stderr))),
        }
    }

    /// Returns the command line as a person would type it.
    pub fn line<S: AsRef<str>>(&self, arguments: &[S]) -> String {
        pota_text::command_line(&self.argv(arguments))
    }

    fn argv<'a, S: AsRef<str>>(&'a self, arguments: &'a [S]) -> Vec<&'a str> {
        self.program.iter().map(String::as_str).chain(arguments.iter().map(S::as_ref)).collect()
    }
}

impl Call {
    pub(crate) fn run(&self, environment: &Environment, arguments: &[String]) -> Result<(), Error> {
        match self.client.output(environment, arguments) {
            Err(Error::Call { detail, .. })
                if self.no_op_phrases.iter().any(|phrase| detail.contains(phrase)) =>
            {
                log::debug!("the host had nothing to do, so its failure is harmless: {detail}");
                Ok(())
            }
            Err(error) => Err(error),
            Ok(_) => Ok(()),
        }
    }
}
