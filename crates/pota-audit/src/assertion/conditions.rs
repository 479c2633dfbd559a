//! Counts what has to hold for a piece of test code to be reached.

use std::ops::Range;

use crate::language::Language;
use crate::lexer::Source;

const BRANCHES: [&str; 5] = ["if", "elif", "else", "unless", "while"];
/// A function that is given to one of these runs later, when the test may have ended.
const DEFERRING_CALLS: [&str; 4] = ["setTimeout", "setImmediate", "nextTick", "queueMicrotask"];
/// Real tests have only a few of these, and each is compared with every assertion.
const MAX_RANGES: usize = 200;
const MAX_CONDITION_TOKENS: usize = 60;

/// Whether the token at `at` is in a branch, or in a function, that starts after `start`.
pub(crate) fn is_conditional(source: &Source, at: usize, start: usize) -> bool {
    let is_in_callback = start == 0 && source.tokens[at].parent.is_some();
    is_in_callback || branches(source, start..at + 1).any(|branch| branch.contains(&at))
}

/// Returns the stretches of `body` that may be passed over: its branches, and all that follows an
/// early exit inside a branch.
pub(super) fn optional_code(source: &Source, body: Range<usize>) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for branch in branches(source, body.clone()).take(MAX_RANGES) {
        let last_statement = branch
            .clone()
            .rev()
            .take(4)
            .map(|at| source.text(at))
            .find(|text| !matches!(*text, "}" | ";"));
        // A branch that fails the test before it leaves hides nothing.
        let fails = || {
            branch
                .clone()
                .take(MAX_CONDITION_TOKENS)
                .any(|at| super::recognise::span_at(source, at).is_some())
        };
        if matches!(last_statement, Some("return" | "continue" | "break" | "next")) && !fails() {
            let leaves_loops = last_statement == Some("return");
            // It starts in the branch, so that it is not taken for the `if` of a Go assertion.
            ranges.push(branch.end - 1..block_end(source, branch.start, leaves_loops, body.end));
        }
        ranges.push(branch);
    }
    let is_deferred = |&at: &usize| DEFERRING_CALLS.contains(&source.text(at));
    let deferred = body.clone().filter(is_deferred).map(|at| at..source.end_of(at + 1));
    // A goroutine may not get to run either.
    let is_goroutine = |&at: &usize| source.text(at) == "go" && source.text(at + 1) == "func";
    let goroutines = body.filter(is_goroutine).map(|at| at..source.end_of(source.end_of(at + 2)));
    ranges.extend(deferred.chain(goroutines).take(MAX_RANGES));
    ranges
}

/// Whether this call runs only if what comes before it holds, as in `strict && expect(…)`.
pub(super) fn follows_condition(source: &Source, start: usize) -> bool {
    source.language == Language::JavaScript && matches!(source.previous(start), "&" | "|" | "?")
}

/// Finds the end of the block that the statement at `start` is in, or of the one around its loops.
fn block_end(source: &Source, mut start: usize, leaves_loops: bool, end: usize) -> usize {
    let header_of = |open: usize| {
        (open.saturating_sub(MAX_CONDITION_TOKENS)..open)
            .rfind(|&at| source.tokens[at].indent.is_some())
    };
    while let Some(header) = source.tokens[start].parent.and_then(header_of)
        && leaves_loops
        && matches!(source.text(header), "for" | "while")
    {
        start = header;
    }
    let is_outside = |&at: &usize| {
        let token = &source.tokens[at];
        token.matching < start
            || token.indent.is_some() && token.indent < source.tokens[start].indent
    };
    source.top_level(start..end).find(is_outside).unwrap_or(end)
}

/// Each branch starts at its keyword.
fn branches(source: &Source, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    span.filter(|&at| BRANCHES.contains(&source.text(at))).filter_map(|at| branch(source, at))
}

fn branch(source: &Source, keyword: usize) -> Option<Range<usize>> {
    if matches!(source.language, Language::Python | Language::Ruby | Language::Shell) {
        return source.tokens[keyword].indent.map(|_| source.indented_block(keyword));
    }
    if source.text(keyword + 1) == "if" {
        return None;
    }
    let after_condition = source.end_of(keyword + 1);
    let has_no_braces = if source.text(keyword) == "else" {
        source.text(keyword + 1) != "{"
    } else {
        source.text(keyword + 1) == "("
            && !matches!(source.text(after_condition), "{" | "&" | "|" | ".")
            && !matches!(source.language, Language::Go | Language::Rust)
    };
    let mut rest = source.top_level(keyword + 1..usize::MAX).take(MAX_CONDITION_TOKENS);
    let end = if has_no_braces {
        rest.find(|&at| {
            at > after_condition
                && (source.text(at) == ";"
                    || source.tokens[at].indent.is_some()
                    || source.tokens[at].matching < keyword)
        })?
    } else {
        source.end_of(rest.find(|&at| source.text(at) == "{")?)
    };
    Some(keyword..end)
}
