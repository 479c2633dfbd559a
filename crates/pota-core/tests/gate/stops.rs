//! What a stop with no goal decides, and what the person is told.

use pota_core::ops::check::CheckVerdict::{Failed, Verified, Waived};
use serde_json::json;

use crate::project::{POLICY, Project, assert_has, findings, skip_test};

#[test]
fn an_agent_that_edits_is_sent_back_until_the_checks_have_passed() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.write("src/cart.txt", "broken\n");
    let first = agent.stop();
    assert_has(&first.block, "Run `pota check`");
    assert_has(&first.notice, "mode = \"off\"");
    assert_eq!(agent.verdict(), Failed);
    let second = agent.stop();
    assert_has(&second.block, "test fails");
    assert_eq!(second.notice, "", "the gate is introduced only once");
    agent.shell("echo two > src/cart.txt");
    assert_eq!(agent.verdict(), Verified);
    assert!(agent.stop().says_verified());
    assert!(agent.stop().is_silent());
}

#[test]
fn an_edit_after_the_check_needs_another_check() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.write("src/cart.txt", "two\n");
    assert_eq!(agent.verdict(), Verified);
    agent.write("src/cart.txt", "broken\n");
    assert!(agent.stop().is_block());
}

#[test]
fn a_turn_that_changes_nothing_is_never_held_even_on_a_red_tree() {
    let project = Project::new();
    project.person("echo broken > src/cart.txt");
    let agent = project.agent("a");
    agent.shell("cat src/cart.txt; git status; sed -n 1p README.md | wc -l");
    project.person("echo more >> README.md");
    assert!(agent.stop().is_silent());

    agent.prompt();
    agent.shell("sh check.sh || true");
    assert_eq!(agent.verdict(), Failed);
    agent.write("README.md", "Changed.\n");
    agent.write("README.md", "A shop.\nmore\n");
    assert!(agent.stop().is_silent());
}

#[test]
fn a_file_that_no_check_reads_holds_nobody_unless_it_is_a_test() {
    let policy = "[checks.test]\nrun = \"sh check.sh\"\ninputs = [\"src/\", \"check.sh\"]\n";
    let project = Project::with_policy(Some(policy));
    let agent = project.agent("a");
    agent.write("README.md", "Changed.\n");
    assert!(agent.stop().is_silent());
    agent.shell(&skip_test("agent", 0));
    assert!(agent.stop().is_block());
}

#[test]
fn an_agent_that_makes_no_progress_is_let_go_and_the_person_is_told() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.write("src/cart.txt", "broken\n");
    assert_eq!(agent.verdict(), Failed);
    assert!(agent.stop().is_block());
    assert_eq!(agent.verdict(), Failed);
    let released = agent.stop();
    assert!(!released.is_block());
    assert_has(&released.notice, "not verified (test fails)");
}

#[test]
fn an_agent_is_sent_back_at_most_five_times_in_a_turn() {
    let project = Project::new();
    let agent = project.agent("a");
    for attempt in 0..6 {
        agent.write("src/cart.txt", &format!("broken {attempt}\n"));
        assert_eq!(agent.stop().is_block(), attempt < 5);
    }
    agent.prompt();
    agent.write("src/cart.txt", "broken again\n");
    assert!(agent.stop().is_block());
}

#[test]
fn the_mode_and_plan_mode_decide_whether_an_agent_is_held() {
    for (mode, notice) in [("off", ""), ("notify", "not verified")] {
        let project = Project::with_policy(Some(&format!("{POLICY}[gate]\nmode = \"{mode}\"\n")));
        let agent = project.agent("a");
        agent.write("src/cart.txt", "broken\n");
        let stop = agent.stop();
        assert_eq!((stop.is_block(), stop.notice.is_empty()), (false, notice.is_empty()));
        assert_has(&stop.notice, notice);
    }
    let project = Project::new();
    let agent = project.agent("a");
    agent.write("src/cart.txt", "broken\n");
    assert!(agent.stop_with(json!({ "permission_mode": "plan" })).is_silent());
}

#[test]
fn an_agent_cannot_switch_the_gate_off_or_weaken_the_checks() {
    for change in [
        "printf '[gate]\\nmode = \"off\"\\n' >> pota.toml",
        "rm pota.toml",
        "echo '[checks' > pota.toml",
        "printf '[checks]\\ntest = [\"test\", \"-f\", \"check.sh\"]\\n' > pota.toml; git commit -qam x",
    ] {
        let project = Project::new();
        let agent = project.agent("a");
        agent.shell(&format!("echo broken > src/cart.txt; {change}"));
        assert!(agent.stop().is_block(), "{change}");
        assert_eq!(agent.verdict(), Failed, "{change}");
        agent.prompt();
        agent.write("README.md", "Changed.\n");
        assert!(agent.stop().is_block(), "{change}");
    }
}

