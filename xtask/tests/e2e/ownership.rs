//! A goal follows its work in the real clients.

use serde_json::{Value, json};

use crate::START;
use crate::model::{say, shell};
use crate::test_home::{Client, TestHome};
use crate::wire::Action;

const CLAUDE: &str = "timeout 120 claude -p --permission-mode manual --allowedTools=Bash,Write";
const CODEX: &str = "timeout 120 codex exec --json --sandbox workspace-write";
const BLOCK: &str = "Pota: the work is not done";

fn owner(home: &TestHome) -> String {
    let status: Value = home.run("pota goal status").ok().json();
    status["goal"]["ownerSessionId"].as_str().unwrap().to_owned()
}

#[test]
fn a_cleared_session_takes_the_goal_over_with_an_edit() {
    let home = TestHome::of(&[Client::Claude]);
    let edit = Action::Create(home.scratch.root().join("src/new.txt").into());
    home.model.script([shell(START), say("Done."), say("Later."), edit, say("Done."), say("No.")]);
    let printed = home.converse(&["Fix the cart", "/clear", "Go on"]);
    assert!(printed.contains("nobody is held to it"), "{printed}");
    let requests = home.model.requests("", 6);
    requests.assert_first("when this conversation was cleared", 3);
    assert!(!requests.0[4].contains(BLOCK) && requests.0[5].contains(BLOCK));
}

#[test]
fn a_fork_inherits_the_goal_only_from_its_owner_in_claude_code() {
    let home = TestHome::of(&[Client::Claude]);
    home.model.script([shell(START), say("Done."), say("Later.")]);
    home.run(&format!("{CLAUDE} -- 'Fix the cart' </dev/null")).ok();
    let parent = owner(&home);

    home.model.script([say("Hello."), say("Hello again.")]);
    home.run(&format!("{CLAUDE} -- Hello </dev/null")).ok();
    home.run(&format!("{CLAUDE} --continue --fork-session -- Again </dev/null")).ok();
    home.model.requests("", 2);
    assert_eq!(owner(&home), parent);

    home.model.script([say("Done."), say("Later.")]);
    home.run(&format!("{CLAUDE} --resume {parent} --fork-session -- 'Go on' </dev/null")).ok();
    home.model.requests("", 2);
    assert_ne!(owner(&home), parent);
}

#[test]
fn a_fork_inherits_the_goal_in_codex() {
    let home = TestHome::of(&[Client::Codex]);
    home.model.script([shell(&Client::Codex.with_pota_path(START)), say("Done."), say("Later.")]);
    home.prompt(Client::Codex, "Fix the cart");
    let parent = owner(&home);
    home.model.script([say("Hello.")]);
    home.prompt(Client::Codex, "Hello");

    home.model.script([say("Done."), say("Later.")]);
    home.run(&format!("{CODEX} fork {parent} 'Go on' </dev/null")).ok();
    home.model.requests("", 2);
    assert_ne!(owner(&home), parent);
}

#[test]
fn codex_is_not_held_while_its_subagent_runs() {
    let home = TestHome::of(&[Client::Codex]);
    home.model.script_for("Your part", [shell("sleep 60")]);
    let start = shell(&Client::Codex.with_pota_path(START));
    home.model.script([start, Action::Delegate("Your part".into()), say("It is running.")]);
    home.prompt(Client::Codex, "Fix the cart");
    home.model.requests("", 3);
}

#[test]
fn an_isolated_subagent_is_briefed_and_a_wake_up_is_awaited() {
    let home = TestHome::of(&[Client::Claude]);
    home.model.script_for("Your part", [say("Mine is done.")]);
    let agent = json!({"description": "Work", "prompt": "Your part", "subagent_type": "pota:worker", "isolation": "worktree", "run_in_background": false});
    let wake_up = json!({"cron": "7 3 1 1 *", "prompt": "look at the build", "recurring": false});
    home.model.script([
        shell(START),
        Action::Call("Agent", agent),
        Action::Call("CronCreate", wake_up),
        say("I will look again."),
    ]);
    home.run(&format!("{CLAUDE},Agent,CronCreate -- 'Fix the cart' </dev/null")).ok();
    home.model.requests("Your part", 1).assert_first("grep -q two src/cart.txt", 0);
    home.model.requests("", 4);
}

#[test]
fn claude_code_owns_its_goal_when_it_is_started_from_a_codex_shell() {
    let home = TestHome::of(&[Client::Claude, Client::Codex]);
    home.model.script_for("Fix the cart", [shell(START), say("Done."), say("Later.")]);
    // Codex's login shell resets the `PATH`, and Codex may hold back a variable that names a key.
    let programs = home.scratch.base().join("bin");
    let variables = format!("PATH={programs}:$PATH ANTHROPIC_API_KEY=scripted");
    let inner = format!("{variables} {CLAUDE} -- 'Fix the cart' </dev/null");
    let call = json!({"cmd": inner, "yield_time_ms": 30000});
    home.model.script([Action::Call("exec_command", call), say("Claude has it.")]);
    // The inner client has to reach the scripted model, which Codex's sandbox would forbid.
    home.run("timeout 120 codex exec --sandbox danger-full-access Delegate </dev/null").ok();
    home.model.requests("Fix the cart", 3).assert_first(BLOCK, 2);
    home.model.requests("", 2);
}
