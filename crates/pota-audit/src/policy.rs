//! Reports a change to the repository's `pota.toml`.
//!
//! The file is compared as text, because a change counts whether or not the file parses.

use crate::change::Change;
use crate::finding::{Finding, Rule};

pub(crate) const PATH: &str = "pota.toml";

pub(crate) fn finding(change: &Change) -> Option<Finding> {
    if change.path != PATH {
        return None;
    }
    let old = setting_lines(change.before.as_deref().unwrap_or_default());
    let new = setting_lines(change.after.as_deref().unwrap_or_default());
    let old_code: String = old.iter().map(|(_, line)| *line).collect();
    let new_code: String = new.iter().map(|(_, line)| *line).collect();
    // A first policy cannot weaken anything, unless it has settings for the audit.
    let is_harmless_first_policy = change.before.is_none() && !new_code.contains("audit");
    if old_code == new_code || is_harmless_first_policy {
        return None;
    }
    let first_added = new.iter().find(|(_, line)| old.iter().all(|(_, other)| other != line));
    let line = first_added.map_or(1, |(number, _)| *number);
    let message = "the repository's policy changed; the old one still applies".to_owned();
    Some(Rule::PolicyChanged.at(PATH, line, message, &new_code))
}

/// The lines that are neither blank nor comments, with their numbers.
fn setting_lines(text: &str) -> Vec<(usize, &str)> {
    let lines = (1..).zip(pota_text::without_bom(text).lines().map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).collect()
}
