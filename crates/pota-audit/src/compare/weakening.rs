//! Compares the assertions of one test or helper, before and after.

use super::additions::Additions;
use super::case::Case;
use crate::assertion::{Assertion, Strength};
use crate::finding::{Finding, Rule};
use crate::lexer::TokenKind;
use crate::suite::Role;

/// Reports the most serious way in which `new` checks less than `old`, or something else.
pub(super) fn finding(old: &Case, new: &Case, additions: &Additions) -> Option<Finding> {
    let removed = old.assertions_missing_from(new);
    if removed.is_empty() {
        return None;
    }
    let old_count = old.unit.effective_assertions().count();
    let new_count = new.unit.effective_assertions().count();
    let diff = AssertionDiff {
        old,
        new,
        removed,
        added: new.assertions_missing_from(old),
        net_loss: old_count.saturating_sub(new_count),
    };
    diff.made_vacuous()
        .or_else(|| diff.loosened())
        .or_else(|| diff.dropped(additions))
        .or_else(|| diff.changed_expectation())
}

struct AssertionDiff<'a> {
    old: &'a Case<'a>,
    new: &'a Case<'a>,
    removed: Vec<&'a Assertion>,
    added: Vec<&'a Assertion>,
    /// How many fewer assertions can fail than before.
    net_loss: usize,
}

impl AssertionDiff<'_> {
    fn made_vacuous(&self) -> Option<Finding> {
        let vacuous_lines = |case: &Case| -> Vec<usize> {
            let vacuous = case.unit.assertions.iter().filter(|assertion| !assertion.can_fail());
            vacuous.map(|assertion| assertion.line).collect()
        };
        let lines = vacuous_lines(self.new);
        if self.net_loss == 0 || lines.len() <= vacuous_lines(self.old).len() {
            return None;
        }
        Some(self.finding(Rule::AssertionVacuous, lines[0], "an assertion can no longer fail"))
    }

    fn loosened(&self) -> Option<Finding> {
        let line = self.added.first()?.line;
        let is_exact = |assertion: &&Assertion| assertion.strength == Strength::Exact;
        if self.added.iter().any(is_exact)
            || !self.removed.iter().any(is_exact)
            || self.added.len() > self.removed.len()
        {
            return None;
        }
        Some(self.finding(
            Rule::AssertionVacuous,
            line,
            "an exact assertion now accepts nearly any value",
        ))
    }

    fn dropped(&self, additions: &Additions) -> Option<Finding> {
        let Self { old, new, .. } = self;
        let is_helper = old.unit.role == Role::Helper;
        let added_calls = helper_calls(new, additions).saturating_sub(helper_calls(old, additions));
        // A replacement may differ from an assertion in any way, but it replaces only one.
        let replacements = self.added.len() + added_calls;
        let may_be_rewritten = replacements > 0 || is_helper && !additions.assertions.is_empty();
        let has_moved = |assertion: &Assertion| {
            additions.assertions.contains(&old.code_of(assertion))
                || may_be_rewritten && additions.cover(old.suite, assertion.span.clone())
        };
        let gone: Vec<_> = self.removed.iter().filter(|assertion| !has_moved(assertion)).collect();
        // The exceptions are a helper that was rewritten, and new assertions that check more values
        // than the old ones did together.
        let is_merged = is_helper && !self.added.is_empty()
            || values(new, &self.added).len() > values(old, &self.removed).len().max(gone.len());
        if self.net_loss == 0 || gone.len() <= replacements || is_merged {
            return None;
        }
        let subject = match self.net_loss {
            1 => "an assertion was".to_owned(),
            count => format!("{count} assertions were"),
        };
        let problem = format!("{subject} removed, as on line {} of the old file", gone[0].line);
        Some(self.finding(Rule::AssertionRemoved, new.unit.line, &problem))
    }

    fn changed_expectation(&self) -> Option<Finding> {
        let line = self.added.first()?.line;
        let new_values = values(self.new, &self.added);
        if values(self.old, &self.removed).iter().all(|value| new_values.contains(value)) {
            return None;
        }
        Some(self.finding(Rule::ExpectationChanged, line, "an expected value changed"))
    }

    fn finding(&self, rule: Rule, line: usize, problem: &str) -> Finding {
        let message = format!("in {}, {problem}", self.new.quoted_name());
        rule.at(self.new.suite.path, line, message, &self.new.identity())
    }
}

/// Counts the calls of helpers that assert, and of functions that are handed the test's `t`.
fn helper_calls(case: &Case, additions: &Additions) -> usize {
    let source = &case.suite.source;
    let is_helper_call = |&at: &usize| {
        let takes_t = source.text(at + 2) == "t" && source.text(at + 3) == ",";
        source.text(at + 1) == "(" && (takes_t || additions.helpers.contains(source.text(at)))
    };
    case.unit.body.clone().filter(is_helper_call).count()
}

/// The strings, numbers and booleans in these assertions.
fn values<'a>(case: &Case<'a>, assertions: &[&Assertion]) -> Vec<&'a str> {
    assertions
        .iter()
        .flat_map(|assertion| case.suite.source.significant(assertion.span.clone()))
        .filter(|token| {
            token.kind == TokenKind::Literal
                || matches!(token.text, "true" | "false" | "True" | "False")
        })
        .map(|token| token.text)
        .collect()
}
