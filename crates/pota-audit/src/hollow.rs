//! A check whose exit code says nothing, by its command line alone.

use std::fmt;

use pota_shell::{Node, Operator, Script, program, script_of, unwrapped};

use crate::runner::runner_of;

/// They succeed whatever the code is like.
const IDLE: [&str; 14] = [
    "true", ":", "echo", "printf", "sleep", "pwd", "date", "env", "whoami", "uname", "set",
    "export", "wait", "cd",
];
/// They pass on what they are fed, and succeed whatever it says.
const FILTERS: [&str; 11] =
    ["tail", "head", "tee", "cat", "sed", "sort", "uniq", "cut", "tr", "wc", "less"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hollow {
    CannotFail,
    Piped,
    Overruled,
}

impl fmt::Display for Hollow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CannotFail => "it cannot fail",
            Self::Piped => "a pipe hides a failure, since only its last command's exit code counts",
            Self::Overruled => "a later command hides a failure, as `|| true` or `; exit 0` does",
        })
    }
}

/// What the shell has been told about failures, and how deep in `sh -c` this is.
#[derive(Clone, Copy, Default)]
struct Shell {
    stops: bool,
    sees_pipes: bool,
    /// It reads exit codes itself, so where they go cannot be told.
    is_careful: bool,
    depth: u8,
}

pub fn hollow<W: AsRef<str>>(argv: &[W]) -> Option<Hollow> {
    Shell::default().command(argv)
}

impl Shell {
    fn command<W: AsRef<str>>(self, argv: &[W]) -> Option<Hollow> {
        let words: Vec<_> = unwrapped(argv).iter().map(AsRef::as_ref).collect();
        if let Some(Script::Text(text)) = script_of(&words).filter(|_| self.depth < 8) {
            let parsed = pota_shell::parse(text).ok().filter(|parsed| !parsed.is_doubtful)?;
            let all: Vec<_> = words.iter().flat_map(|word| word.split([' ', ';', '\n'])).collect();
            let is_stop = |pair: &[&str]| {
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
                stops: all.windows(2).any(is_stop),
                sees_pipes: all.contains(&"pipefail"),
                is_careful: ["$?", "PIPESTATUS", "trap "].iter().any(|sign| text.contains(sign)),
                depth: self.depth + 1,
            };
            return shell.node(&parsed.root).filter(|_| !shell.is_careful);
        }
        let is_trivial = |code: &str| {
            ["", "0", "1", "true", "pass", "exit(0)", "process.exit(0)"]
                .contains(&code.trim_matches([' ', ';']))
        };
        let is_idle = match (program(&words), words.get(1..).unwrap_or_default()) {
            ("exit" | "return", ["0"]) | ("ls", []) => true,
            ("test", [only]) => !only.is_empty() && !only.contains('$'),
            ("test", [left, "=" | "-eq", right]) => left == right,
            ("node" | "python" | "python3" | "ruby" | "perl", ["-c" | "-e", code]) => {
                is_trivial(code)
            }
            ("cd", _) => self.depth > 0,
            (name, _) => {
                IDLE.contains(&name)
                    && (words[0] == name
                        || words[0].starts_with("/bin/")
                        || words[0].starts_with("/usr/bin/"))
            }
        };
        is_idle.then_some(Hollow::CannotFail)
    }

    fn node(self, node: &Node) -> Option<Hollow> {
        match node {
            Node::Command(command) if command.words.is_empty() => {
                command.substitutions.is_empty().then_some(Hollow::CannotFail)
            }
            Node::Command(command) => self.command(&command.words),
            Node::Subshell(inner) => self.node(inner),
            Node::Background(_) => Some(Hollow::Overruled),
            Node::Compound(_) => None,
            Node::Pipeline(stages) => {
                let (last, earlier) = stages.split_last()?;
                let is_filter = matches!(last, Node::Command(command) if FILTERS.contains(&program(&command.words)));
                let hides =
                    is_filter || self.node(last).is_some() || earlier.iter().any(runs_tests);
                (hides && !self.sees_pipes).then_some(Hollow::Piped)
            }
            Node::List(steps) => self.list(steps),
        }
    }

    /// From the end: the last command decides, and those before it while `&&` or `set -e` joins them.
    fn list(self, steps: &[(Operator, Node)]) -> Option<Hollow> {
        let (mut cause, mut can_fail, mut is_heard) = (Hollow::CannotFail, false, true);
        for (at, (joint, node)) in steps.iter().enumerate().rev() {
            let verdict = self.node(node);
            match verdict {
                _ if runs_tests(node) && (!is_heard || verdict.is_some()) => {
                    return verdict.or(Some(Hollow::Overruled));
                }
                None if is_heard => can_fail = true,
                None => cause = Hollow::Overruled,
                Some(Hollow::CannotFail) => {}
                Some(hidden) => cause = hidden,
            }
            // What ends the script with a failure is heard wherever it stands.
            can_fail |= exits(node);
            is_heard = match joint {
                Operator::And => is_heard,
                Operator::Or => verdict.is_none() && (is_heard || exits(node)),
                Operator::Then => self.stops || at > 0 && exits(&steps[at - 1].1),
            };
        }
        (!can_fail).then_some(cause)
    }
}

fn any_command(node: &Node, is_it: &dyn Fn(&pota_shell::Command) -> bool) -> bool {
    match node {
        Node::Command(command) => is_it(command),
        Node::Subshell(inner) | Node::Background(inner) => any_command(inner, is_it),
        Node::Pipeline(parts) | Node::Compound(parts) => {
            parts.iter().any(|part| any_command(part, is_it))
        }
        Node::List(steps) => steps.iter().any(|(_, step)| any_command(step, is_it)),
    }
}

fn runs_tests(node: &Node) -> bool {
    !matches!(node, Node::Compound(_))
        && any_command(node, &|command| runner_of(&command.words).is_some())
}

fn exits(node: &Node) -> bool {
    any_command(node, &|command| {
        program(&command.words) == "exit"
            && command.words.get(1).is_none_or(|code| code.text != "0")
    })
}
