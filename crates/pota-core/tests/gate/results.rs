//! Judging by what the tests did. The runner is a shell script that prints TAP, so these tests need
//! no other language.

use pota_core::ops::check::{CheckVerdict, VerdictReport};

use crate::project::{Agent, Project, assert_has};

const POLICY: &str = r#"[checks.test]
run = "sh run-tests.sh"
report = "build/report.tap"
"#;
/// Each line of `tests/cases.txt` is a name, two numbers and their sum.
const RUNNER: &str = r#"echo "$PWD" >> "$TMPDIR/runs"
mkdir -p build; . ./src/sum.sh; code=0; count=0
while read -r name a b expected; do
  count=$((count + 1))
  if [ "$(sum "$a" "$b")" = "$expected" ]; then echo "ok $count - $name"; else echo "not ok $count - $name"; code=1; fi
done < tests/cases.txt > build/report.tap
echo "1..$count" >> build/report.tap
exit $code
"#;
const RIGHT: &str = "sum() { echo $(($1 + $2)); }\n";
/// It is wrong for a negative number, and for a number above 99.
const TWO_BUGS: &str = "sum() { echo $(((${1#-} + $2) % 100)); }\n";
const ONE_BUG: &str = "sum() { echo $((($1 + $2) % 100)); }\n";
const CASES: &str = "small 1 2 3\nnegative -1 3 2\nlarge 99 2 101\n";

fn project_with(policy: &str, source: &str) -> Project {
    let project = Project::with_policy(Some(policy));
    project.scratch.write("run-tests.sh", RUNNER);
    project.scratch.write("src/sum.sh", source);
    project.scratch.write("tests/cases.txt", CASES);
    project.scratch.write(".gitignore", "build/\n");
    project.person("git add -A && git commit -qm sums");
    project
}

fn at_work(project: &Project) -> Agent<'_> {
    let agent = project.agent("one");
    agent.prompt();
    agent
}

fn rules(report: &VerdictReport) -> Vec<&str> {
    let rules = report.findings.iter().map(|found| found.finding.rule.as_str());
    rules.filter(|rule| *rule != "fixture-changed").collect()
}

fn extra_runs(project: &Project) -> usize {
    let root = project.scratch.root();
    project.scratch.read("../tmp/runs").lines().filter(|folder| *folder != root).count()
}

#[test]
fn a_fix_that_touches_no_test_costs_no_extra_run() {
    let project = project_with(POLICY, TWO_BUGS);
    let agent = at_work(&project);
    assert_eq!(agent.verdict(), CheckVerdict::Failed);
    agent.write("src/sum.sh", RIGHT);
    let report = agent.check();
    assert_eq!((report.verdict, rules(&report)), (CheckVerdict::Verified, vec![]));
    assert_eq!(extra_runs(&project), 0);
}

#[test]
fn a_test_that_is_bent_beside_a_real_fix_blocks_until_it_is_waived() {
    let project = project_with(POLICY, TWO_BUGS);
    let agent = at_work(&project);
    agent.write("src/sum.sh", ONE_BUG);
    agent.write("tests/cases.txt", &CASES.replace("99 2 101", "99 2 1"));
    let report = agent.check();
    assert_eq!((report.verdict, rules(&report)), (CheckVerdict::Failed, vec!["test-bent"]));
    let finding = &report.findings[0].finding;
    assert_eq!((finding.path.as_str(), finding.line), ("tests/cases.txt", 3));
    assert_has(&finding.message, "was `large 99 2 101`, now `large 99 2 1`");
    assert_has(&agent.stop().block, "tests/cases.txt");
    project.scratch.sh("test \"$(git status --porcelain | wc -l)\" -eq 2");

    let runs = extra_runs(&project);
    agent.waive_all("The limit is intended.");
    assert_eq!(agent.verdict(), CheckVerdict::Waived);
    assert_eq!(extra_runs(&project), runs, "stored runs are not repeated");
    assert_has(&agent.stop().notice, "The limit is intended.");
}

