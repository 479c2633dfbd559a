//! What earns a pass, and what takes it away.

use std::process::Stdio;

use pota_testkit::{Ran, Scratch, assert_ends, eventually};
use serde_json::json;

use crate::{CHECK, Project, assert_has, binaries, project, with_goal};

fn passed() -> Scratch {
    let scratch = with_goal(1);
    scratch.fix();
    scratch.sh("pota goal verify");
    scratch
}

fn standing(scratch: &Scratch) -> serde_json::Value {
    scratch.report()["tasks"][0]["checks"][0]["status"].clone()
}

fn checked_by(script: &str) -> Scratch {
    let scratch = project();
    scratch.script("../check", script);
    scratch.start(r#"[{"title":"A","checks":{"unit":["../check"]}}]"#);
    scratch
}

#[test]
fn touching_staging_committing_and_notes_leave_a_pass_fresh() {
    let scratch = passed();
    scratch.sh("touch src/cart.txt && git add -A && git commit -qm two && echo plan > PLAN.md");
    assert_eq!(standing(&scratch), "passed");
    scratch.sh("pota goal task complete");
}

#[test]
fn any_change_makes_it_stale_and_is_named() {
    let changes = [
        (
            "cp -p src/cart.txt ../old; echo Two > src/cart.txt; touch -r ../old src/cart.txt",
            "src/cart.txt",
        ),
        ("touch src/new.txt", "src/new.txt"),
        ("rm src/cart.txt", "src/cart.txt"),
        ("chmod +x src/cart.txt", "src/cart.txt"),
    ];
    for (change, path) in changes {
        let scratch = passed();
        scratch.sh(change);
        assert_eq!(
            (standing(&scratch), &scratch.report()["stalePaths"]),
            (json!("stale"), &json!([path]))
        );
        scratch.run("pota goal task complete").refused(path);
        assert_has(scratch.hook("claude/stop.first").text(), &["stale", path]);
    }
}

#[test]
fn an_edit_in_a_submodule_makes_it_stale() {
    let scratch = with_goal(1);
    scratch.add_submodule("vendor");
    scratch.fix();
    scratch.sh("pota goal verify && echo two > vendor/lib.txt");
    assert_eq!(scratch.report()["stalePaths"], json!(["vendor/lib.txt"]));
}

#[test]
fn the_newest_run_decides() {
    let scratch = checked_by("test ! -e ../broken");
    scratch.sh("pota goal verify && touch ../broken");
    scratch.run("pota goal verify --kind unit").refused("exit code 1");
    assert_eq!(standing(&scratch), "failed");
    scratch.run("pota goal task complete").refused("failed");
    scratch.run("pota goal finish").refused("fail");
}

#[test]
fn a_timeout_ends_every_descendant() {
    let scratch = checked_by(
        "trap '' TERM; (sleep 600 & echo $! >> ../pids; wait) & echo $$ $! >> ../pids; wait",
    );
    scratch.run("pota goal verify --timeout-ms 1000").refused("timed out");
    assert_ends(&scratch.read("../pids"));
    assert_eq!(standing(&scratch), "failed");
}

#[test]
fn a_gigabyte_of_output_costs_no_memory_and_a_bounded_log() {
    // A limit on its data segment ends a pota that keeps the output.
    let scratch = checked_by("head -c 1073741824 /dev/zero; echo the end; exit 3");
    let ran = scratch.run("ulimit -d 131072; pota goal verify").refused("exit code 3");
    assert!(ran.stderr.len() < 4000 && ran.stderr.contains("the end"), "{ran}");
    let report = scratch.report();
    let log = report["tasks"][0]["checks"][0]["log"].as_str().unwrap();
    assert!(std::fs::metadata(log).unwrap().len() < 10 << 20);
}

#[test]
fn an_interrupt_earns_no_pass_even_if_the_check_exits_with_zero() {
    let scratch = checked_by(
        "trap 'exit 0' INT TERM; sleep 600 & echo $$ $! > ../new; mv ../new ../pids; wait",
    );
    let pota = scratch.shell("exec pota goal verify").stderr(Stdio::piped()).spawn().unwrap();
    eventually("the start of the check", || scratch.base().join("pids").exists());
    scratch.sh(&format!("kill -INT {}", pota.id()));
    Ran::from(pota.wait_with_output().unwrap()).refused("interrupted");
    assert_ends(&scratch.read("../pids"));
    assert_eq!(standing(&scratch), "failed");
}

#[test]
fn odd_files_are_fingerprinted_and_named_as_text() {
    let scratch = with_goal(1);
    scratch.fix();
    scratch.sh("mkfifo pipe && ln -s nowhere dangling && touch 'a b' 장바구니 && pota goal verify");
    scratch.sh("touch 'new\nline' && echo more > 장바구니");
    assert_eq!(scratch.report()["stalePaths"], json!(["new\nline", "장바구니"]));
    assert_has(&scratch.sh("pota status").stdout, &["\"new line\", 장바구니"]);
}

#[test]
fn an_easier_command_needs_a_waiver() {
    let scratch = with_goal(1);
    scratch.run("pota goal verify").refused("failed");
    scratch.run("pota goal verify -- test -f src/cart.txt").refused("--amend REASON");
    scratch.run("pota goal finish -- test -d src").refused("--amend");
    scratch.sh("pota goal verify --amend 'too strict' -- test -f src/cart.txt");
    scratch.run("pota goal finish -- test -d src").refused("--amend REASON");
    assert_has(&scratch.sh("pota goal finish").stderr, &["1 waiver"]);
    let report = scratch.report();
    assert_eq!(
        (&report["verdict"], &report["waivers"][0]["reason"]),
        (&json!("waived"), &json!("too strict"))
    );
}

#[test]
fn a_check_that_writes_the_tree_earns_no_pass() {
    let scratch = checked_by("date +%N$$ > out.txt");
    scratch.run("pota goal verify").refused("files changed while it ran: out.txt");
    scratch.write(".gitignore", "out.txt\n");
    scratch.sh("pota goal verify");
}

#[test]
fn a_check_gets_no_input_and_may_call_pota() {
    let scratch = checked_by("! read -r line && pota goal claim --session from-the-check");
    scratch.sh("echo input | pota goal verify");
    assert_eq!(scratch.report()["goal"]["ownerSessionId"], "from-the-check");
    assert_eq!(standing(&scratch), "passed");
}

#[test]
fn a_failed_finish_completes_nothing() {
    let scratch = project();
    scratch.sh(&format!(
        r#"pota goal start --goal G --tasks '[{{"title":"A","checks":{{"unit":{CHECK}}}}}]' -- test -e ../ready"#
    ));
    scratch.fix();
    scratch.sh("pota goal verify");
    scratch.run("pota goal finish").refused("the final check");
    let report = scratch.report();
    assert_eq!(report["tasks"][0]["status"], "active");
    assert_eq!(report["goal"]["checks"][0]["status"], "failed");
    scratch.sh("touch ../ready && pota goal finish && pota status --check");
}

#[test]
fn finish_runs_the_last_tasks_check_when_it_is_due() {
    let scratch = crate::with_goal(1);
    scratch.run("pota goal finish").refused("(unit of task-1) failed");
    assert_eq!(scratch.report()["tasks"][0]["status"], "active");
    scratch.fix();
    scratch.sh("pota goal finish && pota status --check");
}

#[test]
fn a_later_task_cannot_break_an_earlier_one_unnoticed() {
    let scratch = project();
    scratch.start(&format!(
        r#"[{{"title":"A","checks":{{"unit":{CHECK}}}}},{{"title":"B","checks":{{"docs":["test","-f","README"]}}}}]"#
    ));
    scratch.fix();
    scratch.sh(
        "pota goal verify && pota goal task complete && echo one > src/cart.txt && touch README",
    );
    scratch.sh("pota goal verify");
    scratch.run("pota goal finish").refused("unit of task-1");
}

#[test]
fn a_watched_path_counts_though_git_ignores_it() {
    let scratch = with_goal(1);
    scratch.fix();
    scratch.sh("echo .env > .gitignore");
    scratch.run("pota goal verify --watch .env").refused("does not exist");
    scratch.sh("touch .env && pota goal verify --watch .env && echo KEY=1 > .env");
    assert_eq!(scratch.report()["stalePaths"], json!([".env"]));
}

#[test]
fn it_works_outside_git() {
    let scratch = Scratch::folder().with_pota(binaries());
    scratch.fix();
    scratch.start(&format!(r#"[{{"title":"A","checks":{{"unit":{CHECK}}}}}]"#));
    scratch.sh("cd src && pota goal verify && pota goal finish && pota status --check");
    scratch.write("src/cart.txt", "three\n");
    assert_eq!(scratch.report()["verdict"], "stale");
    assert_eq!(scratch.run("pota status --check").code, Some(1));
}
