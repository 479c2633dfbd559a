//! Times processes, and prints each figure beside its target.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use pota_testkit::Scratch;

/// Makes the command for one run. The time that this takes is not counted.
pub(super) type Subject<'a> = &'a dyn Fn() -> Command;

/// The median seconds of each subject. They take turns, so that a busy spell slows all alike.
pub(super) fn race<const N: usize>(rounds: usize, subjects: [Subject; N]) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..=rounds {
        for (subject, times) in subjects.iter().zip(&mut times) {
            let mut command = subject();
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

/// The peak resident megabytes of a shell command and its children.
pub(super) fn peak_memory(scratch: &Scratch, script: &str) -> Result<f64> {
    let ran = scratch.run(&format!("/usr/bin/time -f %M {script} > /dev/null"));
    let kilobytes = ran.stderr.lines().last().and_then(|line| line.parse::<f64>().ok());
    Ok(kilobytes.with_context(|| format!("measuring memory needs GNU time: {ran}"))? * 1024.0 / 1e6)
}

pub(super) struct Table {
    misses: usize,
}

impl Table {
    pub(super) fn new() -> Self {
        println!("| Work | Measured | Target | Times |\n|---|---|---|---|");
        Self { misses: 0 }
    }

    pub(super) fn ratio(&mut self, work: &str, [ours, yardstick]: [f64; 2], target: Option<f64>) {
        let times = format!("{:.1} ms, {:.1} ms", ours * 1e3, yardstick * 1e3);
        self.row(work, ours / yardstick, "×", target, &times);
    }

    pub(super) fn amount(&mut self, work: &str, value: f64, unit: &str, target: f64) {
        self.row(work, value, &format!(" {unit}"), Some(target), "");
    }

    pub(super) fn misses(&self) -> usize {
        self.misses
    }

    fn row(&mut self, work: &str, value: f64, unit: &str, target: Option<f64>, times: &str) {
        let is_missed = target.is_some_and(|target| value > target);
        self.misses += usize::from(is_missed);
        let target = target.map(|target| format!("{target}{unit}")).unwrap_or_default();
        let (mark, digits) =
            (if is_missed { " **missed**" } else { "" }, if value < 100.0 { 2 } else { 0 });
        println!("| {work} | {value:.digits$}{unit} | {target}{mark} | {times} |");
    }
}
