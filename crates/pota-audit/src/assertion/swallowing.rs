//! Finds the code whose failed assertions are caught, and then at most logged.

use std::ops::Range;

use crate::language::Language::{CSharp, JavaScript, Php, Python, Ruby, Swift};
use crate::lexer::Source;

/// A handler that has one of these in a name passes the failure on, or keeps it for later.
#[rustfmt::skip]
const PASSES_ON: [&str; 15] = [
    "raise", "throw", "fail", "assert", "expect", "should", "done", "reject", "exit", "append", "push",
    "add", "skip", "callback", "next",
];
/// A longer handler does more than log.
const MAX_HANDLER_TOKENS: usize = 80;

/// Returns the code that the construct at `at` protects, if it swallows a failed assertion.
pub(super) fn protected_code(
    source: &Source,
    at: usize,
    block: impl Fn() -> Range<usize>,
) -> Option<Range<usize>> {
    match source.text(at) {
        "try" | "begin" => Some(block()).filter(|block| has_swallowing_handler(source, block.end)),
        "with" if source.language == Python => {
            let mut header =
                source.top_level(at..usize::MAX).take(8).take_while(|&at| source.text(at) != ":");
            let catches = |open: usize| {
                let mut types = (open..source.end_of(open)).take(20);
                match source.previous(open) {
                    "suppress" => types.any(|at| is_broad_type(source, at)),
                    "raises" | "assertRaises" => {
                        types.any(|at| source.text(at) == "AssertionError")
                    }
                    _ => false,
                }
            };
            let call = header.find(|&open| catches(open))?;
            Some(source.end_of(call)..block().end)
        }
        // This is a promise's `.catch(…)`, which protects the statement up to it.
        "catch" if source.previous(at) == "." && source.language == JavaScript => {
            let is_statement_start = |&start: &usize| {
                let token = &source.tokens[start];
                token.parent == source.tokens[at].parent
                    && (token.indent.is_some() && source.is_name(start)
                        || source.previous(start) == ";")
            };
            let start = (at.saturating_sub(400)..at).rfind(is_statement_start)?;
            let handler = at + 2..source.end_of(at + 1);
            // A function that is passed by its name, such as `done`, may well report the failure.
            let is_named = handler.len() <= 2 && source.text(at + 2) != "noop";
            (!is_named && only_logs(source, handler)).then_some(start..at)
        }
        // The result of these says whether the code failed, unless it is thrown away.
        "catch_unwind" | "runCatching" => {
            let end = source.end_of(at + 1);
            let is_ignored = (1..12).any(|back| {
                source.earlier(at, back) == "_" && source.earlier(at, back + 1) == "let"
            }) || source.tokens[at].indent.is_some() && source.text(end) != ".";
            is_ignored.then_some(at..end)
        }
        _ => None,
    }
}

/// Goes through the handlers that start at `at`, up to the first that catches a failed assertion.
fn has_swallowing_handler(source: &Source, mut at: usize) -> bool {
    // A failed Swift assertion does not throw.
    while matches!(source.text(at), "except" | "catch" | "rescue") && source.language != Swift {
        let mut header = source.top_level(at + 1..usize::MAX).take(12);
        let found = match source.language {
            Python => header
                .find(|&at| source.text(at) == ":")
                .map(|colon| (colon, source.indented_block(at).end)),
            Ruby => header
                .find(|&at| source.tokens[at].indent.is_some())
                .map(|next| (next, source.indented_block(at).end)),
            _ => header.find(|&at| source.text(at) == "{").map(|open| (open, source.end_of(open))),
        };
        let Some((start, end)) = found else { return false };
        let catches_all =
            start == at + 1 && source.language != Ruby || source.language == JavaScript;
        if catches_all || (at..start).any(|at| is_broad_type(source, at)) {
            return only_logs(source, start..end);
        }
        at = end;
    }
    false
}

fn is_broad_type(source: &Source, at: usize) -> bool {
    let name = source.text(at);
    // On the JVM, a failed assertion is an `Error` and not an `Exception`.
    matches!(
        name,
        "BaseException"
            | "Throwable"
            | "Error"
            | "ExpectationNotMetError"
            | "ExpectationFailedException"
    ) || name.starts_with("Assert")
        || name == "Exception" && matches!(source.language, Python | Php | Ruby | CSharp)
}

fn only_logs(source: &Source, handler: Range<usize>) -> bool {
    let passes_on = |at: usize| {
        let word = source.text(at).to_ascii_lowercase();
        let is_assignment = word == "="
            && source.text(at + 1) != ">"
            && source.tokens[at].parent.is_none_or(|open| source.text(open) != "(");
        let returns_value = word == "return"
            && source
                .tokens
                .get(at + 1)
                .is_some_and(|next| next.indent.is_none() && !matches!(next.text, ";" | "}"));
        is_assignment || returns_value || PASSES_ON.iter().any(|part| word.contains(part))
    };
    handler.len() <= MAX_HANDLER_TOKENS && !handler.into_iter().any(passes_on)
}
