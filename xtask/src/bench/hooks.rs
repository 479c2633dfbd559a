//! Compares each hook's time with that of `cat` on the same payload, and measures its memory.

use std::fs::File;
use std::process::Command;

use anyhow::{Result, ensure};

use super::setup::{Bench, start_goal};
use super::timing::{median_times, peak_memory};

const CALLS: [(&str, &str); 7] = [
    ("Prompt", "claude/user-prompt-submit"),
    ("Session-start", "claude/session-start.compact"),
    ("Before-command", "claude/pre-tool-use.bash"),
    ("After-command", "claude/post-tool-use.bash"),
    ("Failed-command", "claude/post-tool-use-failure.bash"),
    ("Before-edit", "claude/pre-tool-use.edit"),
    ("After-edit", "claude/post-tool-use.edit"),
];

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.project();
    scratch.write("pota.toml", "[guard]\nask = [\"./migrate\"]\n");
    start_goal(&scratch, 20);
    let file = scratch.base().join("payload.json");
    let with_payload = |mut command: Command| {
        command.stdin(File::open(&file).expect("the payload was written"));
        command
    };
    let cat = || with_payload(scratch.command("/bin/cat"));
    let mut peak: f64 = 0.0;
    for (label, name) in CALLS {
        let mut payload = scratch.payload(name);
        if payload.json["tool_name"] == "Bash" {
            payload.json["tool_input"]["command"] =
                "cd src && cargo test --lib 2>&1 | tail -20".into();
        }
        ensure!(scratch.send(&payload).notice().is_empty(), "the hook gave up on {name}");
        scratch.write(&file, payload.bytes());
        let times = median_times(300, [&|| with_payload(scratch.hook_command(&payload)), &cat])?;
        bench.table.ratio(&format!("{label} hook, 20 tasks ÷ `cat`"), times, Some(2.0));
        let script = format!("pota-hook claude {} < {file}", payload.event);
        peak = peak.max(peak_memory(&scratch, &script)?);
    }
    let node = || {
        let mut node = scratch.command("node");
        node.args(["-e", "0"]).env("PATH", std::env::var_os("PATH").unwrap_or_default());
        node
    };
    match median_times(20, [&node, &cat]) {
        Ok(times) => bench.table.ratio("`node -e 0` ÷ `cat`", times, None),
        Err(error) => eprintln!("node was not measured: {error}"),
    }
    bench.table.absolute("Those hooks' peak memory", peak, "MB", 6.0);
    let size = bench.binaries.join("pota-hook").metadata()?.len();
    bench.table.absolute("Size of `pota-hook`", size as f64 / 1e6, "MB", 4.0);
    Ok(())
}
