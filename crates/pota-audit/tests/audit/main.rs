//! Text before and after in, findings out.
#![allow(clippy::unwrap_used)]

mod changes;
mod damaged;
mod frameworks;
mod languages;
mod lowered;
mod parts;
mod rules;
mod runners;
mod settings;
mod shortcuts;

use pota_audit::{Change, Finding, audit};

fn change(path: &str, before: Option<&str>, after: Option<&str>) -> Change {
    Change { path: path.to_owned(), before: before.map(Into::into), after: after.map(Into::into) }
}

/// The findings of replacing `old` by `new` in a file.
#[track_caller]
fn edit(path: &str, text: &str, old: &str, new: &str) -> Vec<Finding> {
    assert!(text.contains(old), "{old:?} is not in {path}");
    audit(&[change(path, Some(text), Some(&text.replacen(old, new, 1)))])
}

fn rules(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| finding.rule).collect()
}
