//! When a stop is refused, and when it is not.

use std::io::Write;
use std::process::Stdio;

use pota_testkit::{Answer, Ran, Scratch, assert_ends};
use serde_json::json;

use crate::{CHECK, Project, assert_has, project, with_goal};

const STOPS: [&str; 2] = ["claude/stop.first", "codex/stop"];
const STOP: &str = STOPS[0];
const PROMPT: &str = "claude/user-prompt-submit";
const COMPACT: &str = "claude/session-start.compact";

fn blocks_among_twelve(scratch: &Scratch, stop: &str, before: impl Fn(usize)) -> usize {
    let is_blocked = |round: &usize| {
        before(*round);
        let answer = scratch.hook(stop);
        assert_eq!(answer.notice().contains("released unverified"), !answer.is_block());
        answer.is_block()
    };
    (0..12).filter(is_blocked).count()
}

#[test]
fn stops_with_nothing_changed_are_blocked_once() {
    for stop in STOPS {
        let scratch = with_goal(2);
        assert_eq!(blocks_among_twelve(&scratch, stop, |_| {}), 1);
        assert_eq!(scratch.report()["verdict"], "open");
    }
}

#[test]
fn trivial_edits_earn_five_blocks_until_a_person_speaks_or_a_task_completes() {
    let scratch = with_goal(2);
    let edit = |round: usize| scratch.write("notes.txt", round.to_string());
    assert_eq!(blocks_among_twelve(&scratch, STOP, edit), 5);

    scratch.hook("claude/user-prompt-submit.task-notification-bash");
    assert_eq!(blocks_among_twelve(&scratch, STOP, edit), 0);
    scratch.hook(PROMPT);
    assert_eq!(blocks_among_twelve(&scratch, STOP, edit), 5);
    scratch.fix();
    scratch.sh("pota goal verify && pota goal task complete");
    assert_eq!(blocks_among_twelve(&scratch, STOP, edit), 5);
}

#[test]
fn a_paused_goal_holds_nobody_until_it_is_resumed() {
    let scratch = with_goal(2);
    scratch.sh("pota goal pause --reason 'which currency?'");
    assert_has(scratch.hook(STOP).notice(), &["paused", "which currency?"]);
    for name in [PROMPT, COMPACT, PROMPT] {
        assert_has(scratch.hook(name).text(), &["is paused"]);
        scratch.write("notes.txt", name);
        assert!(scratch.hook(STOP).is_silent());
    }
    scratch.sh("pota goal resume");
    assert!(scratch.hook(STOP).is_block());
}

