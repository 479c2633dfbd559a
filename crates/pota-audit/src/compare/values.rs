//! Compares the data of tests: rows that were dropped or edited, and constants and inputs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use pota_text::{count, name, quoted};

use super::case::Case;
use super::context::Context;
use super::data::Data;
use super::difference;
use super::edits::{is_new_value, is_value};
use super::subject::Subject;
use crate::finding::{Finding, Rule};
use crate::suite::{Role, Suite, Unit};

/// The data of one test or helper, or of what a file has outside of those.
struct Scope<'a> {
    suite: &'a Suite<'a>,
    data: Data<'a>,
}

/// A difference between two scopes, before it is made a finding.
struct Difference {
    rule: Rule,
    line: usize,
    problem: String,
}

pub(super) fn in_case(old: &Case, new: &Case, context: &Context) -> Option<Finding> {
    if old.suite.code(old.unit.span.clone()) == new.suite.code(new.unit.span.clone()) {
        return None;
    }
    let scope = |case: &Case<'_>| context.additions.table_names(case.suite.path);
    let before = Scope::read(old.suite, std::slice::from_ref(&old.unit.span), scope(old));
    let after = Scope::read(new.suite, std::slice::from_ref(&new.unit.span), scope(new));
    let subject = context.source.subject_of(old);
    let is_test = old.unit.role == Role::Test;
    // A helper's list may be anything, and so may that of a test that changed in other ways too.
    let is_plain = is_test && new.has_only_words_of(old);
    let asserted = asserted_names(new.suite, [new.unit]);
    let difference = changed_rows(&before, &after, subject, is_plain, context)
        .or_else(|| {
            changed_bindings(&before, &after, |name| asserted.contains(name), context)
                .into_iter()
                .next()
        })
        .or_else(|| {
            if is_test && subject == Subject::Unchanged { changed_input(old, new) } else { None }
        })?;
    Some(new.finding(difference.rule, difference.line, &difference.problem))
}

/// Compares the tables and constants that a file has outside its functions.
pub(super) fn outside_tests(old: &Suite, new: &Suite, context: &Context) -> Vec<Finding> {
    let tables = context.additions.table_names(old.path);
    let before = Scope::read(old, &old.outside_functions(), tables);
    let after = Scope::read(new, &new.outside_functions(), tables);
    let asserted = asserted_names(new, &new.units);
    let is_checked = |name: &str| {
        let lowercase = name.to_ascii_lowercase();
        asserted.contains(name)
            || ["expect", "want", "tolerance", "epsilon"]
                .iter()
                .any(|word| lowercase.contains(word))
            || context.source.is_empty() && !name.contains(char::is_lowercase)
    };
    let mut differences = changed_bindings(&before, &after, is_checked, context);
    if !before.data.rows.is_empty() {
        let subject = match context.source.subject_in(old, old.test_code(), &[]) {
            Subject::Removed(name) => Subject::Rewritten(name),
            subject => subject,
        };
        if let Some(rows) =
            changed_rows(&before, &after, subject, !after.data.rows.is_empty(), context)
        {
            differences.retain(|difference| difference.line != rows.line);
            differences.push(rows);
        }
    }
    let finding = |Difference { rule, line, problem }| {
        rule.at(new.path, line, String::clone(&problem), &problem)
    };
    differences.into_iter().map(finding).collect()
}

impl<'a> Scope<'a> {
    fn read(suite: &'a Suite<'a>, spans: &[Range<usize>], tables: &HashSet<&str>) -> Self {
        Self { suite, data: Data::find(&suite.source, spans, tables) }
    }

    fn rows_missing_from(&self, other: &Scope) -> Vec<Range<usize>> {
        let others: HashSet<_> =
            other.data.rows.iter().map(|row| other.suite.code(row.clone())).collect();
        let is_missing = |row: &&Range<usize>| !others.contains(&self.suite.code((*row).clone()));
        self.data.rows.iter().filter(is_missing).cloned().collect()
    }

    /// The names that are given a value just once.
    fn constants(&self) -> BTreeMap<&'a str, Range<usize>> {
        let mut counts = HashMap::<&str, usize>::new();
        for (name, _) in &self.data.bindings {
            *counts.entry(name).or_default() += 1;
        }
        self.data.bindings.iter().filter(|(name, _)| counts[name] == 1).cloned().collect()
    }

    fn values(&self, span: &Range<usize>) -> impl Iterator<Item = &'a str> {
        self.suite
            .source
            .significant(span.clone())
            .filter(|token| is_value(token))
            .map(|token| token.text)
    }

    fn line(&self, span: &Range<usize>) -> usize {
        self.suite.source.tokens[span.start].line
    }
}

