//! Recognises the checks that only stop a Go test whose set-up returned an error.

use std::ops::Range;

use crate::language::Language;
use crate::lexer::Source;

/// Returns the name of the function whose error a guard checks.
pub(crate) fn guarded_call<'a>(source: &Source<'a>, guard: Range<usize>) -> Option<&'a str> {
    let is_call = |&at: &usize| {
        source.is_name(at) && source.text(at + 1) == "(" && !is_error_check(source.text(at))
    };
    if let Some(call) = guard.clone().find(is_call) {
        return Some(source.text(call));
    }
    // Otherwise the call is the statement before.
    let last = guard.start.checked_sub(1).filter(|&last| source.text(last) == ")")?;
    Some(source.previous(source.tokens[last].matching))
}

fn is_error_check(name: &str) -> bool {
    matches!(name, "NoError" | "NoErrorf" | "NilError" | "must")
}

/// Whether this is `if err != nil { t.Fatal(err) }` or `require.NoError(t, err)`.
pub(super) fn is_guard(source: &Source, name: usize, checked: Range<usize>) -> bool {
    let ending = [4, 3, 2, 1].map(|distance| source.earlier(checked.end, distance));
    let is_error =
        matches!(ending, [error, "!", "=", "nil"] if error.to_ascii_lowercase().contains("err"));
    source.language == Language::Go
        && (is_error && source.text(name).starts_with("Fatal")
            || checked.take(3).any(|at| is_error_check(source.text(at))))
}
