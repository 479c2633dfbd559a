//! The data of one test or helper, or of what a file has outside of those.

use std::collections::HashSet;
use std::ops::Range;

use super::additions::Additions;
use super::data::Data;
use super::edits::is_new_value;
use crate::finding::Rule;
use crate::suite::Suite;

pub(super) struct Scope<'a> {
    pub(super) suite: &'a Suite<'a>,
    pub(super) data: Data<'a>,
}

/// A difference between two scopes, before it is made a finding.
pub(super) struct Difference {
    pub(super) rule: Rule,
    pub(super) line: usize,
    pub(super) problem: String,
}

impl<'a> Scope<'a> {
    pub(super) fn read(
        suite: &'a Suite<'a>,
        spans: &[Range<usize>],
        additions: &Additions,
    ) -> Self {
        Self { suite, data: Data::find(&suite.source, spans, additions.table_names(suite.path)) }
    }

    pub(super) fn line(&self, span: &Range<usize>) -> usize {
        self.suite.source.tokens[span.start].line
    }

    /// Whether `after` is the same code as `before` with another value, or lacks a value that
    /// turns up nowhere else.
    pub(super) fn is_edited(
        &self,
        before: &Range<usize>,
        new: &Scope,
        after: &Range<usize>,
        additions: &Additions,
    ) -> bool {
        if let Some(pairs) = self.suite.differences(before.clone(), new.suite, after.clone()) {
            return pairs.iter().any(|(was, now)| is_new_value(was, now, additions));
        }
        let kept: HashSet<_> = new.suite.values(after.clone()).collect();
        self.suite
            .values(before.clone())
            .any(|value| !kept.contains(value) && !additions.has_word(value))
    }
}