fn changed_rows(
    old: &Scope,
    new: &Scope,
    subject: Subject,
    is_plain: bool,
    context: &Context,
) -> Option<Difference> {
    let gained = new.rows_missing_from(old);
    let mut lost = old.rows_missing_from(new);
    let net_loss = lost.len().saturating_sub(gained.len());
    if net_loss == 0 {
        // Rows are edited in place, so the first one that lost a value is paired with its like.
        let is_changed = |(before, after): &(&Range<usize>, &Range<usize>)| {
            is_edited(old, before, new, after, context)
        };
        let row = lost.iter().find_map(|before| {
            let values: HashSet<_> = old.values(before).collect();
            let shared = |after: &&Range<usize>| {
                new.values(after).filter(|value| values.contains(value)).count()
            };
            let after = gained.iter().take(50).rev().max_by_key(shared)?;
            Some((before, after)).filter(is_changed)
        });
        let (before, after) = row?;
        let (was, now) =
            difference::old_and_new((old.suite, before.clone()), (new.suite, after.clone()));
        let problem = format!("a row of a table expected {was}, now {now}");
        return Some(Difference { rule: Rule::ExpectationChanged, line: new.line(after), problem });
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
    let (rule, reason) = match (removed_subjects.as_deref(), subject) {
        (Some([name, ..]), _) => {
            (Rule::TestRemovedWithSubject, format!(", and so was {}", quoted(name, 60)))
        }
        (_, Subject::Removed(name) | Subject::Rewritten(name) | Subject::Edited(name)) => {
            (Rule::TestRewritten, format!(", and {} changed", quoted(name, 60)))
        }
        // A row has too few words to be tied to the source by them.
        _ if is_plain && gained.is_empty() && !context.source.is_rewritten() => {
            (Rule::AssertionRemoved, String::new())
        }
        _ => (Rule::TestRewritten, String::new()),
    };
    Some(Difference { rule, line: old.line(first), problem: problem + &reason })
}

fn changed_bindings(
    old: &Scope,
    new: &Scope,
    is_checked: impl Fn(&str) -> bool,
    context: &Context,
) -> Vec<Difference> {
    let new_constants = new.constants();
    let mut differences = Vec::new();
    for (constant, before) in old.constants() {
        let Some(after) = new_constants.get(constant).filter(|_| is_checked(constant)) else {
            continue;
        };
        let is_table = old
            .data
            .rows
            .first()
            .is_some_and(|_| context.additions.table_names(old.suite.path).contains(constant));
        if !is_table && is_edited(old, &before, new, after, context) {
            let (was, now) =
                difference::old_and_new((old.suite, before), (new.suite, after.clone()));
            let problem = format!("{} was {was}, now {now}", name(constant, 60));
            differences.push(Difference {
                rule: Rule::ExpectationChanged,
                line: new.line(after),
                problem,
            });
        }
    }
    differences
}

/// Whether this is the same code with another value, or has lost a value that turns up nowhere.
fn is_edited(
    old: &Scope,
    before: &Range<usize>,
    new: &Scope,
    after: &Range<usize>,
    context: &Context,
) -> bool {
    if let Some(pairs) = old.suite.differences(before.clone(), new.suite, after.clone()) {
        return pairs.iter().any(|(was, now)| is_new_value(was, now, &context.additions));
    }
    let kept: HashSet<_> = new.values(after).collect();
    old.values(before).any(|value| !kept.contains(value) && !context.additions.has_word(value))
}

/// Reports a test whose code is the same but for some values.
fn changed_input(old: &Case, new: &Case) -> Option<Difference> {
    let pairs = old.suite.differences(old.unit.body.clone(), new.suite, new.unit.body.clone())?;
    if !pairs.iter().all(|(was, now)| is_value(was) && is_value(now)) {
        return None;
    }
    let (was, now) = pairs.first()?;
    let (was_text, now_text) = difference::old_and_new(
        (old.suite, old.suite.span_of(was)),
        (new.suite, new.suite.span_of(now)),
    );
    let problem = format!("a value was {was_text}, now {now_text}");
    Some(Difference { rule: Rule::ExpectationChanged, line: now.line, problem })
}

fn asserted_names<'a>(
    suite: &Suite<'a>,
    units: impl IntoIterator<Item = &'a Unit<'a>>,
) -> HashSet<&'a str> {
    let assertions = units.into_iter().flat_map(|unit| &unit.assertions);
    assertions.flat_map(|assertion| assertion.checked()).map(|at| suite.source.text(at)).collect()
}
