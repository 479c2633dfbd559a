//! Removes escape sequences and control characters.

use anstyle_parse::state::{State, state_change};

pub(crate) const ELLIPSIS: &str = "…";

/// Makes one line of `text`. Escape sequences are dropped, and other control characters become a
/// space.
pub fn line(text: &str) -> String {
    let spaced = without_escapes(text).replace(is_control, " ");
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Like [`line()`], but keeps line feeds, tabs and indentation.
pub fn block(text: &str) -> String {
    let mut text = without_escapes(&text.replace("\r\n", "\n")).replace('\r', "\n");
    text.retain(|c| matches!(c, '\n' | '\t') || !is_control(c));
    text
}

/// Makes one [`line()`] of at most `limit` bytes, which ends in an ellipsis if it was cut.
pub fn clip(text: &str, limit: usize) -> String {
    let mut text = line(text);
    if text.len() > limit {
        text.truncate(text.floor_char_boundary(limit.saturating_sub(ELLIPSIS.len())));
        if limit >= ELLIPSIS.len() {
            text.push_str(ELLIPSIS);
        }
    }
    text
}

/// Whether `c` is a control character, a line separator, or a mark that hides or reorders text.
pub(crate) fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// Drops colour and cursor sequences whole, so that no `[31m` is left behind.
///
/// Other kinds of sequence lose only their escape character, later. A terminal would read an
/// unfinished one to the end of the text, and dropping that much would let a check hide its output.
fn without_escapes(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        kept.push_str(&piece[sequence_length(piece)..]);
    }
    kept
}

/// How many bytes of `text`, which follows an `ESC [`, belong to the sequence.
fn sequence_length(text: &str) -> usize {
    let mut state = State::CsiEntry;
    for (index, byte) in text.bytes().enumerate() {
        if !byte.is_ascii() || byte.is_ascii_control() {
            return index;
        }
        match state_change(state, byte).0 {
            State::Ground => return index + 1,
            // This is how the parser says that its state stays the same.
            State::Anywhere => {}
            next => state = next,
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn escapes_and_line_breaks_do_not_survive() {
        assert_eq!(line("a\x1b[31m red\x1b[0m\r\n\u{202e}b"), "a red b");
        assert_eq!(line("\x1b[?25l\x1b[38:5:1ma\x1b[2 q\x1b[1;2"), "a");
        assert_eq!(block("a\x1b[1m\r\n\tb\x07"), "a\n\tb");
    }

    #[test]
    fn an_unfinished_sequence_hides_nothing() {
        assert_eq!(block("\x1b[3\nfailed"), "\nfailed");
        assert_eq!(block("\x1b[3실패"), "실패");
        assert_eq!(block("\x1b]0;failed"), "]0;failed");
    }

    proptest! {
        #![proptest_config(pota_testkit::seeded(256))]
        #[test]
        fn a_clip_fits_and_holds_no_control(text in "(?s).{0,80}", limit in 0..60usize) {
            let clipped = clip(&text, limit);
            prop_assert!(clipped.len() <= limit);
            prop_assert!(!clipped.contains(is_control));
        }
    }
}
