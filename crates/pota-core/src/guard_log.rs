//! The record of what the guard stopped, and of what the person then allowed.
//!
//! It is kept outside `projects/`, which is all that a sandboxed agent may write to.

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::JsonFile;
use pota_goal::Timestamp;
use pota_guard::Rule;
use serde::{Deserialize, Serialize};

use crate::gate::file::HOOK_LOCK;

const MAX_DECISIONS: usize = 200;
const GRANT_LIFETIME: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Ruling"))]
#[serde(rename_all = "camelCase")]
pub struct GuardDecision {
    /// Identifies this exact command in this folder.
    pub id: String,
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub at: Timestamp,
    pub outcome: GuardOutcome,
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub rule: Rule,
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub folder: Utf8PathBuf,
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Outcome"))]
#[serde(rename_all = "lowercase")]
pub enum GuardOutcome {
    Asked,
    Denied,
    /// The person allowed the command to run once.
    Granted,
    /// The command ran on such a grant.
    Passed,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct GuardLog {
    schema_version: u32,
    pub(crate) decisions: Vec<GuardDecision>,
}

impl GuardDecision {
    pub(crate) fn new(
        command: &str,
        folder: &Utf8Path,
        rule: Rule,
        outcome: GuardOutcome,
        at: Timestamp,
    ) -> Self {
        let hash = blake3::hash(format!("{folder}\0{command}").as_bytes()).to_hex();
        let command = pota_text::clip(&command.replace('\n', " ⏎ "), 4000);
        Self { id: hash[..12].to_owned(), at, outcome, rule, folder: folder.to_owned(), command }
    }
}

impl GuardLog {
    pub(crate) fn file(home: &Utf8Path) -> JsonFile<Self> {
        JsonFile::new(home, "guard".into(), "decisions.json", HOOK_LOCK)
    }

    /// Records that a command is stopped. If the person has allowed it, this uses the grant up
    /// instead, and returns [`GuardOutcome::Passed`].
    pub(crate) fn refuse(&mut self, refusal: &GuardDecision) -> GuardOutcome {
        let last = self.decisions.iter().rfind(|earlier| earlier.id == refusal.id);
        let is_granted = last.is_some_and(|last| {
            last.outcome == GuardOutcome::Granted && refusal.at.since(last.at) < GRANT_LIFETIME
        });
        let outcome = if is_granted { GuardOutcome::Passed } else { refusal.outcome };
        self.push(GuardDecision { outcome, ..refusal.clone() });
        outcome
    }

    /// Lets a stopped command run once. Returns `None` if no command that can be allowed has this id.
    pub(crate) fn grant(&mut self, id: &str, at: Timestamp) -> Option<GuardDecision> {
        let mut decisions = self.decisions.iter();
        let stopped =
            decisions.rfind(|other| other.id == id && other.rule != Rule::SelfApproval)?;
        let grant = GuardDecision { at, outcome: GuardOutcome::Granted, ..stopped.clone() };
        self.push(grant.clone());
        Some(grant)
    }

    fn push(&mut self, decision: GuardDecision) {
        self.schema_version = 1;
        self.decisions.push(decision);
        self.decisions.drain(..self.decisions.len().saturating_sub(MAX_DECISIONS));
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    fn denial(folder: &str, rule: Rule, minute: u64) -> GuardDecision {
        let at = SystemTime::UNIX_EPOCH + Duration::from_secs(60 * minute);
        GuardDecision::new("command", folder.into(), rule, GuardOutcome::Denied, at.into())
    }

    fn log_with_grant() -> GuardLog {
        let mut log = GuardLog::default();
        let first = denial("/a", Rule::Deploy, 0);
        log.refuse(&first);
        log.grant(&first.id, first.at).unwrap();
        log
    }

    #[test]
    fn a_grant_holds_once_in_its_folder_and_for_an_hour() {
        let mut log = log_with_grant();
        assert_eq!(log.refuse(&denial("/b", Rule::Deploy, 1)), GuardOutcome::Denied);
        assert_eq!(log.refuse(&denial("/a", Rule::Deploy, 59)), GuardOutcome::Passed);
        assert_eq!(log.refuse(&denial("/a", Rule::Deploy, 59)), GuardOutcome::Denied);
        assert_eq!(log_with_grant().refuse(&denial("/a", Rule::Deploy, 60)), GuardOutcome::Denied);
    }

    #[test]
    fn an_agents_approval_of_itself_cannot_be_granted() {
        let mut log = GuardLog::default();
        let refusal = denial("/a", Rule::SelfApproval, 0);
        log.refuse(&refusal);
        assert_eq!(log.grant(&refusal.id, refusal.at), None);
    }

    #[cfg(feature = "schema")]
    #[test]
    fn the_schema_is_current() {
        pota_testkit::assert_schema::<GuardLog>("decisions", pota_testkit::Form::Written);
    }
}
