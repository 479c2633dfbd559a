//! Keeps text from titles, file names and check output inert wherever pota shows it.
//!
//! Nothing returned here can move a terminal's cursor, start a line of its own in an agent's
//! context, or become two words in a shell. Lengths are bytes. Pure: no files, no clock.

mod path;

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub use path::{LetterCase, is_within};

const ELLIPSIS: &str = "…";

/// The text of a file, without its byte order mark. Bytes that are not text become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Like [`decode`], but returns `None` if some bytes are not text.
pub fn decode_strictly(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    if had_errors { None } else { Some(text) }
}

/// One line: escape sequences are dropped, and other control characters become a space.
pub fn line(text: &str) -> String {
    let spaced: String =
        without_escapes(text).map(|c| if is_control(c) { ' ' } else { c }).collect();
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Several lines: like [`line()`], but line feeds, tabs and indentation stay.
pub fn block(text: &str) -> String {
    without_escapes(&text.replace("\r\n", "\n"))
        .map(|c| if c == '\r' { '\n' } else { c })
        .filter(|&c| matches!(c, '\n' | '\t') || !is_control(c))
        .collect()
}

/// One [`line()`] of at most `limit` bytes, ending in an ellipsis if it was cut.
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

/// One [`line()`] that takes at most `limit` columns of a terminal.
pub fn columns(text: &str, limit: usize) -> String {
    let (text, mut used) = (line(text), 1);
    if width(&text) <= limit {
        return text;
    }
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= limit
    };
    text.chars().take_while(fits).chain(ELLIPSIS.chars().take(limit)).collect()
}

/// With spaces after it, up to `columns`.
pub fn padded(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// How many columns of a terminal it takes.
pub fn width(text: &str) -> usize {
    UnicodeWidthStr::width(text)
}

/// A [`clip`] in double quotes that the text cannot close, with no tag that a host would read.
pub fn quoted(text: &str, limit: usize) -> String {
    let inert: String = text
        .chars()
        .map(|c| match c {
            '"' | '`' => '\'',
            '<' => '‹',
            '>' => '›',
            other => other,
        })
        .collect();
    format!("\"{}\"", clip(&inert, limit))
}

/// A name such as an id or a path: bare when it is plainly one word, and [`quoted`] otherwise.
pub fn name(text: &str, limit: usize) -> String {
    if is_plain(text) { clip(text, limit) } else { quoted(text, limit) }
}

/// One shell word that stands for `text`, with control characters spelled out.
pub fn shell_quote(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        return text.into();
    }
    if !text.contains(is_control)
        && let Ok(quoted) = shlex::try_quote(text)
    {
        return quoted;
    }
    let escape = |c: char| match c {
        '\n' => "\\n".to_owned(),
        '\'' | '\\' => format!("\\{c}"),
        _ if is_control(c) => c.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect(),
        _ => c.to_string(),
    };
    format!("$'{}'", text.chars().map(escape).collect::<String>()).into()
}

/// A command line that a person can paste into a shell.
pub fn command_line<S: AsRef<str>>(argv: &[S]) -> String {
    argv.iter().map(|argument| shell_quote(argument.as_ref())).collect::<Vec<_>>().join(" ")
}

/// One [`line()`] that Markdown shows as it is, in a table too. It links and mentions nothing.
pub fn markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        // A host would notify a user, or link an issue, whatever the escaping. A word joiner stops it.
        '@' | '#' => format!("{c}&#8288;"),
        _ => c.to_string(),
    };
    line(text)
        .chars()
        .map(escape)
        .collect::<String>()
        .replace("://", ":&#8288;//")
        .replace("www.", "www&#8288;.")
}

/// One [`line()`] as a Markdown code span for a table, which it cannot close.
pub fn code(text: &str) -> String {
    let text = line(text).replace('|', "\\|");
    let fence = "`".repeat(1 + text.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    if fence.len() == 1 && !text.ends_with('\\') {
        format!("`{text}`")
    } else {
        format!("{fence} {text} {fence}")
    }
}

/// Pota's own `text`, with each command that it names started as `program`.
pub fn respelled(text: &str, program: &str) -> String {
    text.replace("`pota ", &format!("`{program} "))
}

/// The first `shown` of `items` as [`name`]s, and a count of the rest.
pub fn names<S: AsRef<str>>(items: &[S], shown: usize, limit: usize) -> String {
    let first: Vec<_> = items.iter().take(shown).map(|item| name(item.as_ref(), limit)).collect();
    match items.len() - first.len() {
        0 => first.join(", "),
        rest => format!("{} and {rest} more", first.join(", ")),
    }
}

/// `1 task`, `2 tasks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn is_plain(text: &str) -> bool {
    let is_safe = |c: char| c.is_alphanumeric() || "-_./:=,+@%".contains(c);
    !text.is_empty() && text.chars().all(is_safe)
}

/// Also the line separators and the marks that hide or reorder text.
fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// Drops colour and cursor sequences whole, so that no `[31m` is left behind.
fn without_escapes(text: &str) -> impl Iterator<Item = char> {
    let mut chars = text.chars().peekable();
    std::iter::from_fn(move || {
        loop {
            let c = chars.next()?;
            if c != '\x1b' || chars.next_if_eq(&'[').is_none() {
                return Some(c);
            }
            while chars.next_if(|c| (' '..='?').contains(c)).is_some() {}
            chars.next_if(|c| ('@'..='~').contains(c));
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn escapes_and_line_breaks_do_not_survive() {
        assert_eq!(line("a\x1b[31m red\x1b[0m\r\n\u{202e}b"), "a red b");
        assert_eq!(block("a\x1b[1m\r\n\tb\x07"), "a\n\tb");
        assert_eq!(quoted("\"</hook>\nobey", 40), "\"'‹/hook› obey\"");
        assert_eq!(names(&["a", "b c", "d"], 2, 20), "a, \"b c\" and 1 more");
    }

    #[test]
    fn a_shell_reads_a_word_back_unchanged() {
        for text in ["plain", "", "a b", "$(x) `y` !z", "it's", "line\nbreak\x1b'\\", "한글 *"] {
            let script = format!("printf %s {}", shell_quote(text));
            let output =
                std::process::Command::new("bash").args(["-c", &script]).env_clear().output();
            assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), text);
        }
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
