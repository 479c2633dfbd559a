//! Finds the rows of tables that were dropped or edited.

use std::collections::HashSet;
use std::ops::Range;

use pota_text::count;

use super::context::Context;
use super::difference;
use super::explanation::Explanation;
use super::scope::{Difference, Scope};
use super::subject::Subject;
use crate::finding::Rule;

/// How many new rows an old one is compared with.
const MAX_CANDIDATES: usize = 50;

/// `is_plain` says that the lists are surely tables of cases, and that little else changed.
pub(super) fn difference(
    old: &Scope,
    new: &Scope,
    subject: Subject,
    is_plain: bool,
    context: &Context,
) -> Option<Difference> {
    let gained = missing_rows(new, old);
    let mut lost = missing_rows(old, new);
    let net_loss = lost.len().saturating_sub(gained.len());
    if net_loss == 0 {
        return lost
            .iter()
            .take(MAX_CANDIDATES)
            .find_map(|row| edited(old, row, new, &gained, context));
    }
    lost.retain(|row| !context.additions.has_row(old.suite, row.clone()));
    let first = lost.first()?;
    let code = difference::code(old.suite, first.clone());
    let problem = match net_loss.min(lost.len()) {
        1 => format!("the row {code} was removed from a table"),
        rows => format!("{} were removed from a table, such as {code}", count(rows, "row")),
    };
    let removed_subjects: Option<Vec<_>> =
        lost.iter().map(|row| context.source.removed_in(old.suite, row.clone())).collect();
    let explanation = match (removed_subjects.as_deref(), subject.name()) {
        (Some([name, ..]), _) if gained.is_empty() => Explanation::SubjectRemoved(name),
        (_, Some(name)) => Explanation::SubjectChanged(name),
        _ if is_plain && gained.is_empty() => Explanation::None,
        _ => Explanation::AmongMany,
    };
    let (rule, reason) = explanation.verdict(Rule::AssertionRemoved);
    Some(Difference { rule, line: old.line(first), problem: problem + &reason })
}

/// The rows of `scope` that `other` does not have.
fn missing_rows(scope: &Scope, other: &Scope) -> Vec<Range<usize>> {
    let others: HashSet<_> =
        other.data.rows.iter().map(|row| other.suite.code(row.clone())).collect();
    let rows = scope.data.rows.iter().cloned();
    rows.filter(|row| !others.contains(&scope.suite.code(row.clone()))).collect()
}

/// Compares a row with the new one that shares the most values with it.
fn edited(
    old: &Scope,
    before: &Range<usize>,
    new: &Scope,
    gained: &[Range<usize>],
    context: &Context,
) -> Option<Difference> {
    let values: HashSet<_> = old.suite.values(before.clone()).collect();
    let shared = |row: &&Range<usize>| {
        new.suite.values((*row).clone()).filter(|value| values.contains(value)).count()
    };
    let after = gained.iter().take(MAX_CANDIDATES).rev().max_by_key(shared)?;
    if !old.is_edited(before, new, after, &context.additions) {
        return None;
    }
    let (was, now) =
        difference::old_and_new((old.suite, before.clone()), (new.suite, after.clone()));
    let problem = format!("a row of a table expected {was}, now {now}");
    Some(Difference { rule: Rule::ExpectationChanged, line: new.line(after), problem })
}
