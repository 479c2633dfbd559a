//! Claude Code.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use pota_testkit::{Scratch, workspace};
use serde_json::json;

use crate::model::{Model, say, shell};
use crate::{START, given, scratch, verdict};

/// Sends each prompt once the turn before it has ended, and gives all that the client printed.
fn converse(scratch: &Scratch, model: &Model, prompts: &[&str]) -> String {
    let (plugin, assets, binaries) =
        (scratch.base().join("plugin"), workspace().join("assets/claude"), given("E2E_BINARIES"));
    scratch.sh(&format!(
        "mkdir -p {plugin} && cd {plugin} && mkdir .claude-plugin hooks bin && cp {assets}/plugin.json .claude-plugin \
         && cp {assets}/hooks.json hooks && ln -s {binaries}/pota {binaries}/pota-hook bin"
    ));
    let mut claude = scratch.command("timeout");
    claude.arg("120").arg(
        given("E2E_FOLDER").join("clients/node_modules/@anthropic-ai/claude-code-linux-x64/claude"),
    );
    claude.args([
        "-p",
        "--input-format",
        "stream-json",
        "--output-format",
        "stream-json",
        "--verbose",
    ]);
    claude.args([
        "--permission-mode",
        "manual",
        "--allowedTools=Bash",
        "--plugin-dir",
        plugin.as_str(),
    ]);
    claude
        .env("ANTHROPIC_BASE_URL", model.url())
        .env("ANTHROPIC_API_KEY", "scripted")
        .env("SHELL", "/bin/bash");
    for name in [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_ERROR_REPORTING",
        "DISABLE_AUTOUPDATER",
    ] {
        claude.env(name, "1");
    }
    let mut child = claude.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let mut printed = String::new();
    for prompt in prompts {
        writeln!(
            input,
            "{}",
            json!({"type": "user", "message": {"role": "user", "content": prompt}})
        )
        .unwrap();
        loop {
            let start = printed.len();
            assert!(
                output.read_line(&mut printed).unwrap() > 0,
                "the client ended early:\n{printed}"
            );
            if printed[start..].contains(r#""type":"result""#) {
                break;
            }
        }
    }
    drop(input);
    assert!(child.wait().unwrap().success(), "{printed}");
    printed
}

#[test]
fn a_claim_of_done_is_sent_back_until_the_goal_is_verified() {
    let scratch = scratch();
    let model = Model::playing([
        shell(START),
        say("All done."),
        shell("pota goal verify task-1"),
        shell("echo two > src/cart.txt && pota goal verify task-1"),
        shell("pota goal finish"),
        say("Done, and verified."),
    ]);
    converse(&scratch, &model, &["Fix the cart"]);
    let requests = model.requests(6);
    let first_to_hold = |text: &str| requests.iter().position(|request| request.contains(text));
    assert_eq!(first_to_hold("Pota kernel: no goal is open"), Some(0));
    assert_eq!(first_to_hold("Pota: the work is not done"), Some(2));
    assert_eq!(first_to_hold("(unit of task-1) failed"), Some(3));
    assert_eq!(first_to_hold("the goal is verified"), Some(5));
    assert_eq!(verdict(&scratch), "verified");
}

#[test]
fn the_roadmap_comes_back_after_a_compaction() {
    let scratch = scratch();
    let model = Model::playing([
        shell(START),
        say("All done."),
        say("Really done."),
        say("<summary>Some work.</summary>"),
        shell("echo two > src/cart.txt && pota goal verify && pota goal finish"),
        say("Done."),
    ]);
    let printed = converse(&scratch, &model, &["Fix the cart", "/compact", "Go on"]);
    assert!(printed.contains("released unverified"), "{printed}");
    let requests = model.requests(6);
    let roadmap = "- task-1 \"Count to two\" [active]";
    assert!(!requests[3].contains(roadmap) && requests[4].contains(roadmap), "{}", requests[4]);
    assert!(requests[4].contains("Some work.") && !requests[4].contains("All done."));
    assert_eq!(verdict(&scratch), "verified");
}
