//! A test or helper together with its file, in the form in which two versions are compared.

use std::collections::{HashMap, HashSet};

use crate::assertion::{Assertion, Strength, operands};
use crate::finding::{Finding, Rule};
use crate::lexer::{Token, TokenKind};
use crate::suite::{Role, Suite, Unit};

/// A call of one of these checks nothing, so it is no replacement for an assertion.
#[rustfmt::skip]
const IDLE_CALLS: [&str; 20] = [
    "print", "log", "warn", "info", "debug", "error", "write", "echo", "puts", "dump", "trace", "sleep",
    "str", "repr", "format", "if", "while", "for", "catch", "void",
];

/// How many assertions on each side of one are searched for a copy of it.
const MAX_REPEAT_DISTANCE: usize = 10;

pub(super) struct Case<'a> {
    pub(super) suite: &'a Suite<'a>,
    pub(super) unit: &'a Unit<'a>,
    /// Its body, without layout and comments.
    pub(super) code: String,
    /// The names and literals in its body.
    words: HashSet<&'a str>,
}

impl<'a> Case<'a> {
    pub(super) fn all(suites: &'a [Suite<'a>], role: Role) -> Vec<Self> {
        let mut cases = Vec::new();
        for suite in suites {
            for unit in suite.units.iter().filter(|unit| unit.role == role) {
                let words = suite
                    .source
                    .significant(unit.body.clone())
                    .filter(|token| token.kind != TokenKind::Punctuation)
                    .map(|token| token.text)
                    .collect();
                cases.push(Self { suite, unit, code: suite.code(unit.body.clone()), words });
            }
        }
        cases
    }

    pub(super) fn quoted_name(&self) -> String {
        pota_text::quoted(self.unit.name, 100)
    }

    /// Makes a finding about this case, whose id lasts until the case changes.
    pub(super) fn finding(&self, rule: Rule, line: usize, problem: &str) -> Finding {
        let message = format!("in {}, {problem}", self.quoted_name());
        rule.at(self.suite.path, line, message, &self.identity())
    }

    /// The text that the id of a finding about this case is made from.
    pub(super) fn identity(&self) -> String {
        [self.unit.group, self.unit.name, &self.suite.code(self.unit.span.clone())].join("\0")
    }

    pub(super) fn code_of(&self, assertion: &Assertion) -> String {
        self.suite.code(assertion.span.clone())
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub(super) fn has_only_words_of(&self, other: &Case) -> bool {
        self.words.is_subset(&other.words)
    }

    /// Whether this case has all the code of `other` in the same order, perhaps with more between.
    pub(super) fn contains_code_of(&self, other: &Case) -> bool {
        let mut words = self.code.split(' ');
        other.code.split(' ').all(|wanted| words.any(|word| word == wanted))
    }

    /// Whether this case has the assertions and the values of `other`, and nearly all its names.
    pub(super) fn is_near_copy_of(&self, other: &Case) -> bool {
        self.similarity(other) >= 0.9
            && other.assertions_missing_from(self).is_empty()
            && other.suite.values(other.unit.body.clone()).all(|value| self.has_word(value))
            && other.calls().all(|call| self.has_word(call))
    }

    /// The names of the functions that it calls outside its assertions, without those that only log.
    pub(super) fn calls(&self) -> impl Iterator<Item = &'a str> {
        let source = &self.suite.source;
        let is_idle = |name: &str| {
            let name = name.to_ascii_lowercase();
            IDLE_CALLS.iter().any(|idle| {
                name.strip_prefix(idle)
                    .is_some_and(|rest| matches!(rest, "" | "f" | "ln" | "ing" | "line"))
            })
        };
        let assertions = &self.unit.assertions;
        let is_in_assertion = move |at: usize| {
            let next = assertions.partition_point(|assertion| assertion.span.end <= at);
            assertions.get(next).is_some_and(|assertion| {
                assertion.span.contains(&at) && assertion.strength != Strength::Guard
            })
        };
        let calls = self.unit.body.clone().filter(move |&at| {
            source.is_name(at) && source.text(at + 1) == "(" && !is_in_assertion(at)
        });
        calls.map(|at| source.text(at)).filter(move |name| !is_idle(name))
    }

    /// Whether the same assertion comes before or after this one, with no call between the two.
    pub(super) fn repeats(&self, assertion: &Assertion) -> bool {
        let all = &self.unit.assertions;
        let source = &self.suite.source;
        let texts = |assertion: &Assertion| {
            assertion.span.clone().filter_map(|at| source.tokens.get(at)).map(|token| token.text)
        };
        let index = all.partition_point(|other| other.span.start < assertion.span.start);
        let near = &all
            [index.saturating_sub(MAX_REPEAT_DISTANCE)..all.len().min(index + MAX_REPEAT_DISTANCE)];
        near.iter().any(|other| {
            let mut between =
                other.span.end.min(assertion.span.end)..other.span.start.max(assertion.span.start);
            let may_change_state = |at| {
                let is_in_assertion = near.iter().any(|assertion| assertion.span.contains(&at));
                source.text(at) == "("
                    || !is_in_assertion
                        && !matches!(source.text(at), ";" | "self" | "$this" | "." | "-" | ">")
            };
            other.span != assertion.span
                && texts(other).eq(texts(assertion))
                && !between.any(may_change_state)
        })
    }

    /// The functions whose results it asserts, or all that it calls if its assertions call none.
    pub(super) fn tested_calls(&self) -> HashSet<&'a str> {
        let source = &self.suite.source;
        let is_called = |token: &&Token| source.text(self.suite.span_of(token).end) == "(";
        let operands =
            self.unit.assertions.iter().flat_map(|assertion| operands(source, assertion));
        let calls: HashSet<_> = operands.filter(is_called).map(|token| token.text).collect();
        if calls.is_empty() { self.calls().collect() } else { calls }
    }

    /// The strings, numbers and booleans that these assertions check.
    pub(super) fn values_of(&self, assertions: &[&Assertion]) -> Vec<&'a str> {
        assertions.iter().flat_map(|assertion| self.suite.values(assertion.checked())).collect()
    }

    /// The share of their words that two cases have in common, from 0 to 1.
    pub(super) fn similarity(&self, other: &Case) -> f64 {
        let shared = self.words.intersection(&other.words).count();
        2.0 * shared as f64 / (self.words.len() + other.words.len()).max(1) as f64
    }

    /// Returns the assertions of this case that can fail and that `other` does not have.
    pub(super) fn assertions_missing_from(&self, other: &Case) -> Vec<&'a Assertion> {
        let mut missing = Vec::new();
        // In Python, the same tokens may be indented so that an assertion is not reached.
        let count = |case: &Case| case.unit.effective_assertions().count();
        if self.code == other.code && count(self) == count(other) {
            return missing;
        }
        let mut unmatched = HashMap::<String, usize>::new();
        for assertion in other.unit.effective_assertions() {
            *unmatched.entry(other.code_of(assertion)).or_default() += 1;
        }
        for assertion in self.unit.effective_assertions() {
            match unmatched.get_mut(&self.code_of(assertion)) {
                Some(count) if *count > 0 => *count -= 1,
                _ => missing.push(assertion),
            }
        }
        missing
    }
}
