//! Says in a few words how two pieces of code differ.

use std::ops::Range;

use crate::lexer::TokenKind;
use crate::suite::Suite;

/// How many bytes of each side a message has.
const MAX_SHOWN: usize = 60;
/// How many characters of what two long texts have in common are kept before the difference.
const LEAD_IN: usize = 15;

/// Returns the old and the new text of the part that differs, ready for a message.
pub(super) fn old_and_new(
    (old, old_span): (&Suite, Range<usize>),
    (new, new_span): (&Suite, Range<usize>),
) -> (String, String) {
    let is_same = |&(old_at, new_at): &(usize, usize)| {
        old.source.tokens[old_at].text == new.source.tokens[new_at].text
    };
    let head = old_span.clone().zip(new_span.clone()).take_while(is_same).count();
    let from_end = |span: &Range<usize>| (span.start + head..span.end).rev();
    let tail = from_end(&old_span).zip(from_end(&new_span)).take_while(is_same).count();
    let middle = |span: &Range<usize>| span.start + head..span.end - tail;
    let (old_part, new_part) = (middle(&old_span), middle(&new_span));
    if stands_alone(old, &old_part) && stands_alone(new, &new_part) {
        return old_and_new_text(excerpt(old, old_part), excerpt(new, new_part));
    }
    old_and_new_text(excerpt(old, old_span), excerpt(new, new_span))
}

/// Whether this code can be read without what is around it: it has a word, and whole brackets.
fn stands_alone(suite: &Suite, span: &Range<usize>) -> bool {
    let tokens = &suite.source.tokens[span.clone()];
    tokens.iter().any(|token| token.kind != TokenKind::Punctuation)
        && tokens.iter().all(|token| span.contains(&token.matching))
}

/// Makes two texts ready for a message. Long ones start just before they differ.
pub(crate) fn old_and_new_text(old: &str, new: &str) -> (String, String) {
    let (old, new) = (one_line(old), one_line(new));
    if old.len().max(new.len()) <= MAX_SHOWN {
        return (shown(&old), shown(&new));
    }
    let common = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    let tail = |text: &str| match common.checked_sub(LEAD_IN) {
        Some(skipped @ 1..) => {
            shown(&format!("…{}", text.chars().skip(skipped).collect::<String>()))
        }
        _ => shown(text),
    };
    (tail(&old), tail(&new))
}

/// Returns this code as it was written, ready for a message.
pub(super) fn code(suite: &Suite, span: Range<usize>) -> String {
    shown(&one_line(excerpt(suite, span)))
}

fn shown(text: &str) -> String {
    pota_text::name(text, MAX_SHOWN)
}

fn one_line(text: &str) -> String {
    // Spaces within a line are kept, because they may be all that differs.
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

fn excerpt<'a>(suite: &Suite<'a>, span: Range<usize>) -> &'a str {
    let (source, text) = (&suite.source, suite.text);
    let Some(last) = span.clone().last().filter(|&last| last < source.tokens.len()) else {
        return "";
    };
    let mut start = source.offset(text, span.start);
    let mut end = source.offset(text, last) + source.tokens[last].text.len();
    let is_quote = |c| matches!(c, '"' | '\'' | '`');
    // The lexer splits a number such as `-1.5e-9` at its signs and its point.
    let is_in_number = |c: char| c.is_ascii_digit() || matches!(c, '.' | '-' | 'e');
    let is_number = |at: usize| source.tokens[at].text.starts_with(|c: char| c.is_ascii_digit());
    if text[..start].ends_with(is_quote) && source.is_literal(span.start) {
        start -= usize::from(span.len() > 1);
    } else if is_number(span.start) {
        start = text[..start].trim_end_matches(is_in_number).len();
    }
    if text[end..].starts_with(is_quote) && source.is_literal(last) {
        end += usize::from(span.len() > 1);
    } else if is_number(last) {
        end = text.len() - text[end..].trim_start_matches(is_in_number).len();
    }
    &text[start..end]
}
