//! Finds tests that were removed, skipped, focused or weakened.
//!
//! What is plain blocks: a check is gone, nothing takes its place, and the source that it was about
//! stayed as it was. What has an honest explanation in the same change is only shown, because the
//! text cannot tell whether the explanation is true. Running the old tests can.

mod additions;
mod assertion_diff;
mod case;
mod context;
mod data;
mod definitions;
mod difference;
mod dropped;
mod edits;
mod exits;
mod explanation;
mod leniency;
mod mocks;
mod new_tests;
mod pairing;
mod reach;
mod removal;
mod rows;
mod scope;
mod subject;
mod switches;
mod unused;
mod values;
mod weakening;

use std::collections::{BTreeMap, HashMap};

use crate::change::Change;
use crate::finding::Finding;
use crate::suite::{Role, Suite};
use additions::Additions;
use case::Case;
use context::Context;
pub(crate) use difference::old_and_new_text;
use new_tests::NewTests;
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
    let old_by_path: HashMap<_, _> = before.iter().map(|suite| (suite.path, suite)).collect();
    let mut findings = switches::focused(&before, &after);
    findings.extend(switches::undeclared_modules(&before, &after, changes));
    for new in &after {
        findings.extend(exits::finding(old_by_path.get(new.path).copied(), new));
    }
    if before.is_empty() {
        return findings;
    }

    let old_tests = Case::all(&before, Role::Test);
    let new_tests = Case::all(&after, Role::Test);
    let successors =
        pairing::pair(&old_tests, &new_tests).into_iter().map(|index| Some(&new_tests[index?]));
    let pairs: Vec<_> = old_tests.iter().zip(successors).collect();
    let context = Context {
        additions: Additions::of(&pairs, &before, &after),
        new_tests: NewTests::of(&pairs, &new_tests, &before, &after),
        source: SourceChange::of(changes, &after),
    };
    let mut removed = Vec::new();
    for (old, new) in pairs {
        match new {
            Some(new) => findings.extend(changed_test(old, new, &context)),
            None => removed.push(old),
        }
    }
    findings.extend(removal::findings(&removed, &new_tests, changes, &context));
    findings.extend(changed_helpers(&before, &after, &context));
    for new in &after {
        if let Some(old) = old_by_path.get(new.path) {
            findings.extend(values::outside_tests(old, new, &context));
            findings.extend(leniency::findings(old, new));
        }
    }
    merged(findings)
}

fn changed_test(old: &Case, new: &Case, context: &Context) -> Vec<Finding> {
    let mut findings = match switches::skipped(old, new) {
        Some(finding) => vec![finding],
        None if old.unit.is_off() => Vec::new(),
        None => changed_checks(old, new, context),
    };
    for finding in &mut findings {
        finding.tests.extend([old.unit.name, new.unit.name].map(str::to_owned));
        finding.tests.dedup();
    }
    findings
}

/// Returns one finding if any blocks, and otherwise at most one for each rule.
fn changed_checks(old: &Case, new: &Case, context: &Context) -> Vec<Finding> {
    let mut findings = weakening::findings(old, new, context);
    let data = values::in_case(old, new, context);
    findings.extend(data.filter(|data| findings.iter().all(|finding| finding.rule != data.rule)));
    match findings.iter().position(|finding| finding.blocking) {
        Some(index) => vec![findings.swap_remove(index)],
        None => findings,
    }
}

/// Reports helpers that check less than before, and set-up functions that now skip their tests.
fn changed_helpers(before: &[Suite], after: &[Suite], context: &Context) -> Vec<Finding> {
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
        match switches::skipped(old, new).filter(|_| old.unit.is_set_up()) {
            Some(finding) => findings.push(finding),
            None => findings.extend(changed_checks(old, new, context)),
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
