//! `pota check` and `pota waive`, with no goal.

use pota_testkit::{Scratch, assert_ends, eventually};
use serde_json::{Value, json};

use crate::{Project, assert_has, project};

const POLICY: &str = r#"[checks.cart]
run = "echo cart >> ~/ran && grep -q two src/cart.txt"
inputs = ["src/", "!*.md"]

[checks.lint]
run = "echo lint >> ~/ran && test -s cart.txt"
cwd = "src"
inputs = ["src/", "!*.md"]
"#;
/// It notes its process id, and then waits for `~/go`.
const SLOW: &str = r#"[checks.slow]
run = "echo $$ >> ~/ran; echo the output; until [ -e ~/go ]; do sleep 0.02; done; grep -q two src/cart.txt"
"#;

fn with_policy(policy: &str) -> Scratch {
    let scratch = project();
    scratch.write("pota.toml", policy);
    scratch.sh("git add -A && git commit -qm policy");
    scratch
}

fn ran(scratch: &Scratch) -> String {
    scratch.sh("touch ~/ran; cat ~/ran; rm ~/ran").stdout
}

fn await_slow_check(scratch: &Scratch) {
    eventually("the check", || scratch.run("test -s ~/ran").code == Some(0));
}

/// The verdict, followed by each check's name, status and whether it was cached.
fn outline(report: &Value) -> Value {
    let checks = report["checks"].as_array().unwrap().iter();
    let checks = checks.map(|check| json!([check["name"], check["status"], check["cached"]]));
    std::iter::once(report["verdict"].clone()).chain(checks).collect()
}

#[test]
fn a_pass_is_one_line_and_is_not_earned_twice() {
    let scratch = with_policy(POLICY);
    scratch.fix();
    let first = scratch.sh("pota check");
    assert_eq!((&*first.stdout, &*first.stderr), ("Verified: cart, lint passed.\n", ""));
    assert_eq!(ran(&scratch), "cart\nlint\n");
    let report: Value = scratch.sh("pota check --json").json();
    assert_eq!(
        outline(&report),
        json!(["verified", ["cart", "passed", true], ["lint", "passed", true]])
    );
    assert_eq!(
        json!([report["schemaVersion"], report["findings"], report["waivers"], report["next"]]),
        json!([1, [], [], null])
    );
    assert_eq!(ran(&scratch), "");
    scratch.sh("pota check lint --force");
    assert_eq!(ran(&scratch), "lint\n");
}

#[test]
fn a_failure_shows_its_tests_a_bounded_tail_and_a_short_path_to_the_log() {
    let scratch = with_policy(
        r#"[checks]
        test = { run = "seq 100000; seq 30 | sed 's/^/FAILED t.py::test_/'; exit 1" }
        lint = ["false"]
        later = { run = "test -d .", after = ["test"] }"#,
    );
    let failed = scratch.run("pota check");
    assert_eq!(failed.code, Some(1));
    assert_has(
        &failed.stdout,
        &[
            "test failed with exit code 1",
            "Failing tests:\n  t.py::test_1\n",
            "  and 20 more\nLog: ~/.pota/projects/",
            "later was skipped, because it comes after test\n",
            "Not verified: test, lint failed; later did not run.\n",
        ],
    );
    assert!(failed.stdout.len() < 3000, "{failed}");
    let log = failed.stdout.lines().find_map(|line| line.strip_prefix("Log: ")).unwrap();
    assert!(log.ends_with("/test.log") && log.len() < 50, "{log}");
    assert_eq!(scratch.sh(&format!("head -1 {log}")).stdout, "1\n");
}

#[test]
fn a_run_of_some_checks_is_not_verified_until_the_others_have_passed() {
    let scratch = with_policy(POLICY);
    scratch.fix();
    let partial = scratch.run("pota check lint --json");
    assert_eq!(partial.code, Some(0));
    assert_eq!(
        outline(&partial.json()),
        json!(["partial", ["cart", "not-run", false], ["lint", "passed", false]])
    );
    assert_eq!(scratch.sh("pota check cart --json").json::<Value>()["verdict"], "verified");
    let unknown = scratch.run("pota check card");
    assert_eq!(unknown.code, Some(2));
    assert_has(&unknown.stderr, &["the checks are cart, lint"]);
}

