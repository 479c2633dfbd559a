//! Measures an install, without the time that the hosts' own programs would add.

use anyhow::Result;

use super::setup::Bench;
use super::timing::median_times;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.project();
    let binaries = &bench.binaries;
    let in_empty_home = |script: &str| {
        scratch.sh("rm -rf ~/.pota ~/.codex ~/.claude ~/.config ~/.gemini ~/copy && sync");
        scratch.shell(script)
    };
    let copy =
        format!("mkdir ~/copy && cp {binaries}/pota {binaries}/pota-hook ~/copy && sync ~/copy/*");
    let times =
        median_times(10, [&|| in_empty_home("pota install --yes"), &|| in_empty_home(&copy)])?;
    bench.table.ratio("`pota install`, four hosts ÷ a synced copy of its programs", times, None);
    bench.table.absolute("That install", times[0], "s", 1.0);
    Ok(())
}
