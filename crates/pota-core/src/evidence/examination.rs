//! Gathers what the questions need for each check that has passed, and collects the findings.

use std::collections::HashSet;

use pota_audit::{Finding, Part};
use pota_check::{Inputs, Job, Observer, Place, RunDetails, RunKey, TestStatus};
use pota_config::CheckSpec;

use super::change_text::ChangeText;
use super::extra_runs::{ExtraRuns, Subject};
use super::questions::{Changed, Questions, Run, tests_of};
use super::sides::{Mixture, SidedFile, Sides};
use super::{findings, narrowing, seen_failing};
use crate::change::record::SeenFailure;
use crate::error::{Error, ErrorCode};
use crate::msg;

/// A check with one of these words in its name or command is taken to run tests.
const TEST_WORDS: [&str; 8] =
    ["test", "tests", "spec", "specs", "unit", "e2e", "smoke", "integration"];

pub(crate) struct Examination<'a> {
    pub(crate) runs: &'a ExtraRuns<'a>,
    pub(crate) sides: &'a Sides<'a>,
    /// What the audit found in the text. Those that block have been waived.
    pub(crate) text_findings: &'a [Finding],
    pub(crate) seen_failing: &'a [SeenFailure],
}

pub(crate) struct CheckList<'a> {
    pub(crate) jobs: &'a [Job],
    pub(crate) inputs: &'a Inputs,
    /// The index of each job that has passed, and what its run showed unless that is in the store.
    pub(crate) passed: Vec<(usize, Option<RunDetails>)>,
}

struct PassedCheck<'a> {
    jobs: &'a [Job],
    inputs: &'a Inputs,
    index: usize,
    details: Option<RunDetails>,
}

