//! Times processes, and prints each figure beside its target.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use pota_testkit::Scratch;

/// Prepares and returns the command for one run. The preparation is not timed.
pub(super) type MakeCommand<'a> = &'a dyn Fn() -> Command;

/// Returns the median time of each command, in seconds. The commands run in turns, so that other
/// load on the machine slows them all alike.
pub(super) fn median_times<const N: usize>(
    rounds: usize,
    commands: [MakeCommand; N],
) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..=rounds {
        for (make_command, times) in commands.iter().zip(&mut times) {
            let mut command = make_command();
            command.stdout(Stdio::null()).stderr(Stdio::null());
            let started = Instant::now();
            let status = command.status()?;
            times.push(started.elapsed().as_secs_f64());
            ensure!(status.success(), "{command:?} ended with {status}");
        }
    }
    Ok(times.map(|mut times| {
        // The first round warms the caches.
        times.remove(0);
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}

/// Returns the peak resident memory of a shell command and its children, in megabytes.
pub(super) fn peak_memory(scratch: &Scratch, script: &str) -> Result<f64> {
    let ran = scratch.run(&format!("/usr/bin/time -f %M {script} > /dev/null"));
    let last_line = ran.stderr.lines().last().unwrap_or_default();
    let kilobytes: f64 =
        last_line.parse().with_context(|| format!("measuring memory needs GNU time: {ran}"))?;
    Ok(kilobytes * 1024.0 / 1e6)
}

/// Prints a Markdown table row by row, and counts the targets that were missed.
pub(super) struct Table {
    misses: usize,
}

impl Table {
    pub(super) fn new() -> Self {
        println!("| Work | Measured | Target | Times |\n|---|---|---|---|");
        Self { misses: 0 }
    }

    pub(super) fn ratio(&mut self, work: &str, [ours, reference]: [f64; 2], target: Option<f64>) {
        let times = format!("{:.1} ms, {:.1} ms", ours * 1e3, reference * 1e3);
        self.row(work, ours / reference, "×", target, &times);
    }

    pub(super) fn absolute(&mut self, work: &str, value: f64, unit: &str, target: f64) {
        self.row(work, value, &format!(" {unit}"), Some(target), "");
    }

    pub(super) fn misses(&self) -> usize {
        self.misses
    }

    fn row(&mut self, work: &str, value: f64, unit: &str, target: Option<f64>, times: &str) {
        let is_missed = target.is_some_and(|target| value > target);
        if is_missed {
            self.misses += 1;
        }
        let target = target.map(|target| format!("{target}{unit}")).unwrap_or_default();
        let mark = if is_missed { " **missed**" } else { "" };
        let digits = if value < 100.0 { 2 } else { 0 };
        println!("| {work} | {value:.digits$}{unit} | {target}{mark} | {times} |");
    }
}
