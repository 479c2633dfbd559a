//! Shows a running check on a terminal: the command, the time so far, and its latest line.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use pota_config::CheckSpec;
use pota_core::goal_checks::Observer;
use pota_text::{clip, command_line};

/// It draws nothing unless stderr is a terminal.
#[derive(Default)]
pub(crate) struct Progress(Option<ProgressBar>);

impl Observer for Progress {
    fn started(&mut self, check: &CheckSpec) {
        let style = ProgressStyle::with_template("{spinner} {prefix} ({elapsed}) {wide_msg}")
            .expect("the template is valid");
        let bar = ProgressBar::new_spinner()
            .with_style(style)
            .with_prefix(clip(&command_line(&check.argv), 40));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
            self.0 = Some(bar);
        }
    }

    fn wrote(&mut self, chunk: &[u8]) {
        let Some(bar) = &self.0 else { return };
        let mut lines = chunk.trim_ascii_end().rsplit(|byte| matches!(byte, b'\n' | b'\r'));
        let last = lines.next().unwrap_or_default();
        bar.set_message(clip(&String::from_utf8_lossy(&last[..last.len().min(400)]), 200));
    }

    fn ended(&mut self) {
        if let Some(bar) = self.0.take() {
            bar.finish_and_clear();
        }
    }
}