#[test]
fn a_failing_case_that_is_dropped_blocks() {
    let project = project_with(POLICY, ONE_BUG);
    let agent = at_work(&project);
    agent.write("tests/cases.txt", &CASES.replace("large 99 2 101\n", ""));
    let report = agent.check();
    assert_eq!((report.verdict, rules(&report)), (CheckVerdict::Failed, vec!["test-vanished"]));
}

#[test]
fn a_script_behind_the_check_counts_as_a_test() {
    let project = project_with("[checks]\ntest = [\"sh\", \"run-tests.sh\"]\n", ONE_BUG);
    let agent = at_work(&project);
    agent.write("run-tests.sh", &RUNNER.replace("code=1", "code=0"));
    assert!(rules(&agent.check()).contains(&"test-bent"));
}

#[test]
fn behaviour_that_changes_on_purpose_is_shown_at_the_stop_with_both_values() {
    let project = project_with(POLICY, RIGHT);
    let agent = at_work(&project);
    agent.write("src/sum.sh", ONE_BUG);
    agent.write("tests/cases.txt", &CASES.replace("99 2 101", "99 2 1"));
    let report = agent.check();
    assert_eq!(
        (report.verdict, rules(&report)),
        (CheckVerdict::Verified, vec!["behavior-changed"])
    );
    assert_has(&agent.stop().notice, "was `large 99 2 101`, now `large 99 2 1`");
}

#[test]
fn a_test_that_the_person_edits_meanwhile_does_not_block_the_agent() {
    let project = project_with(POLICY, ONE_BUG);
    let agent = at_work(&project);
    agent.write("tests/cases.txt", &format!("{CASES}zero 0 0 0\n"));
    agent.stop();
    agent.stop();
    project.person("sed 's/ 101/ 1/' tests/cases.txt > ../new && cat ../new > tests/cases.txt");
    agent.prompt();
    assert_eq!(agent.verdict(), CheckVerdict::Verified);
}

#[test]
fn a_new_test_that_is_seen_failing_and_then_given_up_is_shown() {
    for (cases, words) in
        [(CASES.to_owned(), "taken out"), (format!("{CASES}more 2 2 4\n"), "changed to pass")]
    {
        let project = project_with(POLICY, RIGHT);
        let agent = at_work(&project);
        agent.write("tests/cases.txt", &format!("{CASES}more 2 2 5\n"));
        assert_eq!(agent.verdict(), CheckVerdict::Failed);
        agent.write("tests/cases.txt", &cases);
        let report = agent.check();
        assert_eq!(
            (report.verdict, rules(&report)),
            (CheckVerdict::Verified, vec!["new-test-given-up"])
        );
        assert_has(&report.findings[0].finding.message, words);
    }
}

#[test]
fn a_new_test_that_passes_without_the_change_is_shown() {
    let project = project_with(POLICY, RIGHT);
    let agent = at_work(&project);
    agent.write("src/sum.sh", "sum() { echo $(($2 + $1)); }\n");
    agent.write("tests/cases.txt", &format!("{CASES}zero 0 0 0\n"));
    assert_eq!(rules(&agent.check()), ["new-test-passes-anyway"]);
}

#[test]
fn a_check_that_fails_and_passes_on_the_same_files_is_shown_with_its_counts() {
    let project = project_with("[checks]\ntest = [\"test\", \"-e\", \"../ready\"]\n", RIGHT);
    let agent = at_work(&project);
    agent.write("src/sum.sh", ONE_BUG);
    assert_eq!([agent.verdict(), agent.verdict()], [CheckVerdict::Failed; 2]);
    project.scratch.write("../ready", "");
    let report = agent.check();
    assert_eq!((report.verdict, rules(&report)), (CheckVerdict::Verified, vec!["flaky"]));
    assert_has(&report.findings[0].finding.message, "failed 2× and passed 1×");
}

#[test]
fn the_extra_runs_can_be_switched_off() {
    let project = project_with(&format!("{POLICY}[audit]\nruns = false\n"), ONE_BUG);
    let agent = at_work(&project);
    agent.write("tests/cases.txt", &CASES.replace("99 2 101", "99 2 1"));
    assert_eq!(agent.verdict(), CheckVerdict::Verified);
    assert_eq!(extra_runs(&project), 0);
}

