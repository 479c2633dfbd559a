//! Records commands and their output as text, for snapshot tests.

use crate::Scratch;

impl Scratch {
    /// Runs each line of `script`, and returns the commands with their output.
    pub fn transcript(&self, script: &str) -> String {
        let lines = script.lines().map(str::trim).filter(|line| !line.is_empty());
        let shown = lines.map(|line| format!("$ {line}\n{}", self.run(line)).trim_end().to_owned());
        shown.collect::<Vec<_>>().join("\n").replace(self.base().as_str(), "")
    }
}

/// Compares a transcript with its snapshot, after masking ids, times and the version.
/// The calling crate has to depend on `insta`.
#[macro_export]
macro_rules! assert_transcript {
    ($scratch:expr, $script:expr) => {
        insta::with_settings!({ omit_expression => true, filters => vec![
            (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[uuid]"),
            (r"[0-9a-f]{64}", "[digest]"),
            (r"20\d\d-?\d\d-?\d\dT[0-9:.]+Z(-\d)?", "[time]"),
            (r"\b[0-9.]+ m?s\b", "[took]"),
            (r#""durationMs":\d+"#, r#""durationMs":[took]"#),
            (env!("CARGO_PKG_VERSION"), "[version]"),
        ]}, { insta::assert_snapshot!($crate::Scratch::transcript($scratch, $script)) })
    };
}
