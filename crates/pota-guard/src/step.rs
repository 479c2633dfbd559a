//! One program that a shell command would start.

use camino::Utf8PathBuf;
use pota_shell::program;

/// Stands in a word for text that cannot be known, such as a variable that the command does not set.
pub(crate) const UNKNOWN: char = '\u{1}';

/// The variables in its words are filled in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    pub(crate) words: Vec<String>,
    /// This is `None` after a `cd` to somewhere unknown.
    pub(crate) cwd: Option<Utf8PathBuf>,
    /// Text that is known to reach its stdin.
    pub(crate) input: String,
    pub(crate) outputs: Vec<String>,
    /// The words of the program before it in a pipeline.
    pub(crate) previous_stage: Vec<String>,
    /// Whether its output goes to another program.
    pub(crate) is_piped: bool,
    /// Whether the shell goes on without waiting for it.
    pub(crate) is_in_background: bool,
}

impl Step {
    pub(crate) fn program(&self) -> &str {
        program(&self.words)
    }

    pub(crate) fn arguments(&self) -> Vec<&str> {
        self.words.iter().skip(1).map(String::as_str).collect()
    }

    pub(crate) fn starts_with(&self, command: &str) -> bool {
        let wanted: Vec<_> = command.split_whitespace().collect();
        !wanted.is_empty()
            && program(&wanted) == self.program()
            && self.arguments().starts_with(&wanted[1..])
    }
}
