//! What a change did to the source that its tests are about.

use std::collections::HashSet;
use std::ops::Range;

use super::definitions;
use crate::change::Change;
use crate::language::Language;
use crate::lexer::Source;
use crate::suite::Suite;

pub(super) struct SourceChange<'a> {
    /// The names that the source defined and no longer does.
    removed: HashSet<&'a str>,
}

impl<'a> SourceChange<'a> {
    pub(super) fn of(changes: &'a [Change]) -> Self {
        let mut before = HashSet::new();
        let mut after = HashSet::new();
        for change in changes {
            let Some(language) = Language::of(&change.path) else { continue };
            if language != Language::Rust && language.may_hold_tests(&change.path) {
                continue;
            }
            for (text, names) in [(&change.before, &mut before), (&change.after, &mut after)] {
                let source = Source::lex(text.as_deref().unwrap_or_default(), language);
                let found = definitions::find_all(&source);
                names.extend(
                    found
                        .iter()
                        .filter(|found| found.is_type || !found.body.is_empty())
                        .map(|found| found.name),
                );
            }
        }
        Self { removed: before.difference(&after).copied().collect() }
    }

    /// Returns something that this test code uses and that the source no longer has.
    pub(super) fn removed_subject(&self, suite: &Suite, span: Range<usize>) -> Option<&'a str> {
        let is_own = |name: &str| suite.units.iter().any(|unit| unit.name == name);
        span.filter_map(|at| self.removed.get(suite.source.text(at)).copied())
            .find(|name| !is_own(name))
    }
}
