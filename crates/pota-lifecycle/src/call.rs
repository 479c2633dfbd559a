//! Changes that only a host's own program may make.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use pota_exec::{Environment, Termination};
use serde::{Deserialize, Serialize};

use crate::Error;

/// How to start a host's program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub program: Vec<String>,
    /// Set over the environment, or with `None` taken out of it.
    pub variables: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub client: Client,
    pub arguments: Vec<String>,
    /// The calls that take it back.
    pub undo: Vec<Vec<String>>,
    /// Words by which the program says that there was nothing to do.
    pub needless: Vec<String>,
}

impl Client {
    pub const TIMEOUT: Duration = Duration::from_secs(120);

    /// It starts in `/`, where no project's settings apply.
    pub fn command<S: AsRef<str>>(&self, environment: &Environment, arguments: &[S]) -> Command {
        let words = self.words(arguments);
        let mut command = environment.command(words[0]);
        command.args(&words[1..]).current_dir("/");
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    /// The stdout of a call that succeeds.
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
            pota_exec::capture(self.command(environment, arguments), Self::TIMEOUT, 64 << 20)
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

    /// As a person would type it.
    pub fn line<S: AsRef<str>>(&self, arguments: &[S]) -> String {
        pota_text::command_line(&self.words(arguments))
    }

    fn words<'a, S: AsRef<str>>(&'a self, arguments: &'a [S]) -> Vec<&'a str> {
        self.program.iter().map(String::as_str).chain(arguments.iter().map(S::as_ref)).collect()
    }
}

impl Call {
    pub(crate) fn run(&self, environment: &Environment, arguments: &[String]) -> Result<(), Error> {
        match self.client.output(environment, arguments) {
            Err(Error::Call { detail, .. })
                if self.needless.iter().any(|word| detail.contains(word)) =>
            {
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    }
}
