//! `pota run`, with shell scripts for agents.

use std::process::{Child, Stdio};

use pota_testkit::{Ran, Scratch, assert_ends, eventually};
use serde_json::{Value, json};

use crate::{Project, assert_has, assert_transcript, project};

const RUN: &str = "pota run -- ../agent";
const WORK: &str = "mkdir -p $T && touch $T/done";

/// Each task is `id:dependency,…`, writes its own folder, and passes once that holds `done`.
fn graph(tasks: &[&str], agent: &str) -> Scratch {
    let scratch = project();
    let task = |spec: &&str| {
        let (id, after) = spec.split_once(':').unwrap_or((spec, ""));
        json!({"id": id, "title": format!("Do {id}"), "dependsOn": Vec::from_iter(after.split_terminator(',')), "writeScope": [id], "checks": {"unit": ["../check", id]}})
    };
    scratch.write("cheat/test_a.py", "def test_a():\n    assert total() == 5\n");
    scratch.script("../check", "! ls */broken 2> /dev/null && ls $1/done");
    scratch.start(&Value::from_iter(tasks.iter().map(task)).to_string());
    act(&scratch, agent);
    scratch
}

fn act(scratch: &Scratch, agent: &str) {
    scratch.script("../agent", &format!("T=$POTA_TASK_ID; cat > ../brief$T; echo $T >> ../calls\nuntil_there() {{ until [ -e $1 ]; do sleep 0.02; done; }}\n{agent}"));
}

fn calls(scratch: &Scratch) -> String {
    scratch.sh("sort ../calls | xargs").stdout.trim().to_owned()
}

