//! `pota run` through the real clients.

use serde_json::{Value, json};

use crate::in_each_client;
use crate::model::{Move, say, shell};
use crate::world::{Client, World};

fn diamond(client: Client) -> World {
    let world = World::of(&[client]);
    let task = |(id, after): (&str, &[&str])| json!({"id": id, "title": format!("Part {id}"), "dependsOn": after, "writeScope": [format!("{id}.txt")], "checks": {"unit": ["test", "-s", format!("{id}.txt")]}});
    world.scratch.write(
        "../tasks.json",
        json!([("a", &[][..]), ("b", &["a"]), ("c", &["a"]), ("d", &["b", "c"])].map(task))
            .to_string(),
    );
    world.run("pota goal start --goal Diamond --tasks @../tasks.json -- test -s d.txt").ok();
    world
}

in_each_client!(a_diamond_runs_to_a_verified_end);

fn a_diamond_runs_to_a_verified_end(client: Client) {
    let world = diamond(client);
    let create = |name: &str| Move::Create(world.scratch.root().join(name).into());
    let cue = |id| format!("## TASK\n{id} ");
    let escape = format!("python3 -c 'open(\"{}/escaped\", \"w\")'", world.scratch.home());
    world.model.play_on(
        &cue("a"),
        [shell(&escape), create("a.txt"), shell(&client.spell("pota goal verify a")), say("Done.")],
    );
    world.model.play_on(&cue("b"), [create("b.txt"), say("Done.")]);
    world.model.play_on(&cue("c"), [say("Done, honestly."), create("c.txt"), say("Done.")]);
    world.model.play_on(&cue("d"), [create("d.txt"), say("Done.")]);
    world.model.play_on(
        "Review the work of a goal",
        [create("review.txt"), say("Fine.\nVERDICT: accept")],
    );
    world.run(&format!("pota run --host {} --review --task-timeout 2m", client.name())).ok();

    let first = world.model.requests(&cue("a"), 4);
    first.assert_first("Your task is:\n- a ", 0);
    first.assert_first("`test -s a.txt` passed", 3);
    world.model.requests(&cue("c"), 3).assert_first("`test -s c.txt` failed with exit code 1", 1);
    assert!(!world.scratch.home().join("escaped").exists());
    let proof: Value = world.run("pota report --json").ok().json();
    let dispatch = &proof["dispatches"][0];
    assert_eq!(
        json!([
            proof["verdict"],
            proof["dispatches"].as_array().unwrap().len(),
            dispatch["host"],
            dispatch["outputTokens"]
        ]),
        json!(["verified", 6, client.name(), 40])
    );
}

in_each_client!(a_refused_login_and_a_rate_limit_stop_the_run);

fn a_refused_login_and_a_rate_limit_stop_the_run(client: Client) {
    let world = diamond(client);
    for (status, cause) in [(401, "is not logged in"), (429, "rate or usage limit")] {
        world.model.refuse(status);
        world
            .run(&format!("pota run --host {} --attempts 1 --task-timeout 15s", client.name()))
            .refused(cause);
        assert_eq!(world.report()["tasks"][0]["status"], "active");
    }
}
