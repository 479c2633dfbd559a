//! Recognises the assertions of Ruby, C#, C, C++ and shell tests.
//!
//! One that plainly cannot fail is not recognised, so it does not replace the one that it was.

use std::ops::Range;

use crate::language::Language;
use crate::lexer::Source;

/// How many tokens and bracketed groups of a statement are read.
const MAX_STATEMENT: usize = 200;

pub(super) fn span_at(source: &Source, at: usize) -> Option<Range<usize>> {
    match source.language {
        Language::Ruby => ruby(source, at),
        Language::Shell => shell(source, at),
        _ => call(source, at),
    }
}

fn call(source: &Source, at: usize) -> Option<Range<usize>> {
    const MACROS: [&str; 8] = [
        "EXPECT_",
        "REQUIRE",
        "CHECK",
        "FAIL",
        "ADD_FAILURE",
        "BOOST_CHECK",
        "BOOST_REQUIRE",
        "BOOST_TEST",
    ];
    const METHODS: [&str; 5] = ["should", "verify", "received", "check", "expect"];
    let name = source.text(at);
    let lowercase = name.to_ascii_lowercase();
    let is_assertion = lowercase.contains("assert")
        || MACROS.iter().any(|start| name.starts_with(start))
        || METHODS.iter().any(|start| lowercase.starts_with(start))
            && !lowercase.starts_with("expected");
    if !is_assertion || !matches!(source.text(at + 1), "(" | "." | "<") {
        return None;
    }
    let is_end = |&end: &usize| {
        matches!(source.text(end), ";" | "{" | ",") || source.tokens[end].matching < at
    };
    let end = source.top_level(at..usize::MAX).take(MAX_STATEMENT).find(is_end)?;
    // In `total.Should().Be(5)`, what is checked comes first.
    let start = if source.previous(at) == "." { line_start(source, at) } else { at };
    let is_always_true =
        matches!(name, "CHECK" | "REQUIRE") && source.text(at + 2) == "true" && end == at + 4
            || matches!(source.text(at + 2), "Pass" | "Ignore" | "Inconclusive" | "Skip");
    let is_called = (at..end).any(|at| source.text(at) == "(");
    (is_called && !is_always_true).then_some(start..end)
}

fn ruby(source: &Source, at: usize) -> Option<Range<usize>> {
    let name = source.text(at);
    let is_method = source.previous(at) == ".";
    let is_assertion = match is_method {
        true => {
            ["should", "must_", "wont_"].iter().any(|start| name.starts_with(start))
                || name == "expects"
        }
        false => {
            matches!(
                name,
                "expect"
                    | "is_expected"
                    | "expect_any_instance_of"
                    | "flunk"
                    | "should"
                    | "should_not"
            ) || ["assert", "refute", "expect_", "verify_"]
                .iter()
                .any(|start| name.starts_with(start))
        }
    };
    if !is_assertion || source.previous(at) == "def" || matches!(source.text(at + 1), "=" | ",") {
        return None;
    }
    let is_end = |&end: &usize| {
        let is_continued =
            matches!(source.previous(end), "," | "\\" | ".") || source.text(end) == ".";
        source.tokens[end].indent.is_some() && !is_continued
            || matches!(source.text(end), "do" | ";")
            || source.tokens[end].matching < at
    };
    let end = source.top_level(at + 1..usize::MAX).take(MAX_STATEMENT).find(is_end);
    let end = end.unwrap_or((at + MAX_STATEMENT).min(source.tokens.len()));
    let operands: Vec<_> = source.significant(at + 1..end).map(|token| token.text).collect();
    let is_always_true = match (name, operands.as_slice()) {
        ("assert" | "expect", ["true", ..]) | ("refute", ["false", ..]) => true,
        ("assert_equal", _) => operands[..operands.len() / 2] == operands[operands.len() / 2..],
        // Without a matcher, `expect` checks nothing.
        ("expect", _) => {
            source.text(end) != "do"
                && !operands.iter().any(|word| matches!(*word, "to" | "not_to" | "to_not"))
        }
        _ => operands.contains(&"rescue"),
    };
    let start = if is_method { line_start(source, at) } else { at };
    (!is_always_true).then_some(start..end)
}

fn shell(source: &Source, at: usize) -> Option<Range<usize>> {
    const HELPERS: [&str; 6] = ["assert", "refute", "expect", "check", "verify", "fail"];
    if source.tokens[at].indent.is_none() && source.previous(at) != "{"
        || source.previous(at) == "\\"
    {
        return None;
    }
    let is_end = |&end: &usize| {
        source.tokens[end].indent.is_some() && !matches!(source.previous(end), "\\" | "|" | "&")
    };
    let limit = (at + MAX_STATEMENT).min(source.tokens.len());
    let end = (at + 1..limit).find(is_end).unwrap_or(limit);
    let first = at + usize::from(source.text(at) == "!");
    let command = source.text(first);
    let is_declared = source.text(first + 1) == "="
        || source.text(first + 1) == "(" && source.text(first + 2) == ")";
    let is_operator = |at: usize, sign| source.text(at) == sign && source.previous(at) == sign;
    let joined_by = |sign| source.top_level(first..end).find(|&at| is_operator(at, sign));
    let has_word = |words: &[&str]| (first..end).any(|at| words.contains(&source.text(at)));
    let is_check = !is_declared
        && (matches!(command, "[" | "test" | "diff" | "cmp")
            || HELPERS.iter().any(|start| command.starts_with(start))
            || has_word(&["grep"])
                && source
                    .top_level(first..end)
                    .all(|at| !matches!(source.text(at), "=" | "if" | "run")));
    let is_assertion = match joined_by("|").map(|or| source.text(or + 1)) {
        Some("fail" | "die") => true,
        Some("true" | "[") => is_check,
        Some(_) => {
            is_check
                && has_word(&["exit", "return", "fail", "false"])
                && source.tokens[end - 1].text != "0"
        }
        // In `[ -d a ] && rm a`, the condition only chooses.
        None if is_check => {
            joined_by("&").is_none_or(|and| matches!(source.text(and + 1), "[" | "fail"))
        }
        None => command == "exit" && reports_failure(source, at),
    };
    is_assertion.then_some(at..end)
}

/// Whether the `exit` at `at` ends a test that failed, and not a script that was called wrongly.
fn reports_failure(source: &Source, at: usize) -> bool {
    let mut earlier = source.tokens[..at]
        .iter()
        .rev()
        .take_while(|token| token.line + 2 >= source.tokens[at].line);
    source.tokens.get(at + 1).is_some_and(|code| code.text == "1")
        && earlier.any(|token| {
            let text = token.text.to_ascii_lowercase();
            ["fail", "expected", "want"].iter().any(|word| text.contains(word))
        })
}

fn line_start(source: &Source, at: usize) -> usize {
    let mut earlier = at.saturating_sub(MAX_STATEMENT)..at;
    earlier
        .rfind(|&start| source.tokens[start].indent.is_some() && source.text(start) != ".")
        .unwrap_or(at)
}
