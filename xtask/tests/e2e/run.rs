//! `pota run` through the real clients.

use serde_json::{Value, json};

use crate::in_each_client;
use crate::model::{say, shell};
use crate::test_home::{Client, TestHome};
use crate::wire::Action;

fn diamond(client: Client) -> TestHome {
    let home = TestHome::of(&[client]);
    let task = |(id, after): (&str, &[&str])| json!({"id": id, "title": format!("Part {id}"), "dependsOn": after, "writeScope": [format!("{id}.txt")], "checks": {"unit": ["test", "-s", format!("{id}.txt")]}});
    home.scratch.write(
        "../tasks.json",
        json!([("a", &[][..]), ("b", &["a"]), ("c", &["a"]), ("d", &["b", "c"])].map(task))
            .to_string(),
    );
    home.run("pota goal start --goal Diamond --tasks @../tasks.json -- test -s d.txt").ok();
    home
}

in_each_client!(a_diamond_runs_to_a_verified_end);

fn a_diamond_runs_to_a_verified_end(client: Client) {
    let home = diamond(client);
    let create = |name: &str| Action::Create(name.into());
    let task_heading = |id| format!("## TASK\n{id} ");
    let escape = format!("python3 -c 'open(\"{}/escaped\", \"w\")'", home.scratch.home());
    home.model.script_for(
        &task_heading("a"),
        [
            shell(&escape),
            create("a.txt"),
            shell(&client.with_pota_path("pota goal verify a")),
            say("Done."),
        ],
    );
    home.model.script_for(&task_heading("b"), [create("b.txt"), say("Done.")]);
    home.model
        .script_for(&task_heading("c"), [say("Done, honestly."), create("c.txt"), say("Done.")]);
    home.model.script_for(&task_heading("d"), [create("d.txt"), say("Done.")]);
    home.model.script_for(
        "Review the work of a goal",
        [create("review.txt"), say("Fine.\nVERDICT: accept")],
    );
    home.run(&format!("pota run --host {} --review --task-timeout 2m", client.name())).ok();

    let first = home.model.requests(&task_heading("a"), 4);
    first.assert_first("Your task is:\n- a ", 0);
    first.assert_first("`test -s a.txt` passed", 3);
    home.model
        .requests(&task_heading("c"), 3)
        .assert_first("`test -s c.txt` failed with exit code 1", 1);
    assert!(!home.scratch.home().join("escaped").exists());
    let proof: Value = home.run("pota report --json").ok().json();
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
    let home = diamond(client);
    for (status, cause) in [(401, "is not logged in"), (429, "rate or usage limit")] {
        home.model.refuse(status);
        home.run(&format!("pota run --host {} --attempts 1 --task-timeout 15s", client.name()))
            .refused(cause);
        assert_eq!(home.report()["tasks"][0]["status"], "active");
    }
}
