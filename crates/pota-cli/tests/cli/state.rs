//! Stored state under races, damage and age.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use pota_testkit::{Ran, fixture};
use serde_json::{Value, json};

use crate::{Project, assert_has, assert_transcript, binaries, project, with_goal};

#[test]
fn twenty_writers_lose_nothing_though_one_is_killed() {
    let scratch = with_goal(20);
    let start = |number| {
        let script = format!("exec pota goal assign task-{number} agent-{number} --quiet");
        scratch.shell(&script).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut writers: Vec<_> = (1..=20).map(start).collect();
    writers[12].kill().unwrap();
    let acknowledged: Vec<_> =
        writers.iter_mut().map(|writer| writer.wait().unwrap().success()).collect();
    assert!(acknowledged.iter().filter(|done| **done).count() >= 19);
    let report = scratch.report();
    for index in (0..20).filter(|index| acknowledged[*index]) {
        assert_eq!(report["tasks"][index]["assignedAgentId"], format!("agent-{}", index + 1));
    }
    scratch.sh("pota goal pause");
}

#[test]
fn truncated_state_is_set_aside_and_never_done() {
    let scratch = with_goal(1);
    let cut = &scratch.state_text()[..200];
    scratch.write(scratch.state_dir().join("state.json"), cut);
    let answer = scratch.hook("claude/stop.first");
    assert!(!answer.is_block());
    assert_has(answer.notice(), &["state.json", "pota status"]);

    scratch.run("pota status --check").refused("set aside");
    let kept = scratch.sh(&format!("cat {}/state.json.*corrupt*", scratch.state_dir()));
    assert_eq!(kept.stdout, cut);
    assert_eq!(scratch.report()["verdict"], "none");
    scratch.start(r#"["Again"]"#);
}

#[test]
fn an_earlier_verdict_does_not_show_through_corrupt_state() {
    let scratch = with_goal(1);
    scratch.fix();
    scratch.sh("pota goal verify && pota goal finish && pota status --check");
    scratch.start(r#"["Next"]"#);
    scratch.write(scratch.state_dir().join("state.json"), "");
    for _ in 0..2 {
        assert_eq!(scratch.run("pota status --check").code, Some(1));
    }
}

#[test]
fn state_of_a_newer_pota_is_left_untouched() {
    let scratch = with_goal(1);
    let newer = r#"{"schemaVersion":99,"goal":{"status":"completed"}}"#;
    scratch.write(scratch.state_dir().join("state.json"), newer);
    for command in ["status --check", "goal cancel", "goal finish", "goal start --goal G Task"] {
        scratch.run(&format!("pota {command}")).refused("upgrade pota");
    }
    assert_has(scratch.hook("codex/stop").notice(), &["checked nothing"]);
    assert_eq!(scratch.state_text(), newer);
}

#[test]
fn read_only_state_is_refused_before_the_check_runs() {
    let scratch = project();
    scratch.start(r#"[{"title":"A","checks":{"unit":["touch","../tmp/ran"]}}]"#);
    // Root writes anywhere, so it lends the command to another user, with a copy that they can reach.
    let pota = scratch.base().join("pota");
    scratch.sh(&format!("cp {} {pota}", binaries().join("pota")));
    let mut command = scratch.command(&pota);
    if scratch.sh("id -u").stdout.trim() == "0" {
        scratch.sh("chown -R 65534 ..");
        command.uid(65534);
    }
    scratch.sh("chmod -R a-w ~/.pota");
    let ran = Ran::of(command.args(["goal", "verify"]));
    scratch.sh("chmod -R u+w ~/.pota");
    assert_has(&ran.refused("nothing was run").stderr, &["/.pota/projects`", "pota install --yes"]);
    assert!(!scratch.base().join("tmp/ran").exists());
}

#[test]
fn a_goal_of_the_node_package_goes_on() {
    let scratch = project();
    scratch.write(scratch.state_dir().join("state.json"), fixture("state/v3.json"));
    assert_transcript!(
        &scratch,
        "pota status\npota goal stats\npota goal ready\npota goal claim --quiet"
    );
    let original = scratch.sh(&format!("cat {}/*.original", scratch.state_dir()));
    assert_eq!(original.stdout, fixture("state/v3.json"));
}

#[test]
fn history_is_merged_across_worktrees() {
    let scratch = project();
    scratch.write(scratch.state_dir().join("history.jsonl"), fixture("history/v1.jsonl"));
    let stats: Value = scratch.sh("pota goal stats --history").json();
    assert_eq!([&stats["goals"], &stats["completed"], &stats["skippedLines"]], [6, 5, 1]);
    assert_eq!(stats["durationMs"], json!({"median": 240_000, "p90": 360_000}));
    assert_eq!(
        stats["receipts"],
        json!({"total": 36, "tool": 36, "reruns": 8, "rerunRate": 0.222, "median": 8})
    );
    assert_eq!(stats["trend"]["older"]["durationMsMedian"], 90_000);

    scratch.sh("git worktree add -q ../linked && cd ../linked && pota goal start --goal G Task && pota goal cancel");
    let stats: Value = scratch.sh("pota goal stats --history --limit 2").json();
    assert_eq!([&stats["goals"], &stats["completed"], &stats["cancelled"]], [2, 1, 1]);
}

#[test]
fn all_that_this_version_stores_opens_whole() {
    let scratch = pota_testkit::Scratch::folder().with_pota(crate::binaries());
    let (home, state) = (pota_testkit::workspace().join("fixtures/home/v1"), scratch.state_dir());
    scratch.sh(&format!("mkdir -p {state} && cp -R '{home}/worktree/.' {state} && cp -R '{home}/guard' '{home}/update' ~/.pota"));
    let stored = scratch.read(state.join("last.json"));
    assert_eq!(pota_goal::State::from_json(stored.as_bytes()).unwrap().to_json(), stored);
    scratch.sh("pota restore --to green --apply && pota status --check");
    let printed =
        scratch.sh("pota report; pota handoff; pota guard log; pota auto-upgrade status").stdout;
    crate::assert_has(
        &printed,
        &["Tax is gone", "| Dispatch |", "Wrong sign", "git push --force", "\"check-failed\""],
    );
}
