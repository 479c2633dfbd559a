//! The projects to measure on, and the counts that come out.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Local clones. They are only read
    #[arg(required = true)]
    clones: Vec<Utf8PathBuf>,
    /// How many commits to replay in each; or how many weakenings of each kind to plant
    #[arg(long, value_name = "N")]
    pub(super) count: Option<usize>,
    /// How many of those to skip first, for a sample that the audit was not tuned on
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) skip: usize,
    /// Also print the findings of replayed commits that do not block
    #[arg(long)]
    pub(super) shown: bool,
}

/// How many of the things that were tried matched what is being counted.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) matched: usize,
    pub(super) tried: usize,
}

impl Options {
    /// Runs `work` on each clone, and prints the counts.
    pub(super) fn measure(
        &self,
        what: &str,
        mut work: impl FnMut(&Utf8Path) -> Result<Tally>,
    ) -> Result<()> {
        let mut total = Tally::default();
        for clone in &self.clones {
            let Tally { matched, tried } = work(clone)?;
            println!("== {clone}: {matched} of {tried} {what}");
            total.matched += matched;
            total.tried += tried;
        }
        let percent = 100.0 * total.matched as f64 / total.tried as f64;
        println!("In all, {} of {} {what}: {percent:.1}%", total.matched, total.tried);
        Ok(())
    }
}
