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

    /// A part of it that any file has that holds it, however a number's digits are grouped.
    pub(super) fn search_text(&self) -> &str {
        let is_integer = self.text.bytes().all(|byte| byte.is_ascii_digit());
        if is_integer { &self.text[self.text.len().saturating_sub(3)..] } else { &self.text }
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
        let mut text = plain_number(token.text).unwrap_or_else(|| token.text.to_owned());
        // The lexer splits a number at its point.
        if is_digits(start) && source.text(at) == "." && is_digits(at + 1) {
            let fraction = plain_number(source.tokens[at + 1].text).unwrap_or_default();
            let fraction = fraction.trim_end_matches('0');
            if !fraction.is_empty() {
                text = format!("{text}.{fraction}");
            }
            at += 2;
        }
        values.push(Value { text, line: token.line, at: start });
    }
    values
}

/// Returns the digits of a number that is written as `1_000`, `1000L` or `1000u32`.
fn plain_number(text: &str) -> Option<String> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '_').unwrap_or(text.len());
    let kind = text[end..].trim_end_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase();
    let is_number = text.starts_with(|c: char| c.is_ascii_digit())
        && ["", "l", "ul", "u", "i", "f", "d", "m", "n", "usize"].contains(&&*kind);
    is_number.then(|| text[..end].replace('_', ""))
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
