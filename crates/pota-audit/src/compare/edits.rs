//! Finds what each edited assertion became, and whether it still checks the same.

use std::collections::HashSet;

use super::additions::Additions;
use super::case::Case;
use crate::assertion::{Assertion, Matcher, operands};
use crate::lexer::{Token, TokenKind};
use crate::suite::is_value;

/// Beyond this many assertions on a side, the rest stay without a partner.
const MAX_PAIRED: usize = 40;
const MIN_SIMILARITY: f64 = 0.4;
/// How many of an old assertion's names are looked for in the new one.
const MAX_NAMES: usize = 40;
/// One framework has these as operands, and another in the names of its matchers.
const OPERATOR_WORDS: [&str; 12] =
    ["in", "is", "None", "nil", "null", "true", "false", "True", "False", "len", "self", "err"];

/// One assertion, before and after.
pub(super) struct Edit<'a> {
    pub(super) old: &'a Assertion,
    pub(super) new: &'a Assertion,
}

/// Pairs the assertions that are most alike, in the order of the old ones.
pub(super) fn pair<'a>(
    (old, removed): (&Case, &[&'a Assertion]),
    (new, added): (&Case, &[&'a Assertion]),
) -> Vec<Edit<'a>> {
    let words = |case: &Case, assertions: &[&Assertion]| -> Vec<HashSet<String>> {
        let of = |assertion: &&Assertion| {
            operands(&case.suite.source, assertion).map(|token| token.text.to_owned()).collect()
        };
        assertions.iter().take(MAX_PAIRED).map(of).collect()
    };
    let (old_words, new_words) = (words(old, removed), words(new, added));
    let is_only_pair = removed.len() == 1 && added.len() == 1;
    let mut candidates = Vec::new();
    for (from, first) in old_words.iter().enumerate() {
        for (to, second) in new_words.iter().enumerate() {
            let shared = first.intersection(second).count();
            let similarity = 2.0 * shared as f64 / (first.len() + second.len()).max(1) as f64;
            if similarity >= MIN_SIMILARITY || is_only_pair {
                candidates.push((similarity, from, to));
            }
        }
    }
    candidates.sort_by(|(first, ..), (second, ..)| second.total_cmp(first));
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (_, from, to) in candidates {
        if pairs.iter().all(|pair| pair.0 != from && pair.1 != to) {
            pairs.push((from, to));
        }
    }
    pairs.sort_unstable();
    pairs.into_iter().map(|(from, to)| Edit { old: removed[from], new: added[to] }).collect()
}

impl Edit<'_> {
    /// Whether it accepts more than before, as a range does in place of a value.
    pub(super) fn is_loosened(&self, old: &Case, new: &Case) -> bool {
        let before = Matcher::of(&old.suite.source, self.old);
        Matcher::of(&new.suite.source, self.new).accepts_more_than(&before)
    }

    /// Whether it is the same code with other values, or with a sign or a negation.
    pub(super) fn changes_values(&self, old: &Case, new: &Case, additions: &Additions) -> bool {
        let differences = old.suite.differences(self.old.checked(), new.suite, self.new.checked());
        if differences
            .is_some_and(|pairs| pairs.iter().any(|(old, new)| is_new_value(old, new, additions)))
        {
            return true;
        }
        let texts = |case: &Case, assertion| -> Vec<String> {
            operands(&case.suite.source, assertion).map(|token| token.text.to_owned()).collect()
        };
        texts(old, self.old) == texts(new, self.new)
            && Matcher::of(&new.suite.source, self.new)
                .is_opposite_of(&Matcher::of(&old.suite.source, self.old))
    }

    /// Whether it is the old code with a number or a call put in, such as a tolerance or `round`.
    pub(super) fn adjusts_operands(&self, old: &Case, new: &Case) -> bool {
        let source = &new.suite.source;
        let mut old_tokens = old.suite.source.significant(self.old.checked()).peekable();
        let mut is_adjusted = false;
        for token in source.significant(self.new.checked()) {
            if old_tokens.next_if(|old| old.text == token.text).is_none() {
                let is_number = token.text.starts_with(|first: char| first.is_ascii_digit());
                is_adjusted |= is_number
                    || token.kind == TokenKind::Name
                        && source.text(new.suite.span_of(token).end) == "(";
            }
        }
        is_adjusted && old_tokens.next().is_none()
    }

    /// Whether it no longer has a call, a type, a constant or a member that it had, or has only
    /// some of its operands.
    pub(super) fn changes_names(&self, old: &Case, new: &Case) -> bool {
        let (before, after) = (&old.suite.source, &new.suite.source);
        // A call may become a part of the matcher's name, as `contains` does in `assertContains`.
        let new_code = new.code_of(self.new).to_lowercase();
        let is_kept = |name: &str| {
            new_code.split(' ').any(|word| word == name || name.len() > 3 && word.contains(name))
        };
        let old_operands: HashSet<_> = operands(before, self.old).map(|token| token.text).collect();
        let has_new_operand =
            operands(after, self.new).any(|token| !old_operands.contains(token.text));
        let names = operands(before, self.old).filter(|token| token.kind == TokenKind::Name);
        let mut lost = names
            .filter(|token| !OPERATOR_WORDS.contains(&token.text))
            .take(MAX_NAMES)
            .filter(|token| !is_kept(&token.text.to_lowercase()));
        lost.any(|token| {
            let at = old.suite.span_of(token).start;
            // A local variable may be renamed, and a part of an assertion may move into one.
            let is_local = before.previous(at) != "."
                && before.text(at + 1) != "("
                && token.text.starts_with(char::is_lowercase);
            let is_declared_here = self
                .old
                .span
                .clone()
                .take(8)
                .any(|at| before.text(at) == token.text && before.text(at + 1) == ":");
            !has_new_operand && !is_declared_here || !is_local && !new.has_word(token.text)
        })
    }
}

/// Whether a value became another one. It did not if it only moved into a constant or a table.
pub(super) fn is_new_value(old: &Token, new: &Token, additions: &Additions) -> bool {
    is_value(old) && (is_value(new) || !additions.has_word(old.text))
}