impl Examination<'_> {
    /// The only error is an interruption. A question that cannot be answered gives a finding.
    pub(crate) fn findings(
        &self,
        lists: &[CheckList],
        observer: &mut dyn Observer,
    ) -> Result<Vec<Finding>, Error> {
        let mut found = Vec::new();
        let mut checks = Vec::new();
        for CheckList { jobs, inputs, passed } in lists {
            for (index, details) in passed.iter().cloned() {
                let mut check = PassedCheck { jobs, inputs, index, details };
                if let Some(store) = &self.runs.store
                    && check.details.is_none()
                    && self.is_affected(&check)
                {
                    let inputs = inputs.fingerprint(index, self.sides.manifest);
                    check.details =
                        store.details(&RunKey::new(jobs, index, inputs, Place::Checkout));
                }
                checks.push(check);
            }
            if let Some(store) = &self.runs.store {
                found.extend(findings::flaky(store, jobs, inputs, self.sides.manifest));
            }
        }
        for (position, check) in checks.iter().enumerate().filter(|(_, it)| self.is_affected(it)) {
            let others = checks.iter().enumerate().filter(|(other, _)| *other != position);
            let elsewhere = others.flat_map(|(_, other)| &other.details).flat_map(tests_of);
            let is_input = |file: &&SidedFile| check.inputs.check_covers(check.index, &file.path);
            let text = ChangeText {
                sides: self.sides,
                files: self.sides.files.iter().filter(is_input).collect(),
                findings: self.text_findings,
                names_elsewhere: (elsewhere.filter(|test| test.status != TestStatus::Skipped))
                    .map(|test| &*test.name)
                    .collect(),
            };
            found.extend(self.examine(check, &text, observer));
            if self.runs.cancel.is_cancelled() {
                return Err(interrupted());
            }
        }
        // Several checks may run the same tests.
        let mut ids = HashSet::new();
        found.retain(|finding| ids.insert(finding.id.clone()));
        Ok(found)
    }

    fn is_affected(&self, check: &PassedCheck) -> bool {
        !self.seen_failing.is_empty()
            || self.sides.files.iter().any(|it| check.inputs.check_covers(check.index, &it.path))
    }

    fn examine(
        &self,
        check: &PassedCheck,
        text: &ChangeText,
        observer: &mut dyn Observer,
    ) -> Vec<Finding> {
        let spec = &check.jobs[check.index].spec;
        let mut changed = text.changed();
        let Some(now) = &check.details else {
            let is_in_question = changed.existing_tests && self.runs_tests(spec);
            let lost = || findings::unknown(spec, &text.files, msg!(extra_details_lost));
            return is_in_question.then(lost).into_iter().collect();
        };
        if now.tests.is_none() && !self.runs_tests(spec) {
            log::debug!("{} runs no tests, so nothing is asked about it", spec.name);
            return Vec::new();
        }
        let subject = Subject::new(check.jobs, check.inputs, check.index, now);
        let allows_runs = self.runs.policy.allows_extra_runs;
        if !allows_runs {
            changed = Changed::default();
        }
        let mut stored_base = None;
        if now.tests.is_some() && !changed.existing_tests {
            let base = self.runs.stored_in_checkout(self.sides, subject, Mixture::Base);
            stored_base = base.unwrap_or_else(|error| {
                log::debug!("the base's tests are not known: {}", error.message());
                None
            });
        }

        // The base's result is of the whole check, so the runs that confirm it have to be too.
        let narrowed = text.narrowed(spec, now).filter(|_| !changed.can_fake_a_pass);
        let mut run = |run: Run| {
            let is_narrow = stored_base.is_none() || run == Run::OldSource;
            let mut jobs = check.jobs.to_vec();
            jobs[check.index].spec.argv = match narrowed.as_ref().filter(|_| is_narrow) {
                Some((argv, _)) => argv.clone(),
                None => narrowing::to_the_end(&spec.argv),
            };
            let (mixture, place) = match run {
                Run::Base => (Mixture::Base, Place::ScratchTree),
                Run::OldTests => (Mixture::OldTests, Place::ScratchTree),
                Run::OldTestsAgain => (Mixture::OldTests, Place::ScratchTreeAgain),
                Run::OldSource => (Mixture::OldSource, Place::ScratchTree),
                Run::Present => (Mixture::Present, Place::ScratchTree),
            };
            let subject = Subject { jobs: &jobs, ..subject };
            self.runs.in_scratch_tree(self.sides, subject, mixture, place, observer)
        };
        let compared = narrowed.as_ref().filter(|_| stored_base.is_none());
        let answers = Questions {
            now: compared.map_or(now, |(_, now)| now),
            stored_base: stored_base.as_ref(),
            changed,
            text,
            run: &mut run,
        }
        .ask();

        let wording = findings::Wording {
            spec,
            files: &text.files,
            text_findings: self.text_findings,
            may_block: text.may_block(),
        };
        let mut found = wording.findings(&answers.conclusions);
        if let Some(error) = answers.unknown {
            found.push(findings::unknown(spec, &text.files, error.message().clone()));
        }
        let named: Vec<_> =
            self.text_findings.iter().chain(&found).flat_map(|it| &it.tests).collect();
        let given_up = seen_failing::given_up(self.seen_failing, self.sides, spec, now, &named);
        found.extend(given_up);
        found
    }

    /// A linter that rejects the old version of a test file says nothing about that test.
    fn runs_tests(&self, spec: &CheckSpec) -> bool {
        let all_words = spec.argv.iter().chain([&spec.name]).map(|word| word.to_lowercase());
        let has_test_word = |text: String| {
            text.split(|c: char| !c.is_alphanumeric()).any(|word| TEST_WORDS.contains(&word))
        };
        let is_own_script = |file: &SidedFile| {
            file.part == Part::Support && spec.argv.iter().any(|word| word.ends_with(&file.path))
        };
        pota_audit::runs_tests(&spec.argv)
            || all_words.into_iter().any(has_test_word)
            || self.sides.files.iter().any(is_own_script)
    }
}

/// The error for checks that have passed, but whose results were not examined to the end.
pub(crate) fn interrupted() -> Error {
    Error::new(ErrorCode::Interrupted, msg!(error_extra_runs_interrupted))
        .with_hint(msg!(hint_extra_runs_kept))
}
