//! Ratios between pota and a yardstick, both timed in turns in the same run.

mod context;
mod hooks;
mod install;
mod run;
mod scaling;
mod status;
mod timing;
mod toolcheck;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use pota_testkit::Scratch;

use crate::cargo::{self, Profile};
use timing::Table;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only this group of measurements
    #[arg(value_parser = GROUPS.map(|(name, _)| name))]
    group: Option<String>,
    /// A git checkout to measure `pota status` on [default: 80,000 generated files]
    #[arg(long, value_name = "PATH")]
    tree: Option<Utf8PathBuf>,
}

type Group = fn(&mut Bench) -> Result<()>;

const GROUPS: [(&str, Group); 8] = [
    ("baseline", status::baseline),
    ("context", context::run),
    ("hooks", hooks::run),
    ("install", install::run),
    ("run", run::run),
    ("status", status::run),
    ("scaling", scaling::run),
    ("toolcheck", toolcheck::run),
];

struct Bench {
    binaries: Utf8PathBuf,
    tree: Option<Utf8PathBuf>,
    table: Table,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let tree = options.tree.as_deref().map(Utf8Path::canonicalize_utf8).transpose()?;
    let mut bench =
        Bench { binaries: cargo::binaries(Profile::Release)?, tree, table: Table::new() };
    for (name, group) in GROUPS {
        if options.group.as_ref().is_none_or(|chosen| chosen == name) {
            group(&mut bench)?;
        }
    }
    ensure!(bench.table.misses() == 0, "{} of the targets were missed", bench.table.misses());
    Ok(())
}

impl Bench {
    fn project(&self) -> Scratch {
        Scratch::repository().with_pota(&self.binaries)
    }

    /// A committed project of `files` source files, of 2 to 32 kB, sixteen to a folder.
    fn project_of(&self, files: usize) -> Scratch {
        let scratch = self.project();
        for number in 0..files {
            let line =
                format!("let value_{number:08} = compute(input) + offset; // generated line\n");
            let path = format!("src/{:02}/{:02}/file_{number}.rs", number / 1024, number / 16 % 64);
            scratch.write(path, line.repeat(32 + number * 37 % 480));
        }
        scratch.sh("git -c core.compression=1 add -A && git -c gc.auto=0 commit -qm files && sync");
        scratch
    }
}

/// Starts a goal of `tasks` tasks, and passes the first one's check.
fn start_goal(scratch: &Scratch, tasks: usize) {
    let task = |number| {
        format!(
            r#"{{"title":"Carry out step {number} of the migration","writeScope":["part{number}"],"checks":{{"unit":["test","-d","."]}}}}"#
        )
    };
    let list = scratch.base().join("tasks.json");
    scratch.write(&list, format!("[{}]", (0..tasks).map(task).collect::<Vec<_>>().join(",")));
    scratch.sh(&format!(
        "pota goal start --goal Migrate --tasks @{list} -- test -d . && pota goal verify"
    ));
}
