//! Escapes text for Markdown.

use crate::sanitize::line;

/// An invisible character. A code host would notify a user, or link an issue or an address, however
/// the text is escaped, but not with this in the middle.
const WORD_JOINER: &str = "&#8288;";

/// Makes one [`line()`] that Markdown shows as it is, in a table too. It links and mentions nothing.
pub fn markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '@' | '#' => format!("{c}{WORD_JOINER}"),
        _ => c.to_string(),
    };
    let escaped: String = line(text).chars().map(escape).collect();
    escaped
        .replace("://", &format!(":{WORD_JOINER}//"))
        .replace("www.", &format!("www{WORD_JOINER}."))
}

/// Puts one [`line()`] in a code span that the text cannot close, and that is safe in a table.
pub fn code(text: &str) -> String {
    let text = line(text).replace('|', "\\|");
    let most_backticks = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    if most_backticks == 0 && !text.ends_with('\\') {
        return format!("`{text}`");
    }
    let fence = "`".repeat(most_backticks + 1);
    format!("{fence} {text} {fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_format_mention_or_close_its_span() {
        assert_eq!(markdown("*a* <b> @c"), "\\*a\\* &lt;b> @&#8288;c");
        assert_eq!(code("a|b"), "`a\\|b`");
        assert_eq!(code("a`b"), "`` a`b ``");
    }
}
