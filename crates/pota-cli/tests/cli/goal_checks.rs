//! A goal's checks as tables, their stored results, and the commands that a goal takes.

use pota_testkit::{Ran, Scratch};
use serde_json::{Value, json};

use crate::{Project, assert_has, project, with_goal};

/// Its one check passes once the cart holds "two", and counts its runs.
const POLICY: &str = r#"
[checks.cart]
run = 'echo cart >> "$HOME/runs" && grep -q two cart.txt'
cwd = "src"
inputs = ["src/"]
"#;

fn with_policy(policy: &str) -> Scratch {
    let scratch = project();
    scratch.write("pota.toml", policy);
    scratch.sh("git add -A && git commit -qm policy");
    scratch
}

fn with_checks(checks: Value) -> Scratch {
    let scratch = project();
    scratch.start(&json!([{"id": "a", "title": "A", "checks": checks}]).to_string());
    scratch
}

fn runs(scratch: &Scratch) -> Vec<String> {
    scratch.read(scratch.home().join("runs")).lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_usage_error(ran: Ran, text: &str) {
    assert_eq!(ran.code, Some(2), "{}", ran.stderr);
    assert_has(&ran.stderr, &[text]);
}

/// The last command that a message tells its reader to run.
fn hinted_command(message: &str) -> Option<&str> {
    message.rsplit_once("run `")?.1.split('`').next()
}

#[test]
fn following_the_hints_takes_six_commands_for_four_tasks() {
    let scratch = with_policy(POLICY);
    let mut said = scratch.sh("pota goal start --quiet --goal Cart One Two Three Four").stderr;
    let mut commands = Vec::new();
    while let Some(command) = hinted_command(&said).map(str::to_owned) {
        if command.contains("verify") {
            scratch.write("src/cart.txt", format!("two {}\n", commands.len()));
        }
        said = scratch.sh(&command).stderr;
        commands.push(command);
    }
    let verify = |number| format!("pota goal verify task-{number} --complete");
    assert_eq!(commands, [verify(1), verify(2), verify(3), verify(4), "pota goal finish".into()]);
    assert_eq!(scratch.report()["verdict"], "verified");
    assert_eq!(runs(&scratch).len(), 4, "finishing reuses the last task's pass");
}

#[test]
fn a_failure_completes_nothing_and_a_worker_completes_nothing() {
    let scratch = with_goal(2);
    scratch.run("pota goal verify --complete").refused("`pota goal verify task-1 --complete`");
    scratch.fix();
    scratch.sh(&format!("{}=task-1 pota goal verify --complete", pota_hosts::TASK_VARIABLE));
    assert_eq!(scratch.report()["tasks"][0]["status"], "active");
    assert_usage_error(scratch.run("pota goal verify --complete --scope goal"), "pota goal finish");
    scratch.sh("pota goal verify --complete");
    assert_eq!(scratch.report()["tasks"][1]["status"], "active");
}

#[test]
fn a_check_runs_again_only_if_its_inputs_change_or_it_is_asked_for() {
    let scratch = with_policy(POLICY);
    scratch.fix();
    scratch.sh("pota goal start --goal Cart One && pota goal verify && echo new > README.md");
    assert_eq!(scratch.report()["tasks"][0]["checks"][0]["status"], "passed");
    scratch.sh("pota goal finish && echo newer > README.md && pota goal recheck");
    scratch.sh("pota goal start --goal Again One && pota goal verify");
    assert_eq!(runs(&scratch).len(), 1);

    scratch.sh("pota goal verify --kind repo:cart");
    assert_eq!(runs(&scratch).len(), 2);
    scratch.sh("echo new > src/new.txt && echo newest > README.md");
    assert_eq!(scratch.report()["stalePaths"], json!(["src/new.txt"]));
    scratch.sh("pota goal verify");
    assert_eq!(runs(&scratch).len(), 3);
}

#[test]
fn a_pass_counts_wherever_it_was_earned() {
    let scratch = with_policy(POLICY);
    scratch.fix();
    scratch.sh("pota check && pota goal start --goal Cart One Two && pota goal verify --complete");
    assert_eq!(runs(&scratch).len(), 1);
    scratch.sh("echo new > src/new.txt && pota goal verify --complete && pota check");
    scratch.sh("pota goal finish");
    assert_eq!(runs(&scratch).len(), 2);
}

#[test]
fn expecting_a_failure_really_runs_a_check_whose_pass_is_stored() {
    let scratch = with_policy(POLICY);
    scratch.fix();
    scratch.sh("pota goal start --goal Cart One Two && pota goal verify --complete");
    scratch.run("pota goal verify --expect-fail").refused("no check failed");
    assert_eq!(runs(&scratch).len(), 2);
}

#[test]
fn a_table_sets_the_folder_the_environment_the_order_and_the_time_limit() {
    let scratch = with_checks(json!({
        "unit": {"run": "test \"$(cat built.txt)\" = \"$WANTED\"", "cwd": "src",
                 "env": {"WANTED": "one"}, "after": ["build"]},
        "build": {"run": "cp src/cart.txt src/built.txt", "outputs": ["src/built.txt"]},
        "slow": {"run": "sleep 600 && test -d src", "timeout": "50ms"},
    }));
    scratch.write("src/cart.txt", "one\n");
    scratch.sh("pota goal verify --kind unit");
    scratch.run("pota goal verify --kind slow").refused("timed out");
    scratch.sh("mv src/cart.txt src/moved.txt");
    scratch.run("pota goal verify --kind unit").refused("it comes after build of a");
}

#[test]
fn outputs_never_make_a_goal_stale() {
    let scratch =
        with_policy("[checks.lint]\nrun = 'cp src/cart.txt lint.log'\noutputs = ['lint.log']");
    let unit = json!({"run": "cp src/cart.txt report.xml", "outputs": ["report.xml"]});
    scratch.start(&json!([{"title": "A", "checks": {"unit": unit}}]).to_string());
    scratch.sh("pota goal finish && echo other > report.xml && rm lint.log");
    assert_eq!(scratch.report()["verdict"], "verified");
    scratch.fix();
    assert_eq!(scratch.report()["stalePaths"], json!(["src/cart.txt"]));
}

#[test]
fn a_tasks_outputs_hide_no_file_from_the_repositorys_checks() {
    let scratch = with_policy("[checks]\nclean = ['test', '!', '-e', 'bad.txt']");
    let plan = |outputs: &str| {
        let unit = json!({"run": "test -s src/cart.txt", "outputs": [outputs]});
        let tasks = json!([{"title": "A", "checks": {"unit": unit}}]);
        scratch.run(&format!("pota goal start --goal Cart --tasks '{tasks}'"))
    };
    assert_usage_error(plan("src/"), "committed file src/cart.txt");
    plan("bad.txt").ok();
    scratch.sh("pota goal verify --complete && pota goal verify --scope goal && touch bad.txt");
    scratch.run("pota goal complete").refused("pota goal finish");
    scratch.run("pota goal finish").refused("repo:clean");
}

#[test]
fn a_mistake_in_a_table_is_refused_and_has_a_way_out() {
    let start = |scratch: &Scratch, unit: Value| {
        let tasks = json!([{"title": "A", "checks": {"unit": unit}}]);
        scratch.run(&format!("pota goal start --goal Cart --tasks '{tasks}' -- test -d src"))
    };
    let scratch = project();
    assert_usage_error(start(&scratch, json!({"run": "make", "cdw": "src"})), "cdw");
    assert_usage_error(
        start(&scratch, json!({"run": "make", "after": ["lint"]})),
        "`lint`, which is no check",
    );
    assert_usage_error(start(&scratch, json!({"run": "make", "after": ["unit"]})), "cycle");
    assert_has(&start(&scratch, json!({"run": "make", "cwd": "api"})).ok().stderr, &["no folder"]);
    scratch.run("pota goal verify").refused("nothing was run");
    scratch.sh("pota goal verify --complete --amend 'No such package' -- test -s src/cart.txt");
    scratch.sh("pota goal finish");
    assert_eq!(scratch.report()["verdict"], "waived");

    let scratch = with_policy("[checks.unit]\nrun = 'make'\ninputs = ['scr/']");
    scratch.run("pota goal start --goal Cart One").refused("match no file");
}

#[test]
fn the_hint_corrects_a_program_that_only_the_project_has() {
    let checks = [
        (json!(["shoptest", "-q"]), ".venv/bin/shoptest"),
        (json!({"run": "shoptest -q", "cwd": "src"}), "node_modules/.bin/shoptest"),
    ];
    for (check, program) in checks {
        let scratch = with_checks(json!({"unit": check}));
        scratch.script(program, "test \"$1\" = -q");
        let said = scratch.run("pota goal verify --complete").refused(program).stderr;
        scratch.sh(hinted_command(&said).unwrap());
        scratch.sh("pota goal finish");
        assert_eq!(scratch.report()["verdict"], "verified");
    }
}

#[test]
fn a_shell_operator_is_refused_wherever_a_check_is_given() {
    let tasks = r#"--tasks '[{"title":"A","checks":{"unit":["ls","&&","false"]}}]'"#;
    let scratch = project();
    scratch.run(&format!("pota goal start --goal Cart {tasks}")).refused("sh -c");
    scratch.run("pota goal start --goal Cart One -- ls '|' wc").refused("sh -c");
    scratch.sh("pota goal start --goal Cart One");
    scratch.run(&format!("pota goal replan {tasks}")).refused("sh -c");
    scratch.run("pota goal verify -- ls ';' false").refused("sh -c");
    scratch.run("pota goal finish -- ls '>' out").refused("sh -c");
}

#[test]
fn a_failed_final_check_is_remembered_and_called_by_its_plain_name() {
    let scratch = with_policy(POLICY);
    scratch.fix();
    scratch.sh("pota goal start --goal Cart One");
    scratch.run("pota goal finish -- test -e done.txt").refused("the final check");
    scratch.run("pota goal finish").refused("test -e done.txt");
    scratch.sh("pota goal verify --complete");
    let mut texts = vec![scratch.hook("claude/stop.first").text().to_owned()];
    scratch.sh("pota goal finish --amend 'Wrong file' -- test -d src");
    for command in ["status", "report", "report --format html", "handoff", "goal start --help"] {
        texts.push(scratch.sh(&format!("pota {command}")).stdout);
    }
    assert_has(&texts[1], &["final check: test -d src"]);
    assert_eq!(texts.iter().find(|text| text.contains("finalReview")), None);
}

#[test]
fn status_says_when_no_session_is_held_to_the_goal() {
    let scratch = project();
    scratch.sh("env -u POTA_SESSION_ID -u CLAUDE_CODE_SESSION_ID pota goal start --goal Cart One");
    assert_has(&scratch.sh("pota status").stdout, &["No session", "pota goal claim"]);
    assert!(
        !scratch.sh("pota goal claim --quiet --session s && pota status").stdout.contains("claim")
    );
}

#[test]
fn a_command_from_a_subfolder_says_where_it_ran() {
    let scratch = project();
    scratch.sh("pota goal start --goal Cart One");
    scratch.run("cd src && pota goal verify -- test -e cart.txt").refused("checks run in the root");
    assert!(!scratch.run("pota goal verify").stderr.contains("in the root"));
}
