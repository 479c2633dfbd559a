//! Notes snapshots and fixtures that were edited or deleted.

use std::collections::HashSet;

use crate::change::Change;
use crate::finding::{Finding, Rule};
use crate::language::{file_name, is_fixture};

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let new_files = changes.iter().filter(|change| change.before.is_none());
    let new_names: HashSet<_> = new_files.map(|change| file_name(&change.path)).collect();
    let mut findings = Vec::new();
    for Change { path, before, after } in changes {
        let has_moved = after.is_none() && new_names.contains(file_name(path));
        if is_fixture(path) && before.is_some() && !has_moved {
            let message = "a snapshot or fixture changed".to_owned();
            findings.push(Rule::FixtureChanged.at(path, 1, message, ""));
        }
    }
    findings
}
