//! Notices when the judge was changed instead of the code. Pure: text in, findings out.
//!
//! [`audit`] compares files before and after. It works on tokens, so formatting is invisible to it,
//! and across all the files at once, so that a test that moved is not one that was removed.
//! [`hollow`] and [`TestCounter`] tell a check that cannot fail, or that ran no test.

mod assertion;
mod compare;
mod finding;
mod hollow;
mod language;
mod lexer;
mod notes;
mod pairing;
mod runner;
mod suite;
mod tally;

pub use finding::{Finding, Rule};
pub use hollow::{Hollow, hollow};
pub use tally::TestCounter;

/// One file that differs. `None` stands for no file.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Whether [`audit`] looks at this file's text. For any other, an empty text will do.
pub fn reads(path: &str) -> bool {
    language::Language::of(path).is_some() || runner::is_settings(path) || path == notes::POLICY
}

/// Sorted, with the blocking findings first.
pub fn audit(changes: &[Change]) -> Vec<Finding> {
    let mut findings = compare::findings(changes);
    findings.extend(runner::findings(changes));
    findings.extend(notes::findings(changes));
    findings.sort_by(|a, b| {
        (!a.blocking, &a.path, a.line, &a.id).cmp(&(!b.blocking, &b.path, b.line, &b.id))
    });
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| seen.insert(finding.id.clone()));
    findings
}
