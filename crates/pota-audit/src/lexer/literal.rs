//! Finds where a string, or a JavaScript regular expression, ends.
//!
//! Each function is given text that starts with the literal. It returns the literal's length in
//! bytes, and its content without the delimiters.

use crate::language::Language::{
    self, C, CSharp, Go, Java, JavaScript, Kotlin, Php, Python, Ruby, Rust, Shell, Swift,
};

/// Without this bound, a long line of stray quotes would be read once for each of them.
const MAX_ONE_LINE_BYTES: usize = 20_000;
/// This is the length of `'\u{10ffff}'`.
const MAX_RUST_CHAR_BYTES: usize = 12;
const TRIPLE_QUOTE: &str = "\"\"\"";

pub(super) fn scan(
    rest: &str,
    first: char,
    language: Language,
    expects_operand: bool,
) -> Option<(usize, &str)> {
    match (first, language) {
        ('\'', Python) if rest.starts_with("'''") => Some(multi_line(rest, 3)),
        ('"', Python | Java | Swift) if rest.starts_with(TRIPLE_QUOTE) => Some(multi_line(rest, 3)),
        ('"', Kotlin | CSharp) if rest.starts_with(TRIPLE_QUOTE) => {
            Some(raw(rest, 3, TRIPLE_QUOTE))
        }
        ('@', CSharp) if rest.starts_with("@\"") => Some(raw(rest, 2, "\"")),
        ('R', C) if rest.starts_with("R\"") => raw_with_delimiter(rest),
        ('\'', Shell) => Some(raw(rest, 1, "'")),
        ('"', Shell) => Some(shell_string(rest)),
        ('\\', Shell) if rest[1..].starts_with(['\'', '"']) => Some((2, &rest[1..2])),
        ('r', Rust) => raw_with_hashes(rest, 1),
        ('b', Rust) if rest.starts_with("br") => raw_with_hashes(rest, 2),
        ('#', Swift) => raw_with_hashes(rest, 0),
        // What is not one character in quotes is a lifetime.
        ('\'', Rust) => one_line(&rest[..rest.ceil_char_boundary(MAX_RUST_CHAR_BYTES)])
            .filter(|(_, text)| text.starts_with('\\') || text.chars().count() == 1),
        ('"' | '\'', Rust | Php) => Some(multi_line(rest, 1)),
        ('"' | '\'', _) | ('`', Kotlin) => one_line(rest),
        ('`', Go) => Some(raw(rest, 1, "`")),
        ('`', JavaScript) => Some(template(rest)),
        ('<', Php) if rest.starts_with("<<<") => heredoc(rest),
        // `/>` ends a JSX tag.
        ('/', JavaScript | Ruby) if expects_operand && !rest.starts_with("/>") => one_line(rest),
        _ => None,
    }
}

