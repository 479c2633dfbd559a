//! Shows each running check on a terminal: its label, the time so far, and its latest line.

use std::collections::HashMap;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use pota_check::{CheckReport, Observer};
use pota_config::CheckSpec;
use pota_text::clip;

/// It draws nothing unless stderr is a terminal.
#[derive(Default)]
pub(crate) struct Progress {
    lines: MultiProgress,
    /// The line of each running check, by the check's index.
    bars: HashMap<usize, ProgressBar>,
}

impl Progress {
    pub(crate) fn add(&mut self, index: usize, label: &str) {
        if self.lines.is_hidden() {
            return;
        }
        let style = ProgressStyle::with_template("{spinner} {prefix} ({elapsed}) {wide_msg}")
            .expect("the template is valid");
        let bar = ProgressBar::new_spinner().with_style(style).with_prefix(clip(label, 60));
        let bar = self.lines.add(bar);
        bar.enable_steady_tick(Duration::from_millis(120));
        self.bars.insert(index, bar);
    }

    pub(crate) fn show_output(&mut self, index: usize, chunk: &[u8]) {
        let Some(bar) = self.bars.get(&index) else { return };
        let mut lines = chunk.trim_ascii_end().rsplit(|byte| matches!(byte, b'\n' | b'\r'));
        let last = lines.next().unwrap_or_default();
        bar.set_message(clip(&String::from_utf8_lossy(&last[..last.len().min(400)]), 200));
    }

    pub(crate) fn remove(&mut self, index: usize) {
        if let Some(bar) = self.bars.remove(&index) {
            bar.finish_and_clear();
        }
    }

    /// Takes the lines off the terminal while `print` writes to it.
    pub(crate) fn pause_for(&self, print: impl FnOnce()) {
        self.lines.suspend(print);
    }
}

impl Observer for Progress {
    fn started(&mut self, index: usize, check: &CheckSpec) {
        self.add(index, &check.command_line());
    }

    fn wrote(&mut self, index: usize, chunk: &[u8]) {
        self.show_output(index, chunk);
    }

    fn extra_run_started(&mut self, index: usize, label: &str) {
        self.remove(index);
        self.add(index, label);
    }

    fn extra_run_ended(&mut self, index: usize) {
        self.remove(index);
    }

    fn ended(&mut self, report: &CheckReport) {
        self.remove(report.index);
    }
}
