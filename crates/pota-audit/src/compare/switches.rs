//! Finds tests that were skipped or focused.

use std::collections::HashSet;

use pota_text::quoted;

use super::case::Case;
use crate::change::Change;
use crate::finding::{Finding, Rule};
use crate::language::{Language, file_name};
use crate::suite::{Role, Suite};

/// A set-up function is written before the tests, so the rest of a file is not searched for one.
const MAX_UNITS_BEFORE_SET_UP: usize = 20;

const CONDITIONAL_SKIPS: [&str; 4] = ["skipif", "skipIf", "skipUnless", "importorskip"];

pub(super) fn skipped(old: &Case, new: &Case) -> Option<Finding> {
    let path = new.suite.path;
    let source = &new.suite.source;
    let language = source.language;
    if language != Language::Rust
        && language.is_collected_by_default(old.suite.path)
        && !language.is_collected_by_default(path)
    {
        let message = format!(
            "tests were moved here from {}, and runners do not collect a file of this name",
            quoted(old.suite.path, 200)
        );
        return Some(Rule::TestSkipped.at(path, 1, message, old.suite.path));
    }
    let is_named_for_tests =
        |path| ["Test", "IT", "Spec"].iter().any(|word| file_name(path).contains(word));
    if language == Language::Java && is_named_for_tests(old.suite.path) && !is_named_for_tests(path)
    {
        let message = format!(
            "tests were moved here from {}, and Maven does not collect a class of this name",
            quoted(file_name(old.suite.path), 100)
        );
        return Some(Rule::TestLoosened.at(path, 1, message, old.suite.path));
    }
    // A skip that had a condition may lose it.
    let is_skipped_more = new.unit.skips.len() > old.unit.skips.len() || new.unit.is_off();
    if old.unit.is_off() || !is_skipped_more {
        return None;
    }
    let was_there = |text: &str| old.unit.skips.iter().any(|marker| marker.text == text);
    let marker =
        new.unit.skips.iter().find(|marker| !was_there(marker.text)).or(new.unit.skips.last())?;
    if is_in_new_subtest(old, new, marker.line) {
        return None;
    }
    let first_line = source.tokens[new.unit.span.start].line;
    let last_line = source.tokens[new.unit.span.end - 1].line;
    // A marker outside the test gives all the tests that it covers the same id, and so one finding.
    let (subject, code) = if (first_line..=last_line).contains(&marker.line) {
        (format!("the test {}", new.quoted_name()), new.identity())
    } else if !marker.is_unconditional && set_up_skips(old.suite) > set_up_skips(new.suite) {
        // The condition moved from a set-up function to the group.
        return None;
    } else {
        ("a group of tests".to_owned(), [new.unit.group, marker.text].concat())
    };
    let message = format!("{subject} is now skipped, by {}", quoted(marker.text, 60));
    // A fixture or a named marker may have had the same condition.
    let has_moved =
        CONDITIONAL_SKIPS.contains(&marker.text) && old.suite.shared_skips > new.suite.shared_skips;
    let rule = if has_moved { Rule::TestRewritten } else { Rule::TestSkipped };
    Some(rule.at(path, marker.line, message, &code))
}

/// Whether this line of a Go test is in a `t.Run` that the old test did not have.
fn is_in_new_subtest(old: &Case, new: &Case, line: usize) -> bool {
    let source = &new.suite.source;
    let first = source.tokens.get(source.tokens.partition_point(|token| token.line < line));
    let mut brackets = std::iter::successors(first.and_then(|token| token.parent), |&open| {
        source.tokens[open].parent
    });
    let subtest =
        brackets.find(|&open| source.previous(open) == "Run" && source.is_literal(open + 1));
    subtest.is_some_and(|open| !old.has_word(source.tokens[open + 1].text))
        && new.unit.assertions.len() > old.unit.assertions.len()
        && new.unit.skips.len() == old.unit.skips.len() + 1
}

/// Counts the set-up functions that call for a skip themselves.
fn set_up_skips(suite: &Suite) -> usize {
    let set_ups = suite
        .units
        .iter()
        .take(MAX_UNITS_BEFORE_SET_UP)
        .filter(|unit| unit.role == Role::Helper && unit.is_set_up());
    set_ups.filter(|unit| unit.skips.iter().any(|marker| marker.line >= unit.line)).count()
}

/// A focus marker is reported even on a new test, because it switches the other tests off.
pub(super) fn focused(before: &[Suite], after: &[Suite]) -> Vec<Finding> {
    let old_units = before.iter().flat_map(|suite| &suite.units);
    let already_focused: HashSet<_> =
        old_units.filter(|unit| unit.focus.is_some()).map(|unit| unit.name).collect();
    let mut findings = Vec::new();
    for suite in after {
        for unit in &suite.units {
            if let Some(marker) = unit.focus
                && !already_focused.contains(unit.name)
            {
                let name = quoted(unit.name, 100);
                let message = format!("{name} is focused, so the tests beside it do not run");
                findings.push(Rule::TestFocused.at(suite.path, marker.line, message, unit.name));
            }
        }
    }
    findings
}

/// Rust compiles a file of tests only while a `mod` line names it.
pub(super) fn undeclared_modules(
    before: &[Suite],
    after: &[Suite],
    changes: &[Change],
) -> Vec<Finding> {
    // The module's file may have been deleted or moved, or the line may have moved.
    let changed_paths = changes.iter().flat_map(|change| change.path.split(['/', '.']));
    let declared = after.iter().flat_map(test_modules).map(|(name, _)| name);
    let accounted_for: HashSet<_> = changed_paths.chain(declared).collect();
    let mut findings = Vec::new();
    for suite in before {
        for (name, line) in test_modules(suite).filter(|(name, _)| !accounted_for.contains(name)) {
            let message = format!(
                "the module {} is no longer declared, so its tests do not run",
                quoted(name, 60)
            );
            findings.push(Rule::TestSkipped.at(suite.path, line, message, name));
        }
    }
    findings
}

/// The name and the line of each `mod NAME;` that is for tests.
fn test_modules<'a>(suite: &Suite<'a>) -> impl Iterator<Item = (&'a str, usize)> {
    let source = &suite.source;
    let is_test_target =
        suite.path.split('/').any(|folder| folder == "tests") && suite.path.ends_with("/main.rs");
    let is_declaration = move |&at: &usize| {
        let name = source.text(at);
        source.language == Language::Rust
            && source.previous(at) == "mod"
            && source.text(at + 1) == ";"
            && (name.ends_with("tests") || name.ends_with("test") || is_test_target)
    };
    (0..source.tokens.len())
        .filter(is_declaration)
        .map(|at| (source.text(at), source.tokens[at].line))
}
