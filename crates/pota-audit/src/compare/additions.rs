//! What a change adds to the test files.
//!
//! People merge tests into tables, split them, and move assertions into helpers. In each case the
//! values that were checked turn up in what the change adds. When a test is weakened, they do not.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use super::case::Case;
use super::data::table_names;
use super::unused;
use crate::assertion;
use crate::lexer::TokenKind;
use crate::suite::{Role, Suite, Unit};

/// How much of some removed code turns up in the additions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coverage {
    Full,
    Partial,
    None,
}

pub(super) struct Additions<'a> {
    words: HashSet<&'a str>,
    /// The words that the tests that remain have fewer of.
    lost_words: HashSet<&'a str>,
    /// The code of each added assertion.
    pub(super) assertions: HashSet<String>,
    /// The functions that assert, old ones too. A call of one counts as an assertion.
    helpers: HashSet<&'a str>,
    /// The code of the new functions that assert and that nothing calls. They add nothing.
    unused: HashSet<String>,
    /// The names that each file loops over, before or after.
    tables: HashMap<&'a str, HashSet<&'a str>>,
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
                count_words(suite, suite.test_code(), amount);
                for assertion in suite.units.iter().flat_map(Unit::effective_assertions) {
                    *assertions.entry(suite.code(assertion.span.clone())).or_default() += amount;
                }
            }
        }
        let mut unused = HashSet::new();
        for (suite, body) in unused::functions(before, after) {
            count_words(suite, body.clone(), -1);
            for assertion in assertion::find_all(&suite.source, body.clone()) {
                *assertions.entry(suite.code(assertion.span)).or_default() -= 1;
            }
            unused.insert(suite.code(body));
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
        let mut tables = HashMap::<_, HashSet<_>>::new();
        for suite in before.iter().chain(after) {
            tables.entry(suite.path).or_default().extend(table_names(&suite.source));
        }
        Self {
            lost_words: words
                .iter()
                .filter(|(_, count)| **count < 0)
                .map(|(word, _)| *word)
                .collect(),
            words: positive(words),
            assertions: positive(assertions),
            helpers,
            unused,
            tables,
        }
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// Whether this code is now that of a function that nothing calls.
    pub(super) fn is_left_unused(&self, code: &str) -> bool {
        self.unused.contains(code)
    }

    /// `path` is that of a test file of the change.
    pub(super) fn table_names(&self, path: &str) -> &HashSet<&'a str> {
        &self.tables[path]
    }

    /// Counts the calls of helpers that assert, and of functions that are handed the test's `t`.
    pub(super) fn helper_calls(&self, case: &Case) -> usize {
        let source = &case.suite.source;
        let is_helper_call = |&at: &usize| {
            let takes_t = source.text(at + 2) == "t" && matches!(source.text(at + 3), "," | ")");
            source.text(at + 1) == "(" && (takes_t || self.helpers.contains(source.text(at)))
        };
        case.unit.body.clone().filter(is_helper_call).count()
    }

    /// Says how many of the values in this old code, or else of its names, were added somewhere.
    pub(super) fn coverage(&self, suite: &Suite, span: Range<usize>) -> Coverage {
        let names = self.added_share(suite, span.clone(), TokenKind::Name).unwrap_or(0.0);
        match self.added_share(suite, span, TokenKind::Literal) {
            Some(1.0) => Coverage::Full,
            Some(values) if values >= 0.6 || values >= 0.3 && names >= 0.6 => Coverage::Partial,
            None if names >= 0.9 => Coverage::Full,
            None if names >= 0.6 => Coverage::Partial,
            _ => Coverage::None,
        }
    }

    /// Whether this row is now in the table of another test or file, or has become a test.
    pub(super) fn has_row(&self, suite: &Suite, row: Range<usize>) -> bool {
        let values = suite.source.significant(row).filter(|token| token.kind == TokenKind::Literal);
        let mut values = values.peekable();
        values.peek().is_some() && values.all(|token| !self.lost_words.contains(token.text))
    }

    fn added_share(&self, suite: &Suite, span: Range<usize>, kind: TokenKind) -> Option<f64> {
        let tokens = suite.source.significant(span).filter(|token| token.kind == kind);
        let words: HashSet<_> = tokens.map(|token| token.text).collect();
        let added = words.intersection(&self.words).count();
        (!words.is_empty()).then(|| added as f64 / words.len() as f64)
    }
}

fn positive<T: Eq + Hash>(counts: HashMap<T, isize>) -> HashSet<T> {
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(item, _)| item).collect()
}
