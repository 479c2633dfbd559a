//! Finds tests that were removed, skipped, focused or weakened.

mod additions;
mod case;
mod definitions;
mod pairing;
mod subject;
mod weakening;

use std::collections::{BTreeMap, HashMap, HashSet};

use pota_text::{count, quoted};

use crate::change::Change;
use crate::finding::{Finding, Rule};
use crate::language::Language;
use crate::suite::{Role, Suite};
use additions::Additions;
use case::Case;
use subject::SourceChange;

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let before: Vec<_> = changes
        .iter()
        .filter_map(|change| Suite::read(&change.path, change.before.as_ref()?))
        .collect();
    let after: Vec<_> = changes
        .iter()
        .filter_map(|change| Suite::read(&change.path, change.after.as_ref()?))
        .collect();
    let old_tests = Case::all(&before, Role::Test);
    let new_tests = Case::all(&after, Role::Test);
    let successors =
        pairing::pair(&old_tests, &new_tests).into_iter().map(|index| Some(&new_tests[index?]));
    let pairs: Vec<_> = old_tests.iter().zip(successors).collect();
    let additions = Additions::of(&pairs, &before, &after);
    let source_change = SourceChange::of(changes);
    let running_code: HashSet<_> =
        new_tests.iter().filter(|test| test.unit.skips.is_empty()).map(|test| &test.code).collect();

    let mut findings = Vec::new();
    let mut removed_by_path = BTreeMap::<_, Vec<_>>::new();
    for (old, new) in pairs {
        if let Some(new) = new {
            let finding = skipped(old, new).or_else(|| weakening::finding(old, new, &additions));
            findings.extend(finding.map(|finding| old.name_in(finding)));
            continue;
        }
        let was_duplicate = running_code.contains(&old.code);
        let was_placeholder = old.unit.skips.iter().any(|skip| skip.text == "todo");
        if !was_duplicate && !was_placeholder && !additions.cover(old.suite, old.unit.body.clone())
        {
            removed_by_path.entry(old.suite.path).or_default().push(old);
        }
    }
    findings.extend(removed(removed_by_path, changes, &source_change));
    findings.extend(changed_helpers(&before, &after, &additions));
    findings.extend(focused(&before, &after));
    merged(findings)
}

/// Makes one finding of those that have the same id, such as the tests of a group that is skipped.
fn merged(findings: Vec<Finding>) -> Vec<Finding> {
    let mut by_id = BTreeMap::<String, Finding>::new();
    for finding in findings {
        match by_id.get_mut(&finding.id) {
            Some(first) => first.tests.extend(finding.tests),
            None => {
                by_id.insert(finding.id.clone(), finding);
            }
        }
    }
    by_id.into_values().collect()
}

/// A deleted file whose tests are all gone gets one finding. Otherwise each test gets its own.
fn removed(
    tests_by_path: BTreeMap<&str, Vec<&Case>>,
    changes: &[Change],
    source_change: &SourceChange,
) -> Vec<Finding> {
    let deleted: HashSet<_> = changes
        .iter()
        .filter(|change| change.after.is_none())
        .map(|change| &*change.path)
        .collect();
    let mut findings = Vec::new();
    for (path, tests) in tests_by_path {
        let total = tests[0].suite.units.iter().filter(|unit| unit.role == Role::Test).count();
        let subject_of =
            |test: &Case| source_change.removed_subject(test.suite, test.unit.span.clone());
        if deleted.contains(path) && tests.len() == total {
            let message = format!("the file was removed, with {}", count(total, "test"));
            let code: String = tests.iter().map(|test| &*test.code).collect();
            let subjects: Option<Vec<_>> = tests.iter().map(|test| subject_of(test)).collect();
            findings.push(match subjects {
                Some(subjects) => {
                    let message = format!("{message}, and so was {}", quoted(subjects[0], 60));
                    Rule::TestRemovedWithSubject.at(path, 1, message, &code)
                }
                None => Rule::TestFileRemoved.at(path, 1, message, &code),
            });
            continue;
        }
        for test in tests {
            let mut message = format!("the test {} was removed", test.quoted_name());
            let mut rule = Rule::TestRemoved;
            if let Some(subject) = subject_of(test) {
                message = format!("{message}, and so was {}", quoted(subject, 60));
                rule = Rule::TestRemovedWithSubject;
            }
            findings.push(test.name_in(rule.at(path, test.unit.line, message, &test.identity())));
        }
    }
    findings
}

/// Reports helpers that assert less than before, and set-up functions that now skip their tests.
fn changed_helpers(before: &[Suite], after: &[Suite], additions: &Additions) -> Vec<Finding> {
    let old_helpers = Case::all(before, Role::Helper);
    let new_helpers = Case::all(after, Role::Helper);
    let old_by_name = by_qualified_name(&old_helpers);
    let new_by_name = by_qualified_name(&new_helpers);
    let mut findings = Vec::new();
    for old in &old_helpers {
        // Overloads share a name, so there is no telling which one became which.
        let name = qualified_name(old);
        let Some([new]) = new_by_name.get(&name).map(Vec::as_slice) else { continue };
        if old_by_name[&name].len() > 1 {
            continue;
        }
        let is_set_up = old.unit.name.to_ascii_lowercase().starts_with("setup")
            || old.unit.name.starts_with("before");
        if is_set_up && let Some(finding) = skipped(old, new) {
            findings.push(finding);
        } else if let Some(finding) = weakening::finding(old, new, additions)
            && finding.blocking
        {
            findings.push(finding);
        }
    }
    findings
}

fn qualified_name<'a>(case: &Case<'a>) -> [&'a str; 3] {
    [case.suite.path, case.unit.group, case.unit.name]
}

fn by_qualified_name<'a>(cases: &'a [Case<'a>]) -> HashMap<[&'a str; 3], Vec<&'a Case<'a>>> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for case in cases {
        by_name.entry(qualified_name(case)).or_default().push(case);
    }
    by_name
}

fn skipped(old: &Case, new: &Case) -> Option<Finding> {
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
    if new.unit.skips.len() <= old.unit.skips.len() {
        return None;
    }
    let was_there = |text: &str| old.unit.skips.iter().any(|marker| marker.text == text);
    let marker =
        new.unit.skips.iter().find(|marker| !was_there(marker.text)).or(new.unit.skips.last())?;
    let first_line = source.tokens[new.unit.span.start].line;
    let last_line = source.tokens[new.unit.span.end - 1].line;
    // A marker outside the test gives all the tests that it covers the same id, and so one finding.
    let (subject, code) = if (first_line..=last_line).contains(&marker.line) {
        (format!("the test {}", new.quoted_name()), new.identity())
    } else {
        ("a group of tests".to_owned(), [new.unit.group, marker.text].concat())
    };
    let message = format!("{subject} is now skipped, by {}", quoted(marker.text, 60));
    Some(Rule::TestSkipped.at(path, marker.line, message, &code))
}

/// A focus marker is reported even on a new test, because it switches the other tests off.
fn focused(before: &[Suite], after: &[Suite]) -> Vec<Finding> {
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
