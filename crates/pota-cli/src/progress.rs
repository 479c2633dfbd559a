//! Shows a running check on a terminal: the command, the time so far, and its latest line.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use pota_core::Observer;
use pota_goal::PlannedRun;
use pota_text::{clip, command_line};

/// Draws nothing unless stderr is a terminal.
#[derive(Default)]
pub(crate) struct Progress(Option<ProgressBar>);

impl Observer for Progress {
    fn started(&mut self, order: &PlannedRun) {
        let style = ProgressStyle::with_template("{spinner} {prefix} ({elapsed}) {wide_msg}")
            .expect("the template is valid");
        let bar = ProgressBar::new_spinner()
            .with_style(style)
            .with_prefix(clip(&command_line(&order.argv), 40));
        self.0 = Some(bar).filter(|bar| !bar.is_hidden());
        self.0.iter().for_each(|bar| bar.enable_steady_tick(Duration::from_millis(120)));
    }

    fn wrote(&mut self, chunk: &[u8]) {
        let Some(bar) = &self.0 else { return };
        let last = chunk
            .trim_ascii_end()
            .rsplit(|byte| matches!(byte, b'\n' | b'\r'))
            .next()
            .unwrap_or_default();
        bar.set_message(clip(&String::from_utf8_lossy(&last[..last.len().min(400)]), 200));
    }

    fn ended(&mut self) {
        self.0.take().into_iter().for_each(|bar| bar.finish_and_clear());
    }
}

/// `40 ms`, `1.2 s`, `3 min 5 s`.
pub(crate) fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!("{} min {} s", milliseconds / 60_000, milliseconds % 60_000 / 1000),
    }
}
