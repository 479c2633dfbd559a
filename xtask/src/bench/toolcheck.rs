//! What it costs to find a large repository's stacks.

use anyhow::{Result, ensure};

use super::Bench;
use super::timing::race;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.project_of(50_000);
    // Tools that answer at once, so that detection is what is timed.
    for name in ["rust-analyzer", "cargo"] {
        scratch.script(format!("../bin/{name}"), "exit 0");
    }
    ensure!(scratch.sh("pota toolcheck").stdout.contains("rust"), "no stack was found");
    let times = race(
        15,
        [&|| scratch.shell("exec pota toolcheck"), &|| {
            scratch.shell("exec git status --porcelain -uall")
        }],
    )?;
    bench.table.ratio("`pota toolcheck`, 50,000 files ÷ `git status`", times, Some(2.0));
    Ok(())
}
