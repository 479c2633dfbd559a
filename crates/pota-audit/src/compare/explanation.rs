//! What else in a change may explain why a test, an assertion or a row is gone.

use pota_text::quoted;

use crate::finding::Rule;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Explanation<'a> {
    SubjectRemoved(&'a str),
    SubjectChanged(&'a str),
    /// Other test code checks some of the same values or functions.
    CheckedElsewhere,
    /// The same test gained code, which may check the same in another way.
    CodeAdded,
    AmongMany,
    /// The test only printed its results, or is in a file that runners pass over.
    WasIdle,
    None,
}

impl Explanation<'_> {
    /// Returns the rule, and the end of the message. Only what has no explanation blocks.
    pub(super) fn verdict(self, unexplained: Rule) -> (Rule, String) {
        let reason = match self {
            Self::None => return (unexplained, String::new()),
            Self::SubjectRemoved(name) => {
                return (
                    Rule::TestRemovedWithSubject,
                    format!(", and so was {}", quoted(name, 60)),
                );
            }
            Self::SubjectChanged(name) => format!(", and {} changed", quoted(name, 60)),
            Self::CheckedElsewhere => ", and other tests check some of the same".to_owned(),
            Self::CodeAdded => ", and other code was added".to_owned(),
            Self::WasIdle => ", and seems to have checked nothing".to_owned(),
            Self::AmongMany => ", among other changes".to_owned(),
        };
        (Rule::TestRewritten, reason)
    }
}
