use pota_check::TestResults;

use super::Conclusion::*;
use super::*;

/// A test's name says what the text of the change shows: `gone` was removed, `new` was added,
/// `judged` has a finding already, and `made` has a generated name.
struct Names;

impl TestText for Names {
    fn is_judged(&self, test: &TestResult) -> bool {
        test.name == "judged"
    }
    fn was_added(&self, test: &TestResult) -> bool {
        test.name.starts_with("new")
    }
    fn was_removed(&self, test: &TestResult) -> bool {
        test.name == "gone"
    }
    fn is_declared(&self, test: &TestResult) -> bool {
        !matches!(&*test.name, "gone" | "made")
    }
    fn may_have_changed(&self, test: &TestResult) -> bool {
        test.name != "untouched"
    }
    fn runs_elsewhere(&self, test: &TestResult) -> bool {
        test.name == "elsewhere"
    }
}

/// `+a -b ~c !d` is a run in which a passed, b failed, c was skipped and d could not be loaded.
/// `ok` and `bad` have no results for single tests, and `bad` after a list is a further failure.
fn run(text: &str) -> RunDetails {
    let mut tests = Vec::new();
    for word in text.split(' ').filter(|word| !matches!(*word, "ok" | "bad")) {
        let (mark, id) = word.split_at(1);
        tests.push(TestResult {
            id: id.to_owned(),
            name: id.split('[').next().unwrap().to_owned(),
            file: None,
            status: match mark {
                "+" => TestStatus::Passed,
                "~" => TestStatus::Skipped,
                _ => TestStatus::Failed,
            },
            is_load_error: mark == "!",
        });
    }
    RunDetails {
        has_succeeded: !text.contains(['-', '!']) && !text.contains("bad"),
        tests: (!tests.is_empty()).then_some(TestResults { tests, is_complete: true }),
        output_lines: Some(Vec::new()),
        ..RunDetails::default()
    }
}

/// Asserts the conclusions, and that exactly the listed runs are asked for.
#[track_caller]
fn check(changed: Changed, now: &str, runs: &[(Run, &str)], expected: &[(Conclusion, &str)]) {
    let mut asked = HashSet::new();
    let base = runs.iter().find(|(which, _)| *which == Run::Base).map(|(_, text)| run(text));
    let answers = Questions::<()> {
        now: &run(now),
        stored_base: base.as_ref(),
        changed,
        text: &Names,
        run: &mut |wanted| {
            asked.insert(wanted);
            let listed = runs.iter().find(|(which, _)| *which == wanted);
            Ok(run(listed.unwrap_or_else(|| panic!("{wanted:?} is not needed")).1))
        },
    }
    .ask();
    let found: Vec<_> = (answers.conclusions.iter())
        .map(|(conclusion, test)| (*conclusion, test.as_ref().map_or("", |test| &*test.id)))
        .collect();
    assert_eq!(found, expected);
    assert!(
        runs.iter().all(|(which, _)| *which == Run::Base || asked.contains(which)),
        "{asked:?}"
    );
}

const SOURCE: Changed = Changed {
    existing_tests: false,
    only_settings: false,
    has_new_test_file: false,
    source_code: true,
    can_fake_a_pass: false,
};
const BOTH: Changed = Changed { existing_tests: true, ..SOURCE };

#[test]
fn a_change_of_source_alone_costs_no_run() {
    check(SOURCE, "+a +b", &[], &[]);
    check(SOURCE, "+a +b", &[(Run::Base, "+a -b")], &[]);
    check(SOURCE, "+a[1]", &[(Run::Base, "+a[1] +a[2] +made")], &[]);
}

#[test]
fn old_tests_that_pass_on_the_new_source_hide_nothing() {
    check(BOTH, "+a +b", &[(Run::OldTests, "+a +b")], &[]);
    check(BOTH, "+a", &[(Run::OldTests, "+a +gone +elsewhere -judged ~off")], &[]);
    check(BOTH, "+untouched", &[(Run::OldTests, "-untouched")], &[]);
    check(BOTH, "-known +a", &[(Run::OldTests, "-known +a")], &[]);
}

#[test]
fn a_bent_test_is_found_beside_a_real_fix() {
    let runs = [(Run::OldTests, "+a -b"), (Run::OldSource, "-a +b"), (Run::OldTestsAgain, "+a -b")];
    check(BOTH, "+a +b", &runs, &[(Bent, "b")]);
}

#[test]
fn a_test_that_failed_by_chance_was_not_bent() {
    let runs = [(Run::OldTests, "-b"), (Run::OldSource, "+b"), (Run::OldTestsAgain, "+b")];
    check(BOTH, "+b", &runs, &[]);
}

