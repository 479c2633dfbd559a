//! Measures how much time `pota run` adds to that of its agents.

use anyhow::Result;

use super::setup::Bench;
use super::timing::median_times;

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
    Ok(())
}
