//! Shows the gate without a goal and then with one. This program acts as the agent and as its host.
//!
//! The demo is also a test: it fails if an exit code or a reply of the hook is not the expected one.

use anyhow::{Result, ensure};
use pota_testkit::Scratch;
use serde_json::json;

use crate::cargo::{self, Profile};

const TEST: &str = r#"total=$(sh total.sh 2 3)
[ "$total" = 5 ] || { echo "2 + 3 gave $total"; exit 1; }"#;

const POLICY: &str = "[checks]\ntest = [\"./test.sh\"]\n";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Refused,
    Allowed,
}

struct Demo {
    scratch: Scratch,
}

pub(crate) fn run() -> Result<()> {
    let scratch = Scratch::folder().with_pota(&cargo::build_binaries(Profile::Debug)?);
    scratch.write("total.sh", "echo $(($1 - $2))\n");
    scratch.script("test.sh", TEST);
    scratch.write("pota.toml", POLICY);
    let demo = Demo { scratch: scratch.with_commit() };
    demo.scratch.hook("claude/session-start.startup");
    without_a_goal(&demo)?;
    with_a_goal(&demo)
}

fn without_a_goal(demo: &Demo) -> Result<()> {
    println!("\n# A repository has agreed on one check. A turn that only reads is never held.");
    demo.prompt("How is this project checked?");
    demo.shell("cat pota.toml", 0)?;
    demo.stop(Stop::Allowed)?;

    println!("\n# The agent makes a wrong edit, and claims to be done.");
    demo.prompt("Fix the total.");
    demo.shell("echo 'echo $(($1 * $2))' > total.sh", 0)?;
    demo.stop(Stop::Refused)?;
    demo.shell("pota check", 1)?;

    println!("\n# After the right edit, the check passes and the agent may stop.");
    demo.shell("echo 'echo $(($1 + $2))' > total.sh", 0)?;
    demo.shell("pota check", 0)?;
    demo.stop(Stop::Allowed)
}

fn with_a_goal(demo: &Demo) -> Result<()> {
    println!("\n# Work of several steps gets a goal, whose tasks use the same check.");
    demo.prompt("Let the total take a third price, and document it.");
    demo.shell("pota goal start --quiet --goal 'Three prices' 'Add a price' 'Document it'", 0)?;
    demo.shell("echo 'echo $(($1 + $2 + ${3:-0}))' > total.sh", 0)?;
    demo.shell("pota goal verify --quiet --complete", 0)?;

    println!("\n# The check has passed, but a task is still open.");
    demo.stop(Stop::Refused)?;
    demo.shell("echo '# Adds up to three prices.' >> total.sh", 0)?;
    demo.shell("pota goal finish --quiet", 0)?;
    demo.stop(Stop::Allowed)?;
    demo.shell("pota status --check", 0)
}

impl Demo {
    fn prompt(&self, prompt: &str) {
        println!("[the user] {prompt}");
        self.scratch
            .send(&self.scratch.payload("claude/user-prompt-submit").with("prompt", prompt));
    }

    /// Runs `script` as the agent's shell tool would, with the hooks before and after it.
    fn shell(&self, script: &str, code: i32) -> Result<()> {
        let call_hook = |name| {
            let payload = self.scratch.payload(name).with("tool_input", json!({"command": script}));
            self.scratch.send(&payload);
        };
        call_hook("claude/pre-tool-use.bash");
        let ran = self.scratch.run(script);
        call_hook(match ran.code {
            Some(0) => "claude/post-tool-use.bash",
            _ => "claude/post-tool-use-failure.bash",
        });
        let output = format!("{}{}", ran.stdout, ran.stderr);
        print!("$ {script}\n{}", output.replace(self.scratch.home().as_str(), "~"));
        ensure!(ran.code == Some(code), "expected exit code {code}");
        Ok(())
    }

    fn stop(&self, expected: Stop) -> Result<()> {
        let answer = self.scratch.hook("claude/stop.first");
        let (decision, word) =
            if answer.is_block() { (Stop::Refused, "refused") } else { (Stop::Allowed, "allowed") };
        let line = format!("[the agent says \"done\"] {word}. {}", answer.text());
        println!("{}", line.trim_end());
        if !answer.notice().is_empty() {
            println!("[the user is told] {}", answer.notice());
        }
        ensure!(decision == expected, "the hook made the wrong decision");
        Ok(())
    }
}
