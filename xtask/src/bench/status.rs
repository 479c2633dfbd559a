//! What it costs to know whether a pass is fresh, beside `git status`.

use anyhow::{Result, ensure};
use pota_goal::Store;

use super::timing::{peak_memory, race};
use super::{Bench, start_goal};

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let mut scratch = if bench.tree.is_some() { bench.project() } else { bench.project_of(80_000) };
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
    bench.table.ratio(&format!("{work} ÷ `git status`"), race(15, [&warm, &git])?, Some(1.0));
    bench.table.amount("Its peak memory", peak_memory(&scratch, "pota status --json")?, "MB", 64.0);

    let cache = Store::at(&scratch.pota_home(), &root)?.path().join("stat-cache");
    let cold = || {
        std::fs::remove_file(&cache).expect("the run before left a cache");
        warm()
    };
    bench.table.ratio("The same with no cache ÷ `git status`", race(7, [&cold, &git])?, Some(5.0));
    Ok(())
}

/// The baseline may add one fingerprint's time to the one that it needs anyway.
pub(super) fn baseline(bench: &mut Bench) -> Result<()> {
    let scratch = bench.project_of(20_000);
    start_goal(&scratch, 1);
    let state = Store::at(&scratch.pota_home(), &scratch.root())?.path();
    for (what, forgotten) in [("first goal", "stat-cache snapshots"), ("later goal", "")] {
        let forget = format!("cd {state} && rm -rf {forgotten}");
        let start = || {
            scratch.sh(&format!("pota goal cancel && {forget}"));
            scratch.shell(r#"exec pota goal start --goal G --tasks '[{"title":"A","checks":{"a":["test","-d","."]}}]'"#)
        };
        let fingerprint = || {
            scratch.sh(&format!("pota goal verify && {forget}"));
            scratch.shell("exec pota status --json")
        };
        bench.table.ratio(
            &format!("`pota goal start`, {what}, 20,000 files ÷ one fingerprint"),
            race(7, [&start, &fingerprint])?,
            Some(2.0),
        );
    }
    Ok(())
}
