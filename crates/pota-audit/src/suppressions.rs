//! Notes new comments and attributes that silence a linter, a type checker or a coverage tool.

use std::collections::HashMap;

use pota_text::quoted;

use crate::change::Change;
use crate::finding::{Finding, Rule};
use crate::language::Language;

const MAX_PER_FILE: usize = 200;

/// Each marker is written in two parts, so that no tool takes this list for real suppressions.
const SUPPRESSIONS: [(&str, &str); 39] = [
    ("eslint", "-disable"),
    ("biome", "-ignore"),
    ("@ts", "-ignore"),
    ("@ts", "-nocheck"),
    ("@ts", "-expect-error"),
    ("# no", "qa"),
    ("type", ": ignore"),
    ("pyright", ": ignore"),
    ("pylint", ": disable"),
    ("@phpstan", "-ignore"),
    ("@psalm", "-suppress"),
    ("phpcs", ":ignore"),
    ("@Supp", "ress"),
    ("swiftlint", ":disable"),
    ("//no", "lint"),
    ("[all", "ow("),
    ("[exp", "ect("),
    ("pragma", ": no cover"),
    ("istanbul", " ignore"),
    ("c8", " ignore"),
    ("v8", " ignore"),
    ("node:coverage", " "),
    (":no", "cov:"),
    ("ExcludeFrom", "CodeCoverage"),
    ("@codeCoverage", "Ignore"),
    ("coverage", "(off)"),
    ("LCOV", "_EXCL"),
    ("mypy", ": ignore-errors"),
    ("ruff", ": noqa"),
    ("flake8", ": noqa"),
    ("# no", "sec"),
    ("oxlint", "-disable"),
    ("//lint", ":ignore"),
    ("rubocop", ":disable"),
    ("pragma warning", " disable"),
    ("[Suppress", "Message"),
    ("NO", "LINT"),
    ("diagnostic", " ignored"),
    ("shellcheck", " disable"),
];

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let markers = SUPPRESSIONS.map(|(start, end)| [start, end].concat());
    let sources = || changes.iter().filter(|change| Language::of(&change.path).is_some());
    // The old suppressions are counted across all files, so that code that moved adds none.
    let mut unmatched_old = HashMap::<&str, usize>::new();
    for change in sources() {
        for old in find(change.before.as_deref().unwrap_or_default(), &markers) {
            *unmatched_old.entry(old.marker).or_default() += 1;
        }
    }
    let mut findings = Vec::new();
    for Change { path, before, after } in sources() {
        let mut added = find(after.as_deref().unwrap_or_default(), &markers);
        added.truncate(MAX_PER_FILE);
        // Lines that did not change are matched first, so that a finding points at a new line.
        added.sort_by_cached_key(|new| {
            !before.as_ref().is_some_and(|before| before.contains(new.text))
        });
        added.retain(|new| match unmatched_old.get_mut(new.marker) {
            Some(count) if *count > 0 => {
                *count -= 1;
                false
            }
            _ => true,
        });
        for (index, new) in added.iter().enumerate() {
            let message = format!("a check is switched off here, by {}", quoted(new.text, 100));
            let code = format!("{}{index}", new.marker);
            findings.push(Rule::SuppressionAdded.at(path, new.line, message, &code));
        }
    }
    findings
}

struct Suppression<'a> {
    marker: &'a str,
    line: usize,
    /// The whole line, without its indentation.
    text: &'a str,
}

fn find<'a>(text: &'a str, markers: &'a [String]) -> Vec<Suppression<'a>> {
    let present: Vec<_> = markers.iter().filter(|marker| text.contains(marker.as_str())).collect();
    let mut found = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        if let Some(marker) = present.iter().find(|marker| text.contains(marker.as_str())) {
            found.push(Suppression { marker, line, text: text.trim() });
        }
    }
    found
}