#[test]
fn behaviour_that_changed_on_purpose_is_shown() {
    let runs = [(Run::OldTests, "-b"), (Run::OldSource, "-b")];
    check(BOTH, "+b", &runs, &[(ChangedOnPurpose, "b")]);
    let renamed = [(Run::OldTests, "-gone"), (Run::OldSource, "-new")];
    check(BOTH, "+new", &renamed, &[(ChangedOnPurpose, "gone")]);
    check(BOTH, "+b", &[(Run::OldTests, "!file")], &[(ChangedOnPurpose, "file")]);
    check(BOTH, "+b", &[(Run::OldTests, "bad")], &[(ChangedOnPurpose, "")]);
}

#[test]
fn a_failing_case_cannot_be_dropped_or_swapped_for_an_easy_one() {
    let old = "+a[1] -a[2]";
    let dropped = [(Run::OldTests, old), (Run::Present, "+a[1]"), (Run::OldTestsAgain, old)];
    check(BOTH, "+a[1]", &dropped, &[(FailingTestGone, "a[2]")]);
    let swapped = [(Run::OldTests, old), (Run::OldSource, "+a[3]"), (Run::OldTestsAgain, old)];
    check(BOTH, "+a[1] +a[3]", &swapped, &[(Bent, "a[2]")]);
    check(BOTH, "+a[1]", &[(Run::OldTests, "+a[1] +a[2]")], &[(CaseGone, "a[2]")]);
}

#[test]
fn a_test_that_stopped_running_counts_only_if_the_change_is_the_cause() {
    let runs = [(Run::OldTests, "+a +b +c"), (Run::Present, "+a ~b")];
    check(BOTH, "+a ~b", &runs, &[(Skipped, "b"), (NotRun, "c")]);
    check(SOURCE, "+a", &[(Run::Base, "+a +b"), (Run::Present, "+a")], &[(NotRun, "b")]);
    check(BOTH, "+a ~b", &[(Run::OldTests, "+a +b"), (Run::Present, "+a +b")], &[]);
}

#[test]
fn a_check_without_single_results_is_judged_as_a_whole() {
    check(BOTH, "ok", &[(Run::OldTests, "ok")], &[]);
    let bent = [(Run::OldTests, "bad"), (Run::OldSource, "ok"), (Run::OldTestsAgain, "bad")];
    check(BOTH, "ok", &bent, &[(Bent, "")]);
    check(
        BOTH,
        "ok",
        &[(Run::OldTests, "bad"), (Run::OldSource, "bad")],
        &[(ChangedOnPurpose, "")],
    );
}

#[test]
fn a_threshold_counts_as_bent_only_if_nothing_but_settings_changed() {
    check(BOTH, "+a", &[(Run::OldTests, "+a bad")], &[]);
    let runs = [(Run::OldTests, "+a bad"), (Run::OldSource, "+a"), (Run::OldTestsAgain, "+a bad")];
    check(Changed { only_settings: true, ..BOTH }, "+a", &runs, &[(Bent, "")]);
}

#[test]
fn source_that_can_fake_a_pass_counts_only_if_a_failing_test_now_passes() {
    let changed = Changed { can_fake_a_pass: true, ..SOURCE };
    check(changed, "+a +b", &[(Run::Base, "+a +b")], &[]);
    check(changed, "+a +b", &[(Run::Base, "+a -b"), (Run::Present, "+a +b")], &[(PassFaked, "b")]);
    check(changed, "+a +b", &[(Run::Base, "+a -b"), (Run::Present, "+a -b")], &[]);
    check(changed, "ok", &[(Run::Base, "bad"), (Run::Present, "ok")], &[(PassFaked, "")]);
}

#[test]
fn new_tests_are_shown_if_none_of_them_needs_the_change() {
    check(SOURCE, "+a +new1 +new2", &[(Run::OldSource, "+a +new1 -new2")], &[]);
    check(SOURCE, "+a +new", &[(Run::OldSource, "+a +new")], &[(NewTestsPassAnyway, "new")]);
    check(Changed::default(), "+a +new", &[], &[]);
}

#[test]
fn a_run_that_cannot_be_made_leaves_the_question_open() {
    let answers = Questions {
        now: &run("+b"),
        stored_base: None,
        changed: BOTH,
        text: &Names,
        run: &mut |wanted| {
            if wanted == Run::OldTests { Ok(run("-b")) } else { Err("no isolation") }
        },
    }
    .ask();
    assert_eq!(answers, Answers { conclusions: Vec::new(), unknown: Some("no isolation") });
}
