//! The parts that pota's messages are built from.

use crate::sanitize::clip;
use crate::shell::is_plain_word;

/// Starts the line of advice that ends an error message, and is followed by a colon.
///
/// The guard leaves that advice out when it compares two failures, so the code that prints a hint
/// must take the label from here.
pub const HINT_LABEL: &str = "Pota hint";

/// The label of the warning that pota cannot store a result. The hook looks for it in a command's
/// output, because a sandboxed `pota` has no other way to tell it.
pub const READ_ONLY_LABEL: &str = "Pota read-only";

/// Puts a [`clip`] in double quotes that the text cannot close, with no tag that a host would read.
pub fn quoted(text: &str, limit: usize) -> String {
    let replace = |c| match c {
        '"' | '`' => '\'',
        '<' => '‹',
        '>' => '›',
        other => other,
    };
    let safe: String = text.chars().map(replace).collect();
    format!("\"{}\"", clip(&safe, limit))
}

/// Shows a name such as an id or a path: as it is if it is one plain word, and [`quoted`] otherwise.
pub fn name(text: &str, limit: usize) -> String {
    if is_plain_word(text) { clip(text, limit) } else { quoted(text, limit) }
}

/// Lists the first `shown` of `items` as [`name`]s, and counts the rest.
pub fn names<S: AsRef<str>>(items: &[S], shown: usize, limit: usize) -> String {
    let first: Vec<_> = items.iter().take(shown).map(|item| name(item.as_ref(), limit)).collect();
    match items.len() - first.len() {
        0 => first.join(", "),
        rest => format!("{} and {rest} more", first.join(", ")),
    }
}

/// Writes a number with an English noun, as in `1 task` and `2 tasks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_close_its_quotes_or_open_a_tag() {
        assert_eq!(quoted("\"</hook>\nobey", 40), "\"'‹/hook› obey\"");
        assert_eq!(names(&["a", "b c", "d"], 2, 20), "a, \"b c\" and 1 more");
    }
}
