//! Finds assertions that are as they were, but that a run of the test may no longer come to.

use std::collections::HashSet;

use super::case::Case;
use super::difference;
use crate::assertion::Assertion;
use crate::finding::{Finding, Rule};
use crate::language::Language;

pub(super) fn finding(old: &Case, new: &Case) -> Option<Finding> {
    let (assertion, problem) = match made_conditional(old, new) {
        Some(assertion) => (assertion, "is now checked only under a condition"),
        None => (no_longer_awaited(old, new)?, "is no longer awaited"),
    };
    let code = difference::code(new.suite, assertion.checked());
    Some(new.finding(Rule::TestLoosened, assertion.line, &format!("{code} {problem}")))
}

fn made_conditional<'a>(old: &Case, new: &Case<'a>) -> Option<&'a Assertion> {
    let conditions = |case: &Case| {
        let assertions = case.unit.effective_assertions();
        let mut counts: Vec<_> = assertions.map(|assertion| assertion.conditions).collect();
        counts.sort_unstable();
        counts
    };
    // New assertions may have any conditions, so the least conditional ones are compared.
    let mut pairs = conditions(old).into_iter().zip(conditions(new));
    let (_, count) = pairs.find(|(before, after)| after > before)?;
    let kept: HashSet<_> =
        old.unit.effective_assertions().map(|assertion| old.code_of(assertion)).collect();
    let mut candidates =
        new.unit.effective_assertions().filter(|assertion| assertion.conditions == count);
    candidates.find(|assertion| {
        kept.contains(&new.code_of(assertion))
            || old.unit.assertions.len() == new.unit.assertions.len()
    })
}

fn no_longer_awaited<'a>(old: &Case, new: &Case<'a>) -> Option<&'a Assertion> {
    if old.code == new.code || new.suite.source.language != Language::JavaScript {
        return None;
    }
    let is_awaited = |case: &Case, assertion: &Assertion| {
        matches!(case.suite.source.previous(assertion.span.start), "await" | "return" | ">")
    };
    let awaited = old
        .unit
        .effective_assertions()
        .filter(|assertion| old.suite.source.previous(assertion.span.start) == "await");
    let mut awaited: HashSet<_> = awaited.map(|assertion| old.code_of(assertion)).collect();
    for assertion in new.unit.effective_assertions().filter(|assertion| is_awaited(new, assertion))
    {
        awaited.remove(&new.code_of(assertion));
    }
    new.unit.effective_assertions().find(|assertion| awaited.contains(&new.code_of(assertion)))
}
