//! Recognises an assertion that is true whatever the code under test does.

use std::ops::Range;

use crate::language::Language;
use crate::lexer::{Source, TokenKind};

/// `name` is the index of the assertion's name, and `span` has all its tokens.
pub(super) fn is_tautology(source: &Source, name: usize, span: &Range<usize>) -> bool {
    if span.clone().any(|at| is_or_true(source, at)) || is_incomplete(source, name, span) {
        return true;
    }
    let always_fails =
        source.text(name).to_ascii_lowercase().contains("fail") || source.text(name) == "panic";
    let is_go_condition = source.language == Language::Go && span.start < name;
    // The literals that a helper is called with are its input, so only a matcher is judged.
    if always_fails || is_go_condition || !span.clone().any(|at| is_matcher(source, at)) {
        return false;
    }
    match operands(source, name, span).as_slice() {
        // In `total.shouldBe(5)`, the other operand comes before the assertion.
        [_] if source.text(name).starts_with("should") => false,
        [only] => {
            let words = words(source, only);
            let is_false = matches!(words.as_slice(), ["false" | "False" | "0"]);
            !words.is_empty()
                && is_constant(source, only)
                && is_false == expects_false(source, span)
        }
        [first, second, rest @ ..] if are_identical(source, first, second) => {
            let has_call = first.clone().any(|at| source.text(at) == "(");
            // A project's own `assert_output_eq("a", "a")` runs its first operand.
            let is_own_helper = source.text(name).matches('_').count() > 1
                && !source.text(name).starts_with("debug");
            let may_differ =
                is_own_helper && source.is_literal(first.start) || has_call && !rest.is_empty();
            !(may_differ || is_negated(source, span) || words(source, first).is_empty())
        }
        // This is `assert(true, message)`, unless the two operands are compared.
        [first, _] => {
            let compares = span.clone().map(|at| source.text(at)).any(|word| {
                word.to_ascii_lowercase().contains("eq")
                    || matches!(word, "toBe" | "assertSame" | "=" | "is" | "shouldBe")
            });
            matches!(words(source, first).as_slice(), ["true" | "True"]) && !compares
        }
        _ => false,
    }
}

/// Whether this is `expect(x)` with no matcher, or Python's `assert (x, "why")`, which is a tuple.
fn is_incomplete(source: &Source, name: usize, span: &Range<usize>) -> bool {
    let end = source.end_of(name + 1);
    if source.text(name + 1) != "(" || span.end != end && span.end != end + 2 {
        return false;
    }
    match (source.language, source.text(name)) {
        (Language::Python, "assert") => {
            span.end == end && source.top_level(name + 2..end).any(|at| source.text(at) == ",")
        }
        (Language::JavaScript, "expect") => {
            let is_statement = source.tokens[name].indent.is_some()
                && !matches!(source.previous(name), "=" | ">" | "(" | "," | ".");
            let is_uncalled_matcher =
                source.text(end + 1).starts_with("to") && source.text(span.end) != "<";
            is_statement
                && (span.end == end && source.text(end) != "["
                    || span.end > end && is_uncalled_matcher)
        }
        _ => false,
    }
}

/// Whether this token is the `true` in `x || true` or in `True or x`.
fn is_or_true(source: &Source, at: usize) -> bool {
    let is_or = |at: usize| {
        source.text(at) == "or"
            || source.text(at) == "|" && (source.previous(at) == "|" || source.text(at + 1) == "|")
    };
    matches!(source.text(at), "true" | "True" | "TRUE")
        && (at > 0 && is_or(at - 1) || is_or(at + 1))
}

/// Whether this token names an assertion that checks a condition or compares two values.
fn is_matcher(source: &Source, at: usize) -> bool {
    const NAMES: [&str; 9] =
        ["assert", "xctassert", "ok", "is", "shouldbe", "tobe", "tobetruthy", "istrue", "equal"];
    const SUFFIXES: [&str; 7] = ["equal", "equals", "equalto", "_eq", "same", "true", "false"];
    if !source.is_name(at) {
        return false;
    }
    let name = source.text(at).to_ascii_lowercase();
    NAMES.contains(&name.as_str())
        || SUFFIXES.iter().any(|suffix| name.ends_with(suffix) && name != *suffix)
        || source.previous(at) == "#"
        || name == "true" && source.previous(at) == "."
}

fn expects_false(source: &Source, span: &Range<usize>) -> bool {
    span.clone().map(|at| source.text(at)).any(|name| name != "False" && name.ends_with("False"))
}

fn is_negated(source: &Source, span: &Range<usize>) -> bool {
    span.clone().any(|at| {
        source.text(at).to_ascii_lowercase().contains("not")
            || source.text(at) == "!" && source.text(at + 1) == "="
    })
}

fn is_constant(source: &Source, operand: &Range<usize>) -> bool {
    source.significant(operand.clone()).all(|token| {
        token.kind != TokenKind::Name
            || matches!(
                &*token.text.to_ascii_lowercase(),
                "true" | "false" | "null" | "nil" | "none"
            )
    })
}

fn are_identical(source: &Source, first: &Range<usize>, second: &Range<usize>) -> bool {
    let tokens = |operand: &Range<usize>| {
        operand.clone().filter_map(|at| source.tokens.get(at)).map(|token| (token.kind, token.text))
    };
    tokens(first).eq(tokens(second))
}

fn words<'a>(source: &Source<'a>, operand: &Range<usize>) -> Vec<&'a str> {
    source.significant(operand.clone()).map(|token| token.text).collect()
}

/// Returns what the assertion compares: the arguments of its calls, split at commas and at `==`.
fn operands(source: &Source, name: usize, span: &Range<usize>) -> Vec<Range<usize>> {
    let mut argument_lists = Vec::new();
    if matches!(source.language, Language::Python | Language::Java) && source.text(name) == "assert"
    {
        argument_lists.push(name + 1..span.end);
    } else if span.start < name {
        argument_lists.push(span.start..name);
        argument_lists.push(name + 1..span.end);
    } else {
        for open in source.top_level(name..span.end).filter(|&at| source.text(at) == "(") {
            argument_lists.push(open + 1..source.end_of(open) - 1);
        }
    }
    let is_separator = |&at: &usize| {
        matches!(source.text(at), "," | "is")
            || source.text(at) == "=" && (source.previous(at) == "=" || source.text(at + 1) == "=")
    };
    let mut operands = Vec::new();
    for list in argument_lists {
        let mut start = list.start;
        for end in source.top_level(list.clone()).filter(is_separator).chain([list.end]) {
            // Go's assertion libraries take the test's `t` as their first argument.
            let is_test_handle = end == start + 1 && source.text(start) == "t";
            if start < end && !is_test_handle {
                operands.push(start..end);
            }
            start = end + 1;
        }
    }
    operands
}
