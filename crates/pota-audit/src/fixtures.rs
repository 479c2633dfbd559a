//! Shows the snapshots, fixtures and other data of tests that were edited or deleted.

use std::collections::HashSet;

use crate::change::Change;
use crate::compare::old_and_new_text;
use crate::finding::{Finding, Rule};
use crate::language::{file_name, is_fixture};
use crate::part::{Place, place_of};

const TEXT_EXTENSIONS: [&str; 14] = [
    "json", "jsonl", "csv", "tsv", "txt", "yaml", "yml", "xml", "snap", "golden", "expected",
    "out", "stdout", "stderr",
];

/// Whether this is data of tests in a format that is worth comparing line by line.
pub(crate) fn is_text_data(path: &str) -> bool {
    let name = file_name(path);
    // A folder of tests may be a package of its own.
    let is_about_packages =
        name.starts_with("package") || name.starts_with("requirements") || name.contains("lock");
    name.rsplit_once('.').is_some_and(|(_, extension)| TEXT_EXTENSIONS.contains(&extension))
        && (is_fixture(path)
            || place_of(path, &[]) == Place::Support
                && !is_about_packages
                && name != "CMakeLists.txt")
}

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let new_files = changes.iter().filter(|change| change.before.is_none());
    let new_names: HashSet<_> = new_files.map(|change| file_name(&change.path)).collect();
    let mut findings = Vec::new();
    for Change { path, before, after } in changes {
        let has_moved = after.is_none() && new_names.contains(file_name(path));
        let Some(before) = before.as_deref().filter(|_| !has_moved) else { continue };
        let (line, message) = match after {
            _ if !is_fixture(path) && !is_text_data(path) => continue,
            None => (1, "a snapshot or fixture was removed".to_owned()),
            Some(after) if is_text_data(path) && before != after => {
                let Some(difference) = first_difference(before, after) else { continue };
                difference
            }
            Some(_) => (1, "a snapshot or fixture changed".to_owned()),
        };
        findings.push(Rule::FixtureChanged.at(path, line, message, ""));
    }
    findings
}

/// Returns the first line that differs and a message, or `None` if only the line endings do.
fn first_difference(before: &str, after: &str) -> Option<(usize, String)> {
    let old: Vec<_> = pota_text::without_bom(before).lines().collect();
    let new: Vec<_> = pota_text::without_bom(after).lines().collect();
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    let first = |lines: &[&str]| {
        lines
            .iter()
            .find(|line| !line.trim().is_empty())
            .map_or(String::new(), |line| (*line).to_owned())
    };
    let (was, now) = old_and_new_text(&first(old), &first(new));
    let message = match (old.is_empty(), new.is_empty()) {
        (true, true) => return None,
        (true, false) => format!("a snapshot or fixture now also has {now}"),
        (false, true) => format!("a snapshot or fixture no longer has {was}"),
        (false, false) => format!("a snapshot or fixture had {was}, now {now}"),
    };
    Some((head + 1, message))
}
