//! Recognises a hollow check, one whose exit code says nothing about the code, by its command line.

mod exit_status;

use std::fmt;

use pota_shell::{Node, Operator, Script, program, script_of, strip_wrappers};

use self::exit_status::{
    LAST_STATUS, PIPE_STATUSES, ScriptText, assignments_in, commands_in, exits_with_last_status,
    first_to_run, is_branch_that_only_prints, mentions,
};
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

/// A script, and the options that decide how its shell treats a failure.
#[derive(Clone, Copy)]
struct Shell<'a> {
    script: &'a ScriptText<'a>,
    /// The variables whose value can become the script's exit status.
    deciding_variables: &'a [&'a str],
    errexit: bool,
    pipefail: bool,
    /// How deeply `sh -c` is nested.
    depth: u8,
}

/// Why this command proves nothing, if that is so.
pub fn hollow<W: AsRef<str>>(argv: &[W]) -> Option<Hollow> {
    command(argv, 0)
}

fn script(words: &[&str], text: &str, depth: u8) -> Option<Hollow> {
    let parsed = pota_shell::parse(text).ok().filter(|parsed| !parsed.has_syntax_error)?;
    let root = &parsed.root;
    let script = ScriptText::new(text, root);
    if script.trap_actions(&["EXIT", "0"]).iter().any(|action| action.trim() == "exit 0") {
        return Some(Hollow::Masked);
    }
    if script.passes_status_through_a_file() {
        return None;
    }
    let all: Vec<_> = words.iter().flat_map(|word| word.split([' ', ';', '\n'])).collect();
    let sets_errexit = |pair: &[&str]| {
        let is_option = pair[0] == "set"
            || script_of(&pair[..1]).is_some()
            || pair[0].starts_with('-') && pair[0].len() == 2;
        is_option && pair[1].starts_with('-') && !pair[1].starts_with("--") && pair[1].contains('e')
            || pair[1] == "errexit"
    };
    // A trap that does more than print may end the script at a failure, or remember the failure.
    let traps_failures = script
        .trap_actions(&["ERR"])
        .iter()
        .any(|action| action.contains('=') || command(&["sh", "-c", action], depth + 1).is_none());
    let shell = Shell {
        script: &script,
        deciding_variables: &[],
        errexit: traps_failures || all.windows(2).any(sets_errexit),
        pipefail: all.contains(&"pipefail"),
        depth: depth + 1,
    };
    let last = match root {
        Node::List(steps) => steps.last().map_or(root, |(_, last)| last),
        _ => root,
    };
    let can_fail_anywhere = shell.errexit || exits_with_failure(root);
    let can_fail_at_the_end = shell.can_fail(last);
    let deciding_variables = script.deciding_variables(|name| {
        can_fail_anywhere || (can_fail_at_the_end && script.is_read_in(last, name))
    });
    Shell { deciding_variables: &deciding_variables, ..shell }.node(root)
}

fn command<W: AsRef<str>>(argv: &[W], depth: u8) -> Option<Hollow> {
    let words: Vec<_> = strip_wrappers(argv).iter().map(AsRef::as_ref).collect();
    if let Some(Script::Text(text)) = script_of(&words).filter(|_| depth < 8) {
        return script(&words, text, depth);
    }
    let is_trivial = |code: &str| {
        ["", "0", "1", "true", "pass", "exit(0)", "process.exit(0)"]
            .contains(&code.trim_matches([' ', ';']))
    };
    let always_succeeds = match (program(&words), words.get(1..).unwrap_or_default()) {
        ("exit" | "return", ["0"]) | ("ls", []) => true,
        ("test", [only]) => !only.is_empty() && !only.contains('$'),
        ("test", [left, "=" | "-eq", right]) => left == right,
        ("node" | "python" | "python3" | "ruby" | "perl", ["-c" | "-e", code]) => is_trivial(code),
        ("cd", _) => depth > 0,
        (name, _) => {
            ALWAYS_SUCCEED.contains(&name)
                && (words[0] == name
                    || words[0].starts_with("/bin/")
                    || words[0].starts_with("/usr/bin/"))
        }
    };
    always_succeeds.then_some(Hollow::CannotFail)
}

