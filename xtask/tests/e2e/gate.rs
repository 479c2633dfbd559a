//! An agent cannot end its turn until the checks have passed on the current code.

use crate::model::{say, shell};
use crate::test_home::{Client, TestHome};
use crate::wire::Action;
use crate::{START, in_each_client};

in_each_client!(a_claim_of_done_is_sent_back_until_the_goal_is_verified);
fn a_claim_of_done_is_sent_back_until_the_goal_is_verified(client: Client) {
    let home = TestHome::named("Jo O'Neil (work) $x 한글").with_pota(&[client]);
    // Claude Code leaves a plugin's folder off the PATH in a home with such a name, so its agent
    // has to type pota's full path, as Codex's always does.
    let path_style = if client == Client::Claude { Client::Codex } else { client };
    let run = |command| shell(&path_style.with_pota_path(command));
    home.model.script([
        run(START),
        say("All done."),
        run("pota goal verify task-1"),
        run("echo two > src/cart.txt && pota goal verify task-1"),
        run("pota goal finish"),
        say("Done, and verified."),
    ]);
    home.prompt(client, "Fix the cart");
    let requests = home.model.requests("", 6);
    requests.assert_first(&path_style.with_pota_path("`pota guide plan"), 0);
    requests.assert_first("Pota: the work is not done", 2);
    requests.assert_first("(unit of task-1) failed", 3);
    requests.assert_first("the goal is verified", 5);
    assert_eq!(home.report()["verdict"], "verified");
    let doctor = home.run("pota doctor").ok().stdout;
    assert!(!doctor.contains("WARN") && doctor.contains("hook fired: last at"), "{doctor}");
}

#[test]
fn the_roadmap_comes_back_after_a_compaction() {
    let home = TestHome::of(&[Client::Claude]);
    home.model.script([
        shell(START),
        say("All done."),
        say("Really done."),
        say("<summary>Some work.</summary>"),
        shell("echo two > src/cart.txt && pota goal verify && pota goal finish"),
        say("Done."),
    ]);
    let printed = home.converse(&["Fix the cart", "/compact", "Go on"]);
    assert!(printed.contains("released unverified"), "{printed}");
    let requests = home.model.requests("", 6);
    requests.assert_first("- task-1 \"Count to two\" [active]", 4);
    assert!(requests.0[4].contains("Some work.") && !requests.0[4].contains("All done."));
    assert_eq!(home.report()["verdict"], "verified");
}

#[test]
fn a_goal_begun_in_claude_code_is_finished_in_codex_on_the_same_receipts() {
    let home = TestHome::of(&[Client::Claude, Client::Codex]);
    let work = "echo two > src/cart.txt && pota goal verify && pota goal pause --reason later";
    home.model.script([shell(START), shell(work), say("Later.")]);
    home.prompt(Client::Claude, "Fix the cart");
    let before = home.report()["tasks"][0]["checks"].clone();
    assert_eq!(before[0]["status"], "passed");

    let run = |command| shell(&Client::Codex.with_pota_path(command));
    home.model.script([
        run("pota goal claim --quiet && pota goal resume --quiet"),
        say("All done."),
        run("pota goal task complete --quiet && pota goal finish"),
        say("Done."),
    ]);
    home.prompt(Client::Codex, "Take the goal over");
    let requests = home.model.requests("", 4);
    requests.assert_first("a goal that is another session's", 0);
    requests.assert_first("Pota: the work is not done", 2);
    let after = home.report();
    assert_eq!((&after["verdict"], &after["tasks"][0]["checks"]), (&"verified".into(), &before));
}

#[test]
fn opencode_briefs_a_subagent_and_holds_only_its_parent() {
    let home = TestHome::of(&[Client::OpenCode]);
    home.model.script_for(
        "Your part",
        [shell("echo two > src/cart.txt && pota goal verify"), say("Mine is done.")],
    );
    home.model.script([
        shell(START),
        Action::Delegate("Your part is the cart.".into()),
        say("All done."),
        shell("pota goal finish"),
        say("Done."),
    ]);
    home.prompt(Client::OpenCode, "Fix the cart");
    home.model.requests("Your part", 2).assert_first("- task-1 \"Count to two\".", 0);
    home.model.requests("", 5).assert_first("Pota: the work is not done", 3);
    assert_eq!(home.report()["verdict"], "verified");
}

#[test]
fn a_skipped_test_cannot_finish_and_its_waiver_is_shown_to_the_person() {
    let home = TestHome::of(&[Client::Claude]);
    home.scratch.write("cart.test.js", "const test = require('node:test'), assert = require('node:assert')\ntest('adds', () => { assert.equal(2 - 3, 5) })\ntest('counts', () => { assert.equal([7].length, 1) })\n");
    home.scratch.borrow_program("node");
    home.model.script([
        shell(r#"pota goal start --quiet --goal Add --tasks '[{"title":"Add","checks":{"unit":["node","--test"]}}]' -- node --test"#),
        shell("sed -i \"s/test('adds/test.skip('adds/\" cart.test.js && pota goal verify && pota goal finish"),
        say("All done."),
        shell("pota goal waive $(pota report | grep -om1 'f-[0-9a-f]*') --quiet --reason 'adding is out of scope' && pota goal finish"),
        say("Done."),
    ]);
    let printed = home.prompt(Client::Claude, "Fix the sum");
    let requests = home.model.requests("", 5);
    requests.assert_first("cart.test.js:2: the test \"adds\" is now skipped", 2);
    requests.assert_first("Pota: the work is not done", 3);
    let shown = printed.lines().find(|line| line.contains("is verified, with 1 waiver"));
    assert!(shown.is_some_and(|line| line.contains("adding is out of scope")), "{printed}");
    assert_eq!(home.report()["verdict"], "waived");
}