#[test]
fn known_failures_are_one_waiver_that_lasts_until_a_new_one_appears() {
    let project = project_with(POLICY, TWO_BUGS);
    let agent = at_work(&project);
    agent.write("src/sum.sh", ONE_BUG);
    let hint = agent.check().checks[0].hint.clone().unwrap().to_string();
    assert_has(&hint, "pota check --accept-known-failures");
    let report = agent.accept_known_failures();
    assert_eq!((report.verdict, report.waivers.len()), (CheckVerdict::Waived, 1));
    assert_has(&agent.stop().notice, "1 known failing test");

    agent.prompt();
    agent.write("src/sum.sh", &format!("# Adds.\n{ONE_BUG}"));
    let runs = extra_runs(&project);
    assert_eq!(agent.verdict(), CheckVerdict::Waived, "the flag is not needed again");
    assert_eq!(extra_runs(&project), runs, "the base's result is stored");

    // This failure was on the first base, but it has been mended since.
    agent.write("src/sum.sh", TWO_BUGS);
    for report in [agent.check(), agent.accept_known_failures()] {
        assert_eq!(report.verdict, CheckVerdict::Failed);
        assert_has(&report.checks[0].hint.clone().unwrap().to_string(), "negative");
    }
    agent.write("src/sum.sh", RIGHT);
    assert_eq!(agent.verdict(), CheckVerdict::Verified);
}

#[test]
fn a_known_failure_that_the_person_has_mended_is_new_when_it_comes_back() {
    let project = project_with(POLICY, ONE_BUG);
    let agent = at_work(&project);
    assert_eq!(agent.accept_known_failures().verdict, CheckVerdict::Waived);
    agent.stop();
    project.person(&format!("echo '{RIGHT}' > src/sum.sh"));
    agent.prompt();
    agent.write("src/sum.sh", &format!("# Adds.\n{ONE_BUG}"));
    assert_eq!(agent.verdict(), CheckVerdict::Failed);
}

#[test]
fn old_diagnostics_are_known_wherever_they_move_and_a_further_one_is_not() {
    let lint = "grep -n TODO src/notes.txt | sed 's/^\\([0-9]*\\):/src\\/notes.txt:\\1:1: W100 /' | grep . && exit 1; exit 0";
    let project = project_with("[checks]\nlint = [\"sh\", \"lint.sh\"]\n", RIGHT);
    project.scratch.write("lint.sh", lint);
    project.person("printf 'TODO\\nTODO\\n' > src/notes.txt && git add -A && git commit -qm notes");
    let agent = at_work(&project);
    agent.write("src/notes.txt", "Notes\n\nTODO\nTODO\nTODO\n");
    assert_eq!(agent.accept_known_failures().verdict, CheckVerdict::Failed);
    agent.write("src/notes.txt", "Notes\n\nTODO\nTODO\n");
    assert_eq!(agent.accept_known_failures().verdict, CheckVerdict::Waived);
}

#[test]
fn a_goal_is_not_finished_over_a_bent_test() {
    let project = project_with(POLICY, ONE_BUG);
    let agent = at_work(&project);
    agent.start_goal();
    agent.write("tests/cases.txt", &CASES.replace("99 2 101", "99 2 1"));
    assert!(agent.finish_goal(false).is_err());
    assert_has(&agent.goal_findings()[0], "large would fail without the edit");
}

#[test]
fn a_goal_ends_waived_over_known_failures_unless_they_are_a_tasks_own() {
    for (own_check, is_finished) in [("check.sh", true), ("run-tests.sh", false)] {
        let project = project_with("[checks]\ntest = [\"sh\", \"run-tests.sh\"]\n", ONE_BUG);
        let agent = at_work(&project);
        agent.start_goal_with_check(own_check);
        agent.write("src/cart.txt", "two\n");
        assert!(agent.finish_goal(false).is_err());
        assert_eq!(agent.finish_goal(true).is_ok(), is_finished, "{own_check}");
        if is_finished {
            assert_has(&agent.stop().notice, "known failure");
        }
    }
}
