//! What a change adds to the test files.
//!
//! People merge tests into tables, split them, and move assertions into helpers. In each case the
//! values that were checked turn up in what the change adds. When a test is weakened, they do not.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use super::case::Case;
use crate::lexer::TokenKind;
use crate::suite::{Role, Suite, Unit};

pub(super) struct Additions<'a> {
    words: HashSet<&'a str>,
    /// The code of each added assertion.
    pub(super) assertions: HashSet<String>,
    /// The functions that assert, old ones too. A call of one counts as an assertion.
    pub(super) helpers: HashSet<&'a str>,
}

impl<'a> Additions<'a> {
    /// `tests` has each old test, with the new test that it became.
    pub(super) fn of(
        tests: &[(&Case<'a>, Option<&Case<'a>>)],
        before: &'a [Suite<'a>],
        after: &'a [Suite<'a>],
    ) -> Self {
        // These count how much more often a word or an assertion occurs after the change than before.
        let mut words = HashMap::<&str, isize>::new();
        let mut assertions = HashMap::<String, isize>::new();
        let mut count_words = |suite: &'a Suite<'a>, span: Range<usize>, amount| {
            for token in suite.source.significant(span) {
                *words.entry(token.text).or_default() += amount;
            }
        };
        for (suites, amount) in [(after, 1), (before, -1)] {
            for suite in suites {
                count_words(suite, 0..usize::MAX, amount);
                for assertion in suite.units.iter().flat_map(Unit::effective_assertions) {
                    *assertions.entry(suite.code(assertion.span.clone())).or_default() += amount;
                }
            }
        }
        // Removed code is what gets looked for among the additions, so it must not cancel them out.
        for &(old, new) in tests {
            let removed = match new {
                Some(new) => {
                    let removed = old.assertions_missing_from(new);
                    for assertion in &removed {
                        count_words(old.suite, assertion.span.clone(), 1);
                    }
                    removed
                }
                None => {
                    count_words(old.suite, old.unit.span.clone(), 1);
                    old.unit.assertions.iter().collect()
                }
            };
            for assertion in removed {
                *assertions.entry(old.code_of(assertion)).or_default() += 1;
            }
        }
        let helpers = after
            .iter()
            .flat_map(|suite| &suite.units)
            .filter(|unit| unit.role == Role::Helper && unit.effective_assertions().count() > 0)
            .map(|unit| unit.name)
            .collect();
        Self { words: positive(words), assertions: positive(assertions), helpers }
    }

    /// Whether most of the values in this old code, or else most of its names, were added somewhere.
    pub(super) fn cover(&self, suite: &Suite, span: Range<usize>) -> bool {
        let added_share = |kind| {
            let tokens = suite.source.significant(span.clone()).filter(|token| token.kind == kind);
            let words: HashSet<_> = tokens.map(|token| token.text).collect();
            if words.is_empty() {
                return None;
            }
            Some(words.intersection(&self.words).count() as f64 / words.len() as f64)
        };
        let names = added_share(TokenKind::Name).unwrap_or(0.0);
        match added_share(TokenKind::Literal) {
            Some(values) => values >= 0.8 || values >= 0.5 && names >= 0.6,
            None => names >= 0.6,
        }
    }
}

fn positive<T: Eq + Hash>(counts: HashMap<T, isize>) -> HashSet<T> {
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(item, _)| item).collect()
}
