//! The command line of an unattended run.

use super::output::OutputReader;

/// How `pota run` starts a host. The defaults describe a host that it cannot start.
pub(crate) trait HeadlessHost: Sync {
    /// The host's rank when the user names none. The lowest one that is installed is chosen.
    fn preference(&self) -> Option<u8> {
        None
    }

    /// The command must never bypass the host's sandbox or its approvals.
    fn command(&self, _options: &HeadlessOptions) -> Option<HeadlessCommand> {
        None
    }

    /// A host whose output has a format of its own passes its parser to `OutputReader::new`.
    fn output_reader(&self) -> OutputReader {
        OutputReader::default()
    }
}

/// What an unattended agent runs with, and what it may do.
pub struct HeadlessOptions<'a> {
    pub model: Option<&'a str>,
    pub effort: &'a str,
    /// With `Some`, the agent may edit files and run these commands. With `None`, it may only read.
    pub commands: Option<&'a [String]>,
}

/// A command that reads its prompt from stdin.
#[derive(Clone, Debug, Default)]
pub struct HeadlessCommand {
    pub argv: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

impl HeadlessOptions<'_> {
    pub(crate) fn may_edit(&self) -> bool {
        self.commands.is_some()
    }

    /// The commands that a permission rule can name literally. The others hold a character that
    /// would act as a wildcard or end the rule, and so might allow more than was meant.
    pub(crate) fn literal_commands(&self) -> impl Iterator<Item = &str> {
        let commands = self.commands.unwrap_or_default().iter().map(String::as_str);
        commands.filter(|command| !command.contains(['*', '?', '(', ')', ',']))
    }
}

impl HeadlessCommand {
    pub(crate) fn new(program: &str) -> Self {
        Self { argv: vec![program.to_owned()], variables: Vec::new() }
    }

    pub(crate) fn args(mut self, arguments: &[&str]) -> Self {
        self.argv.extend(arguments.iter().map(|&argument| argument.to_owned()));
        self
    }

    /// Adds `--model=NAME` if a model was chosen.
    pub(crate) fn model(mut self, model: Option<&str>) -> Self {
        if let Some(model) = model {
            self.argv.push(format!("--model={model}"));
        }
        self
    }
}
