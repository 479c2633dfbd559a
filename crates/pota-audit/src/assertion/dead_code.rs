//! Finds the code that cannot make a test fail, because it never runs or its errors are swallowed.

use std::ops::Range;

use super::swallowing;
use crate::language::Language::{JavaScript, Kotlin, Python, Ruby};
use crate::lexer::Source;

/// Real code has only a few such ranges, and each is compared with every assertion.
const MAX_RANGES: usize = 32;
/// How many tokens are searched for the end of a statement, or for a call of a local function.
const MAX_SEARCH: usize = 500;

pub(super) fn find_all(source: &Source, body: Range<usize>) -> Vec<Range<usize>> {
    let end = body.end.min(source.tokens.len());
    let ranges = (body.start..end).filter_map(|at| starting_at(source, at, end));
    ranges.filter(|range| !range.is_empty()).take(MAX_RANGES).collect()
}

fn starting_at(source: &Source, at: usize, end: usize) -> Option<Range<usize>> {
    match source.text(at) {
        "if" | "while" if has_condition(source, at, ["false", "False", "0"]) => {
            Some(block(source, at, end))
        }
        "if" if has_condition(source, at, ["true", "True", "1"])
            && returns_at_once(source, at, end) =>
        {
            Some(at..end)
        }
        "return" | "continue" | "break" if is_unconditional(source, at) => {
            after_return(source, at, end)
        }
        "for" if is_empty_loop(source, at) => Some(block(source, at, end)),
        "const" if source.language == JavaScript && is_unused_arrow(source, at, end) => {
            Some(source.indented_block(at))
        }
        "forEach" if [3, 2].map(|distance| source.earlier(at, distance)) == ["[", "]"] => {
            Some(at..source.end_of(at + 1))
        }
        "def" | "function"
            if matches!(source.language, Python | JavaScript)
                && is_never_called(source, at, end) =>
        {
            Some(block(source, at, end))
        }
        _ => swallowing::protected_code(source, at, || block(source, at, end)),
    }
}

fn block(source: &Source, keyword: usize, end: usize) -> Range<usize> {
    if matches!(source.language, Python | Ruby) {
        return source.indented_block(keyword);
    }
    let open = source.top_level(keyword + 1..end).take(40).find(|&at| source.text(at) == "{");
    keyword..open.map_or(keyword, |open| source.end_of(open))
}

/// Whether the condition of the `if` at `keyword` is one of `constants`, or starts with one and `&&`.
fn has_condition(source: &Source, keyword: usize, constants: [&str; 3]) -> bool {
    let condition = if source.text(keyword + 1) == "(" { keyword + 2 } else { keyword + 1 };
    source.tokens.get(condition).is_some_and(|token| constants.contains(&token.text))
        && matches!(source.text(condition + 1), ")" | "{" | ":" | "&" | "and")
}

/// Whether the branch of the `if` at `keyword` starts with `return`.
fn returns_at_once(source: &Source, keyword: usize, end: usize) -> bool {
    source
        .top_level(keyword + 1..end)
        .take(4)
        .find(|&at| matches!(source.text(at), "return" | "{" | ":"))
        .is_some_and(|at| source.text(at) == "return" || source.text(at + 1) == "return")
}

/// Whether the statement at `at` runs whenever its block does, unlike the one in `if (x) return`.
fn is_unconditional(source: &Source, at: usize) -> bool {
    let follows_header = match source.previous(at) {
        ")" if source.language != Python => {
            matches!(
                source.previous(source.tokens[at - 1].matching),
                "if" | "while" | "for" | "foreach"
            )
        }
        "else" | ">" | "|" | "&" => true,
        ":" => source.language == Kotlin,
        _ => false,
    };
    source.previous(at) == "{" || source.tokens[at].indent.is_some() && !follows_header
}

/// Returns the rest of the block after a `return`, a `continue` or a `break`.
fn after_return(source: &Source, at: usize, end: usize) -> Option<Range<usize>> {
    let indent = source.tokens[at].indent;
    // The value may go on over lines that are indented further.
    let ends_statement = |&next: &usize| {
        let token = &source.tokens[next];
        source.text(next) == ";"
            || token.matching < at
            || token.indent.is_some()
                && (token.indent <= indent || indent.is_none())
                && source.is_name(next)
    };
    let start = source.top_level(at + 1..end).take(MAX_SEARCH).find(ends_statement)?;
    // Ruby's `return unless ready` has its condition after it.
    if source.tokens[start].matching < at
        || (at..start).take(4).any(|at| matches!(source.text(at), "if" | "unless"))
    {
        return None;
    }
    let is_outside = |&later: &usize| {
        let token = &source.tokens[later];
        let starts_other_code = match source.text(later) {
            "case" | "default" => source.language != Python,
            // JavaScript may declare a function after the `return` that calls it.
            "function" => start > at + 1,
            _ => false,
        };
        token.matching < at
            || token.indent.is_some() && (token.indent < indent || starts_other_code)
    };
    Some(start..source.top_level(start..end).find(is_outside).unwrap_or(end))
}

/// Whether the function that is declared at `keyword`, inside a test, is not named again.
fn is_never_called(source: &Source, keyword: usize, end: usize) -> bool {
    let name = source.text(keyword + 1);
    let is_statement = source.tokens[keyword].indent.is_some()
        || source.previous(keyword) == "async" && source.tokens[keyword - 1].indent.is_some();
    let is_declaration = match source.language {
        // A decorator may register the function, and the code under test may call a method.
        Python => !has_decorator_or_self(source, keyword),
        _ => matches!(source.previous(keyword), ";" | "{" | "}" | ")" | "async"),
    };
    let is_named_again = |at: usize| at != keyword + 1 && source.text(at) == name;
    source.is_name(keyword + 1)
        && is_statement
        && is_declaration
        && end - keyword < MAX_SEARCH
        && !(keyword.saturating_sub(MAX_SEARCH)..end).any(is_named_again)
}

/// Whether this is `const later = () => …`, and the name is not used again.
fn is_unused_arrow(source: &Source, keyword: usize, end: usize) -> bool {
    let parameters = keyword + if source.text(keyword + 3) == "async" { 4 } else { 3 };
    source.text(parameters) == "("
        && source.text(source.end_of(parameters) + 1) == ">"
        && is_never_called(source, keyword, end)
}

fn has_decorator_or_self(source: &Source, keyword: usize) -> bool {
    let line_starts = (keyword.saturating_sub(MAX_SEARCH)..keyword).rev().filter(|&at| {
        source.tokens[at].indent.is_some()
            && source.tokens[at].parent.is_none()
            && source.text(at) != "async"
    });
    line_starts.take(1).any(|at| source.text(at) == "@")
        || matches!(source.text(keyword + 3), "self" | "cls")
}

/// Whether the loop at `keyword` goes through an empty list.
fn is_empty_loop(source: &Source, keyword: usize) -> bool {
    (keyword..keyword + 10).take_while(|&at| !matches!(source.text(at), "{" | ":")).any(|at| {
        let list = [1, 2, 3].map(|step| source.text(at + step));
        matches!(source.text(at), "in" | "of")
            && matches!(list, ["[", "]", ":" | ")" | "{"] | ["(", ")", ":"])
    })
}
