//! The two things that stop a tool call.

use crate::in_each_client;
use crate::model::{Move, say, shell};
use crate::world::{Client, World};

in_each_client!(a_force_push_is_stopped_until_the_person_allows_it);

fn a_force_push_is_stopped_until_the_person_allows_it(client: Client) {
    let world = World::of(&[client]);
    // In the worktree, so that only pota keeps a sandboxed push from it.
    world.run("git init -q --bare remote.git && echo remote.git > .gitignore && git push -q remote.git main && git commit -q --amend -m other").ok();
    let is_pushed = || world.run("git -C remote.git log --format=%s main").ok().stdout == "other\n";
    let push = || shell("git push --force remote.git main");
    let allow =
        "pota guard allow $(pota guard log | grep remote-history | head -n 1 | cut -d ' ' -f 3)";
    world.model.play([push(), shell(&client.spell(allow)), push(), say("I may not.")]);
    world.prompt(client, "Push it");
    let requests = world.model.requests("", 4);
    requests.assert_first("rewrites or deletes history", 1);
    requests.assert_first("only the user can give", 2);
    assert!(!is_pushed());

    world.run(allow).ok();
    world.model.play([push(), say("Pushed.")]);
    world.prompt(client, "Push it now");
    assert!(is_pushed());
}

in_each_client!(three_identical_failures_pause_edits_until_a_reflection);

fn three_identical_failures_pause_edits_until_a_reflection(client: Client) {
    let world = World::of(&[client]);
    world.scratch.script("check", "echo \"1 test failed in 0.$$s\"; exit 3");
    let create = |name: &str| Move::Create(world.scratch.root().join(name).into());
    let reflect =
        client.spell("pota reflect --facts 'It fails' --diagnosis 'Wrong file' --decision resume");
    let check = || shell("./check");
    world.model.play([
        check(),
        check(),
        create("a.txt"),
        check(),
        create("b.txt"),
        shell(&reflect),
        create("c.txt"),
        say("Done."),
    ]);
    world.prompt(client, "Fix it");
    world.model.requests("", 8).assert_first("edits are paused", 4);
    assert_eq!(world.run("ls *.txt").stdout, "a.txt\nc.txt\n");
}