impl<'a> Shell<'a> {
    fn node(self, node: &Node) -> Option<Hollow> {
        match node {
            Node::Command(command) if command.words.is_empty() => {
                command.substitutions.is_empty().then_some(Hollow::CannotFail)
            }
            Node::Command(simple) => command(&simple.words, self.depth),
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

    /// Reads the list from its end. The last command decides the exit code, and so do those before
    /// it as long as `&&` or `set -e` joins them, or their status is handed on to the exit code.
    fn list(self, steps: &[(Operator, Node)]) -> Option<Hollow> {
        let mut cause = Hollow::CannotFail;
        let mut can_fail = false;
        let mut decides_exit_code = true;
        let mut is_pipe_status_read = false;
        // The deciding variables that no later step overwrites before they are read.
        let mut variables = self.deciding_variables.to_vec();
        for (at, (operator, node)) in steps.iter().enumerate().rev() {
            let shell = Shell { deciding_variables: &variables, ..self };
            let pipefail = self.pipefail || is_pipe_status_read;
            let is_pass_through = exits_with_last_status(node);
            let verdict = if is_pass_through {
                Some(Hollow::CannotFail)
            } else {
                Shell { pipefail, ..shell }.node(node)
            };
            let sets_variable =
                assignments_in(node).iter().any(|(name, _)| variables.contains(name));
            // A group such as `pytest || code=$?` keeps its status for a later step.
            let is_status_kept = sets_variable && !matches!(node, Node::Command(_));
            let is_deciding = decides_exit_code || is_status_kept;
            match verdict {
                _ if runs_tests(node) && (!is_deciding || verdict.is_some()) => {
                    return verdict.or(Some(Hollow::Masked));
                }
                None if is_deciding => can_fail = true,
                None => cause = Hollow::Masked,
                Some(Hollow::CannotFail) => {}
                Some(hidden) => cause = hidden,
            }
            // An `exit 1` fails the script wherever it stands.
            can_fail |= exits_with_failure(node) && !is_pass_through;

            let hands_on = |status| shell.hands_on(status, node, decides_exit_code);
            is_pipe_status_read = PIPE_STATUSES.into_iter().any(hands_on);
            let is_status_read = is_pass_through || is_pipe_status_read || hands_on(LAST_STATUS);
            let is_joined = match operator {
                Operator::And => decides_exit_code,
                Operator::Or => {
                    sets_variable
                        || (verdict.is_none() && (decides_exit_code || exits_with_failure(node)))
                }
                Operator::Then => self.errexit || at > 0 && exits_with_failure(&steps[at - 1].1),
            };
            decides_exit_code = is_joined || is_status_read;
            variables = self.variables_before(*operator, node, &variables);
        }
        (!can_fail).then_some(cause)
    }

    /// Whether `node` reads `status` from the step before it, and lets it reach the exit code.
    fn hands_on(self, status: &str, node: &Node, decides_exit_code: bool) -> bool {
        let first = first_to_run(node);
        let is_deciding = |name: &&str| self.deciding_variables.contains(name);
        let is_stored = assignments_in(first)
            .iter()
            .any(|(name, value)| is_deciding(name) && mentions(value, status) > 0);
        let can_decide = exits_with_failure(node)
            || assignments_in(node).iter().any(|(name, _)| is_deciding(name))
            || (decides_exit_code && self.can_fail(node));
        is_stored || (self.script.is_read_in(first, status) && can_decide)
    }

    /// The variables that still decide before `node` runs, given those that decide `after` it.
    fn variables_before(self, operator: Operator, node: &Node, after: &[&str]) -> Vec<&'a str> {
        let assignments = assignments_in(node);
        let always_assigns = operator == Operator::Then && matches!(node, Node::Command(_));
        let mut before = self.deciding_variables.to_vec();
        before.retain(|name| {
            let is_read = self.script.is_read_in(node, name)
                || assignments.iter().any(|(_, value)| mentions(value, name) > 0);
            let is_overwritten =
                always_assigns && assignments.iter().any(|(target, _)| target == name);
            is_read || (after.contains(name) && !is_overwritten)
        });
        before
    }

    fn can_fail(self, node: &Node) -> bool {
        self.node(node).is_none() && !is_branch_that_only_prints(node)
    }
}

fn runs_tests(node: &Node) -> bool {
    !matches!(node, Node::Compound(_))
        && commands_in(node).iter().any(|command| runner_of(&command.words).is_some())
}

fn exits_with_failure(node: &Node) -> bool {
    commands_in(node).iter().any(|command| {
        program(&command.words) == "exit"
            && command.words.get(1).is_none_or(|code| code.text != "0")
    })
}
