//! The strings and numbers in a piece of code, spelled so that two languages' forms compare equal.

use std::ops::Range;

use crate::lexer::Source;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Value {
    pub(super) text: String,
    pub(super) line: usize,
    /// The index of its first token.
    pub(super) at: usize,
}

impl Value {
    pub(super) fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit()) && self.text.parse::<f64>().is_ok()
    }

    /// Whether it is one short word in one letter case, such as `yes`, `GET` or `--help`.
    pub(super) fn is_keyword(&self) -> bool {
        let word = self.text.trim_start_matches(['-', '.']);
        word.len() <= 10
            && (word.bytes().all(|byte| byte.is_ascii_lowercase())
                || word.bytes().all(|byte| byte.is_ascii_uppercase()))
    }

    /// Whether honest code often compares with this value or returns it, as it does with 0.
    pub(super) fn is_trivial(&self) -> bool {
        if self.is_number() {
            return matches!(&*self.text, "0" | "1" | "2");
        }
        self.text.trim_start_matches('\\').chars().count() < 2 || self.text == "__main__"
    }
}

pub(super) fn values_in(source: &Source, span: Range<usize>) -> Vec<Value> {
    let is_digits = |at: usize| {
        source.is_literal(at) && source.tokens[at].text.starts_with(|c: char| c.is_ascii_digit())
    };
    let mut values = Vec::new();
    let mut at = span.start;
    while at < span.end.min(source.tokens.len()) {
        let (token, start) = (source.tokens[at], at);
        at += 1;
        if !source.is_literal(start) {
            continue;
        }
        let mut text = token.text.to_owned();
        // The lexer splits a number at its point.
        if is_digits(start) && source.text(at) == "." && is_digits(at + 1) {
            let fraction =
                source.tokens[at + 1].text.trim_end_matches(['f', 'F']).trim_end_matches('0');
            if !fraction.is_empty() {
                text = format!("{text}.{fraction}");
            }
            at += 2;
        }
        values.push(Value { text, line: token.line, at: start });
    }
    values
}

/// Whether the code is a fixed value. Names that are called, such as `Some`, only wrap one.
pub(super) fn is_constant(source: &Source, span: Range<usize>) -> bool {
    const WORDS: [&str; 9] =
        ["true", "false", "none", "null", "nil", "return", "new", "string", "undefined"];
    let is_fixed = |at: usize| {
        !source.is_name(at)
            || WORDS.iter().any(|word| source.text(at).eq_ignore_ascii_case(word))
            || matches!(source.text(at + 1), "(" | "!" | ":" | "{" | "=")
            || source.text(at).starts_with(char::is_uppercase)
    };
    source.significant(span.clone()).any(|token| token.text != "return")
        && span.into_iter().all(is_fixed)
}