/// Reads a literal that ends with the byte that it starts with, on the same line.
fn one_line(rest: &str) -> Option<(usize, &str)> {
    let bytes = rest.as_bytes();
    let mut at = 1;
    while at < bytes.len().min(MAX_ONE_LINE_BYTES) && bytes[at] != b'\n' {
        if bytes[at] == bytes[0] {
            return Some((at + 1, &rest[1..at]));
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    None
}

/// Reads a string that ends with the `width` bytes that it starts with, or with the text.
fn multi_line(rest: &str, width: usize) -> (usize, &str) {
    let bytes = rest.as_bytes();
    let mut at = width;
    while at < bytes.len() {
        if bytes[at..].starts_with(&bytes[..width]) {
            return (at + width, &rest[width..at]);
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (rest.len(), &rest[width..])
}

/// Reads a string without escapes, whose content starts at `start`.
fn raw<'a>(rest: &'a str, start: usize, closer: &str) -> (usize, &'a str) {
    match rest[start..].find(closer) {
        Some(length) => (start + length + closer.len(), &rest[start..start + length]),
        None => (rest.len(), &rest[start..]),
    }
}

/// Reads a string such as `r#"…"#`, whose hashes start after `prefix` bytes.
fn raw_with_hashes(rest: &str, prefix: usize) -> Option<(usize, &str)> {
    let hashes = rest[prefix..].bytes().take(16).take_while(|&byte| byte == b'#').count();
    if !rest[prefix + hashes..].starts_with('"') {
        return None;
    }
    Some(raw(rest, prefix + hashes + 1, &format!("\"{}", "#".repeat(hashes))))
}

/// Reads a C++ string such as `R"x(…)x"`.
fn raw_with_delimiter(rest: &str) -> Option<(usize, &str)> {
    let open = rest.bytes().take(20).position(|byte| byte == b'(')?;
    Some(raw(rest, open + 1, &format!("){}\"", &rest[2..open])))
}

/// Returns the tag of the here-document that starts here, in a language where its line goes on.
pub(super) fn heredoc_tag(rest: &str, language: Language) -> Option<&str> {
    let after = rest.strip_prefix("<<")?;
    let marked = after.strip_prefix(['~', '-']);
    let tag = match language {
        Shell => marked.unwrap_or(after).trim_start_matches(' '),
        Ruby => marked.unwrap_or(after),
        _ => return None,
    };
    let tag = tag.strip_prefix(['\'', '"', '\\']).unwrap_or(tag);
    let length = tag.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(tag.len());
    // Any other word is more likely to be the operand of a shift.
    let is_tag = tag.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        || marked.is_some() && tag.starts_with(|c: char| c.is_ascii_lowercase());
    is_tag.then(|| &tag[..length])
}

/// Reads from the line break before a here-document to the end of its closing tag.
pub(super) fn heredoc_body<'a>(rest: &'a str, tag: &str) -> (usize, &'a str) {
    let body = &rest[1..];
    let lines = body.split_inclusive('\n').take_while(|line| line.trim() != tag);
    let length: usize = lines.map(str::len).sum();
    let closer = body[length..].find('\n').unwrap_or(body.len() - length);
    (1 + length + closer, &body[..length])
}

/// Reads a PHP here-document, up to the line that has its closing tag.
fn heredoc(rest: &str) -> Option<(usize, &str)> {
    let (head, body) = rest.split_once('\n')?;
    let tag = head["<<<".len()..].trim_matches([' ', '\'', '"', '\r']);
    let lines = body.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with(tag));
    let length: usize = lines.map(str::len).sum();
    Some((head.len() + 1 + length, &body[..length]))
}

/// Reads a JavaScript template, with the templates that are nested in its `${…}`.
fn template(rest: &str) -> (usize, &str) {
    let bytes = rest.as_bytes();
    let mut at = 1;
    let mut open = vec![b'`'];
    while let Some(&inside) = open.last() {
        let Some(&byte) = bytes.get(at) else { return (rest.len(), &rest[1..]) };
        match (byte, inside) {
            (b'\\', _) => at += 1,
            (b'`', b'`') | (b'}', b'{') => {
                open.pop();
            }
            (b'`' | b'{', b'{') => open.push(byte),
            (b'{', b'`') if bytes[at - 1] == b'$' && bytes[at - 2] != b'\\' => open.push(byte),
            _ => {}
        }
        at += 1;
    }
    (at, &rest[1..at - 1])
}

/// Reads from an `#if 0` to its `#else` or `#endif`. No compiler sees that code, so it is a comment.
pub(super) fn disabled_block_length(rest: &str) -> Option<usize> {
    if !matches!(rest.split_whitespace().nth(1), Some("0" | "false")) {
        return None;
    }
    let mut depth = 0;
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        if directive.starts_with("if") {
            depth += 1;
        } else if directive.starts_with("endif") || depth == 1 && directive.starts_with("el") {
            depth -= 1;
        }
        if depth == 0 {
            return Some(length + line.trim_end().len());
        }
        length += line.len();
    }
    Some(length)
}

/// Reads a shell string in double quotes, with the strings that are nested in its `$(…)`.
fn shell_string(rest: &str) -> (usize, &str) {
    let bytes = rest.as_bytes();
    let mut at = 1;
    let mut open = vec![b'"'];
    while let Some(&inside) = open.last() {
        let Some(&byte) = bytes.get(at) else { return (rest.len(), &rest[1..]) };
        match (byte, inside) {
            (b'\\', b'"' | b'(') => at += 1,
            (b'"', b'"') | (b'\'', b'\'') | (b')', b'(') => {
                open.pop();
            }
            (b'"' | b'\'' | b'(', b'(') => open.push(byte),
            (b'(', b'"') if bytes[at - 1] == b'$' && bytes[at - 2] != b'\\' => open.push(byte),
            _ => {}
        }
        at += 1;
    }
    (at, &rest[1..at - 1])
}
