//! What an install, uninstall or repair did.

use camino::Utf8PathBuf;
use pota_hosts::{HostId, InstallOutcome, InstallRequest, KeyPath};
use pota_lifecycle::{Change, Recovery, Version};
use serde::Serialize;

use super::advice;
use crate::message::Message;
use crate::msg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstallCommand {
    Install,
    Uninstall,
    Repair,
}

/// What was changed or, in a dry run, what would be.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InstallReport {
    schema_version: u32,
    #[serde(skip)]
    pub command: InstallCommand,
    pub dry_run: bool,
    /// How an interrupted earlier change was dealt with first.
    pub recovery: Option<Recovery>,
    pub previous_version: Option<Version>,
    pub version: Option<Version>,
    pub hosts: Vec<HostId>,
    pub changes: Vec<Change>,
    /// The corrupt goal files that a repair moves out of the way.
    pub set_aside: Vec<Utf8PathBuf>,
    #[serde(skip)]
    pub key_paths: Vec<KeyPath>,
    /// Whether a host keeps using an older plugin until the user takes a step by hand.
    #[serde(skip)]
    pub needs_manual_step: bool,
    /// The steps that are left for the user.
    pub todo: Vec<Message>,
}

impl InstallReport {
    pub(super) fn new(request: &InstallRequest, dry_run: bool, result: InstallOutcome) -> Self {
        Self {
            schema_version: 1,
            command: match request {
                InstallRequest::Install { .. } => InstallCommand::Install,
                InstallRequest::Uninstall => InstallCommand::Uninstall,
                InstallRequest::Repair => InstallCommand::Repair,
            },
            dry_run,
            needs_manual_step: result.needs_manual_step(),
            todo: result.advice.iter().map(advice::message).collect(),
            recovery: result.recovery,
            previous_version: result.previous_version,
            version: result.version,
            hosts: result.hosts,
            changes: result.changes,
            set_aside: Vec::new(),
            key_paths: result.key_paths,
        }
    }

    /// The sentences that sum the report up, one for each line.
    pub fn summary(&self) -> Vec<Message> {
        self.recovery_message().into_iter().chain(self.headline()).collect()
    }

    fn recovery_message(&self) -> Option<Message> {
        Some(match self.recovery? {
            Recovery::Undo if self.dry_run => msg!(install_would_undo),
            Recovery::Finish if self.dry_run => msg!(install_would_finish),
            Recovery::Undo => msg!(install_undone),
            Recovery::Finish => msg!(install_finished),
        })
    }

    fn headline(&self) -> Option<Message> {
        let hosts = titles(&self.hosts);
        if self.changes.is_empty() && self.set_aside.is_empty() {
            return match (self.command, &self.version) {
                (InstallCommand::Install, Some(version)) => {
                    Some(msg!(already_installed, version = version.to_string(), hosts))
                }
                _ if self.recovery.is_some() => None,
                _ => Some(msg!(repair_nothing)),
            };
        }
        Some(match (self.command, &self.previous_version, &self.version) {
            (InstallCommand::Repair, ..) if self.dry_run => msg!(repair_would_change),
            (InstallCommand::Repair, ..) => msg!(repair_done),
            _ if self.dry_run => msg!(would_change),
            (_, Some(old), Some(new)) if old != new => {
                msg!(replaced, version = new.to_string(), old = old.to_string(), hosts)
            }
            (_, _, Some(version)) => msg!(installed, version = version.to_string(), hosts),
            (_, _, None) => msg!(uninstalled),
        })
    }
}

pub(super) fn titles(hosts: &[HostId]) -> String {
    hosts.iter().map(|host| host.title()).collect::<Vec<_>>().join(", ")
}
