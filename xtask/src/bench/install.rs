//! What an install costs, not counting the hosts' own programs.

use anyhow::Result;

use super::Bench;
use super::timing::race;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let (scratch, binaries) = (bench.project(), &bench.binaries);
    let from_nothing = |script: &str| {
        scratch.sh("rm -rf ~/.pota ~/.codex ~/.claude ~/.config ~/.gemini ~/copy && sync");
        scratch.shell(script)
    };
    let copy =
        format!("mkdir ~/copy && cp {binaries}/pota {binaries}/pota-hook ~/copy && sync ~/copy/*");
    let times = race(10, [&|| from_nothing("pota install --yes"), &|| from_nothing(&copy)])?;
    bench.table.ratio("`pota install`, four hosts ÷ a synced copy of its programs", times, None);
    bench.table.amount("That install", times[0], "s", 1.0);
    Ok(())
}
