//! Fits text to the columns of a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::sanitize::{ELLIPSIS, line};

/// Makes one [`line()`] that takes at most `limit` columns of a terminal.
pub fn clip_to_width(text: &str, limit: usize) -> String {
    let text = line(text);
    if width(&text) <= limit {
        return text;
    }
    let mut kept = String::new();
    if limit == 0 {
        return kept;
    }
    let mut used = width(ELLIPSIS);
    for c in text.chars() {
        used += c.width().unwrap_or(0);
        if used > limit {
            break;
        }
        kept.push(c);
    }
    kept + ELLIPSIS
}

/// Adds spaces after `text` until it takes `columns` columns.
pub fn padded(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// How many columns of a terminal `text` takes.
pub fn width(text: &str) -> usize {
    UnicodeWidthStr::width(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_character_takes_two_columns() {
        assert_eq!(clip_to_width("한글 문서", 4), "한…");
        assert_eq!(clip_to_width("한글", 4), "한글");
        assert_eq!(clip_to_width("a", 0), "");
        assert_eq!(padded("한", 3), "한 ");
    }
}
