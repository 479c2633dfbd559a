//! A test, a group of tests or a helper function.

use std::ops::Range;

use crate::assertion::Assertion;
use crate::lexer::{Source, Token};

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

    /// Whether it never runs, on any system.
    pub(crate) fn is_off(&self) -> bool {
        self.skips.iter().any(|marker| marker.is_unconditional)
    }

    /// Whether its name says that the runner calls it before the tests.
    pub(crate) fn is_set_up(&self) -> bool {
        self.name.to_ascii_lowercase().starts_with("setup") || self.name.starts_with("before")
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
    /// Whether it skips the test always, and not only on some systems.
    pub(crate) is_unconditional: bool,
}

impl<'a> Marker<'a> {
    pub(super) fn at(source: &Source<'a>, at: usize) -> Self {
        let Token { text, line, .. } = source.tokens[at];
        // A call such as `t.Skip()` is left out, because an `if` may be around it.
        let is_unconditional = match text {
            "Disabled" | "Ignore" | "todo" | "xit" | "xtest" | "xdescribe" | "xcontext" => true,
            "ignore" => source.previous(at) == "[",
            "skip" => {
                source.previous(at) == "@"
                    || matches!(source.receiver(at), "mark" | "unittest")
                        && source.tokens[at].parent.is_none()
                    || matches!(source.receiver(at), "it" | "test" | "describe")
                        && source.is_literal(at + 2)
            }
            _ => false,
        };
        Self { text, line, is_unconditional }
    }

    /// A marker that is not one word of the code.
    pub(super) fn described(text: &'a str, line: usize) -> Self {
        Self { text, line, is_unconditional: text == "todo" }
    }
}
