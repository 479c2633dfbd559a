//! A goal follows its work through a fork, a clear and a change of folder, and no further.

use pota_testkit::{Answer, Payload, Ran, Scratch};
use serde_json::{Value, json};

use crate::{CHECK, Project, assert_has, project, with_goal};

const OWNER: &str = "session-a";
const START: &str = "claude/session-start.startup";
const CLEAR: &str = "claude/session-start.clear";
const FORK: &str = "claude/session-start.fork";
const PROMPT: &str = "claude/user-prompt-submit";
const STOP: &str = "claude/stop.first";

/// A running Claude Code. Its process id has to be that of a live process.
struct Client<'a> {
    scratch: &'a Scratch,
    process: u32,
}

fn first_client(scratch: &Scratch) -> Client<'_> {
    Client { scratch, process: std::process::id() }
}

fn second_client(scratch: &Scratch) -> Client<'_> {
    Client { scratch, process: std::os::unix::process::parent_id() }
}

impl Client<'_> {
    fn hook(&self, session: &str, name: &str) -> Answer {
        self.send(session, self.scratch.payload(name))
    }

    fn edit(&self, session: &str, path: &str) -> Answer {
        let input = json!({"file_path": self.scratch.root().join(path)});
        self.send(
            session,
            self.scratch.payload("claude/post-tool-use.edit").with("tool_input", input),
        )
    }

    fn send(&self, session: &str, payload: Payload) -> Answer {
        let transcript = self.scratch.home().join(format!("transcripts/shop/{session}.jsonl"));
        let payload =
            payload.with("session_id", session).with("transcript_path", transcript.as_str());
        let mut command = self.scratch.hook_command(&payload);
        command.env("CLAUDE_PID", self.process.to_string());
        Ran::with_input(&mut command, &payload.bytes()).ok().json()
    }

    fn write_transcript(&self, session: &str, messages: &[&str]) {
        let lines: Vec<_> =
            messages.iter().map(|id| format!("{}\n", json!({"uuid": id}))).collect();
        let path = self.scratch.home().join(format!("transcripts/shop/{session}.jsonl"));
        self.scratch.write(path, format!("{{\"type\":\"mode\"}}\n{}", lines.concat()));
    }
}

fn owner(scratch: &Scratch) -> Value {
    scratch.sh("pota goal status").json::<Value>()["goal"]["ownerSessionId"].clone()
}

fn hook_in(scratch: &Scratch, folder: &str, name: &str) -> Answer {
    scratch.send(&scratch.payload(name).with("cwd", scratch.root().join(folder).as_str()))
}

