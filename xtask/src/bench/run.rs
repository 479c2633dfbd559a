//! Measures how much time `pota run` adds to that of its agents.

use anyhow::{Result, ensure};

use super::setup::{Bench, start_goal};
use super::timing::{median_times, peak_memory};

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.project();
    let task = |number| {
        format!(
            r#"{{"id":"t{number}","title":"T","dependsOn":[],"writeScope":["t{number}"],"checks":{{"unit":["test","-e","t{number}"]}}}}"#
        )
    };
    let start = format!(
        "rm -f t?; pota goal start --goal G --tasks '[{}]' -- test -e t0",
        (0..8).map(task).collect::<Vec<_>>().join(",")
    );
    let run = || {
        scratch.sh(&start);
        scratch.shell("exec pota run --jobs 4 -- sh -c 'sleep 1; touch $POTA_TASK_ID'")
    };
    bench.table.ratio(
        "`pota run --jobs 4`, eight tasks of a second ÷ `sleep 2`",
        median_times(5, [&run, &|| scratch.shell("exec sleep 2")])?,
        Some(1.3),
    );

    let (large, small) = (bench.project(), bench.project());
    start_goal(&large, 10_000);
    start_goal(&small, 1000);
    let dry_run = "exec pota run --dry-run -- sh -c :";
    bench.table.ratio(
        "`pota run --dry-run`, 10000 ÷ 1000 tasks",
        median_times(5, [&|| large.shell(dry_run), &|| small.shell(dry_run)])?,
        Some(12.0),
    );

    scratch.write("../too-many.json", format!(r#"[{}"a"]"#, r#""a", "#.repeat(3_000_000)));
    let start = "pota goal start --goal G --tasks @../too-many.json -- test -e t0";
    let refusal = scratch.run(start);
    ensure!(refusal.stderr.contains("at most 10000 tasks"), "{refusal}");
    let megabytes = peak_memory(&scratch, start)?;
    bench.table.absolute("Memory to refuse three million tasks", megabytes, "MB", 256.0);
    Ok(())
}
