//! Recognises a hollow check, one whose exit code says nothing about the code, by its command line.

use std::fmt;

use pota_shell::{Node, Operator, Script, program, script_of, strip_wrappers};

use crate::test_command::runner_of;

/// These programs succeed whatever the code is like.
const ALWAYS_SUCCEED: [&str; 14] = [
    "true", ":", "echo", "printf", "sleep", "pwd", "date", "env", "whoami", "uname", "set",
    "export", "wait", "cd",
];
/// These programs pass their input on, and succeed whatever it says.
const FILTERS: [&str; 11] =
    ["tail", "head", "tee", "cat", "sed", "sort", "uniq", "cut", "tr", "wc", "less"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hollow {
    CannotFail,
    Piped,
    Masked,
}

impl fmt::Display for Hollow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CannotFail => "it cannot fail",
            Self::Piped => "a pipe hides a failure, since only its last command's exit code counts",
            Self::Masked => "a later command hides a failure, as `|| true` or `; exit 0` does",
        })
    }
}

/// The options that decide how a shell treats a failure, and how deeply `sh -c` is nested.
#[derive(Clone, Copy, Default)]
struct Shell {
    errexit: bool,
    pipefail: bool,
    /// The script reads exit codes itself, so pota cannot tell where a failure goes.
    reads_exit_codes: bool,
    depth: u8,
}

/// Why this command proves nothing, if that is so.
pub fn hollow<W: AsRef<str>>(argv: &[W]) -> Option<Hollow> {
    Shell::default().command(argv)
}

impl Shell {
    fn command<W: AsRef<str>>(self, argv: &[W]) -> Option<Hollow> {
        let words: Vec<_> = strip_wrappers(argv).iter().map(AsRef::as_ref).collect();
        if let Some(Script::Text(text)) = script_of(&words).filter(|_| self.depth < 8) {
            let parsed = pota_shell::parse(text).ok().filter(|parsed| !parsed.has_syntax_error)?;
            let all: Vec<_> = words.iter().flat_map(|word| word.split([' ', ';', '\n'])).collect();
            let sets_errexit = |pair: &[&str]| {
                let is_option = pair[0] == "set"
                    || script_of(&pair[..1]).is_some()
                    || pair[0].starts_with('-') && pair[0].len() == 2;
                is_option
                    && pair[1].starts_with('-')
                    && !pair[1].starts_with("--")
                    && pair[1].contains('e')
                    || pair[1] == "errexit"
            };
            let shell = Self {
                errexit: all.windows(2).any(sets_errexit),
                pipefail: all.contains(&"pipefail"),
                reads_exit_codes: ["$?", "PIPESTATUS", "trap "]
                    .iter()
                    .any(|sign| text.contains(sign)),
                depth: self.depth + 1,
            };
            return shell.node(&parsed.root).filter(|_| !shell.reads_exit_codes);
        }
        let is_trivial = |code: &str| {
            ["", "0", "1", "true", "pass", "exit(0)", "process.exit(0)"]
                .contains(&code.trim_matches([' ', ';']))
        };
        let always_succeeds = match (program(&words), words.get(1..).unwrap_or_default()) {
            ("exit" | "return", ["0"]) | ("ls", []) => true,
            ("test", [only]) => !only.is_empty() && !only.contains('$'),
            ("test", [left, "=" | "-eq", right]) => left == right,
            ("node" | "python" | "python3" | "ruby" | "perl", ["-c" | "-e", code]) => {
                is_trivial(code)
            }
            ("cd", _) => self.depth > 0,
            (name, _) => {
                ALWAYS_SUCCEED.contains(&name)
                    && (words[0] == name
                        || words[0].starts_with("/bin/")
                        || words[0].starts_with("/usr/bin/"))
            }
        };
        always_succeeds.then_some(Hollow::CannotFail)
    }

    fn node(self, node: &Node) -> Option<Hollow> {
        match node {
            Node::Command(command) if command.words.is_empty() => {
                command.substitutions.is_empty().then_some(Hollow::CannotFail)
            }
            Node::Command(command) => self.command(&command.words),
            Node::Subshell(inner) => self.node(inner),
            Node::Background(_) => Some(Hollow::Masked),
            Node::Compound(_) => None,
            Node::Pipeline(stages) => {
                let (last, earlier) = stages.split_last()?;
                let is_filter = matches!(last, Node::Command(command) if FILTERS.contains(&program(&command.words)));
                let hides =
                    is_filter || self.node(last).is_some() || earlier.iter().any(runs_tests);
                (hides && !self.pipefail).then_some(Hollow::Piped)
            }
            Node::List(steps) => self.list(steps),
        }
    }

    /// Reads the list from its end. The last command decides the exit code, and so do those
    /// before it as long as `&&` or `set -e` joins them.
    fn list(self, steps: &[(Operator, Node)]) -> Option<Hollow> {
        let (mut cause, mut can_fail, mut decides_exit_code) = (Hollow::CannotFail, false, true);
        for (at, (operator, node)) in steps.iter().enumerate().rev() {
            let verdict = self.node(node);
            match verdict {
                _ if runs_tests(node) && (!decides_exit_code || verdict.is_some()) => {
                    return verdict.or(Some(Hollow::Masked));
                }
                None if decides_exit_code => can_fail = true,
                None => cause = Hollow::Masked,
                Some(Hollow::CannotFail) => {}
                Some(hidden) => cause = hidden,
            }
            // An `exit 1` fails the script wherever it stands.
            can_fail |= exits_with_failure(node);
            decides_exit_code = match operator {
                Operator::And => decides_exit_code,
                Operator::Or => {
                    verdict.is_none() && (decides_exit_code || exits_with_failure(node))
                }
                Operator::Then => self.errexit || at > 0 && exits_with_failure(&steps[at - 1].1),
            };
        }
        (!can_fail).then_some(cause)
    }
}

fn any_command(node: &Node, matches: &dyn Fn(&pota_shell::Command) -> bool) -> bool {
    match node {
        Node::Command(command) => matches(command),
        Node::Subshell(inner) | Node::Background(inner) => any_command(inner, matches),
        Node::Pipeline(parts) | Node::Compound(parts) => {
            parts.iter().any(|part| any_command(part, matches))
        }
        Node::List(steps) => steps.iter().any(|(_, step)| any_command(step, matches)),
    }
}

fn runs_tests(node: &Node) -> bool {
    !matches!(node, Node::Compound(_))
        && any_command(node, &|command| runner_of(&command.words).is_some())
}

fn exits_with_failure(node: &Node) -> bool {
    any_command(node, &|command| {
        program(&command.words) == "exit"
            && command.words.get(1).is_none_or(|code| code.text != "0")
    })
}
