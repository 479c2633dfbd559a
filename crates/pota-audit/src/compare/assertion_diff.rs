//! The assertions that one test or helper lost and gained.

use super::case::Case;
use super::context::Context;
use super::difference;
use super::edits::{self, Edit};
use super::subject::Subject;
use crate::assertion::Assertion;

pub(super) struct AssertionDiff<'a> {
    pub(super) old: &'a Case<'a>,
    pub(super) new: &'a Case<'a>,
    pub(super) context: &'a Context<'a>,
    pub(super) subject: Subject<'a>,
    pub(super) removed: Vec<&'a Assertion>,
    pub(super) added: Vec<&'a Assertion>,
    /// The removed assertions that an added one is a new version of.
    pub(super) edits: Vec<Edit<'a>>,
    /// How many fewer assertions can fail than before.
    pub(super) net_loss: usize,
    /// How many functions it calls only now. One may be a helper in a file that did not change.
    pub(super) new_calls: usize,
}

impl<'a> AssertionDiff<'a> {
    /// Returns `None` if every assertion is still there.
    pub(super) fn of(
        old: &'a Case<'a>,
        new: &'a Case<'a>,
        context: &'a Context<'a>,
    ) -> Option<Self> {
        let removed = old.assertions_missing_from(new);
        if removed.is_empty() {
            return None;
        }
        let added = new.assertions_missing_from(old);
        Some(Self {
            old,
            new,
            context,
            subject: context.source.subject_of(old),
            edits: edits::pair((old, &removed), (new, &added)),
            net_loss: removed.len().saturating_sub(added.len()),
            new_calls: new.calls().filter(|name| !old.has_word(name)).count(),
            removed,
            added,
        })
    }

    pub(super) fn is_edited(&self, old: &Assertion) -> bool {
        self.edits.iter().any(|edit| edit.old.span == old.span)
    }

    pub(super) fn old_and_new(&self, edit: &Edit) -> String {
        let (old, new) = difference::old_and_new(
            (self.old.suite, edit.old.checked()),
            (self.new.suite, edit.new.checked()),
        );
        format!("expected {old}, now {new}")
    }
}
