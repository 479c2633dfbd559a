//! Measures scratch trees against `git worktree add`, and their size on the disk.

use anyhow::Result;
use pota_testkit::Scratch;

use super::setup::Bench;
use crate::cargo;

const FILES: usize = 20_000;
const ROUNDS: usize = 5;
const EXAMPLE: &str = "time_scratch_tree";
const REPLACED: &str = "src/00/00/file_0.rs src/09/00/file_9216.rs src/19/00/file_19456.rs";

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    // The library is timed in a program of its own, since this one is not optimized.
    cargo::run(&[
        "build",
        "--locked",
        "--release",
        "--package=pota-scratch",
        "--example",
        EXAMPLE,
    ])?;
    let scratch = bench.project_with_files(FILES);
    let use_tree = format!("{}/examples/{EXAMPLE} ~/.pota {REPLACED}", bench.binaries);
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..ROUNDS {
        scratch.sh("rm -rf ../worktree ~/.pota/projects/scratch && git worktree prune && sync");
        let started = std::time::Instant::now();
        scratch.sh("git worktree add -q --detach ../worktree");
        times[0].push(started.elapsed().as_secs_f64());
        for times in &mut times[1..] {
            times.push(number(&scratch, &format!("sync && {use_tree}"))?);
        }
    }
    let [git, first, again] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    let table = &mut bench.table;
    table.ratio("A new scratch tree of 20,000 files ÷ `git worktree add`", [first, git], Some(1.5));
    table.ratio("That tree again, 3 files changed ÷ `git worktree add`", [again, git], Some(0.1));
    let megabytes = number(&scratch, "du -sk ~/.pota/projects/scratch | cut -f1")? * 1024.0 / 1e6;
    table.absolute("Scratch trees on the disk after that", megabytes, "MB", 10_000.0);
    Ok(())
}

fn number(scratch: &Scratch, script: &str) -> Result<f64> {
    Ok(scratch.sh(script).stdout.trim().parse()?)
}
