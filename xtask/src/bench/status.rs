//! Measures how long pota takes to scan a large working tree, mostly against `git status`.

use std::fs::File;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use pota_goal::Store;

use super::setup::{Bench, start_goal};
use super::timing::{median_times, peak_memory};

/// The most that a scan of an unchanged tree may take, as a multiple of `git status`.
const WARM_TARGET: f64 = 0.6;
/// The most memory that such a scan may take, in megabytes.
const MEMORY_TARGET: f64 = 64.0;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let mut scratch =
        if bench.tree.is_some() { bench.project() } else { bench.project_with_files(80_000) };
    let root = bench.tree.clone().unwrap_or_else(|| scratch.root());
    scratch.set("HARNESS_REPO_ROOT", root.as_str());
    start_goal(&scratch, 1);
    ensure!(scratch.sh("pota status").stdout.contains("passed"), "there is no fresh receipt");
    let command = |program: &str, arguments: &[&str]| {
        let mut command = scratch.command(scratch.base().join("bin").join(program));
        command.args(arguments).current_dir(&root);
        command
    };
    let files =
        command("git", &["ls-files"]).output()?.stdout.split(|byte| *byte == b'\n').count() - 1;
    let git = || command("git", &["status", "--porcelain", "-uall"]);
    let warm = || command("pota", &["status", "--json"]);
    let work = format!("`pota status --json`, {files} files");
    let times = median_times(15, [&warm, &git])?;
    bench.table.ratio(&format!("{work} ÷ `git status`"), times, Some(WARM_TARGET));
    let peak = peak_memory(&scratch, "pota status --json")?;
    bench.table.absolute("Its peak memory", peak, "MB", MEMORY_TARGET);

    let payload = scratch.payload("claude/stop.first").with("cwd", root.as_str());
    let payload_file = scratch.base().join("payload.json");
    scratch.write(&payload_file, payload.bytes());
    let script = format!("pota-hook claude stop < {payload_file}");
    let log = scratch.sh(&format!("POTA_LOG=debug {script}")).stderr;
    ensure!(log.contains("hashing 0 of them"), "the Stop hook made no warm scan: {log}");
    let stop = || {
        let mut command = scratch.hook_command(&payload);
        command.stdin(File::open(&payload_file).expect("the payload was written"));
        command
    };
    let times = median_times(15, [&stop, &git])?;
    bench.table.ratio("The Stop hook on that tree ÷ `git status`", times, Some(WARM_TARGET));
    bench.table.absolute("Its peak memory", peak_memory(&scratch, &script)?, "MB", MEMORY_TARGET);

    // After a command that could write, the stop also has to record what the turn has changed.
    let mut call = scratch.payload("claude/pre-tool-use.bash").with("cwd", root.as_str());
    call.json["tool_input"]["command"] = "make".into();
    let stop_after_command = || {
        assert!(scratch.send(&call).is_silent(), "the hook could not start a turn");
        stop()
    };
    let times = median_times(15, [&stop_after_command, &git])?;
    bench.table.ratio("The same after a command has run ÷ `git status`", times, Some(WARM_TARGET));

    // Touching a folder has the effect of adding a file to it: git has to list the tree again.
    let relisting = || {
        let touched = File::open(&root).and_then(|folder| folder.set_modified(SystemTime::now()));
        touched.expect("the tree should be writable");
        warm()
    };
    let times = median_times(7, [&relisting, &git])?;
    bench.table.ratio("`pota status --json` after a folder changed ÷ `git status`", times, None);

    let cache = Store::at(&scratch.pota_home(), &root)?.path().join("stat-cache");
    let cold = || {
        std::fs::remove_file(&cache).expect("the previous run should have written a cache");
        warm()
    };
    bench.table.ratio(
        "The same with no cache ÷ `git status`",
        median_times(7, [&cold, &git])?,
        Some(5.0),
    );
    Ok(())
}

/// Starting a goal takes a fingerprint and saves a baseline. Saving may take as long as the
/// fingerprint does, so the target is twice the time of `pota status`.
pub(super) fn baseline(bench: &mut Bench) -> Result<()> {
    let scratch = bench.project_with_files(20_000);
    start_goal(&scratch, 1);
    let state = Store::at(&scratch.pota_home(), &scratch.root())?.path();
    for (what, cache_files) in [("first goal", "stat-cache snapshots"), ("later goal", "")] {
        let clear_caches = format!("cd {state} && rm -rf {cache_files}");
        let start = || {
            scratch.sh(&format!("pota goal cancel && {clear_caches}"));
            scratch.shell(r#"exec pota goal start --goal G --tasks '[{"title":"A","checks":{"a":["test","-d","."]}}]'"#)
        };
        let fingerprint = || {
            scratch.sh(&format!("pota goal verify && {clear_caches}"));
            scratch.shell("exec pota status --json")
        };
        bench.table.ratio(
            &format!("`pota goal start`, {what}, 20,000 files ÷ one fingerprint"),
            median_times(7, [&start, &fingerprint])?,
            Some(2.0),
        );
    }
    Ok(())
}
