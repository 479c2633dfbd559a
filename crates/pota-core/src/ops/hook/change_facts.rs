//! Turns the record of the agents' change and a turn's log into the facts that the gate decides by.

use pota_check::{CheckStatus, Inputs, Status};
use pota_config::GateMode;
use pota_text::names;

use crate::change::record::{ChangeRecord, StoredPath};
use crate::change::turns::{Turn, TurnEvent};
use crate::gate::change::{ChangeFacts, ChangeInput, ChecksState, PolicyFacts, TurnFacts};
use crate::message::Message;
use crate::msg;
use crate::scan::TreeScan;

/// The record, as one session's stop sees it.
pub(super) struct SessionChange<'a> {
    pub(super) record: &'a ChangeRecord,
    pub(super) session: &'a str,
    pub(super) inputs: Inputs,
}

impl SessionChange<'_> {
    pub(super) fn facts(&self, scan: &TreeScan, checks: &[CheckStatus]) -> ChangeFacts {
        let is_input_or_test = |path: &str| {
            checks.is_empty()
                || self.inputs.covers(path)
                || (pota_audit::is_about_tests(path) && !self.inputs.is_output(path))
        };
        let mut facts = ChangeFacts {
            has_turn_changed_files: self.turn_paths().any(|path| is_input_or_test(&path)),
            checks: self.checks_state(checks),
            ..ChangeFacts::default()
        };
        for (path, file) in &self.record.files {
            let path = path.name();
            // Any source file can hold tests, so a verdict needs the audit to have seen it.
            if !is_input_or_test(&path) && !self.is_source(&path) {
                continue;
            }
            if file.authors.contains(self.session) {
                facts.has_own_files = true;
                facts.has_own_unchecked_files |= !file.is_checked;
            } else if !file.is_checked || facts.checks != ChecksState::Passed {
                facts.has_others_unchecked_files = true;
            }
        }
        // A check's outputs differ after each run, and running it again is no progress.
        let mut digest = blake3::Hasher::new();
        for fingerprint in self.inputs.fingerprints(scan.manifest()) {
            digest.update(fingerprint.to_string().as_bytes());
        }
        let statuses: Vec<_> = checks.iter().map(|check| check.status as u8).collect();
        digest.update(&statuses).update(&self.record.waivers.len().to_le_bytes());
        facts.digest = digest.finalize().to_string();
        facts
    }

    /// The blocking findings that `pota check` has reported in this session's files.
    pub(super) fn own_findings(&self) -> Vec<&str> {
        let own = self.record.files.values().filter(|file| file.authors.contains(self.session));
        own.filter_map(|file| file.finding.as_deref()).collect()
    }

    /// What the person should know although the gate had no reason to hold the turn.
    pub(super) fn caveat(&self, input: &ChangeInput) -> Option<Message> {
        let PolicyFacts::Usable { mode, has_checks: true } = input.policy else { return None };
        if mode == GateMode::Off || input.is_planning {
            return None;
        }
        let unread: Vec<_> = self.turn_paths().filter(|path| self.is_source(path)).collect();
        if !unread.is_empty() {
            return Some(msg!(gate_no_check_reads, paths = names(&unread, 3, 80)));
        }
        let has_passed = input.tree.as_ref()?.checks == ChecksState::Passed;
        if self.record.turns.get(self.session)?.has_edits_between_calls && !has_passed {
            return Some(msg!(gate_edits_between_calls));
        }
        None
    }

    fn checks_state(&self, checks: &[CheckStatus]) -> ChecksState {
        if checks.iter().all(|check| check.status == Status::Passed) {
            return ChecksState::Passed;
        }
        let recorded =
            self.record.files.iter().filter(|(_, file)| file.authors.contains(self.session));
        let own: Vec<_> = recorded.map(|(path, _)| path.name()).chain(self.turn_paths()).collect();
        for (index, check) in checks.iter().enumerate() {
            let reads_own_file = || own.iter().any(|path| self.inputs.check_covers(index, path));
            if check.status == Status::NotRun
                || (check.status == Status::Failed && reads_own_file())
            {
                return ChecksState::Open;
            }
        }
        ChecksState::UnrelatedFail
    }

    fn turn_paths(&self) -> impl Iterator<Item = String> {
        let turn = self.record.turns.get(self.session);
        turn.into_iter().flat_map(|turn| turn.files.keys().map(StoredPath::name))
    }

    fn is_source(&self, path: &str) -> bool {
        pota_audit::needs_text(path) && !self.inputs.is_output(path)
    }
}

pub(super) fn turn_facts(turn: &Turn) -> TurnFacts {
    let mut facts = TurnFacts::default();
    for entry in &turn.entries {
        match &entry.event {
            TurnEvent::Edit(_) => {
                facts.has_used_an_edit_tool = true;
                facts.ends_with_check = false;
            }
            TurnEvent::Command(_) => facts.ends_with_check = false,
            TurnEvent::Check => facts.ends_with_check = true,
            TurnEvent::StateReadOnly => facts.is_state_read_only = true,
            TurnEvent::Blocked(digest) => facts.blocks.push(digest.clone()),
            _ => {}
        }
    }
    facts
}
