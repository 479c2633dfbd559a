//! Splits source into tokens and pairs its brackets. It accepts anything, in time that grows with
//! the length, and a mistake in one line does not spread to the next.

use std::ops::Range;

use crate::language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    /// A string, without its quotes, or a number.
    Literal,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) line: usize,
    /// Its indentation, if it starts a line.
    pub(crate) margin: Option<usize>,
    /// The other bracket of its pair, or itself.
    pub(crate) partner: usize,
    /// The bracket that it is inside.
    pub(crate) parent: Option<usize>,
    /// The comment just before it.
    pub(crate) comment: &'a str,
}

pub(crate) struct Source<'a> {
    pub(crate) language: Language,
    pub(crate) tokens: Vec<Token<'a>>,
}

impl<'a> Source<'a> {
    pub(crate) fn read(text: &'a str, language: Language) -> Self {
        let mut source = Self { language, tokens: Vec::new() };
        let (mut rest, mut open) = (text.trim_start_matches('\u{feff}'), Vec::<usize>::new());
        let (mut line, mut margin, mut comment) = (1, Some(0), "");
        while let Some(first) = rest.chars().next() {
            let (length, token) = source.next(rest, first);
            let (taken, after) = rest.split_at(rest.ceil_char_boundary(length));
            if let Some((kind, text)) = token {
                let at = source.tokens.len();
                let closes = |&opener: &usize| {
                    kind == Kind::Mark
                        && matches!(
                            (source.tokens[opener].text, text),
                            ("(", ")") | ("[", "]") | ("{", "}")
                        )
                };
                // A bracket or two that a misread string left open are given up.
                let depth = open.iter().rev().take(3).position(closes);
                let partner = depth
                    .map_or(at, |depth| open.drain(open.len() - 1 - depth..).next().unwrap_or(at));
                let comment = std::mem::take(&mut comment);
                source.tokens.push(Token {
                    kind,
                    text,
                    line,
                    margin: margin.take(),
                    partner,
                    parent: open.last().copied(),
                    comment,
                });
                source.tokens[partner].partner = at;
                open.extend((kind == Kind::Mark && matches!(text, "(" | "[" | "{")).then_some(at));
            } else if first == '\n' || first == '\r' {
                margin = Some(0);
            } else if first.is_whitespace() {
                margin = margin.map(|width| width + 1);
            } else {
                comment = taken;
            }
            line += taken.matches('\n').count()
                + usize::from(taken == "\r" && !after.starts_with('\n'));
            rest = after;
        }
        source
    }

