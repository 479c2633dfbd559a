//! What the real clients make of an installation.

use pota_testkit::DirSnapshot;
use serde_json::Value;

use crate::START;
use crate::model::{say, shell};
use crate::world::{Client, World};

#[test]
fn codex_trusts_the_same_hooks_after_two_upgrades_and_forgets_them_after_an_uninstall() {
    let world = World::named("home");
    let config = || world.scratch.read(world.scratch.home().join(".codex/config.toml"));
    let original = config();
    world.run("pota install --hosts codex").ok();
    let doctor = world.run("pota doctor").stdout;
    assert!(
        doctor.contains("FAIL Codex hooks trusted") && doctor.contains("FAIL Codex sandbox"),
        "{doctor}"
    );
    world.approve_hooks();
    let hooks = world.codex_hooks();
    assert!(hooks.len() == 7 && hooks.iter().all(|hook| hook["trustStatus"] == "trusted"));
    world.run("POTA_TEST_VERSION=9.0.0 pota upgrade --yes && POTA_TEST_VERSION=9.1.0 pota upgrade && pota doctor").ok();
    assert_eq!(world.codex_hooks(), hooks);
    world.run("pota uninstall").ok();
    assert_eq!(config(), original);
}

#[test]
fn without_the_grant_a_sandboxed_agent_is_told_what_to_ask_for() {
    let world = World::named("home");
    world.run("pota install --hosts codex").ok();
    world.model.play([shell(&Client::Codex.spell(START)), say("I cannot.")]);
    world.prompt(Client::Codex, "Fix the cart");
    world.model.requests("", 2).assert_first("pota install --yes` in their own terminal", 1);
}

#[test]
fn claude_codes_settings_come_back_whole_and_a_rolled_back_uninstall_registers_again() {
    let world = World::named("home");
    let dotfiles = world.scratch.home().join("dotfiles");
    world.scratch.write(
        dotfiles.join("settings.json"),
        "{\r\n\t\"model\" : \"opus\",\r\n\t\"env\": {\"A\": \"\\u00e9\"}\r\n}",
    );
    world.run("cd && chmod 600 dotfiles/* && mkdir .claude && ln -s ../dotfiles/settings.json .claude").ok();
    let original = DirSnapshot::of(&dotfiles);
    let plugin = || {
        let plugins: Vec<Value> = world.run("claude plugin list --json").ok().json();
        let ours = plugins.into_iter().find(|plugin| plugin["id"] == "pota@pota");
        ours.map(|plugin| format!("{} {}", plugin["version"], plugin["enabled"]))
    };
    world.run("pota install --yes --hosts claude && POTA_TEST_VERSION=9.0.0 pota upgrade").ok();
    assert_eq!(plugin().as_deref(), Some("\"9.0.0\" true"));
    world.run("pota uninstall && test -L ~/.claude/settings.json").ok();
    assert_eq!(plugin(), None);
    DirSnapshot::of(&dotfiles).assert_same(&original);

    world.run("pota install --yes --hosts claude && claude plugin disable pota@pota && POTA_TEST_VERSION=9.0.0 pota upgrade").ok();
    assert_eq!(plugin().as_deref(), Some("\"9.0.0\" false"));

    let installed = DirSnapshot::of(&dotfiles);
    world.run("POTA_TEST_FAIL_AT=30 pota uninstall").refused("the test failed this write");
    assert_eq!(plugin().as_deref(), Some("\"9.0.0\" false"));
    DirSnapshot::of(&dotfiles).assert_same(&installed);
}

#[test]
fn the_lines_for_read_only_settings_make_the_gate_live_in_claude_code() {
    let world = World::named("home");
    let (path, install) =
        (world.scratch.home().join(".claude/settings.json"), "pota install --hosts claude");
    world.run("mkdir ~/.claude && echo {} > ~/.claude/settings.json && chmod 444 ~/.claude/settings.json").ok();
    let refusal = world.run(install).refused("read-only");
    world.run(&format!("rm -f {path}")).ok();
    world.scratch.write(&path, refusal.stderr.split_once("Add:\n").unwrap().1);
    world.run(&format!("chmod 444 {path} && {install}")).ok();
    // Claude Code takes such a plugin in while it runs, for the session after.
    world.prompt(Client::Claude, "Hello");
    world.model.play([say("Hello.")]);
    world.prompt(Client::Claude, "Hello");
    world.model.requests("", 1).assert_first("Pota kernel:", 0);
}
