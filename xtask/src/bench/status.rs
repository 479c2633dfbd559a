//! Measures how long pota takes to scan a large working tree, mostly against `git status`.

use anyhow::{Result, ensure};
use pota_goal::Store;

use super::setup::{Bench, start_goal};
use super::timing::{median_times, peak_memory};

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
    bench.table.ratio(
        &format!("{work} ÷ `git status`"),
        median_times(15, [&warm, &git])?,
        Some(1.0),
    );
    bench.table.absolute(
        "Its peak memory",
        peak_memory(&scratch, "pota status --json")?,
        "MB",
        64.0,
    );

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
