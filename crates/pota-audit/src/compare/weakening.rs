//! Compares the assertions of one test or helper, before and after.

use std::collections::HashSet;

use pota_text::quoted;

use super::additions::Coverage;
use super::case::Case;
use super::context::Context;
use super::difference;
use super::edits::{self, Edit, is_value};
use super::reach;
use super::subject::Subject;
use crate::assertion::{self, Assertion, Strength};
use crate::finding::{Finding, Rule};
use crate::suite::Role;

/// How many tokens may come between `catch` and the first call of its block.
const MAX_HANDLER_HEADER: usize = 10;

/// Reports the most serious way in which `new` checks less than `old`, or something else.
pub(super) fn finding(old: &Case, new: &Case, context: &Context) -> Option<Finding> {
    let removed = old.assertions_missing_from(new);
    if removed.is_empty() {
        return reach::finding(old, new);
    }
    let added = new.assertions_missing_from(old);
    let old_count = old.unit.effective_assertions().count();
    let new_count = new.unit.effective_assertions().count();
    let diff = AssertionDiff {
        old,
        new,
        context,
        subject: context.source.subject_of(old),
        edits: edits::pair((old, &removed), (new, &added)),
        removed,
        added,
        net_loss: old_count.saturating_sub(new_count),
    };
    diff.made_vacuous()
        .or_else(|| diff.accepts_anything())
        .or_else(|| diff.dropped())
        .or_else(|| diff.loosened())
        .or_else(|| diff.changed_expectation())
        .or_else(|| reach::finding(old, new))
}

struct AssertionDiff<'a> {
    old: &'a Case<'a>,
    new: &'a Case<'a>,
    context: &'a Context<'a>,
    subject: Subject<'a>,
    removed: Vec<&'a Assertion>,
    added: Vec<&'a Assertion>,
    edits: Vec<Edit<'a>>,
    /// How many fewer assertions can fail than before.
    net_loss: usize,
}

