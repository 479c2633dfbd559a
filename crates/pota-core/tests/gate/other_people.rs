//! What other people and other sessions change is not held against an agent.

use pota_core::ops::check::CheckVerdict::{Failed, Verified};

use crate::project::{POLICY, Project, assert_has, findings, skip_test};

#[test]
fn the_persons_edits_and_commits_between_turns_are_part_of_the_base() {
    let project = Project::new();
    let agent = project.agent("a");
    project.person(&skip_test("person", 0));
    agent.shell(&skip_test("agent", 1));
    while agent.stop().is_block() {}
    project.person(&format!("{} && git commit -qam mine", skip_test("person", 1)));
    agent.prompt();
    let report = agent.check();
    assert_eq!(findings(&report).len(), 1);
    assert_has(findings(&report)[0], "test_agent_1");
}

#[test]
fn commits_that_arrive_in_any_way_are_part_of_the_base() {
    for arrival in [
        "git pull -q --no-rebase --no-edit",
        "git pull -q --rebase",
        "git fetch -q && git merge -q --no-commit --no-ff origin/main",
        "git fetch -q && git checkout -q -b theirs origin/main",
        "git fetch -q && git reset -q --hard origin/main",
    ] {
        let project = Project::new();
        project.colleague(&format!("{} && git rm -q tests/test_1.py", skip_test("colleague", 0)));
        let agent = project.agent("a");
        agent.shell("echo two > src/cart.txt && git commit -qam mine");
        agent.shell(arrival);
        assert_eq!(findings(&agent.check()), [""; 0], "{arrival}");
    }
}

#[test]
fn an_agents_commits_stay_its_own_when_pushed_or_rebased_or_left_on_a_branch() {
    for journey in [
        "git pull -q --rebase && git push -q",
        "git pull -q --no-rebase --no-edit",
        "git branch mine && git reset -q --hard HEAD~ && git merge -q mine",
        "git branch mine && git reset -q --hard HEAD~ && git checkout -q mine",
    ] {
        let project = Project::new();
        project.colleague(&skip_test("colleague", 0));
        let agent = project.agent("a");
        agent.shell(&format!("{} && git commit -qam mine", skip_test("agent", 0)));
        agent.shell(journey);
        let report = agent.check();
        assert_eq!(findings(&report).len(), 1, "{journey}");
        assert_has(findings(&report)[0], "test_agent_0");
    }
}

#[test]
fn a_file_that_is_out_of_sight_was_not_deleted() {
    for hiding in [
        "git sparse-checkout set src",
        "git rm -q --cached tests/test_0.py && echo tests/test_0.py > .gitignore",
    ] {
        let project = Project::new();
        let agent = project.agent("a");
        agent.shell(hiding);
        assert_eq!(findings(&agent.check()), [""; 0], "{hiding}");
    }
}

#[test]
fn a_session_is_not_held_for_another_sessions_change() {
    let project = Project::new();
    let first = project.agent("a");
    let second = project.agent("b");
    second.shell("sh check.sh");
    first.shell(&skip_test("agent", 0));
    assert!(second.stop().is_silent());

    second.write("src/cart.txt", "two\n");
    assert_eq!(second.verdict(), Failed);
    let stop = second.stop();
    assert!(!stop.is_block());
    assert_has(&stop.notice, "another session's unverified change");
    assert!(first.stop().is_block());
}

#[test]
fn a_new_session_does_not_move_the_base() {
    let project = Project::new();
    project.agent("a").shell(&skip_test("agent", 0));
    let cleared = project.agent("b");
    cleared.write("src/cart.txt", "two\n");
    assert_eq!(cleared.verdict(), Failed);
    assert_eq!(project.check_as_person().verdict, Failed);
    project.person("git checkout -q tests");
    assert_eq!(project.check_as_person().verdict, Verified);
}

#[test]
fn with_no_hooks_and_nothing_on_record_the_base_is_head() {
    let project = Project::new();
    project.person(&skip_test("person", 0));
    assert_has(findings(&project.check_as_person())[0], "test_person_0");
}

#[test]
fn a_pull_during_a_goal_is_not_held_against_it() {
    let project = Project::new();
    project.colleague("git rm -q tests/test_1.py");
    let agent = project.agent("a");
    agent.start_goal();
    agent.shell("git pull -q");
    assert_eq!(agent.goal_findings(), [""; 0]);
}

#[test]
fn a_person_with_no_agent_accepts_their_own_change_by_committing_it() {
    let project = Project::new();
    assert_eq!(project.check_as_person().verdict, Verified);
    project.person(&skip_test("person", 0));
    assert_eq!(project.check_as_person().verdict, Failed);
    project.person("git commit -qam mine");
    assert_eq!(project.check_as_person().verdict, Verified);

    project.person(&skip_test("person", 1));
    assert_eq!(project.check_as_person().verdict, Failed);
    assert_eq!(project.agent("a").verdict(), Verified, "an agent starts from the person's work");
}

#[test]
fn looking_at_the_status_between_turns_blames_nobody() {
    for has_goal in [false, true] {
        let project = Project::new();
        let agent = project.agent("a");
        agent.write("src/cart.txt", "two\n");
        if has_goal {
            agent.start_goal();
        }
        while agent.stop().is_block() {}
        project.person(&skip_test("person", 0));
        assert_eq!(agent.status_line_findings(), 0);
        assert_eq!(findings(&project.check_as_person()), [""; 0]);
        assert_eq!(findings(&agent.check()), [""; 0]);
    }
}

#[test]
fn an_edit_between_tool_calls_is_the_persons_unless_a_process_may_be_running() {
    for (command, is_agents) in [("sh check.sh", false), ("(sh check.sh &) > /dev/null", true)] {
        let project = Project::new();
        let agent = project.agent("a");
        agent.shell(command);
        project.person(&skip_test("person", 0));
        let stop = agent.stop();
        assert_eq!(stop.is_block(), is_agents, "{command}");
        assert_eq!(stop.notice.contains("counts as your change"), !is_agents, "{command}");
    }
}

#[test]
fn a_failing_check_that_reads_none_of_the_agents_files_does_not_hold_it() {
    let policy = "[checks.cart]\nrun = \"sh check.sh\"\ninputs = [\"src/\"]\n\
                  [checks.docs]\nrun = \"test -s README.md\"\ninputs = [\"README.md\"]\n";
    let project = Project::with_policy(Some(policy));
    project.person("echo broken > src/cart.txt");
    let agent = project.agent("a");
    agent.write("README.md", "Changed.\n");
    assert_eq!(agent.verdict(), Failed);
    let stop = agent.stop();
    assert!(!stop.is_block());
    assert_has(&stop.notice, "not verified (cart fails)");
}

#[test]
fn a_person_can_edit_a_policy_that_is_not_committed_yet() {
    let project = Project::with_policy(None);
    project.scratch.write("pota.toml", POLICY);
    assert_eq!(project.check_as_person().verdict, Verified);
    project.person("echo 'docs = [\"test\", \"-s\", \"README.md\"]' >> pota.toml");
    let report = project.check_as_person();
    assert_eq!((report.verdict, report.checks.len()), (Verified, 2));
}
