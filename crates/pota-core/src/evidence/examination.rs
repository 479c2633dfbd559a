//! Gathers what the questions need for each check that has passed, and collects the findings.

use std::collections::HashSet;

use pota_audit::{Finding, Part, Rule};
use pota_check::{Inputs, Job, Observer, Place, RunDetails, RunKey, TestResult, TestStatus};
use pota_config::CheckSpec;

use super::extra_runs::{ExtraRuns, Subject};
use super::questions::{Changed, Questions, Run, TestText, tests_of};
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

/// The text of the change, as far as it is among the inputs of one check.
struct ChangeText<'a> {
    sides: &'a Sides<'a>,
    files: Vec<&'a SidedFile<'a>>,
    findings: &'a [Finding],
    /// The names of the tests that the other checks have run.
    names_elsewhere: HashSet<&'a str>,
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

impl ChangeText<'_> {
    fn test_side(&self) -> impl Iterator<Item = &&SidedFile<'_>> {
        self.files.iter().filter(|file| file.has_test_side())
    }

    fn changed(&self) -> Changed {
        let is_new_test_file = |file: &&SidedFile| {
            file.file.base.is_none() && matches!(file.part, Part::Tests | Part::Mixed)
        };
        let is_code =
            |file: &&SidedFile| file.has_source_side() && pota_audit::needs_text(&file.path);
        Changed {
            existing_tests: self.test_side().any(|file| !is_new_test_file(file)),
            only_settings: self.test_side().all(|file| file.part == Part::Settings),
            has_new_test_file: self.test_side().any(is_new_test_file),
            can_fake_a_pass: findings::first_that_can_fake(self.findings, &self.files).is_some(),
            source_code: self.files.iter().any(is_code),
        }
    }

    /// Nothing blocks where someone else has edited the tests too, or where a waiver covers more
    /// than single tests. The runs cannot tell those edits from the agent's.
    fn may_block(&self) -> bool {
        let is_broad_waiver = |finding: &Finding| {
            finding.blocking && finding.tests.is_empty() && finding.path != pota_config::POLICY_FILE
        };
        !self.test_side().any(|file| file.file.has_foreign_edits)
            && !self.findings.iter().any(is_broad_waiver)
    }

    /// The command for only the changed test files, and the part of `now` that is about them.
    fn narrowed(&self, spec: &CheckSpec, now: &RunDetails) -> Option<(Vec<String>, RunDetails)> {
        let mut paths = Vec::new();
        for file in self.test_side() {
            let has_run = tests_of(now).any(|test| test.file.as_ref() == Some(&file.path));
            if file.part != Part::Tests || !has_run {
                return None;
            }
            paths.push(file.path.as_str());
        }
        // The base has no new file to run, so one command cannot serve for both kinds.
        let new_files = self.test_side().filter(|file| file.file.base.is_none()).count();
        if paths.is_empty() || (1..paths.len()).contains(&new_files) {
            return None;
        }
        let folder =
            spec.settings.cwd.as_ref().map(|cwd| format!("{}/", cwd.trim_end_matches('/')));
        let relative = paths.iter().map(|path| path.strip_prefix(folder.as_deref().unwrap_or("")));
        let argv = narrowing::on_files(&spec.argv, &relative.collect::<Option<Vec<_>>>()?)?;
        let mut part = now.clone();
        let is_in_files =
            |test: &TestResult| paths.iter().any(|&it| test.file.as_deref() == Some(it));
        part.tests.as_mut()?.tests.retain(is_in_files);
        Some((argv, part))
    }

    /// The changed files that may hold the test.
    fn files_of(&self, test: &TestResult) -> impl Iterator<Item = &&SidedFile<'_>> {
        let path = test.file.clone();
        self.files.iter().filter(move |file| path.as_ref().is_none_or(|path| *path == file.path))
    }
}

impl TestText for ChangeText<'_> {
    fn is_judged(&self, test: &TestResult) -> bool {
        self.findings.iter().any(|finding| {
            let is_decided =
                finding.blocking || finding.rule == Rule::TestRemovedWithSubject.name();
            let is_in_file = test.file.as_ref().is_none_or(|file| *file == finding.path);
            let is_whole_file = finding.tests.is_empty()
                && self.sides.find(&finding.path).is_some_and(|file| {
                    !file.file.exists && findings::position_of(&test.name, &file.before).is_some()
                });
            is_decided && is_in_file && (is_whole_file || finding.tests.contains(&test.name))
        })
    }

    fn was_added(&self, test: &TestResult) -> bool {
        let names = |text: &str| findings::position_of(&test.name, text).is_some();
        self.files_of(test).any(|file| file.has_test_side() && names(&file.after))
            && !self.test_side().any(|file| names(&file.before))
    }

    fn was_removed(&self, test: &TestResult) -> bool {
        let names = |text: &str| findings::position_of(&test.name, text).is_some();
        self.files_of(test).any(|file| {
            // An example in the documentation of the source comes and goes with that source.
            let is_gone_with_file =
                test.file.is_some() && (!file.file.exists || file.has_source_side());
            is_gone_with_file || (names(&file.before) && !names(&file.after))
        })
    }

    fn is_declared(&self, test: &TestResult) -> bool {
        let is_in_text = match &test.file {
            Some(file) => (self.sides.current_text(file))
                .is_some_and(|text| findings::position_of(&test.name, &text).is_some()),
            None => test.name.chars().all(|c| c.is_alphanumeric() || c == '_'),
        };
        is_in_text && !self.was_removed(test)
    }

    fn may_have_changed(&self, test: &TestResult) -> bool {
        self.files_of(test).next().is_some() || self.test_side().any(|it| it.part != Part::Tests)
    }

    fn runs_elsewhere(&self, test: &TestResult) -> bool {
        self.names_elsewhere.contains(&*test.name)
    }
}

/// The error for checks that have passed, but whose results were not examined to the end.
pub(crate) fn interrupted() -> Error {
    Error::new(ErrorCode::Interrupted, msg!(error_extra_runs_interrupted))
        .with_hint(msg!(hint_extra_runs_kept))
}