#[test]
fn after_a_clear_the_person_is_told_once_and_an_edit_in_scope_takes_the_goal_over() {
    let scratch = project();
    scratch
        .start(&format!(r#"[{{"title":"One","writeScope":["src"],"checks":{{"unit":{CHECK}}}}}]"#));
    let client = first_client(&scratch);
    client.hook(OWNER, START);
    let cleared = client.hook("b", CLEAR);
    assert_has(cleared.notice(), &["Fix the cart", "nobody is held"]);
    assert_has(cleared.text(), &["Fix the cart", "was cleared"]);
    assert_eq!(client.hook("b", PROMPT).notice(), "");
    client.edit("b", "README.md");
    assert!(!client.hook("b", STOP).is_block());
    assert_eq!(owner(&scratch), OWNER);

    assert_has(client.edit("b", "src/cart.txt").notice(), &["now held"]);
    assert!(client.hook("b", STOP).is_block());
}

#[test]
fn after_two_clears_a_change_of_the_goal_takes_it_over_and_a_look_does_not() {
    let scratch = with_goal(1);
    let client = first_client(&scratch);
    client.hook(OWNER, START);
    client.hook("b", CLEAR);
    client.hook("c", CLEAR);
    scratch.sh("export POTA_SESSION_ID=c; pota status; pota goal task show; pota goal brief");
    scratch.run("POTA_SESSION_ID=c pota goal start --goal Other --tasks @../tasks.json");
    scratch.run("POTA_SESSION_ID=b pota goal verify");
    assert_eq!(owner(&scratch), OWNER);
    scratch.run("POTA_SESSION_ID=c pota goal verify");
    assert_eq!(owner(&scratch), "c");
}

#[test]
fn a_session_beside_the_owner_never_takes_the_goal_whether_new_cleared_or_forked() {
    let scratch = with_goal(1);
    let own = first_client(&scratch);
    own.hook(OWNER, START);
    own.write_transcript(OWNER, &["a1"]);
    let other = second_client(&scratch);
    for (session, start) in [("x", START), ("y", CLEAR), ("z", FORK)] {
        assert!(!other.hook(session, start).notice().contains("goal"), "{start}");
        other.hook(session, PROMPT);
        other.write_transcript(session, &["y1"]);
        other.edit(session, "src/cart.txt");
        scratch.run(&format!("POTA_SESSION_ID={session} pota goal verify"));
        assert!(!other.hook(session, STOP).is_block(), "{start}");
        assert_eq!(owner(&scratch), OWNER, "{start}");
    }
}

#[test]
fn an_owner_that_is_resumed_after_a_clear_keeps_its_goal() {
    let scratch = with_goal(1);
    let client = first_client(&scratch);
    client.hook(OWNER, START);
    client.hook("b", CLEAR);
    second_client(&scratch).hook(OWNER, "claude/session-start.resume");
    client.edit("b", "src/cart.txt");
    assert_eq!(owner(&scratch), OWNER);
}

#[test]
fn a_fork_inherits_its_parents_goal_wherever_it_starts() {
    let scratch = with_goal(1);
    scratch.sh("git worktree add -q ../side");
    let parent = first_client(&scratch);
    parent.hook(OWNER, START);
    parent.write_transcript(OWNER, &["before-compaction", "a1", "a2"]);
    parent.hook("unrelated", START);
    let fork = second_client(&scratch);
    let side = scratch.root().join("../side");
    let aside = |name| fork.send("b", scratch.payload(name).with("cwd", side.as_str()));
    aside(FORK);
    aside(PROMPT);
    fork.write_transcript("b", &["a1", "a2", "b1"]);
    assert_has(aside("claude/pre-tool-use.bash").notice(), &["now held", "Fix the cart"]);
    assert!(fork.hook("b", STOP).is_block());
    assert!(!parent.hook(OWNER, STOP).is_block());
}

#[test]
fn a_fork_whose_parent_cannot_be_told_inherits_only_if_no_other_session_was_seen() {
    let scratch = with_goal(1);
    let client = first_client(&scratch);
    client.hook("b", FORK);
    assert_eq!(owner(&scratch), "b");
    client.hook("unrelated", START);
    assert_has(client.hook("c", FORK).notice(), &["is not held", "pota goal claim"]);
    assert_eq!(owner(&scratch), "b");
}

#[test]
fn the_owner_finds_its_goal_from_any_folder_and_another_session_does_not() {
    let scratch = with_goal(1);
    scratch.sh("git worktree add -q ../side && git init -q vendor/dep && mkdir ../plain");
    for folder in ["../side", "vendor/dep", "../plain"] {
        for name in [PROMPT, "claude/session-start.compact"] {
            let text = hook_in(&scratch, folder, name).text().to_owned();
            assert_has(&text, &["Fix the cart", scratch.root().as_str()]);
        }
        assert_has(hook_in(&scratch, folder, "claude/subagent-start").text(), &["Step 1"]);
        assert_has(&scratch.sh(&format!("cd {folder} && pota goal status")).stdout, &["Step 1"]);
        let other = scratch.sh(&format!("cd {folder} && POTA_SESSION_ID=x pota goal status"));
        assert_eq!(other.stdout.trim(), "null");
    }
    scratch.fix();
    assert_has(&scratch.sh("cd ../plain && pota goal verify").stderr, &[scratch.root().as_str()]);
}

#[test]
fn a_goal_on_a_subfolder_is_seen_by_the_hooks() {
    let scratch = project();
    let tasks = r#"[{"title":"Count","checks":{"unit":["grep","-q","two","cart.txt"]}}]"#;
    scratch.sh(&format!("pota --root src goal start --goal Inner --tasks '{tasks}'"));
    assert_has(scratch.hook(PROMPT).text(), &["Inner"]);
    assert_has(scratch.hook("claude/subagent-start").text(), &["Count"]);
    assert!(hook_in(&scratch, "src", STOP).is_block());
    scratch.fix();
    scratch.sh("pota goal verify");
}

#[test]
fn a_subagent_in_its_own_worktree_is_told_how_to_check_and_is_not_held() {
    let scratch = with_goal(1);
    let start = scratch.payload("claude/subagent-start.worktree");
    let folder = start.json["cwd"].as_str().unwrap();
    let agent = start.json["agent_id"].as_str().unwrap();
    scratch
        .sh(&format!("git worktree add -q '{folder}' && pota goal assign task-1 --agent {agent}"));
    let brief = scratch.send(&start);
    assert_has(brief.text(), &["Step 1", "grep -q two src/cart.txt", "Your parent merges"]);
    scratch.run(&format!("cd '{folder}' && pota goal verify")).refused("would not see the files");
    let stop = scratch.payload("claude/subagent-stop").with("agent_id", agent);
    assert!(!scratch.send(&stop.clone().with("cwd", folder)).is_block());
    assert!(scratch.send(&stop).is_block());
}

#[test]
fn the_client_that_started_last_owns_a_goal_that_is_started_in_nested_clients() {
    let codex = ("codex/session-start-startup", "in-codex");
    let claude = (START, "in-claude");
    for (outer, inner) in [(codex, claude), (claude, codex)] {
        let mut scratch = project();
        first_client(&scratch).hook(outer.1, outer.0);
        second_client(&scratch).hook(inner.1, inner.0);
        scratch.set("CODEX_SESSION_ID", codex.1);
        scratch.set("CLAUDE_CODE_SESSION_ID", claude.1);
        scratch.start(&format!(r#"[{{"title":"One","checks":{{"unit":{CHECK}}}}}]"#));
        assert_eq!(owner(&scratch), inner.1);
    }
}

#[test]
fn a_scheduled_wake_up_is_awaited() {
    let answer = with_goal(1).hook("claude/stop.scheduled");
    assert!(!answer.is_block());
    assert_has(answer.notice(), &["look at the build"]);
}

#[test]
fn a_goal_and_its_checkpoints_survive_a_rename_and_a_new_repository() {
    let scratch = with_goal(1);
    scratch.sh("cp -a . ../first && cd ../first && rm -rf .git \
        && pota goal start --goal Moved --tasks @../tasks.json -- test -s src/cart.txt \
        && git init -q && cd .. && mv first second");
    assert_has(hook_in(&scratch, "../second", STOP).text(), &["Moved"]);
    scratch.sh("cd ../second && echo two > src/cart.txt && pota goal verify && pota goal finish");
}

#[test]
fn hooks_and_checks_find_a_policy_above_a_submodule_or_a_plain_folder_but_not_in_the_home() {
    let scratch = project();
    scratch.add_submodule("lib");
    let plain = scratch.base().join("plain");
    for (root, below, applies) in [
        (scratch.root(), "lib", true),
        (plain, "deep/er", true),
        (scratch.home().to_owned(), "notes", false),
    ] {
        scratch.write(root.join("pota.toml"), "[checks");
        scratch.write(root.join(below).join("file"), "");
        let answer = hook_in(&scratch, root.join(below).as_str(), START);
        assert_eq!(answer.notice().contains("pota.toml"), applies, "{root}: {answer:?}");
        scratch.write(root.join("pota.toml"), "[checks]\nhere = [\"ls\", \"pota.toml\"]\n");
        let checked: Value =
            scratch.run(&format!("cd '{root}/{below}' && pota check --json")).json();
        assert_eq!(checked["verdict"], if applies { "verified" } else { "unconfigured" }, "{root}");
    }
}