#[test]
fn without_checks_nothing_is_verified() {
    let scratch = project();
    for script in ["pota check --json", "cd ~ && pota check --json"] {
        let ran = scratch.run(script);
        let report: Value = ran.json();
        assert_eq!(
            json!([ran.code, report["verdict"], report["next"]]),
            json!([1, "unconfigured", "pota init"])
        );
    }
}

#[test]
fn a_mistake_is_refused_with_its_line_and_nothing_runs() {
    for (rest, expected) in [
        ("cwd = 'web'", "pota.toml, line 11: `cwd` is `web`"),
        ("inputs = ['web/']", "pota.toml, line 11: `inputs` match no file"),
        ("after = ['web']", "pota.toml, line 11: `after` forms a cycle"),
    ] {
        let scratch = with_policy(&format!("{POLICY}[checks.web]\nrun = 'make'\n{rest}\n"));
        scratch.run("pota check").refused(expected);
        scratch.run("pota check --background").refused(expected);
        assert_eq!(ran(&scratch), "");
        assert_eq!(scratch.report()["check"]["verdict"], "unknown");
    }
}

#[test]
fn it_says_where_it_ran_and_which_changes_no_check_covers() {
    let scratch = with_policy(POLICY);
    scratch.fix();
    scratch.write("deploy.sh", "exit 1\n");
    let ran = scratch.sh("cd src && POTA_SESSION_ID=agent pota check");
    let root = format!("Ran in {}\n", scratch.root());
    assert_has(&ran.stdout, &[&root, "Changed, but no input of any check: deploy.sh\n"]);
}

#[test]
fn a_program_that_is_only_in_the_project_is_named() {
    for run in ["['shoptest']", "'shoptest -q'"] {
        let scratch = with_policy(&format!("[checks.test]\nrun = {run}\n"));
        scratch.script(".venv/bin/shoptest", "");
        assert_has(&scratch.run("pota check").stdout, &["the project has .venv/bin/shoptest"]);
    }
}

#[test]
fn a_weakened_test_blocks_until_it_is_waived() {
    let mut scratch = project();
    scratch.write("tests/test_cart.py", "def test_tax():\n    assert tax(100) == 19\n");
    scratch.write("pota.toml", POLICY);
    scratch.sh("git add -A && git commit -qm policy");
    scratch.set("POTA_SESSION_ID", "agent");
    scratch.fix();
    scratch.sh("rm tests/test_cart.py");
    let report: Value = scratch.run("pota check --json").json();
    assert_eq!(report["verdict"], "failed");
    let id = report["findings"][0]["id"].as_str().unwrap();
    assert_has(&scratch.run("pota check").stderr, &[&format!("pota waive {id} --reason")]);
    assert_has(&scratch.sh(&format!("pota waive {id} --reason 'No tax any more'")).stdout, &[id]);
    assert_has(&scratch.sh("pota check").stdout, &["because No tax any more", "with 1 waiver."]);
    assert_eq!(scratch.report()["check"]["verdict"], "waived");
}

#[test]
fn status_shows_the_checks_without_running_them() {
    let scratch = with_policy(POLICY);
    assert_eq!(scratch.report()["check"]["verdict"], "unverified");
    assert_eq!(ran(&scratch), "");
    scratch.run("pota check");
    assert_has(
        &scratch.sh("pota status").stdout,
        &["failed: cart\n", "passed: lint\n", "pota check"],
    );
    scratch.fix();
    scratch.sh("pota check");
    let report = scratch.report();
    assert_eq!(json!([report["check"]["verdict"], report["goal"]]), json!(["verified", null]));
}

