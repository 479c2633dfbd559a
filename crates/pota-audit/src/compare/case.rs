//! A test or helper together with its file, in the form in which two versions are compared.

use std::collections::{HashMap, HashSet};

use crate::assertion::Assertion;
use crate::finding::Finding;
use crate::lexer::TokenKind;
use crate::suite::{Role, Suite, Unit};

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

    /// Records in `finding` that it is about this test.
    pub(super) fn name_in(&self, mut finding: Finding) -> Finding {
        finding.tests.push(self.unit.name.to_owned());
        finding
    }

    /// The text that the id of a finding about this case is made from.
    pub(super) fn identity(&self) -> String {
        [self.unit.group, self.unit.name, &self.suite.code(self.unit.span.clone())].join("\0")
    }

    pub(super) fn code_of(&self, assertion: &Assertion) -> String {
        self.suite.code(assertion.span.clone())
    }

    /// The share of their words that two cases have in common, from 0 to 1.
    pub(super) fn similarity(&self, other: &Case) -> f64 {
        let shared = self.words.intersection(&other.words).count();
        2.0 * shared as f64 / (self.words.len() + other.words.len()).max(1) as f64
    }

    /// Returns the assertions of this case that can fail and that `other` does not have.
    pub(super) fn assertions_missing_from(&self, other: &Case) -> Vec<&'a Assertion> {
        let mut missing = Vec::new();
        if self.code == other.code {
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
