//! Splits source code into tokens and pairs its brackets.
//!
//! The lexer accepts any text, in time that is linear in its length, and a mistake in one line does
//! not spread to the next. The rest of the audit refers to a token by its index.

mod literal;

use std::ops::Range;

use crate::language::Language;

/// How many open brackets a closing one is tried against. A misread string may leave one or two open.
const BRACKET_SEARCH_DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Name,
    /// A number, or a string without its quotes.
    Literal,
    /// One character of an operator, or a bracket.
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: TokenKind,
    pub(crate) text: &'a str,
    pub(crate) line: usize,
    /// Its indentation, if it is the first token of its line.
    pub(crate) indent: Option<usize>,
    /// The index of the matching bracket, or its own index if there is none.
    pub(crate) matching: usize,
    /// The index of the opening bracket that it is inside.
    pub(crate) parent: Option<usize>,
    /// The comment just before it.
    pub(crate) comment: &'a str,
}

pub(crate) struct Source<'a> {
    pub(crate) language: Language,
    pub(crate) tokens: Vec<Token<'a>>,
}

impl<'a> Source<'a> {
    pub(crate) fn lex(text: &'a str, language: Language) -> Self {
        let mut source = Self { language, tokens: Vec::new() };
        let mut rest = pota_text::without_bom(text);
        let mut open_brackets = Vec::new();
        let mut line = 1;
        let mut indent = Some(0);
        let mut comment = "";
        let mut heredoc_tag = None;
        let mut follows_space = true;
        while let Some(first) = rest.chars().next() {
            let (length, token) = match heredoc_tag.take_if(|_| first == '\n') {
                Some(tag) => {
                    let (length, text) = literal::heredoc_body(rest, tag);
                    (length, Some((TokenKind::Literal, text)))
                }
                None => source.scan(rest, first, follows_space),
            };
            follows_space = first.is_whitespace();
            if first == '<' && heredoc_tag.is_none() && source.previous(source.tokens.len()) != "<"
            {
                heredoc_tag = literal::heredoc_tag(rest, language);
            }
            let (taken, after) = rest.split_at(rest.ceil_char_boundary(length));
            if let Some((kind, text)) = token {
                let at = source.tokens.len();
                let is_punctuation = kind == TokenKind::Punctuation;
                let mut matching = at;
                if is_punctuation && let Some(position) = source.find_opener(&open_brackets, text) {
                    matching = open_brackets[position];
                    open_brackets.truncate(position);
                    source.tokens[matching].matching = at;
                }
                let parent = open_brackets.last().copied();
                source.tokens.push(Token { kind, text, line, indent, matching, parent, comment });
                indent = None;
                comment = "";
                if is_punctuation && matches!(text, "(" | "[" | "{") {
                    open_brackets.push(at);
                }
            } else if first == '\n' || first == '\r' {
                indent = Some(0);
            } else if first.is_whitespace() {
                indent = indent.map(|width| width + 1);
            } else {
                comment = taken;
            }
            line += taken.matches('\n').count();
            if taken == "\r" && !after.starts_with('\n') {
                line += 1;
            }
            rest = after;
        }
        source
    }