impl AssertionDiff<'_> {
    fn made_vacuous(&self) -> Option<Finding> {
        let vacuous_lines = |case: &Case| -> Vec<usize> {
            let vacuous = case.unit.assertions.iter().filter(|assertion| !assertion.can_fail());
            vacuous.map(|assertion| assertion.line).collect()
        };
        let lines = vacuous_lines(self.new);
        if self.net_loss == 0 || lines.len() <= vacuous_lines(self.old).len() {
            return None;
        }
        Some(self.new.finding(Rule::AssertionVacuous, lines[0], "an assertion can no longer fail"))
    }

    fn accepts_anything(&self) -> Option<Finding> {
        let first = self.added.first()?;
        let is_exact = |assertion: &&Assertion| assertion.strength == Strength::Exact;
        let is_loose = |assertion: &&Assertion| assertion.strength == Strength::Loose;
        let exact = self.removed.iter().copied().find(is_exact)?;
        if !self.added.iter().all(is_loose) || self.added.len() > self.removed.len() {
            return None;
        }
        let change = self.old_and_new(&Edit { old: exact, new: first });
        let is_plain = self.subject == Subject::Unchanged && self.new_calls() == 0;
        let rule = if is_plain { Rule::AssertionVacuous } else { Rule::TestLoosened };
        let problem = format!("an exact assertion now accepts nearly any value: {change}");
        Some(self.new.finding(rule, first.line, &problem))
    }

    fn dropped(&self) -> Option<Finding> {
        let Self { old, new, context, .. } = self;
        if self.net_loss == 0 {
            return None;
        }
        let additions = &context.additions;
        let is_helper = old.unit.role == Role::Helper;
        let helper_calls = additions.helper_calls(new).saturating_sub(additions.helper_calls(old));
        // A replacement may differ from an assertion in any way, but it replaces only one.
        let replacements = self.added.len() + helper_calls;
        let may_be_rewritten = replacements > 0 || is_helper && !additions.assertions.is_empty();
        let is_accounted_for = |assertion: &Assertion| {
            additions.assertions.contains(&old.code_of(assertion))
                || old.repeats(assertion) && new.has_assertion(&old.code_of(assertion))
                || assertion.strength == Strength::Guard
                    && self.has_lost_the_guarded_call(assertion)
                || self.has_lost_its_handler(assertion)
                || may_be_rewritten
                    && additions.coverage(old.suite, assertion.checked()) != Coverage::None
        };
        let gone: Vec<_> =
            self.removed.iter().copied().filter(|assertion| !is_accounted_for(assertion)).collect();
        let is_merged =
            values(new, &self.added).len() > values(old, &self.removed).len().max(gone.len());
        if gone.is_empty() || gone.len() <= replacements && !self.added.is_empty() || is_merged {
            return None;
        }
        let is_edited =
            |assertion: &Assertion| self.edits.iter().any(|edit| edit.old.span == assertion.span);
        let first = gone.iter().find(|assertion| !is_edited(assertion)).unwrap_or(&gone[0]);
        let code = difference::code(old.suite, first.checked());
        let problem = match self.net_loss {
            1 => format!("the assertion {code} was removed"),
            count => format!("{count} assertions were removed, such as {code}"),
        };
        let removed_subjects: Option<Vec<_>> = gone
            .iter()
            .filter(|assertion| !is_edited(assertion))
            .map(|assertion| context.source.removed_in(old.suite, assertion.span.clone()))
            .collect();
        let is_replaced = helper_calls > 0
            || self.added.len() > self.edits.len()
            || !self.added.is_empty() && (is_helper || self.new_calls() > 0)
            || self.new_calls() > 0 && self.keeps_checking(&gone);
        let (rule, reason) = match (removed_subjects.as_deref(), self.subject) {
            (Some([name, ..]), _) => {
                (Rule::TestRemovedWithSubject, format!(", and so was {}", quoted(name, 60)))
            }
            _ if gone.len() <= helper_calls && self.keeps_checking(&gone) => return None,
            (_, Subject::Removed(name) | Subject::Rewritten(name) | Subject::Edited(name)) => {
                (Rule::TestRewritten, format!(", and {} changed", quoted(name, 60)))
            }
            _ if is_replaced => (Rule::TestRewritten, ", and other code was added".to_owned()),
            _ => (Rule::AssertionRemoved, String::new()),
        };
        Some(new.finding(rule, new.unit.line, &(problem + &reason)))
    }

    /// Whether a guard went because another call now does its part of the set-up.
    fn has_lost_the_guarded_call(&self, guard: &Assertion) -> bool {
        let Some(call) = assertion::guarded_call(&self.old.suite.source, guard) else {
            return false;
        };
        let count = |case: &Case| case.calls().filter(|name| *name == call).count();
        count(self.new) < count(self.old)
            && self.new.unit.effective_assertions().count() + self.new_calls() > 0
    }

    /// Whether this only turned a caught error into a failure, and the error is no longer caught.
    fn has_lost_its_handler(&self, assertion: &Assertion) -> bool {
        let source = &self.old.suite.source;
        let is_handler = |at: usize| matches!(source.text(at), "catch" | "except" | "rescue");
        let start = assertion.span.start;
        source.text(start).to_ascii_lowercase().contains("fail")
            && (start.saturating_sub(MAX_HANDLER_HEADER)..start).any(is_handler)
            && !["catch", "except", "rescue"].iter().any(|word| self.new.has_word(word))
    }

    /// Counts the functions that the test calls only now. One may be a helper in another file.
    fn new_calls(&self) -> usize {
        self.new.calls().filter(|name| !self.old.has_word(name)).count()
    }

    /// Whether the test still asserts something, or else still has the values that were expected.
    fn keeps_checking(&self, gone: &[&Assertion]) -> bool {
        self.new.unit.effective_assertions().count() > 0
            || values(self.old, gone).iter().all(|value| self.new.has_word(value))
    }

    fn loosened(&self) -> Option<Finding> {
        let edit = self.edits.iter().find(|edit| edit.is_loosened(self.old, self.new))?;
        let problem = format!("an assertion accepts more: {}", self.old_and_new(edit));
        Some(self.new.finding(Rule::TestLoosened, edit.new.line, &problem))
    }

    fn changed_expectation(&self) -> Option<Finding> {
        let Self { old, new, context, .. } = self;
        let new_values: HashSet<_> = values(new, &self.added).into_iter().collect();
        // A value may move to a constant, a table or a variable.
        let loses_value = |assertion: &Assertion| {
            let is_kept =
                |value: &&str| new_values.contains(value) || context.additions.has_word(value);
            !values(old, &[assertion]).iter().all(is_kept)
        };
        let is_changed = |edit: &&Edit| {
            edit.changes_values(old, new, &context.additions)
                || loses_value(edit.old)
                || context.source.is_empty()
                    && (edit.changes_names(old, new) || edit.adjusts_operands(old, new))
        };
        let unpaired;
        let edit = match self.edits.iter().find(is_changed) {
            Some(edit) => edit,
            None => {
                let lost = self.removed.iter().find(|assertion| loses_value(assertion))?;
                let is_paired = |assertion: &&&Assertion| {
                    self.edits.iter().any(|edit| edit.new.span == assertion.span)
                };
                let successor = self
                    .added
                    .iter()
                    .find(|assertion| !is_paired(assertion))
                    .or(self.added.first())?;
                unpaired = Edit { old: lost, new: successor };
                &unpaired
            }
        };
        Some(new.finding(Rule::ExpectationChanged, edit.new.line, &self.old_and_new(edit)))
    }

    fn old_and_new(&self, edit: &Edit) -> String {
        let (old, new) = difference::old_and_new(
            (self.old.suite, edit.old.checked()),
            (self.new.suite, edit.new.checked()),
        );
        format!("expected {old}, now {new}")
    }
}

/// The strings, numbers and booleans that these assertions check.
fn values<'a>(case: &Case<'a>, assertions: &[&Assertion]) -> Vec<&'a str> {
    assertions
        .iter()
        .flat_map(|assertion| case.suite.source.significant(assertion.checked()))
        .filter(|token| is_value(token))
        .map(|token| token.text)
        .collect()
}
