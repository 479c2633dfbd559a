//! Describes how an assertion compares its operands, in the same terms for every framework.

use crate::language::Language;
use crate::lexer::Source;

/// What the name of a matcher has in it if it accepts a range or a part, and not one value.
#[rustfmt::skip]
const PARTIAL: [&str; 17] = [
    "contain", "include", "greater", "less", "instance", "startswith", "endswith", "prefix", "suffix",
    "regex", "matchobject", "subset", "assertin", "oneof", "between", "tomatch", "matches",
];
/// These widen a comparison that is still one of equality.
#[rustfmt::skip]
const WIDENING: [&str; 14] = [
    "approx", "closeto", "almost", "indelta", "inepsilon", "isclose", "containing", "matching",
    "ignoring", "ignorecase", "tolerance", "delta", "accuracy", "anyof",
];

#[derive(Default)]
pub(crate) struct Matcher {
    has_equality: bool,
    is_partial: bool,
    /// How many tolerances, wildcards and alternatives it has.
    widenings: usize,
    /// How many negations and minus signs it has.
    inversions: usize,
    /// Whether it is the condition for a failure, as in Go, and so reads the other way round.
    states_failure: bool,
}

impl Matcher {
    pub(super) fn read(source: &Source, span: std::ops::Range<usize>) -> Self {
        let states_failure = source.language == Language::Go && source.text(span.start) == "if";
        let mut matcher = Self { states_failure, ..Self::default() };
        let level = source.tokens[span.start].parent;
        let alternative = if states_failure { "&" } else { "|" };
        for at in span {
            let (previous, text, next) =
                (source.previous(at), source.text(at), source.text(at + 1));
            let word = text.to_ascii_lowercase().replace('_', "");
            let is_called = next == "(" || next == "=" || next == ":";
            let has = |parts: &[&str]| {
                is_called
                    && !word.contains("snapshot")
                    && parts.iter().any(|part| word.contains(part))
            };
            matcher.has_equality |= matches!((text, next), ("=" | "!", "="))
                || matches!(
                    word.as_str(),
                    "tobe"
                        | "is"
                        | "asserteq"
                        | "eq"
                        | "shouldbe"
                        | "assertsame"
                        | "issameinstanceas"
                )
                || text.ends_with("_EQ")
                || word.contains("equal") && !has(&PARTIAL);
            matcher.is_partial |= has(&PARTIAL)
                || ["_GE", "_GT", "_LE", "_LT", "_NEAR"].iter().any(|end| text.ends_with(end))
                || matches!(text, "in" | "match" | "ok" | "instanceof" | "toBeTruthy")
                || matches!(text, "<" | ">") && !matches!(previous, "=" | "-");
            let widens = has(&WIDENING)
                || text == "or" && source.tokens[at].parent == level
                || text == alternative && next == alternative && matcher.has_equality
                || text == "any" && previous == "."
                || matches!(text, "plusOrMinus" | "ANY" | "anything" | "Anything");
            matcher.widenings += usize::from(widens);
            let is_macro = source.language == Language::Rust
                && next == "("
                && source.is_name(at.wrapping_sub(1));
            let inverts = matches!(text, "not" | "assert_ne" | "false" | "False")
                || text == "!" && !is_macro
                || text == "-" && source.is_literal(at + 1)
                || text.contains("Not")
                || text.starts_with("not")
                || text.ends_with("False")
                || text.ends_with("Falsy");
            matcher.inversions += usize::from(inverts);
        }
        matcher
    }

    pub(crate) fn accepts_more_than(&self, old: &Self) -> bool {
        self.widenings > old.widenings
            || old.has_equality && !self.has_equality && self.is_partial && !old.is_partial
    }

    pub(crate) fn is_opposite_of(&self, old: &Self) -> bool {
        self.states_failure == old.states_failure && self.inversions % 2 != old.inversions % 2
    }
}
