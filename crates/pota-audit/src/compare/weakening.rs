//! Compares the assertions of one test or helper, before and after.

use std::collections::HashSet;

use super::assertion_diff::AssertionDiff;
use super::case::Case;
use super::context::Context;
use super::edits::Edit;
use super::subject::Subject;
use super::{dropped, reach};
use crate::assertion::{Assertion, Strength};
use crate::finding::{Finding, Rule};

/// Reports the ways in which `new` checks less than `old`, or something else, the worst first.
pub(super) fn findings(old: &Case, new: &Case, context: &Context) -> Vec<Finding> {
    let Some(diff) = AssertionDiff::of(old, new, context) else {
        return Vec::from_iter(reach::finding(old, new));
    };
    if let Some(finding) = made_vacuous(&diff).or_else(|| accepts_anything(&diff)) {
        return vec![finding];
    }
    let edited =
        loosened(&diff).or_else(|| changed_expectation(&diff)).or_else(|| reach::finding(old, new));
    let dropped = dropped::finding(&diff, edited.is_some());
    // A value that went with a dropped assertion needs no finding of its own.
    let edited = edited.or_else(|| lost_value(&diff).filter(|_| dropped.is_none()));
    dropped.into_iter().chain(edited).collect()
}

fn made_vacuous(diff: &AssertionDiff) -> Option<Finding> {
    let vacuous = |case: &Case| -> Vec<(String, usize)> {
        let vacuous = case.unit.assertions.iter().filter(|assertion| !assertion.can_fail());
        vacuous.map(|assertion| (case.code_of(assertion), assertion.line)).collect()
    };
    let found = vacuous(diff.new);
    if found.len() <= vacuous(diff.old).len() {
        return None;
    }
    // A new assertion makes up for one that was rewritten, but not for one that was put out of reach.
    let removed: HashSet<_> = diff.removed.iter().map(|old| diff.old.code_of(old)).collect();
    let unreached = found.iter().find(|(code, _)| removed.contains(code));
    // `assertEquals(a, a)` in place of `assertTrue(a.equals(a))` tests `equals`, as it did before.
    let compared_with_itself = |old: &Assertion| {
        let source = &diff.old.suite.source;
        old.span.clone().any(|at| {
            source.text(at).eq_ignore_ascii_case("equals")
                && source.is_name(at + 2)
                && source.receiver(at) == source.text(at + 2)
        })
    };
    let has_lost = diff.net_loss
        > diff.removed.iter().copied().filter(|old| compared_with_itself(old)).count();
    let (_, line) = unreached.or(found.first().filter(|_| has_lost))?;
    Some(diff.new.finding(Rule::AssertionVacuous, *line, "an assertion can no longer fail"))
}

fn accepts_anything(diff: &AssertionDiff) -> Option<Finding> {
    let first = diff.added.first()?;
    let exact = diff.removed.iter().find(|assertion| assertion.strength == Strength::Exact)?;
    let is_loose = |assertion: &&Assertion| assertion.strength == Strength::Loose;
    if !diff.added.iter().all(is_loose) || diff.added.len() > diff.removed.len() {
        return None;
    }
    let change = diff.old_and_new(&Edit { old: exact, new: first });
    let is_plain = diff.subject == Subject::Unchanged && diff.new_calls == 0;
    let rule = if is_plain { Rule::AssertionVacuous } else { Rule::TestLoosened };
    let problem = format!("an exact assertion now accepts nearly any value: {change}");
    Some(diff.new.finding(rule, first.line, &problem))
}

fn loosened(diff: &AssertionDiff) -> Option<Finding> {
    let edit = diff.edits.iter().find(|edit| edit.is_loosened(diff.old, diff.new))?;
    let problem = format!("an assertion accepts more: {}", diff.old_and_new(edit));
    Some(diff.new.finding(Rule::TestLoosened, edit.new.line, &problem))
}

fn changed_expectation(diff: &AssertionDiff) -> Option<Finding> {
    let AssertionDiff { old, new, context, .. } = diff;
    let new_values = new.values_of(&diff.added).into_iter().collect();
    let is_changed = |edit: &&Edit| {
        // Names follow the source, so they count only where it stayed as it was.
        let follows_source = diff.subject != Subject::Unchanged;
        edit.changes_values(old, new, &context.additions)
            || loses_value(diff, edit.old, &new_values)
            || !follows_source && (edit.changes_names(old, new) || edit.adjusts_operands(old, new))
    };
    let edit = diff.edits.iter().find(is_changed)?;
    Some(new.finding(Rule::ExpectationChanged, edit.new.line, &diff.old_and_new(edit)))
}

/// Reports an assertion that gave way to one that is nothing like it.
fn lost_value(diff: &AssertionDiff) -> Option<Finding> {
    let new_values = diff.new.values_of(&diff.added).into_iter().collect();
    let old = diff.removed.iter().find(|assertion| loses_value(diff, assertion, &new_values))?;
    let is_paired = |new: &Assertion| diff.edits.iter().any(|edit| edit.new.span == new.span);
    let new = diff.added.iter().find(|new| !is_paired(new)).or(diff.added.first())?;
    Some(diff.new.finding(
        Rule::ExpectationChanged,
        new.line,
        &diff.old_and_new(&Edit { old, new }),
    ))
}

/// A value is not lost if it moved to a constant, a table or a variable.
fn loses_value(diff: &AssertionDiff, old: &Assertion, new_values: &HashSet<&str>) -> bool {
    let is_kept =
        |value: &&str| new_values.contains(value) || diff.context.additions.has_word(value);
    !diff.old.values_of(&[old]).iter().all(is_kept)
}
