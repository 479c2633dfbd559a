//! Whether cost grows faster than the job.

use std::time::SystemTime;

use anyhow::Result;
use pota_goal::{Facts, Fingerprint, Run, RunOutcome, RunRequest, Store};
use pota_testkit::Scratch;

use super::timing::race;
use super::{Bench, start_goal};

type Make<'a> = &'a dyn Fn(usize) -> Result<Scratch>;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let with_files = |files| {
        let scratch = bench.project_of(files);
        start_goal(&scratch, 1);
        Ok(scratch)
    };
    let with_tasks = |tasks| {
        let scratch = bench.project();
        start_goal(&scratch, tasks);
        Ok(scratch)
    };
    let with_receipts = |receipts| add_receipts(with_tasks(1)?, receipts);
    let sizes: [(&str, usize, Make); 3] = [
        ("files", 4000, &with_files),
        ("tasks", 1000, &with_tasks),
        ("receipts", 1000, &with_receipts),
    ];
    let mut rows = Vec::new();
    for (what, size, make) in sizes {
        let (large, small) = (make(10 * size)?, make(size)?);
        for command in ["status --json", "goal verify --kind unit"] {
            let script = format!("exec pota {command}");
            let times = race(9, [&|| large.shell(&script), &|| small.shell(&script)])?;
            rows.push((format!("`pota {command}`, {} ÷ {size} {what}", 10 * size), times));
        }
    }
    rows.into_iter().for_each(|(work, times)| bench.table.ratio(&work, times, Some(12.0)));
    Ok(())
}

/// Through the library, since ten thousand real runs would take minutes.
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
