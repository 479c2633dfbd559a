//! Measures how long `pota toolcheck` takes to detect the languages of a large repository.

use anyhow::{Result, ensure};

use super::setup::Bench;
use super::timing::median_times;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.project_with_files(50_000);
    // These stand-ins exit at once, so that only the detection is timed.
    for name in ["rust-analyzer", "cargo"] {
        scratch.script(format!("../bin/{name}"), "exit 0");
    }
    ensure!(scratch.sh("pota toolcheck").stdout.contains("rust"), "no stack was found");
    let times = median_times(
        15,
        [&|| scratch.shell("exec pota toolcheck"), &|| {
            scratch.shell("exec git status --porcelain -uall")
        }],
    )?;
    bench.table.ratio("`pota toolcheck`, 50,000 files ÷ `git status`", times, Some(2.0));
    Ok(())
}
