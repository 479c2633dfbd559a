//! What a change to the installation did, for a person or for a script.

use camino::Utf8PathBuf;
use pota_hosts::{HostId, InstallOutcome, KeyPath};
use pota_lifecycle::{Action, Change, Recovery, Version};
use pota_text::{block, line};
use serde::Serialize;

use super::advice::words;
use crate::console;
use crate::failure::Failure;
use crate::locale::say;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Install,
    Uninstall,
    Repair,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    schema_version: u32,
    #[serde(skip)]
    verb: Verb,
    dry_run: bool,
    recovery: Option<Recovery>,
    previous_version: Option<Version>,
    version: Option<Version>,
    hosts: Vec<HostId>,
    changes: Vec<Change>,
    pub(super) set_aside: Vec<Utf8PathBuf>,
    #[serde(skip)]
    key_paths: Vec<KeyPath>,
    /// Whether Claude Code has an older plugin of pota's, and could not be told of the new.
    #[serde(skip)]
    pub(super) is_manual: bool,
    todo: Vec<String>,
    warnings: Vec<String>,
}

impl Report {
    pub(super) fn new(verb: Verb, dry_run: bool, outcome: InstallOutcome) -> Self {
        let is_manual = outcome.needs_manual_step();
        let InstallOutcome {
            recovery,
            previous_version,
            version,
            hosts,
            changes,
            key_paths,
            advice,
            warnings,
        } = outcome;
        Self {
            schema_version: 1,
            verb,
            dry_run,
            recovery,
            previous_version,
            version,
            hosts,
            changes,
            set_aside: Vec::new(),
            key_paths,
            is_manual,
            todo: advice.iter().map(words).collect(),
            warnings: warnings.iter().map(ToString::to_string).collect(),
        }
    }

    pub(super) fn print(&self, is_json: bool) -> Result<(), Failure> {
        self.warnings.iter().for_each(console::warn);
        if is_json {
            console::json(self)
        } else {
            console::print(&block(&console::respelled(&self.text())))
        }
    }

    fn text(&self) -> String {
        let mut lines: Vec<_> = self.recovery_line().into_iter().chain(self.headline()).collect();
        let is_listed = |change: &&Change| {
            self.dry_run || self.verb == Verb::Repair || change.action == Action::Backup
        };
        for Change { action, target } in self.changes.iter().filter(is_listed) {
            lines.push(format!("  {:9} {}", format!("{action:?}").to_lowercase(), line(target)));
        }
        lines.extend(self.set_aside.iter().map(|path| format!("  set aside {path}")));
        if self.verb == Verb::Install && !self.dry_run {
            lines.extend(
                self.key_paths.iter().map(|KeyPath { label, path }| format!("{label}: {path}")),
            );
        }
        if !self.todo.is_empty() {
            lines.push(format!("\n{}", say!(still_to_do)));
            lines.extend(self.todo.iter().map(|item| format!("- {item}")));
        }
        lines.join("\n") + "\n"
    }

    fn recovery_line(&self) -> Option<String> {
        let done = match self.recovery? {
            Recovery::Undo => "undone",
            Recovery::Finish => "finished",
        };
        Some(if self.dry_run {
            format!(
                "A change was cut off, and would first be {done}. `pota repair --apply` does that."
            )
        } else {
            format!("A change that was cut off has been {done}.")
        })
    }

    fn headline(&self) -> Option<String> {
        let hosts = self.hosts.iter().map(|host| host.title()).collect::<Vec<_>>().join(", ");
        let is_idle = self.changes.is_empty() && self.set_aside.is_empty();
        Some(match (self.verb, &self.previous_version, &self.version) {
            (Verb::Install, _, Some(version)) if is_idle => {
                say!(already_installed, version = version.to_string(), hosts = hosts)
            }
            _ if is_idle && self.recovery.is_some() => return None,
            _ if is_idle => "There is nothing that this pota can repair.".to_owned(),
            (Verb::Repair, ..) if self.dry_run => {
                "`pota repair --apply` would make these changes:".to_owned()
            }
            (Verb::Repair, ..) => "Repaired:".to_owned(),
            _ if self.dry_run => say!(would_change),
            (_, Some(old), Some(new)) if old != new => {
                say!(replaced, version = new.to_string(), old = old.to_string(), hosts = hosts)
            }
            (_, _, Some(version)) => {
                say!(installed, version = version.to_string(), hosts = hosts)
            }
            (_, _, None) => say!(uninstalled),
        })
    }
}