#[test]
fn a_goal_with_no_owner_holds_no_session() {
    let mut scratch = project();
    scratch.unset("POTA_SESSION_ID");
    scratch.start(r#"["Step"]"#);
    let before = scratch.state_text();
    for name in [COMPACT, PROMPT] {
        assert_has(scratch.hook(name).text(), &["no session's"]);
    }
    assert!(scratch.hook(STOP).is_silent());
    assert_eq!(scratch.state_text(), before);
}

#[test]
fn another_session_is_not_drawn_into_the_goal() {
    let scratch = with_goal(2);
    let before = scratch.state_text();
    let as_b = |name| scratch.send(&scratch.payload(name).with("session_id", "session-b"));
    for name in ["claude/session-start.startup", PROMPT, "codex/user-prompt-submit"] {
        let answer = as_b(name);
        assert_has(answer.text(), &["Leave it alone"]);
        assert!(!answer.text().contains("cart") && !answer.text().contains("verify"), "{answer:?}");
    }
    for name in [STOP, "claude/post-tool-use.edit", "claude/subagent-start"] {
        assert!(as_b(name).is_silent());
    }
    assert_eq!(scratch.state_text(), before);

    scratch.sh("CLAUDE_CODE_SESSION_ID=session-b pota goal claim");
    assert!(as_b(STOP).is_block() && scratch.hook(STOP).is_silent());
}

#[test]
fn background_work_is_waited_for() {
    let scratch = with_goal(1);
    let waiting =
        [("claude/stop.background-agent", "Review cart"), ("claude/stop.background-bash", "Slow")];
    for (name, what) in waiting {
        let answer = scratch.hook(name);
        assert!(!answer.is_block());
        assert_has(answer.notice(), &["background work", what]);
    }
    assert!(scratch.hook(STOP).is_block());
}

#[test]
fn a_background_command_of_half_an_hour_ago_is_taken_for_a_server() {
    let (scratch, stop) = (with_goal(1), "claude/stop.background-bash");
    scratch.hook(stop);
    let path = scratch.state_dir().join("hook.json");
    let mut memo: serde_json::Value = serde_json::from_str(&scratch.read(&path)).unwrap();
    memo["shells"]["bf66yujt2"] = json!("2020-01-01T00:00:00.000Z");
    scratch.write(&path, memo.to_string());
    assert!(scratch.hook(stop).is_block());
}

#[test]
fn the_roadmap_comes_back_after_a_compaction() {
    let scratch = with_goal(5);
    scratch.fix();
    scratch.sh("for _ in 1 2; do pota goal verify && pota goal task complete || exit; done");
    for name in [COMPACT, "codex/session-start-compact"] {
        let answer = scratch.hook(name);
        let parts =
            ["Fix the cart", "2/5", "Step 3", "Step 4", "Step 5", "pota goal verify task-3"];
        assert_has(answer.text(), &parts);
        assert!(!answer.text().contains("Step 2"));
    }
    scratch.run("pota goal finish").refused("task-4");
}

#[test]
fn an_open_stdin_gets_an_answer() {
    let scratch = with_goal(1);
    let payload = scratch.payload(STOP);
    for (input, is_block) in [(payload.bytes(), true), (b"{\"cwd\":".to_vec(), false)] {
        let mut command = scratch.hook_command(&payload);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut still_open = child.stdin.take().unwrap();
        still_open.write_all(&input).unwrap();
        let answer: Answer = Ran::from(child.wait_with_output().unwrap()).ok().json();
        assert_eq!(answer.is_block(), is_block);
        assert_eq!(answer.notice().contains("ran out of time"), !is_block);
    }
}

#[test]
fn a_held_lock_gets_an_answer() {
    let scratch = with_goal(1);
    let dir = pota_fs::Dir::create(&scratch.state_dir(), "".into()).unwrap();
    let holding = |lock| dir.with_lock(lock, Default::default(), || scratch.hook(STOP)).unwrap();
    let answer = holding("hook.lock");
    assert!(!answer.is_block());
    assert_has(answer.notice(), &["lets the work go on", "hook.lock"]);
    assert!(holding("lock").is_block());
}

#[test]
fn a_git_that_sleeps_gets_an_answer_and_is_ended() {
    let scratch = with_goal(1);
    scratch.script("../bin/git", "echo $$ >> \"$HOME/pids\"; exec sleep 600");
    assert!(scratch.hook(STOP).is_block());
    assert_has(scratch.hook(STOP).notice(), &["released unverified"]);
    assert_ends(&scratch.read(scratch.home().join("pids")));
}

#[test]
fn any_payload_gets_valid_output() {
    let scratch = with_goal(1);
    let stop = scratch.payload(STOP);
    let nested = "[".repeat(100_000);
    let broken: [&[u8]; 6] =
        [b"", b"not JSON", b"null", b"{\"cwd\":1}", b"\xff\xfe", nested.as_bytes()];
    for input in broken {
        let answer: Answer = Ran::with_input(&mut scratch.hook_command(&stop), input).ok().json();
        assert!(!answer.is_block());
        assert_has(answer.notice(), &["could not be read"]);
    }
    // A megabyte is far more than a pipe holds, and a debug build still reads it before its deadline.
    let prompt = scratch.payload(PROMPT);
    let long = scratch.send(&prompt.clone().with("prompt", "x".repeat(1 << 20)));
    assert_has(long.text(), &["Fix the cart", "pota goal verify task-1"]);
    assert_eq!(long, scratch.send(&prompt));

    let plain = scratch.send(&stop);
    scratch.send(&prompt);
    assert!(plain.is_block());
    assert_eq!(scratch.send(&stop.with("new_field", json!({"decision": [1, null]}))), plain);
    assert_has(scratch.sh("pota-hook vim stop").json::<Answer>().notice(), &["usage"]);
}

#[test]
fn the_payloads_folder_decides() {
    let scratch = project();
    scratch.sh("git worktree add -q ../linked");
    scratch.sh(&format!(
        r#"cd ../linked && pota goal start --goal Linked --tasks '[{{"title":"A","checks":{{"unit":{CHECK}}}}}]'"#
    ));
    assert!(scratch.send(&scratch.payload(STOP).with("session_id", "other")).is_silent());
    let inside = scratch.base().join("linked/src");
    assert_has(
        scratch.send(&scratch.payload(STOP).with("cwd", inside.as_str())).text(),
        &["Linked"],
    );
}

#[test]
fn inside_a_submodule_the_parents_goal_counts() {
    let scratch = with_goal(1);
    scratch.add_submodule("vendor");
    let inside = scratch.root().join("vendor");
    assert!(scratch.send(&scratch.payload(STOP).with("cwd", inside.as_str())).is_block());
}

#[test]
fn plan_mode_the_off_switch_and_an_ended_goal_hold_nobody() {
    let mut scratch = with_goal(1);
    assert!(scratch.send(&scratch.payload(STOP).with("permission_mode", "plan")).is_silent());
    scratch.set("POTA_DISABLE", "1");
    assert!(scratch.hook(STOP).is_silent() && scratch.hook(PROMPT).is_silent());
    scratch.unset("POTA_DISABLE");
    assert!(scratch.hook(STOP).is_block());
    scratch.fix();
    scratch.sh("pota goal verify && pota goal finish");
    assert!(!scratch.hook(STOP).is_block());
}

#[test]
fn a_worker_is_held_once_and_only_to_its_own_task() {
    for (host, agent) in
        [("claude", "a52c41adaa296ebcb"), ("codex", "01a2ae2c-670f-7121-a1e7-f7e179f4ae6d")]
    {
        let scratch = project();
        scratch.start(&format!(
            r#"[{{"title":"Cart","writeScope":["src"],"checks":{{"unit":{CHECK}}}}}]"#
        ));
        let (start, stop) = (format!("{host}/subagent-start"), format!("{host}/subagent-stop"));
        assert!(scratch.hook(&stop).is_silent());
        scratch.sh(&format!("pota goal assign task-1 {agent}"));
        assert_has(scratch.hook(&start).text(), &["Your task is", "Cart", "Write only in src"]);
        assert!(scratch.hook("claude/subagent-stop.compaction").is_silent());
        assert_has(scratch.hook(&stop).text(), &["unit has not run", "pota goal verify task-1"]);
        assert!(scratch.hook(&stop).is_silent());
    }
}
