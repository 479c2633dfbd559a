//! Finds scripts, Makefiles, CI workflows and test settings that run fewer tests than they did.

mod invocation;
mod scripts;
mod settings;
mod syntax;

use crate::change::Change;
use crate::finding::Finding;
use crate::language::is_fixture;

/// Whether this file starts tests or configures a test runner.
pub(crate) fn is_runner_file(path: &str) -> bool {
    !is_fixture(path) && (scripts::is_known(path) || settings::is_known(path))
}

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let changes: Vec<_> = changes.iter().filter(|change| is_runner_file(&change.path)).collect();
    let mut findings: Vec<_> = changes.iter().copied().flat_map(settings::findings).collect();
    findings.extend(scripts::findings(&changes));
    findings
}
