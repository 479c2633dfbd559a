//! What the groups of measurements share, and the projects that they measure.

use camino::Utf8PathBuf;
use pota_testkit::Scratch;

use super::timing::Table;

pub(super) struct Bench {
    /// The folder that holds the release builds of `pota` and `pota-hook`.
    pub(super) binaries: Utf8PathBuf,
    /// The checkout that `--tree` named.
    pub(super) tree: Option<Utf8PathBuf>,
    pub(super) table: Table,
}

impl Bench {
    pub(super) fn project(&self) -> Scratch {
        Scratch::repository().with_pota(&self.binaries)
    }

    /// Creates and commits `files` source files of 2 to 32 kB each, sixteen in each folder.
    pub(super) fn project_with_files(&self, files: usize) -> Scratch {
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
pub(super) fn start_goal(scratch: &Scratch, tasks: usize) {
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