    /// The text of a name or of punctuation. It is empty for a literal, so that a string is never
    /// mistaken for code, and past the end.
    pub(crate) fn text(&self, at: usize) -> &'a str {
        match self.tokens.get(at) {
            Some(token) if token.kind != TokenKind::Literal => token.text,
            _ => "",
        }
    }

    /// The [`text`](Self::text) of the token that comes `distance` tokens earlier.
    pub(crate) fn earlier(&self, at: usize, distance: usize) -> &'a str {
        at.checked_sub(distance).map_or("", |at| self.text(at))
    }

    pub(crate) fn previous(&self, at: usize) -> &'a str {
        self.earlier(at, 1)
    }

    /// For the `b` in `a.b`, this is `a`. It is empty if no dot comes before the token.
    pub(crate) fn receiver(&self, at: usize) -> &'a str {
        if self.previous(at) == "." { self.earlier(at, 2) } else { "" }
    }

    /// Where the token's text starts in `text`, which is what was lexed.
    pub(crate) fn offset(&self, text: &str, at: usize) -> usize {
        self.tokens[at].text.as_ptr().addr() - text.as_ptr().addr()
    }

    pub(crate) fn is_name(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == TokenKind::Name)
    }

    pub(crate) fn is_literal(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == TokenKind::Literal)
    }

    /// The index just after the token, or after the matching bracket if it opens one.
    pub(crate) fn end_of(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(at, |token| token.matching.max(at) + 1)
    }

    /// The indices in `span`, without what is inside the brackets that open there.
    pub(crate) fn top_level(&self, span: Range<usize>) -> impl Iterator<Item = usize> {
        let end = span.end.min(self.tokens.len());
        std::iter::successors(Some(span.start), |&at| Some(self.end_of(at)))
            .take_while(move |&at| at < end)
    }

    /// The tokens from `start` to the next line that is indented no more than the line of `start`.
    pub(crate) fn indented_block(&self, start: usize) -> Range<usize> {
        let indent = self.tokens[..=start].iter().rev().find_map(|token| token.indent).unwrap_or(0);
        let is_outside = |&at: &usize| {
            let token = &self.tokens[at];
            token.indent.is_some_and(|width| width <= indent) || token.matching < start
        };
        start
            ..self
                .top_level(start..usize::MAX)
                .skip(1)
                .find(is_outside)
                .unwrap_or(self.tokens.len())
    }

    /// The names, literals and operators in `span`, which no formatter changes.
    pub(crate) fn significant(&self, span: Range<usize>) -> impl Iterator<Item = &Token<'a>> {
        let end = span.end.min(self.tokens.len()).max(span.start);
        self.tokens[span.start..end].iter().filter(|token| {
            token.kind != TokenKind::Punctuation || !"()[]{},;\\".contains(token.text)
        })
    }

    /// The position in `open_brackets` of the bracket that `closer` closes.
    fn find_opener(&self, open_brackets: &[usize], closer: &str) -> Option<usize> {
        (0..open_brackets.len()).rev().take(BRACKET_SEARCH_DEPTH).find(|&position| {
            let opener = self.tokens[open_brackets[position]].text;
            matches!((opener, closer), ("(", ")") | ("[", "]") | ("{", "}"))
        })
    }

    /// Returns how many bytes to take, and their token unless they are white space or a comment.
    fn scan(
        &self,
        rest: &'a str,
        first: char,
        follows_space: bool,
    ) -> (usize, Option<(TokenKind, &'a str)>) {
        if first.is_whitespace() {
            return (first.len_utf8(), None);
        }
        if let Some(length) = self.comment_length(rest, follows_space) {
            return (length, None);
        }
        if let Some((length, text)) =
            literal::scan(rest, first, self.language, self.expects_operand())
        {
            // Kotlin puts a name that has spaces in backticks.
            let is_name = first == '`' && self.language == Language::Kotlin;
            let kind = if is_name { TokenKind::Name } else { TokenKind::Literal };
            return (length, Some((kind, text)));
        }
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        if !is_in_word(first) {
            return (first.len_utf8(), Some((TokenKind::Punctuation, &rest[..first.len_utf8()])));
        }
        let length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
        let kind = if first.is_ascii_digit() { TokenKind::Literal } else { TokenKind::Name };
        (length, Some((kind, &rest[..length])))
    }

    fn comment_length(&self, rest: &str, follows_space: bool) -> Option<usize> {
        let is_line_comment = match self.language {
            Language::Python | Language::Ruby => rest.starts_with('#'),
            Language::Shell => rest.starts_with('#') && follows_space,
            Language::Php => {
                rest.starts_with("//") || rest.starts_with('#') && !rest.starts_with("#[")
            }
            _ => rest.starts_with("//"),
        };
        if is_line_comment {
            return Some(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        }
        if matches!(self.language, Language::C | Language::CSharp) && rest.starts_with("#if ") {
            return literal::disabled_block_length(rest);
        }
        if self.language == Language::Ruby && follows_space && rest.starts_with("=begin") {
            return Some(rest.find("\n=end").map_or(rest.len(), |length| length + "\n=end".len()));
        }
        if matches!(self.language, Language::Python | Language::Ruby | Language::Shell) {
            return None;
        }
        let body = rest.strip_prefix("/*")?;
        Some(body.find("*/").map_or(rest.len(), |length| length + "/**/".len()))
    }

    /// Whether a value comes next, so that a `/` starts a regular expression and does not divide.
    fn expects_operand(&self) -> bool {
        self.tokens.last().is_none_or(|last| {
            last.kind == TokenKind::Punctuation && !")]}<".contains(last.text)
                || last.text == "return"
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Language::*;

    #[test]
    fn strings_and_comments_of_each_language_are_not_read_as_code() {
        for (language, text, expected) in [
            (JavaScript, "a /* b */ 'c\\'' // d", "a <c\\'>"),
            (JavaScript, "f(/)/) / 2", "f ( <)> ) / <2>"),
            (JavaScript, "`a${`b`}` c", "<a${`b`}> c"),
            (JavaScript, "it's\nb", "it ' s b"),
            (Python, "'''a\n'b''' // c # d", "<a\n'b> / / c"),
            (Php, "#[Test] # a\n<<<E\nb\nE;", "# [ Test ] <b\n> E ;"),
            (Java, "\"\"\"a\"b\"\"\"", "<a\"b>"),
            (Kotlin, "fun `a b` \"\"\"\\\"\"\"", "fun a b <\\>"),
            (Swift, "#\"a\"b\"# #expect", "<a\"b> # expect"),
            (Go, "`a\\` b", "<a\\> b"),
            (Ruby, "f(<<~A) # b\n  it's\n  A\nc\n=begin\nd\n=end", "f ( < < ~ A ) <  it's\n> c"),
            (Shell, "a ${#b} 'c\\' d/* # e", "a $ { # b } <c\\> d / *"),
            (C, "R\"x(a)\")x\" b", "<a)\"> b"),
            (CSharp, "@\"a\\\" b", "<a\\> b"),
            (Rust, "r#\"a\"b\"# &'a x 'c'", "<a\"b> & ' a x <c>"),
        ] {
            let show = |token: &Token| match token.kind {
                TokenKind::Literal => format!("<{}>", token.text),
                _ => token.text.to_owned(),
            };
            let tokens: Vec<_> = Source::lex(text, language).tokens.iter().map(show).collect();
            assert_eq!(tokens.join(" "), expected);
        }
    }

    #[test]
    fn lines_and_indentation_do_not_depend_on_line_endings() {
        for text in ["a\n  b c", "\u{feff}a\r\n  b c\r\n", "a\r  b c"] {
            let source = Source::lex(text, Python);
            let places: Vec<_> =
                source.tokens.iter().map(|token| (token.line, token.indent)).collect();
            assert_eq!(places, [(1, Some(0)), (2, Some(2)), (2, None)], "{text:?}");
        }
    }

    #[test]
    fn a_bracket_that_is_left_open_does_not_unpair_the_outer_ones() {
        let source = Source::lex("{ f( } g", JavaScript);
        assert_eq!(source.end_of(0), 4);
        assert_eq!(source.tokens[4].parent, None);
    }
}
