//! Finds the assertions in a piece of code, and judges whether each could ever fail.

mod dead_code;
mod frameworks;
mod recognise;
mod tautology;

use std::ops::Range;

use crate::lexer::Source;

/// Matchers that accept nearly anything.
const LOOSE_MATCHERS: [&str; 12] = [
    "toBeDefined",
    "toBeTruthy",
    "assertNotNull",
    "assertIsNotNone",
    "XCTAssertNotNil",
    "isNotNull",
    "NotNil",
    "shouldNotBeNull",
    "anything",
    "ANY",
    "assertNotEmpty",
    "toBeTypeOf",
];
/// How many tokens of an assertion are searched for a block.
const MAX_BLOCK_SEARCH: usize = 300;

#[derive(Clone, Debug)]
pub(crate) struct Assertion {
    pub(crate) span: Range<usize>,
    pub(crate) line: usize,
    pub(crate) strength: Strength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Exact,
    /// It accepts nearly any value.
    Loose,
    /// It is always true, is never reached, or its failure is swallowed.
    Vacuous,
}

impl Assertion {
    pub(crate) fn can_fail(&self) -> bool {
        self.strength != Strength::Vacuous
    }
}

pub(crate) fn find_all(source: &Source, body: Range<usize>) -> Vec<Assertion> {
    let dead_code = dead_code::find_all(source, body.clone());
    let mut found = Vec::new();
    let mut at = body.start;
    while at < body.end.min(source.tokens.len()) {
        let Some(mut span) = recognise::span_at(source, at) else {
            at += 1;
            continue;
        };
        // Assertions inside the block of another one count by themselves.
        if let Some(open) = nested_block(source, at..span.end) {
            span.end = open;
        }
        let is_dead = dead_code.iter().any(|range| range.contains(&at));
        let strength = if is_dead || tautology::is_tautology(source, at, &span) {
            Strength::Vacuous
        } else if is_loose(source, &span) {
            Strength::Loose
        } else {
            Strength::Exact
        };
        let next = span.end.max(at + 1);
        found.push(Assertion { line: source.tokens[at].line, span, strength });
        at = next;
    }
    found
}

/// Finds the `{` of a trailing closure, or of any block that has assertions of its own.
fn nested_block(source: &Source, span: Range<usize>) -> Option<usize> {
    let open = span.clone().take(MAX_BLOCK_SEARCH).find(|&at| source.text(at) == "{")?;
    let mut inside = (open..span.end).take(MAX_BLOCK_SEARCH);
    let is_nested =
        source.previous(open) == ")" || inside.any(|at| recognise::span_at(source, at).is_some());
    is_nested.then_some(open)
}

fn is_loose(source: &Source, span: &Range<usize>) -> bool {
    let words: Vec<_> = span.clone().map(|at| source.text(at)).collect();
    words.iter().any(|word| LOOSE_MATCHERS.contains(word))
        || words.ends_with(&["is", "not", "None"])
}
