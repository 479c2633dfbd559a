//! `pota install` and `pota upgrade`, and what they share with `uninstall`, `repair` and `doctor`.

pub(super) mod advice;
mod error;
mod installation;
mod report;

use pota_hosts::{Grant, HostId, InstallRequest};

pub use installation::{ChangeOptions, Installation};
pub use report::{InstallCommand, InstallReport};

use crate::error::Error;
use crate::message::Message;
use crate::msg;
use crate::outcome::Outcome;

#[derive(Clone, Debug, Default)]
pub struct InstallInput {
    /// `None` means the hosts of the present installation, or all hosts if there is none.
    pub hosts: Option<Vec<HostId>>,
    /// Whether the user lets the hosts' sandboxes write pota's state.
    pub is_granted: bool,
    pub allows_downgrade: bool,
    /// An auto-upgrade may only replace an installation, and never make a new one.
    pub is_auto_upgrade: bool,
    pub options: ChangeOptions,
}

/// Asks the user whether the hosts' sandboxes may write pota's state.
#[derive(Debug)]
pub struct GrantQuestion {
    pub explanation: Message,
    pub question: Message,
}

/// Installs this pota, or replaces the installed one with it.
pub fn install(
    installation: &Installation,
    input: InstallInput,
) -> Result<Outcome<InstallReport>, Error> {
    if input.is_auto_upgrade && installation.installer.installed_hosts().is_none() {
        return Err(pota_hosts::Error::NotInstalled(installation.home.clone()).into());
    }
    let request = InstallRequest::Install {
        hosts: input.hosts,
        grant: if input.is_granted { Grant::Give } else { Grant::Unchanged },
        allows_downgrade: input.allows_downgrade,
    };
    installation.change(&request, input.options)
}

/// If the user should choose the hosts, returns the ones to suggest: those found on this machine.
pub fn suggested_hosts(
    installation: &Installation,
    input: &InstallInput,
) -> Result<Option<Vec<HostId>>, Error> {
    let installer = &installation.installer;
    if input.hosts.is_some() || input.is_auto_upgrade || installer.installed_hosts().is_some() {
        return Ok(None);
    }
    Ok(Some(installer.detected_hosts()?))
}

/// Returns the question to ask if the sandbox of a chosen host may not write pota's state yet.
pub fn grant_question(
    installation: &Installation,
    input: &InstallInput,
) -> Result<Option<GrantQuestion>, Error> {
    let installer = &installation.installer;
    let chosen = input.hosts.clone().or_else(|| installer.installed_hosts()).unwrap_or_default();
    let lacking = installer.hosts_without_grant(&chosen)?;
    if lacking.is_empty() {
        return Ok(None);
    }
    let folder = pota_text::line(installation.home.join("projects").as_str());
    Ok(Some(GrantQuestion {
        explanation: msg!(grant_why, folder),
        question: msg!(ask_grant, hosts = report::titles(&lacking)),
    }))
}

/// Parses a list such as `codex,claude` or `all` into hosts in their usual order.
pub fn parse_hosts(list: &str) -> Result<Vec<HostId>, Message> {
    let mut hosts = Vec::new();
    for name in list.to_lowercase().split(',').map(str::trim) {
        match HostId::named(name) {
            Some(host) => hosts.push(host),
            None if name == "all" => hosts.extend(HostId::all()),
            None => {
                let names: Vec<_> = HostId::all().into_iter().map(HostId::name).collect();
                return Err(msg!(install_unknown_host, hosts = names.join(", ")));
            }
        }
    }
    hosts.sort();
    hosts.dedup();
    Ok(hosts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_hosts_is_sorted_and_ignores_case_spaces_and_repeats() {
        let hosts = parse_hosts("Claude, codex,claude").unwrap();
        assert_eq!(hosts.into_iter().map(HostId::name).collect::<Vec<_>>(), ["codex", "claude"]);
        assert_eq!(parse_hosts("claude,all").unwrap(), HostId::all());
    }

    #[test]
    fn an_unknown_or_empty_host_is_refused_with_the_known_ones() {
        for list in ["vim", "", "codex,"] {
            assert!(parse_hosts(list).unwrap_err().to_string().contains("codex, claude"), "{list}");
        }
    }
}
