//! Checks that ten times the files, tasks or receipts take no more than about ten times as long.

use std::time::SystemTime;

use anyhow::Result;
use pota_goal::{Facts, Fingerprint, Run, RunOutcome, RunRequest, Store};
use pota_testkit::Scratch;

use super::setup::{Bench, start_goal};
use super::timing::median_times;

/// Creates a project of the given size.
type MakeProject<'a> = &'a dyn Fn(usize) -> Result<Scratch>;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let with_files = |files| {
        let scratch = bench.project_with_files(files);
        start_goal(&scratch, 1);
        Ok(scratch)
    };
    let with_tasks = |tasks| {
        let scratch = bench.project();
        start_goal(&scratch, tasks);
        Ok(scratch)
    };
    let with_receipts = |receipts| add_receipts(with_tasks(1)?, receipts);
    let sizes: [(&str, usize, MakeProject); 3] = [
        ("files", 4000, &with_files),
        ("tasks", 1000, &with_tasks),
        ("receipts", 1000, &with_receipts),
    ];
    let mut rows = Vec::new();
    for (what, size, make) in sizes {
        let large = make(10 * size)?;
        let small = make(size)?;
        for command in ["status --json", "goal verify --kind unit"] {
            let script = format!("exec pota {command}");
            let times = median_times(9, [&|| large.shell(&script), &|| small.shell(&script)])?;
            rows.push((format!("`pota {command}`, {} ÷ {size} {what}", 10 * size), times));
        }
    }
    for (work, times) in rows {
        bench.table.ratio(&work, times, Some(12.0));
    }
    Ok(())
}

/// Records the receipts through the library, because ten thousand real runs would take minutes.
fn add_receipts(scratch: Scratch, receipts: usize) -> Result<Scratch> {
    let now = SystemTime::now().into();
    Store::at(&scratch.pota_home(), &scratch.root())?.update(|state| {
        let task = state.tasks()[0].id.clone();
        let order =
            state.orders_for_task(&task, &RunRequest::default(), &Facts::default())?.remove(0);
        let run = |number| {
            Run::new(
                order.clone(),
                RunOutcome::Passed,
                Fingerprint::new(format!("blake3:{number:064x}")),
                now,
            )
        };
        state.record(&(0..receipts).map(run).collect::<Vec<_>>(), now)
    })?;
    Ok(scratch)
}
