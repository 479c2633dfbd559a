//! Finds the assertions in a piece of code, and judges whether each could ever fail.

mod conditions;
mod dead_code;
mod frameworks;
mod guard;
mod matcher;
mod recognise;
mod swallowing;
mod tautology;

use std::ops::Range;

use crate::language::Language;
use crate::lexer::{Source, Token, TokenKind};
pub(crate) use conditions::is_conditional;
pub(crate) use guard::guarded_call;
pub(crate) use matcher::Matcher;

/// Matchers that accept nearly anything.
const LOOSE_MATCHERS: [&str; 10] = [
    "toBeDefined",
    "toBeTruthy",
    "assertNotNull",
    "assertIsNotNone",
    "XCTAssertNotNil",
    "isNotNull",
    "NotNil",
    "shouldNotBeNull",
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
    /// How many branches and early exits can keep it from being reached.
    pub(crate) conditions: usize,
    /// Where what it checks ends. In Go, the message of its failure comes after that.
    checked_end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Exact,
    /// It only stops a Go test whose set-up returned an error.
    Guard,
    /// It accepts nearly any value.
    Loose,
    /// It is always true, is never reached, or its failure is swallowed.
    Vacuous,
}

impl Assertion {
    pub(crate) fn can_fail(&self) -> bool {
        self.strength != Strength::Vacuous
    }

    /// The tokens that say what it checks.
    pub(crate) fn checked(&self) -> Range<usize> {
        self.span.start..self.checked_end
    }
}

impl Matcher {
    pub(crate) fn of(source: &Source, assertion: &Assertion) -> Self {
        Self::read(source, assertion.checked())
    }
}

/// The names and values that an assertion checks, without the names of its framework.
pub(crate) fn operands<'a, 'b>(
    source: &'b Source<'a>,
    assertion: &Assertion,
) -> impl Iterator<Item = &'b Token<'a>> {
    let span = assertion.checked();
    let is_call = matches!(source.text(span.start + 1), "(" | "." | "!")
        && source.text(span.end - 1) == ")"
        && source.text(span.start) != "if";
    let level = source.tokens[span.start].parent;
    source.significant(span.start + 1..span.end).filter(move |token| {
        token.kind != TokenKind::Punctuation
            && !matches!(token.text, "t" | "not")
            && !(is_call && token.parent == level)
    })
}

pub(crate) fn find_all(source: &Source, body: Range<usize>) -> Vec<Assertion> {
    let dead_code = dead_code::find_all(source, body.clone());
    let optional_code = conditions::optional_code(source, body.clone());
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
        let is_go_condition = source.language == Language::Go && span.start < at;
        let block = source.tokens[at].parent.filter(|&open| is_go_condition && open > span.start);
        let checked_end = block.unwrap_or(span.end).max(span.start + 1).min(source.tokens.len());
        // The `if` of a Go assertion is a part of it, and no condition on it.
        let is_outer = |range: &&Range<usize>| {
            range.contains(&at)
                && !(is_go_condition
                    && range.start == span.start
                    && range.end == source.end_of(checked_end))
        };
        let conditions = optional_code.iter().filter(is_outer).count()
            + usize::from(conditions::follows_condition(source, span.start));
        let is_dead = dead_code.iter().any(|range| range.contains(&at));
        let strength = if is_dead || tautology::is_tautology(source, at, &span) {
            Strength::Vacuous
        } else if guard::is_guard(source, at, span.start..checked_end) {
            Strength::Guard
        } else if is_loose(source, &span) {
            Strength::Loose
        } else {
            Strength::Exact
        };
        let next = span.end.max(at + 1);
        found.push(Assertion {
            line: source.tokens[at].line,
            span,
            strength,
            conditions,
            checked_end,
        });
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
        // A wildcard that stands for a part of the value leaves the rest exact.
        || words.ends_with(&["(", "expect", ".", "anything", "(", ")", ")"])
        || words.last() == Some(&"ANY")
}