#[test]
fn a_command_that_is_ended_names_the_way_to_finish_then_and_next_time() {
    for signal in ["TERM", "KILL"] {
        let scratch = with_policy(SLOW);
        let log = "~/.pota/projects/logs/*/slow.log";
        let ended = scratch.run(&format!(
            "pota check & until [ -s {log} ]; do sleep 0.02; done; kill -{signal} $!; wait $!"
        ));
        assert_ends(&ran(&scratch));
        assert_eq!(ended.stderr.contains("`pota check --background`"), signal == "TERM", "{ended}");
        let next = scratch.run("touch ~/go; pota check");
        assert_has(&next.stderr, &["was ended before it finished", "`pota check --background`"]);
    }
}

#[test]
fn a_check_that_took_long_last_time_is_announced() {
    let scratch = with_policy(POLICY);
    scratch.run("pota check");
    scratch.sh(&format!(
        r#"for file in {}/checks/*.json; do
             sed 's/"durationMs":[0-9]*/"durationMs":60000/' $file > ~/edited && mv ~/edited $file
           done"#,
        scratch.state_dir()
    ));
    scratch.fix();
    assert_has(&scratch.sh("pota check").stderr, &["took 2 min 0 s last time", "--background"]);
}

#[test]
fn a_run_in_the_background_outlives_its_starter_and_those_that_wait_for_it() {
    let scratch = with_policy(SLOW);
    // A client ends a command by killing its process group.
    scratch.sh("setsid sh -c 'pota check --background; kill -KILL 0' || true");
    await_slow_check(&scratch);
    assert_has(&scratch.sh("pota check --background").stdout, &["already"]);
    let wait = "pota check 2> ~/told & until [ -s ~/told ]; do sleep 0.02; done";
    scratch.run(&format!("{wait}; kill $!; wait $!"));
    assert_has(&scratch.sh("cat ~/told; rm ~/told").stdout, &["still running in the background"]);
    let shown = scratch.run(&format!("{wait}; touch ~/go; wait $!"));
    assert_eq!(shown.code, Some(1));
    assert_has(&shown.stdout, &["slow failed with exit code 1", "| the output", "Log: "]);
    assert_eq!(ran(&scratch).lines().count(), 1);
}

#[test]
fn a_result_that_cannot_be_stored_is_still_reported() {
    let scratch = with_policy(POLICY);
    scratch.fix();
    scratch.write(scratch.state_dir().join("checks"), "");
    let ran = scratch.sh("pota check");
    assert_has(&ran.stdout, &["Verified"]);
    assert_has(&ran.stderr, &[pota_text::READ_ONLY_LABEL, "could not be stored"]);
}

#[test]
fn the_audit_obeys_the_table_form_and_reads_no_stored_result() {
    let scratch = with_policy(&format!("{POLICY}after = ['cart']\n[gate]\njobs = 2\n"));
    let report: Value = scratch.run("pota audit --base HEAD --json").json();
    assert_eq!(json!([report["ok"], report["skippedChecks"]]), json!([false, ["lint"]]));
    scratch.fix();
    scratch.sh("pota check");
    ran(&scratch);
    scratch.sh("pota audit --base HEAD");
    assert_eq!(ran(&scratch), "cart\nlint\n");
}

#[test]
fn a_script_fails_at_its_first_failing_command() {
    for script in ["test -f nothing; test -f pota.toml", "test -f nothing\\ntest -f pota.toml"] {
        let scratch = with_policy(&format!("[checks.both]\nrun = \"{script}\"\n"));
        let report: Value = scratch.run("pota check --json").json();
        assert_eq!(report["checks"][0]["exitCode"], 1, "{report}");
    }
}

#[test]
fn a_pattern_with_braces_is_refused_even_beside_one_that_matches() {
    let policy = "[checks.a]\nrun = \"test -d src\"\ninputs = [\"src/\", \"*.{js,ts}\"]\n";
    assert_has(&with_policy(policy).run("pota check").stderr, &["line 3", "no braces"]);
}