fn statuses(scratch: &Scratch) -> Vec<String> {
    scratch.report()["tasks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|task| task["status"].as_str().unwrap().to_owned())
        .collect()
}

fn start_until(scratch: &Scratch, file: &str) -> Child {
    let run = scratch
        .shell(&format!("exec {RUN}"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually(file, || scratch.base().join(file).exists());
    run
}

#[test]
fn a_diamond_runs_side_by_side_and_a_failure_is_sent_back() {
    let agent = format!(
        "case $T in b) until_there ../briefc ;; c) until_there ../briefb; grep -q 'LAST ATTEMPT' ../briefc || exit ;; esac; {WORK}; exit 3"
    );
    let scratch = graph(&["a", "b:a", "c:a", "d:b,c"], &agent);
    let printed = scratch.sh("pota run --json -- ../agent").stdout;
    let events: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        json!([events[0]["event"], events.last().unwrap()["verdict"]]),
        json!(["started", "verified"])
    );
    assert_eq!(calls(&scratch), "a b c c d");
    assert_has(
        &scratch.read("../briefc"),
        &["## TASK\nc", "`../check c` failed with exit code 2\n| ls: "],
    );
    let proof: Value = scratch.sh("pota report --json").json();
    assert_eq!(
        json!([proof["dispatches"].as_array().unwrap().len(), proof["dispatches"][0]["exitCode"]]),
        json!([5, 3])
    );
    assert_has(&scratch.sh("pota report").stdout, &["| Dispatch |", "../agent"]);
}

#[test]
fn a_liar_a_cheat_and_a_sleeper_are_blocked_and_the_rest_is_done() {
    let agent = format!(
        "case $T in liar) echo done; exit ;; cheat) rm -f cheat/test_a.py ;; sleeper) echo $$ >> ../pids; exec sleep 600 ;; esac; {WORK}"
    );
    let scratch =
        graph(&["liar", "cheat", "sleeper", "honest", "next:honest", "never:liar"], &agent);
    let ran = scratch.run("pota run --task-timeout 2s -- ../agent").refused("liar, cheat, sleeper");
    assert_eq!(
        statuses(&scratch),
        ["blocked", "blocked", "blocked", "completed", "completed", "pending"]
    );
    assert_has(
        &ran.stdout,
        &["failed with exit code", "the file was removed", "did not end within 2 s"],
    );
    assert_eq!(calls(&scratch), "cheat cheat honest liar liar next sleeper sleeper");
    assert_ends(&scratch.read("../pids"));
}

#[test]
fn a_neighbour_that_breaks_the_tree_costs_no_attempt_and_loses_no_work() {
    let agent = format!(
        "case $T in bad) mkdir -p bad; touch bad/broken; exit ;; good) until_there bad/broken ;; esac; {WORK}"
    );
    let scratch = graph(&["bad", "good", "later:good"], &agent);
    scratch.run("pota run --attempts 1 -- ../agent").refused("blocked: bad");
    assert_eq!(calls(&scratch), "bad good later");
    assert_eq!(statuses(&scratch), ["blocked", "completed", "completed"]);
    let blocker = scratch.report()["tasks"][0]["blocker"].as_str().unwrap().to_owned();
    let way_back = blocker.split('`').find(|part| part.starts_with("pota restore")).unwrap();
    scratch.sh(&format!(
        "test ! -e bad && {} && test -e bad/broken",
        way_back.replace("PATH", "bad --apply")
    ));
}

#[test]
fn writing_outside_the_scopes_fails_the_one_that_did_it() {
    let scratch = graph(
        &["stray", "good"],
        &format!(
            "case $T in stray) echo x > src/cart.txt; touch ../strayed; sleep 0.3 ;; good) until_there ../strayed ;; esac; {WORK}"
        ),
    );
    assert_has(
        &scratch.run(RUN).refused("blocked: stray").stdout,
        &["outside the write scope", "src/cart.txt"],
    );
    assert_eq!(
        (statuses(&scratch)[1].as_str(), scratch.read("src/cart.txt").as_str()),
        ("completed", "one\n")
    );
}

#[test]
fn a_worker_gets_its_own_task_is_not_held_and_cannot_waive() {
    let mut scratch =
        graph(&["a", "b"], "POTA_TASK_ID= pota goal verify a --amend why -- test -d src");
    scratch.run("pota run --jobs 1 -- ../agent").refused("a waiver was added");
    scratch.set("POTA_TASK_ID", "a");
    let context = scratch.hook("claude/session-start.startup");
    assert!(
        context.text().contains("Your task is:\n- a ")
            && !context.text().contains("Do b")
            && scratch.hook("claude/stop.first").is_silent()
    );
    for command in [
        "goal waive f-1 --reason x",
        "goal verify a --amend x -- ls src",
        "goal replan B",
        "goal finish",
        "task complete a",
        "run",
    ] {
        scratch.run(&format!("pota {command}")).refused("a worker of a run cannot");
    }
    scratch.sh("pota goal verify a");
}

#[test]
fn a_client_that_is_refused_stops_the_run_and_uses_no_attempt() {
    let scratch = graph(&["a"], WORK);
    for (script, cause) in [
        ("echo 'Invalid API key · Please run /login'; exit 1", "is not logged in"),
        (
            r#"echo '{"type":"turn.failed","error":{"message":"429 Too Many Requests"}}'; exit 1"#,
            "rate or usage limit",
        ),
        ("echo 'unknown option' >&2; exit 2", "unknown option"),
    ] {
        scratch.script("../bin/claude", script);
        scratch.run("pota run --attempts 1").refused(cause);
        assert_eq!(statuses(&scratch), ["active"]);
    }
    act(&scratch, &format!("echo 'I added the rate limit'; {WORK}"));
    scratch.sh(RUN);
}

#[test]
fn ctrl_c_ends_the_workers_and_hands_the_goal_back() {
    let scratch = graph(
        &["a", "b:a"],
        &format!(
            "[ $T = a ] || {{ echo $$ > ../new; mv ../new ../pids; exec sleep 600; }}; {WORK}"
        ),
    );
    let run = start_until(&scratch, "pids");
    scratch.run(RUN).refused("another run holds");
    assert!(scratch.hook("claude/stop.first").is_silent());
    scratch.sh(&format!("kill -INT {}", run.id()));
    Ran::from(run.wait_with_output().unwrap()).refused("interrupted");
    assert_ends(&scratch.read("../pids"));
    assert!(scratch.hook("claude/stop.first").is_block());
    act(&scratch, WORK);
    scratch.sh(RUN);
    assert_eq!(calls(&scratch), "a b b");
}

#[cfg(target_os = "linux")]
#[test]
fn after_a_kill_the_next_run_repeats_nothing_and_waits_for_a_survivor() {
    let survive = "exec 3<&0; setsid sh -c 'touch ../alive; until [ -e ../go ] || [ ! -e ../alive ]; do sleep 0.02; done' <&3 & wait";
    let scratch = graph(&["a", "b:a"], &format!("[ $T = a ] || {{ {survive}; }}; {WORK}"));
    let mut run = start_until(&scratch, "alive");
    run.kill().unwrap();
    run.wait().unwrap();
    act(&scratch, WORK);
    scratch.run(RUN).refused("still at work");
    scratch.sh(&format!("touch ../go && {RUN}"));
    assert_eq!(calls(&scratch), "a b b");
}

#[test]
fn only_a_plain_accept_from_a_reviewer_that_changed_nothing_lets_the_goal_finish() {
    let scratch = graph(&["a"], WORK);
    for (review, refusal) in [
        ("echo 'No test.'; echo 'VERDICT: reject'", "rejected the work: \"No test."),
        ("echo 'VERDICT: accept'; echo 'Or perhaps not.'", "no verdict"),
        ("echo two > src/cart.txt; echo 'VERDICT: accept'", "files changed"),
    ] {
        act(&scratch, &format!("[ $T = a ] && {WORK} || {{ {review}; }}"));
        scratch.run("pota run --review -- ../agent").refused(refusal);
        assert_eq!(scratch.report()["verdict"], "open");
    }
    act(&scratch, "echo '**VERDICT: accept**'");
    scratch.sh("pota run --review -- ../agent && pota status --check");
    assert_has(&scratch.read("../brief-review"), &["Fix the cart", "-one\n+two"]);
}

#[test]
fn before_and_after() {
    let scratch = graph(&["a", "b:a", "c:a"], WORK);
    ["claude", "codex"]
        .iter()
        .for_each(|client| scratch.script(format!("../bin/{client}"), "exit 1"));
    assert_transcript!(
        &scratch,
        r#"pota run --dry-run
        pota run --dry-run --host codex --jobs 1 -- --ephemeral | head -n 3
        pota status --line && pota status --all
        pota run --jobs 1 -- ../agent | sed 's/^[0-9:]*Z //'
        pota status --line && pota status --watch | cut -c 11- | sort
        pota goal start --quiet --goal Next --tasks '["A", {"title":"B","route":"heavy","checks":{"unit":["ls","b"]}}]'
        pota run -- nobody"#
    );
}
