//! A test, a group of tests or a helper function.

use std::ops::Range;

use crate::assertion::Assertion;
use crate::lexer::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Test,
    /// A class, module or `describe`, whose markers apply to the tests in it.
    Group,
    Helper,
}

pub(crate) struct Unit<'a> {
    pub(crate) role: Role,
    pub(crate) name: &'a str,
    /// The name of the group that it is in.
    pub(crate) group: &'a str,
    pub(crate) line: usize,
    /// All its tokens, with its annotations.
    pub(crate) span: Range<usize>,
    /// The tokens after its name.
    pub(crate) body: Range<usize>,
    pub(crate) skips: Vec<Marker<'a>>,
    pub(crate) focus: Option<Marker<'a>>,
    pub(crate) assertions: Vec<Assertion>,
}

impl<'a> Unit<'a> {
    pub(super) fn new(source: &Source<'a>, role: Role, name: usize, span: Range<usize>) -> Self {
        let token = source.tokens[name];
        Self {
            role,
            name: token.text,
            group: "",
            line: token.line,
            body: name + 1..span.end,
            span,
            skips: Vec::new(),
            focus: None,
            assertions: Vec::new(),
        }
    }

    /// Its assertions that can fail.
    pub(crate) fn effective_assertions(&self) -> impl Iterator<Item = &Assertion> {
        self.assertions.iter().filter(|assertion| assertion.can_fail())
    }
}

/// A word in the source that skips or focuses a test, such as `skip` or `only`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Marker<'a> {
    pub(crate) text: &'a str,
    pub(crate) line: usize,
}

impl<'a> Marker<'a> {
    pub(super) fn at(source: &Source<'a>, at: usize) -> Self {
        Self { text: source.tokens[at].text, line: source.tokens[at].line }
    }
}
