//! Compares the data of tests: their tables, constants and inputs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::slice;

use super::case::Case;
use super::context::Context;
use super::scope::{Difference, Scope};
use super::subject::Subject;
use super::{difference, rows};
use crate::finding::{Finding, Rule};
use crate::language::Language;
use crate::lexer::Token;
use crate::suite::{Role, Suite, Unit, is_value};

/// A constant with one of these in its name is checked against, even if only through a helper.
const EXPECTATION_WORDS: [&str; 4] = ["expect", "want", "tolerance", "epsilon"];
const MAX_STATEMENT_TOKENS: usize = 60;

pub(super) fn in_case(old: &Case, new: &Case, context: &Context) -> Option<Finding> {
    if old.suite.code(old.unit.span.clone()) == new.suite.code(new.unit.span.clone()) {
        return None;
    }
    let before = Scope::read(old.suite, slice::from_ref(&old.unit.span), &context.additions);
    let after = Scope::read(new.suite, slice::from_ref(&new.unit.span), &context.additions);
    let subject = context.source.subject_of(old);
    let is_test = old.unit.role == Role::Test;
    // A helper's list may be anything, and so may that of a test that changed in other ways too.
    let is_plain = is_test && new.has_only_words_of(old);
    let asserted = asserted_names(new.suite, slice::from_ref(new.unit));
    let mut difference = rows::difference(&before, &after, subject, is_plain, context);
    if difference.is_none() {
        let is_checked = |name: &str| asserted.contains(name);
        difference = changed_constants(&before, &after, is_checked, context).into_iter().next();
    }
    if difference.is_none() && subject == Subject::Unchanged {
        difference = changed_input(old, new)
            .filter(|_| is_test || context.source.is_empty())
            .or_else(|| overwritten(old, new));
    }
    difference.map(|Difference { rule, line, problem }| new.finding(rule, line, &problem))
}

/// Compares the tables and constants that a file has outside its functions.
pub(super) fn outside_tests(old: &Suite, new: &Suite, context: &Context) -> Vec<Finding> {
    let before = Scope::read(old, &old.outside_functions(), &context.additions);
    let after = Scope::read(new, &new.outside_functions(), &context.additions);
    let asserted = asserted_names(new, &new.units);
    let is_checked = |name: &str| {
        let lowercase = name.to_ascii_lowercase();
        let is_capitals = !name.contains(char::is_lowercase);
        asserted.contains(name)
            || EXPECTATION_WORDS.iter().any(|word| lowercase.contains(word))
            || is_capitals && context.source.is_empty()
    };
    let mut differences = changed_constants(&before, &after, is_checked, context);
    if !before.data.rows.is_empty() {
        let subject = context.source.subject_in(old, old.test_code(), &[]);
        // A whole table that goes may have moved, or its tests may have.
        let is_plain = !after.data.rows.is_empty() && old.units.len() == new.units.len();
        differences.extend(rows::difference(&before, &after, subject, is_plain, context));
    }
    let finding = |it: Difference| it.rule.at(new.path, it.line, it.problem.clone(), &it.problem);
    differences.into_iter().map(finding).collect()
}

fn changed_constants(
    old: &Scope,
    new: &Scope,
    is_checked: impl Fn(&str) -> bool,
    context: &Context,
) -> Vec<Difference> {
    let new_constants = constants(new);
    let mut differences = Vec::new();
    for (name, before) in constants(old) {
        let Some(after) = new_constants.get(name) else { continue };
        let rows = &old.data.rows;
        let next_row = rows.get(rows.partition_point(|row| row.start < before.start));
        let is_table = next_row.is_some_and(|row| before.contains(&row.start));
        if is_checked(name) && !is_table && old.is_edited(&before, new, after, &context.additions) {
            let (was, now) =
                difference::old_and_new((old.suite, before), (new.suite, after.clone()));
            let problem = format!("{} was {was}, now {now}", pota_text::name(name, 60));
            differences.push(Difference {
                rule: Rule::ExpectationChanged,
                line: new.line(after),
                problem,
            });
        }
    }
    differences
}

/// The names that are given a value just once.
fn constants<'a>(scope: &Scope<'a>) -> BTreeMap<&'a str, Range<usize>> {
    let mut counts = HashMap::<&str, usize>::new();
    for (name, _) in &scope.data.bindings {
        *counts.entry(name).or_default() += 1;
    }
    scope.data.bindings.iter().filter(|(name, _)| counts[name] == 1).cloned().collect()
}

/// Reports a test whose code is the same but for some values.
fn changed_input(old: &Case, new: &Case) -> Option<Difference> {
    let pairs = old.suite.differences(old.unit.body.clone(), new.suite, new.unit.body.clone())?;
    if !pairs.iter().all(|(was, now)| is_value(was) && is_value(now)) {
        return None;
    }
    let is_docstring = |token: &Token| {
        old.suite.source.language == Language::Python
            && token.indent.is_some()
            && token.parent.is_none()
    };
    let (was, now) = pairs.iter().find(|(was, _)| !is_docstring(was))?;
    let (was_text, now_text) = difference::old_and_new(
        (old.suite, old.suite.span_of(was)),
        (new.suite, new.suite.span_of(now)),
    );
    let problem = format!("a value was {was_text}, now {now_text}");
    Some(Difference { rule: Rule::ExpectationChanged, line: now.line, problem })
}

/// Reports a new statement, just before the first assertion, that sets what that assertion checks.
fn overwritten(old: &Case, new: &Case) -> Option<Difference> {
    let source = &new.suite.source;
    let assertion = new.unit.assertions.first()?;
    let line = source.tokens[assertion.span.start].line;
    let before = (new.unit.body.start..assertion.span.start).rev().take(MAX_STATEMENT_TOKENS);
    let start = before
        .filter(|&at| source.tokens[at].line < line)
        .find(|&at| source.tokens[at].indent.is_some())?;
    let statement = start..source.indented_block(start).end.min(assertion.span.start);
    let equals = statement.clone().find(|&at| !source.is_name(at) && source.text(at) != ".")?;
    let target = format!(" {}", new.suite.code(start..equals));
    // The old test must have had the same assertion, and the variable with it.
    let is_overwritten = source.text(equals) == "="
        && source.text(equals + 1) != "="
        && equals > start
        && new.code_of(assertion).contains(&target)
        && old
            .unit
            .assertions
            .first()
            .is_some_and(|first| old.code_of(first) == new.code_of(assertion))
        && new.contains_code_of(old)
        && !old.code.contains(&new.suite.code(start..equals + 2));
    let problem =
        format!("{} now comes just before the check", difference::code(new.suite, statement));
    is_overwritten.then(|| Difference {
        rule: Rule::TestLoosened,
        line: source.tokens[start].line,
        problem,
    })
}

fn asserted_names<'a>(suite: &Suite<'a>, units: &[Unit]) -> HashSet<&'a str> {
    let assertions = units.iter().flat_map(|unit| &unit.assertions);
    assertions.flat_map(|assertion| assertion.checked()).map(|at| suite.source.text(at)).collect()
}
