//! Chooses the program that does the work.

use pota_core::{Error, models, msg};
use pota_exec::Environment;
use pota_goal::ModelHost;
use pota_hosts::{HostId, OutputReader};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Agent {
    /// A host that pota knows how to start. The user's `extra_arguments` follow pota's own.
    Host { host: HostId, extra_arguments: Vec<String> },
    /// The command line of any other agent. It is never empty.
    Program(Vec<String>),
}

impl Agent {
    /// If `argv` starts with a program, that is the agent. Otherwise it holds options for a host.
    /// The list is in the order of preference, and is never empty.
    pub(crate) fn choose(
        hosts: &[HostId],
        argv: &[String],
        environment: &Environment,
    ) -> Result<Vec<Self>, Error> {
        let names_a_program = argv.first().is_some_and(|first| !first.starts_with('-'));
        if names_a_program {
            if !hosts.is_empty() {
                return Err(Error::usage(msg!(run_host_and_program)));
            }
            return Ok(vec![Self::Program(argv.to_vec())]);
        }
        if hosts.len() > 1 && !argv.is_empty() {
            return Err(Error::usage(msg!(run_options_for_several_hosts)));
        }
        let agent = |host| Self::Host { host, extra_arguments: argv.to_vec() };
        if hosts.is_empty() {
            return Ok(vec![agent(default_host(environment))]);
        }
        Ok(hosts.iter().copied().map(agent).collect())
    }

    pub(crate) fn program(&self) -> &str {
        match self {
            Self::Host { host, .. } => host.program(),
            Self::Program(argv) => &argv[0],
        }
    }

    /// Whose list of models applies, if pota chooses models for this agent.
    pub(crate) fn model_host(&self) -> Option<ModelHost> {
        match self {
            Self::Host { host, .. } => models::model_host(*host),
            Self::Program(_) => None,
        }
    }

    pub(crate) fn output_reader(&self) -> OutputReader {
        match self {
            Self::Host { host, .. } => host.output_reader(),
            Self::Program(_) => OutputReader::default(),
        }
    }
}

/// The first host that is on the `PATH`. If none is, the run reports the preferred one as missing.
fn default_host(environment: &Environment) -> HostId {
    let hosts = HostId::headless_hosts();
    let installed = hosts.iter().find(|host| environment.find(host.program(), None).is_some());
    *installed.unwrap_or(&hosts[0])
}