#[test]
fn the_person_can_switch_the_gate_off_and_is_told_of_a_broken_policy() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.write("src/cart.txt", "two\n");
    assert!(agent.stop().is_block());
    agent.prompt();
    project.person("printf '[gate]\\nmode = \"off\"\\n' >> pota.toml");
    agent.write("src/cart.txt", "three\n");
    assert!(agent.stop().is_silent());

    project.person("echo '[checks' > pota.toml");
    agent.write("src/cart.txt", "four\n");
    let stop = agent.stop();
    assert!(!stop.is_block());
    assert_has(&stop.notice, "until pota.toml is corrected");
}

#[test]
fn a_waiver_is_shown_to_the_person_and_never_ends_as_plain_verified() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.shell(&skip_test("agent", 0));
    assert_eq!(agent.verdict(), Failed);
    assert_has(&agent.stop().block, "test_agent_0");
    agent.waive_all("The user asked for it.");
    assert_eq!(agent.verdict(), Waived);
    agent.write("src/cart.txt", "two\n");
    assert_eq!(agent.verdict(), Waived);
    let stop = agent.stop();
    assert!(!stop.is_block() && !stop.says_verified());
    assert_has(&stop.notice, "The user asked for it.");

    agent.prompt();
    agent.write("src/cart.txt", "three\n");
    assert_eq!(agent.verdict(), Verified);
}

#[test]
fn cancelling_a_goal_hides_nothing() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.start_goal();
    agent.shell(&skip_test("agent", 0));
    agent.cancel_goal();
    let stop = agent.stop();
    assert!(stop.is_block());
    assert_has(&stop.notice, "was cancelled");
    agent.start_goal();
    assert_has(&agent.goal_findings().concat(), "test_agent_0");
}

#[test]
fn the_work_is_judged_wherever_the_shell_stands() {
    let project = Project::new();
    project.person("git worktree add -q ../other -b other");
    let mut agent = project.agent("a");
    agent.write("../other/src/cart.txt", "broken\n");
    assert_has(&agent.stop().block, "/other");

    agent.prompt();
    agent.shell("cd ../other && echo broken too > src/cart.txt");
    agent.cwd = project.scratch.home().to_owned();
    assert_has(&agent.stop().block, "/other");
}

#[test]
fn background_work_delays_the_gate_and_does_not_end_the_turn() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.write("src/cart.txt", "broken\n");
    let task = json!({ "id": "1", "type": "shell", "status": "running", "description": "build" });
    let waiting = agent.stop_with(json!({ "background_tasks": [task] }));
    assert!(!waiting.is_block());
    assert_has(&waiting.notice, "waits for build");
    assert!(agent.stop().is_block());
}

#[test]
fn in_a_sandbox_the_person_gets_the_fix_and_the_agent_is_not_held() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.write("src/cart.txt", "two\n");
    agent.report_failure("pota check", &format!("{}: no", pota_text::READ_ONLY_LABEL));
    let stop = agent.stop();
    assert!(!stop.is_block());
    assert_has(&stop.notice, "`pota install --yes`");
}

#[test]
fn a_tree_that_cannot_be_read_is_not_taken_for_an_unchanged_one() {
    let project = Project::new();
    let agent = project.agent("a");
    agent.write("src/cart.txt", "broken\n");
    project.person("mv .git/index ../index && echo damaged > .git/index");
    assert!(agent.stop().is_block());
    assert_has(&agent.stop().notice, "could not be read");

    project.person(&format!("mv ../index .git/index && {}", skip_test("person", 0)));
    assert_eq!(findings(&agent.check()), [""; 0]);
}

#[test]
fn with_no_checks_the_person_hears_of_a_failed_test_and_once_of_init() {
    let project = Project::with_policy(None);
    let agent = project.agent("a");
    agent.report_failure("npm test", "1 failed");
    assert!(agent.stop().is_silent(), "the turn changed nothing");

    agent.prompt();
    agent.shell("echo broken > src/cart.txt");
    agent.report_failure("npm test", "1 failed");
    let stop = agent.stop();
    assert!(!stop.is_block());
    assert_has(&stop.notice, "last test command failed: \"npm test\"");
    assert_has(&stop.notice, "`pota init`");

    agent.prompt();
    agent.shell("echo two > src/cart.txt");
    assert!(agent.stop().is_silent());
}

#[test]
fn parallel_first_writes_all_count_as_the_agents() {
    let project = Project::new();
    let agent = project.agent("a");
    std::thread::scope(|scope| {
        for file in 0..3 {
            let agent = &agent;
            scope.spawn(move || agent.write(&format!("tests/test_{file}.py"), ""));
        }
    });
    let report = agent.check();
    for file in 0..3 {
        let path = format!("tests/test_{file}.py");
        assert!(report.findings.iter().any(|found| found.finding.path == path), "{path}");
    }
}

#[test]
fn the_person_is_told_of_changed_source_that_no_check_reads() {
    let policy = "[checks.test]\nrun = \"sh check.sh\"\ninputs = [\"src/\"]\n";
    let project = Project::with_policy(Some(policy));
    let agent = project.agent("a");
    agent.write("tools/export.py", "print(1)\n");
    let stop = agent.stop();
    assert!(!stop.is_block());
    assert_has(&stop.notice, "tools/export.py");
}
