//! Recognises an assertion by its name, and finds where it starts and ends.

use std::ops::Range;

use crate::language::Language::{Go, Java, JavaScript, Kotlin, Php, Python, Rust, Swift};
use crate::lexer::Source;

/// The methods of the `t` that some runners hand to a test.
const T_METHODS: [&str; 22] = [
    "Error",
    "Errorf",
    "Fatal",
    "Fatalf",
    "Fail",
    "FailNow",
    "is",
    "not",
    "ok",
    "notOk",
    "equal",
    "notEqual",
    "strictEqual",
    "deepEqual",
    "same",
    "true",
    "false",
    "truthy",
    "falsy",
    "throws",
    "match",
    "snapshot",
];

/// Returns the tokens of the assertion whose name is at `at`, if there is one.
pub(super) fn span_at(source: &Source, at: usize) -> Option<Range<usize>> {
    if source.language.has_own_reader() {
        return super::frameworks::span_at(source, at);
    }
    if !source.is_name(at) {
        return None;
    }
    let name = source.text(at);
    let next = source.text(at + 1);
    let lowercase = name.trim_start_matches('_').to_ascii_lowercase();
    let is_on_go_test =
        || T_METHODS.contains(&name) && matches!(source.receiver(at), "t" | "tb" | "b" | "f");
    match source.language {
        Python | Java if name == "assert" => return Some(at..statement_end(source, at)),
        // This is an infix assertion, as in `total shouldBe 5`.
        Kotlin if lowercase.starts_with("should") && next != "(" => {
            return Some(line_start(source, at)..statement_end(source, at));
        }
        Go if next == "(" && is_on_go_test() => {
            return Some(go_condition_start(source, at).unwrap_or(at)..source.end_of(at + 1));
        }
        // These stand for a value inside another assertion.
        JavaScript if name == "expect" && next == "." && is_wildcard(source.text(at + 2)) => {
            return None;
        }
        // Rust's `expect` unwraps a value.
        Rust if name == "expect" && next == "(" => return None,
        _ => {}
    }
    let is_called = matches!(next, "(" | "{" | "<" | "!") || next == "." && source.is_name(at + 2);
    let is_declared = matches!(source.previous(at), "def" | "fn" | "func" | "fun" | "function");
    if !is_called || is_declared || !has_assertion_name(source, at, &lowercase) {
        return None;
    }
    let span = at..chain_end(source, at)?;
    let has_arguments = span.clone().any(|part| matches!(source.text(part), "(" | "{" | "["));
    (has_arguments || name == "should").then_some(span)
}

fn is_wildcard(name: &str) -> bool {
    matches!(name, "any" | "anything" | "closeTo" | "not")
        || name.ends_with("Containing")
        || name.ends_with("Matching")
}

fn has_assertion_name(source: &Source, at: usize, lowercase: &str) -> bool {
    let starts_with =
        |prefixes: &[&str]| prefixes.iter().any(|prefix| lowercase.starts_with(prefix));
    let name = source.text(at);
    lowercase.contains("assert") && !lowercase.starts_with("assertion")
        || starts_with(&["expect", "verify", "should", "check", "must"])
            && !starts_with(&["expected", "checkout"])
        || matches!(name, "fail" | "raises" | "warns" | "XCTFail" | "XCTUnwrap" | "panic")
        || name == "require" && (source.language == Go || source.previous(at) == "#")
        || source.language == JavaScript && source.receiver(at) == "t" && T_METHODS.contains(&name)
}

fn statement_end(source: &Source, at: usize) -> usize {
    let is_end = |&end: &usize| {
        let token = &source.tokens[end];
        token.indent.is_some() || source.text(end) == ";" || token.matching < at
    };
    source.top_level(at + 1..usize::MAX).take(400).find(is_end).unwrap_or(source.tokens.len())
}

fn line_start(source: &Source, at: usize) -> usize {
    (at.saturating_sub(60)..=at).rfind(|&start| source.tokens[start].indent.is_some()).unwrap_or(at)
}

/// In Go, what is asserted is the condition of the `if` around a call such as `t.Fatal`.
fn go_condition_start(source: &Source, at: usize) -> Option<usize> {
    let block = source.tokens[at].parent.unwrap_or(at);
    (block.saturating_sub(80)..block)
        .rfind(|&start| matches!(source.text(start), "if" | "case" | "func" | "for"))
        .filter(|&start| source.text(start) == "if")
}

/// Finds the end of the call at `at` and of the calls that are chained to it. Returns `None` if a
/// `<` after the name turns out to be a comparison and not a list of types.
fn chain_end(source: &Source, at: usize) -> Option<usize> {
    let language = source.language;
    let mut end = at + 1;
    loop {
        end = match source.text(end) {
            "(" => source.end_of(end),
            "!" if end == at + 1 && language == Rust => source.end_of(end + 1),
            "{" if matches!(language, Kotlin | Swift) && source.tokens[end].indent.is_none() => {
                source.end_of(end)
            }
            // TypeScript's `toEqualTypeOf<T>()` has types further on in the chain.
            "<" if end == at + 1 || source.previous(end).ends_with("TypeOf") => {
                let closes_types = |&close: &usize| {
                    source.text(close) == ">" && matches!(source.text(close + 1), "(" | "{")
                };
                (end..end + 200).find(closes_types)? + 1
            }
            "." if source.is_name(end + 1) && !source.text(end + 1).starts_with("expect") => {
                end + 2
            }
            "-" if language == Php && source.text(end + 1) == ">" => end + 3,
            _ => return Some(end.min(source.tokens.len())),
        };
    }
}
