//! `POTA_LOG` and `POTA_LOG_FILE`: both programs say what they read and why they decided as they did.

use pota_testkit::{Answer, Payload, Ran, SESSION, Scratch};
use serde_json::{Value, json};

use crate::{Project, assert_has, project, with_goal};

const STOP: &str = "claude/stop.first";

/// Returns the hook's reply, which has to be all that is on stdout, and its stderr.
fn send(scratch: &Scratch, payload: &Payload) -> (Answer, String) {
    let ran = Ran::with_input(&mut scratch.hook_command(payload), &payload.bytes()).ok();
    (ran.json(), ran.stderr)
}

fn logging(mut scratch: Scratch) -> Scratch {
    scratch.set("POTA_LOG", "debug");
    scratch
}

#[test]
fn neither_program_logs_unless_it_is_asked_to() {
    let scratch = with_goal(1);
    assert_eq!(send(&scratch, &scratch.payload(STOP)).1, "");
    assert_eq!(scratch.sh("pota status --json").stderr, "");
}

#[test]
fn a_block_is_logged_with_the_event_the_goal_and_the_gates_input() {
    let scratch = logging(with_goal(1));
    let (answer, log) = send(&scratch, &scratch.payload(STOP));
    assert!(answer.is_block());
    assert_has(
        &log,
        &[
            "the host is claude, and the event is stop",
            &format!("the session is Some({SESSION:?})"),
            &format!("the cwd is Some({:?})", scratch.root()),
            "POTA_DISABLE is off",
            &format!("which is active, and its owner is Some({SESSION:?})"),
            "GateInput {",
            "fingerprint: Some(",
            "the gate decided Block(WorkNotDone)",
            "the reply's effect is block",
        ],
    );
}

#[test]
fn a_stop_by_another_session_names_both_sessions() {
    let scratch = logging(with_goal(1));
    let (answer, log) = send(&scratch, &scratch.payload(STOP).with("session_id", "session-b"));
    assert!(answer.is_silent());
    let owner = format!("its owner is Some({SESSION:?})");
    assert_has(
        &log,
        &[r#"the session is Some("session-b")"#, &owner, "Allow(GoalOfAnotherSession)"],
    );
}

#[test]
fn a_stop_with_no_goal_names_the_worktree_that_has_none() {
    let scratch = logging(project());
    let (answer, log) = send(&scratch, &scratch.payload(STOP));
    assert!(answer.is_silent());
    let worktree = format!("the worktree is {}", scratch.root());
    assert_has(&log, &[&worktree, "there is no open goal", "Allow(NoGoal)"]);
}

#[test]
fn a_disabled_hook_names_the_variable() {
    let mut scratch = logging(with_goal(1));
    scratch.set("POTA_DISABLE", "1");
    let (answer, log) = send(&scratch, &scratch.payload(STOP));
    assert!(answer.is_silent());
    assert_has(&log, &["POTA_DISABLE is on"]);
    assert!(!log.contains("the gate decided"), "{log}");
}

#[test]
fn both_programs_name_the_guards_rule() {
    let scratch = logging(project());
    let payload = scratch.payload("claude/pre-tool-use.bash");
    let (answer, log) =
        send(&scratch, &payload.with("tool_input", json!({"command": "npm publish"})));
    assert_eq!(answer.permission(), "ask");
    assert_has(&log, &["the guard's rule publish matches", "the reply's effect is ask"]);

    let ran = scratch.sh("pota guard explain -- npm publish");
    assert_eq!(ran.json::<Value>()["verdict"], "ask");
    assert_has(&ran.stderr, &[" pota[", "the guard's rule publish matches"]);
}

#[test]
fn a_log_file_takes_the_lines_of_both_programs_off_stderr() {
    let mut scratch = logging(with_goal(1));
    let path = scratch.base().join("pota.log");
    scratch.set("POTA_LOG_FILE", path.as_str());
    let ran = scratch.sh("pota status --json");
    assert_eq!(ran.json::<Value>()["verdict"], "open");
    assert_eq!(ran.stderr, "");
    let (answer, stderr) = send(&scratch, &scratch.payload(STOP));
    assert!(answer.is_block());
    assert_eq!(stderr, "");
    assert_has(&scratch.read(&path), &[" pota[", " pota-hook[", "Block(WorkNotDone)"]);
}

#[test]
fn a_log_file_that_cannot_be_written_changes_no_decision() {
    let mut scratch = logging(with_goal(1));
    scratch.set("POTA_LOG_FILE", scratch.base().join("missing/pota.log").as_str());
    let (answer, log) = send(&scratch, &scratch.payload(STOP));
    assert!(answer.is_block());
    assert_has(&log, &["POTA_LOG_FILE cannot be written", "Block(WorkNotDone)"]);
}

#[test]
fn a_stop_reads_the_tree_again_only_to_record_an_edit() {
    for (has_edited, scans) in [(false, 1), (true, 2)] {
        let scratch = logging(with_goal(1));
        send(&scratch, &scratch.payload("claude/pre-tool-use.edit"));
        if has_edited {
            scratch.fix();
        }
        assert!(send(&scratch, &scratch.payload(STOP)).0.is_block());
        let (answer, log) = send(&scratch, &scratch.payload(STOP));
        assert!(!answer.is_block(), "an agent that makes no progress is let go");
        assert_eq!(log.matches("pota_tree::scan: scanning").count(), scans, "{log}");
    }
}
