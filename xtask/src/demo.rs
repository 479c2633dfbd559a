//! Shows a goal from start to finish, with this program acting as the agent.
//!
//! The demo is also a test: it fails if an exit code or a reply of the hook is not the expected one.

use anyhow::{Result, ensure};
use pota_testkit::Scratch;

use crate::cargo::{self, Profile};

const TEST: &str = r#"total=$(sh total.sh 2 3)
[ "$total" = 5 ] || { echo "2 + 3 gave $total"; exit 1; }"#;

pub(crate) fn run() -> Result<()> {
    let scratch = Scratch::folder().with_pota(&cargo::build_binaries(Profile::Debug)?);
    scratch.write("total.sh", "echo $(($1 - $2))\n");
    scratch.script("test.sh", TEST);
    let scratch = scratch.with_commit();
    let shell = |script: &str, code: i32| {
        let ran = scratch.run(script);
        let shown = format!("{}{}", ran.stdout, ran.stderr);
        print!("$ {script}\n{}", shown.replace(scratch.home().as_str(), "~"));
        ensure!(ran.code == Some(code), "expected exit code {code}");
        Ok(())
    };
    let stop = |should_block: bool| {
        let answer = scratch.hook("claude/stop.first");
        let decision = if answer.is_block() { "refused. " } else { "allowed. " };
        let line =
            format!("[the agent says \"done\"] {decision}{}{}", answer.text(), answer.notice());
        println!("{}", line.trim_end());
        ensure!(answer.is_block() == should_block, "the hook made the wrong decision");
        Ok(())
    };

    println!("\n# An agent starts a goal, and names its checks.");
    shell(
        r#"pota goal start --quiet --goal 'Fix the total' --tasks '[{"title":"Add up","checks":{"test":["./test.sh"]}}]' -- ./test.sh"#,
        0,
    )?;
    println!("\n# It tries to stop with nothing checked.");
    stop(true)?;
    println!("\n# Pota runs the check, which fails.");
    shell("pota goal verify --quiet", 1)?;
    println!("\n# After a fix, it passes.");
    shell("echo 'echo $(($1 + $2))' > total.sh", 0)?;
    shell("pota goal verify --quiet", 0)?;
    println!("\n# One more edit, and that pass no longer counts.");
    shell("echo '# Adds two prices.' >> total.sh", 0)?;
    stop(true)?;
    shell("pota status --check", 1)?;
    println!("\n# Finishing runs the stale checks and the final one.");
    shell("pota goal finish --quiet", 0)?;
    stop(false)?;
    shell("pota status --check", 0)
}