    /// The text of a name or mark. A literal's is never mistaken for one.
    pub(crate) fn at(&self, index: usize) -> &'a str {
        self.tokens
            .get(index)
            .filter(|token| token.kind != Kind::Literal)
            .map_or("", |token| token.text)
    }

    pub(crate) fn before(&self, index: usize) -> &'a str {
        self.at(index.wrapping_sub(1))
    }

    pub(crate) fn is_name(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == Kind::Name)
    }

    /// Just after the token, or the group that it opens.
    pub(crate) fn past(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(index, |token| token.partner.max(index) + 1)
    }

    /// The tokens of `span` that are in no bracket inside it.
    pub(crate) fn level(&self, span: Range<usize>) -> impl Iterator<Item = usize> {
        let end = span.end.min(self.tokens.len());
        std::iter::successors(Some(span.start), |&at| Some(self.past(at)))
            .take_while(move |&at| at < end)
    }

    /// To the next line that is indented no more than the line of `start`.
    pub(crate) fn indented_block(&self, start: usize) -> Range<usize> {
        let margin = self.tokens[..=start].iter().rev().find_map(|token| token.margin).unwrap_or(0);
        let is_outside = |&at: &usize| {
            let token = &self.tokens[at];
            token.margin.is_some_and(|width| width <= margin) || token.partner < start
        };
        start..self.level(start..usize::MAX).skip(1).find(is_outside).unwrap_or(self.tokens.len())
    }

    /// Names, literals and operators, which no formatter changes.
    pub(crate) fn words(&self, span: Range<usize>) -> impl Iterator<Item = &Token<'a>> {
        let is_layout =
            |token: &Token| token.kind == Kind::Mark && "()[]{},;\\".contains(token.text);
        self.tokens[span.start..span.end.min(self.tokens.len()).max(span.start)]
            .iter()
            .filter(move |token| !is_layout(token))
    }

    /// How many bytes to take, and the token that they make, unless they are space or a comment.
    fn next(&self, rest: &'a str, first: char) -> (usize, Option<(Kind, &'a str)>) {
        use Language::*;
        let until = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let to_line_end = || (rest.find(['\r', '\n']).unwrap_or(rest.len()), None);
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        match (first, self.language) {
            _ if first.is_whitespace() => (first.len_utf8(), None),
            ('#', Python) => to_line_end(),
            ('#', Php) if !rest.starts_with("#[") => to_line_end(),
            ('/', _) if self.language != Python && rest.starts_with("//") => to_line_end(),
            ('/', _) if self.language != Python && rest.starts_with("/*") => (until("*/", 2), None),
            _ => match self.literal(rest, first) {
                Some((length, text)) => (
                    length,
                    Some((
                        if (first, self.language) == ('`', Kotlin) {
                            Kind::Name
                        } else {
                            Kind::Literal
                        },
                        text,
                    )),
                ),
                None if is_word(first) => {
                    let word = &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())];
                    (
                        word.len(),
                        Some((
                            if first.is_ascii_digit() { Kind::Literal } else { Kind::Name },
                            word,
                        )),
                    )
                }
                None => (first.len_utf8(), Some((Kind::Mark, &rest[..first.len_utf8()]))),
            },
        }
    }

    fn literal(&self, rest: &'a str, first: char) -> Option<(usize, &'a str)> {
        use Language::*;
        let raw = |open: usize, close: &str| {
            let length = rest[open..].find(close).unwrap_or(rest.len() - open);
            Some((rest.len().min(open + length + close.len()), &rest[open..open + length]))
        };
        let hashes =
            |from: usize| rest[from..].bytes().take(16).take_while(|&byte| byte == b'#').count();
        match (first, self.language) {
            ('"' | '\'', Python) if rest.starts_with("'''") || rest.starts_with("\"\"\"") => {
                quoted(rest, 3, true)
            }
            ('"', Java | Swift) if rest.starts_with("\"\"\"") => quoted(rest, 3, true),
            ('"', Kotlin) if rest.starts_with("\"\"\"") => raw(3, "\"\"\""),
            ('r' | 'b', Rust) => {
                let prefix = ["r", "br"].into_iter().find(|prefix| rest.starts_with(prefix))?.len();
                let fence = hashes(prefix);
                rest[prefix + fence..]
                    .starts_with('"')
                    .then(|| raw(prefix + fence + 1, &format!("\"{}", "#".repeat(fence))))?
            }
            ('#', Swift) => rest[hashes(0)..]
                .starts_with('"')
                .then(|| raw(hashes(0) + 1, &format!("\"{}", "#".repeat(hashes(0)))))?,
            // Or else it is a lifetime.
            ('\'', Rust) => quoted(&rest[..rest.ceil_char_boundary(12)], 1, false)
                .filter(|(_, text)| text.starts_with('\\') || text.chars().count() == 1),
            ('"' | '\'', _) => quoted(rest, 1, matches!(self.language, Rust | Php)),
            ('`', Go) => raw(1, "`"),
            ('`', JavaScript) => template(rest),
            ('`', Kotlin) => quoted(rest, 1, false),
            ('<', Php) if rest.starts_with("<<<") => {
                let (head, body) = rest.split_once('\n')?;
                let tag = head[3..].trim_matches([' ', '\'', '"', '\r']);
                let length: usize = body
                    .split_inclusive('\n')
                    .take_while(|line| !line.trim_start().starts_with(tag))
                    .map(str::len)
                    .sum();
                Some((head.len() + 1 + length, &body[..length]))
            }
            ('/', JavaScript)
                if self.tokens.last().is_none_or(|last| {
                    last.kind == Kind::Mark && !")]}<".contains(last.text) || last.text == "return"
                }) =>
            {
                quoted(rest, 1, false).filter(|_| !rest.starts_with("/>"))
            }
            _ => None,
        }
    }
}

/// A string that ends with the `width` bytes that it begins with.
fn quoted(rest: &str, width: usize, spans_lines: bool) -> Option<(usize, &str)> {
    let (bytes, mut at) = (rest.as_bytes(), width);
    // Without a bound, a long line of stray quotes would be read once for each.
    while at < bytes.len() && (spans_lines || bytes[at] != b'\n' && at < 20_000) {
        if bytes[at..].starts_with(&bytes[..width]) {
            return Some((at + width, &rest[width..at]));
        }
        at += 1 + usize::from(bytes[at] == b'\\');
    }
    spans_lines.then(|| (rest.len(), &rest[width..]))
}

/// With the templates that are nested in its `${…}`.
fn template(rest: &str) -> Option<(usize, &str)> {
    let (bytes, mut at, mut open) = (rest.as_bytes(), 1, vec![b'`']);
    while let (Some(&byte), Some(&inside)) = (bytes.get(at), open.last()) {
        match (byte, inside) {
            (b'\\', _) => at += 1,
            (b'`', b'`') | (b'}', b'{') => drop(open.pop()),
            (b'`' | b'{', b'{') => open.push(byte),
            (b'{', b'`') if bytes[at - 1] == b'$' && bytes[at - 2] != b'\\' => open.push(byte),
            _ => {}
        }
        at += 1;
    }
    Some(if open.is_empty() { (at, &rest[1..at - 1]) } else { (rest.len(), &rest[1..]) })
}
