//! Works out which of a script's variables can reach its exit status.
//!
//! `pytest; code=$?; exit $code` fails when the tests do, and `pytest; echo "exit: $?"` does not,
//! though both read `$?`. The syntax tree leaves out the words of conditions such as `[ $? = 0 ]`,
//! so a name that the text holds more often than the tree does is taken to be tested in one.

use pota_shell::{Command, Node, program};

/// The exit status of the last command, which is written `$?`.
pub(super) const LAST_STATUS: &str = "?";
/// The exit statuses of the last pipeline, in bash and in zsh.
pub(super) const PIPE_STATUSES: [&str; 2] = ["PIPESTATUS", "pipestatus"];
/// These commands only show a value or store it, so reading a status decides nothing there.
const ONLY_SHOW_OR_STORE: [&str; 8] =
    ["", "echo", "printf", ":", "true", "export", "local", "declare"];

pub(super) struct ScriptText<'a> {
    text: &'a str,
    commands: Vec<&'a Command>,
}

impl<'a> ScriptText<'a> {
    pub(super) fn new(text: &'a str, root: &'a Node) -> Self {
        Self { text, commands: commands_in(root) }
    }

    /// The variables whose value can become the script's exit status. `can_fail_on` says whether a
    /// test of a variable can make the script fail.
    pub(super) fn deciding_variables(&self, can_fail_on: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let assignments: Vec<_> =
            self.commands.iter().flat_map(|command| &command.assignments).collect();
        let mut deciding = Vec::new();
        for (name, _) in &assignments {
            let mut readers = self.commands.iter().filter(|command| acts_on(command, name));
            let is_tested = self.is_in_a_condition(name) || readers.clone().next().is_some();
            if readers.any(|command| exits(command)) || (is_tested && can_fail_on(name)) {
                deciding.push(name.as_str());
            }
        }
        // A value may be handed from one variable to the next.
        while let Some((name, _)) = assignments.iter().find(|(name, _)| {
            let hands_on = assignments.iter().any(|(target, value)| {
                deciding.contains(&target.as_str()) && mentions(&value.text, name) > 0
            });
            hands_on && !deciding.contains(&name.as_str())
        }) {
            deciding.push(name);
        }
        deciding
    }

    /// Whether `node` may act on the value of `name`, and not merely show it.
    pub(super) fn is_read_in(&self, node: &Node, name: &str) -> bool {
        commands_in(node).iter().any(|command| acts_on(command, name))
            || (has_condition(node) && self.is_in_a_condition(name))
    }

    /// Whether a status is written to a file, and the script exits with what a command reads back.
    pub(super) fn passes_status_through_a_file(&self) -> bool {
        let saves_status =
            |command: &&Command| !command.outputs.is_empty() && words_mention(command, LAST_STATUS);
        let reads_a_file = |command: &&Command| {
            !command.substitutions.is_empty() && matches!(program(&command.words), "exit" | "test")
        };
        self.commands.iter().any(saves_status) && self.commands.iter().any(reads_a_file)
    }

    /// The actions that `trap` sets for any of these events.
    pub(super) fn trap_actions(&self, events: &[&str]) -> Vec<&'a str> {
        let mut actions = Vec::new();
        for command in self.commands.iter().filter(|command| program(&command.words) == "trap") {
            if let [_, action, trapped @ ..] = command.words.as_slice()
                && trapped.iter().any(|event| events.contains(&event.text.as_str()))
            {
                actions.push(action.text.as_str());
            }
        }
        actions
    }

    fn is_in_a_condition(&self, name: &str) -> bool {
        let mut in_commands = 0;
        for command in &self.commands {
            for word in command.words.iter().chain(&command.outputs) {
                in_commands += mentions(&word.text, name);
            }
            for (target, value) in &command.assignments {
                in_commands += usize::from(target == name) + mentions(&value.text, name);
            }
        }
        mentions(self.text, name) > in_commands
    }
}

/// What runs first in `node`, which is all that sees the status of the step before.
pub(super) fn first_to_run(node: &Node) -> &Node {
    match node {
        Node::Subshell(inner) => first_to_run(inner),
        Node::List(steps) => steps.first().map_or(node, |(_, first)| first_to_run(first)),
        _ => node,
    }
}

/// The assignments in `node` that the rest of the script sees, as names and values.
pub(super) fn assignments_in(node: &Node) -> Vec<(&str, &str)> {
    match node {
        Node::Command(command) => {
            let assignments = command.assignments.iter();
            assignments.map(|(name, value)| (name.as_str(), value.text.as_str())).collect()
        }
        Node::Compound(parts) => parts.iter().flat_map(assignments_in).collect(),
        Node::List(steps) => steps.iter().flat_map(|(_, step)| assignments_in(step)).collect(),
        Node::Subshell(_) | Node::Background(_) | Node::Pipeline(_) => Vec::new(),
    }
}

/// Whether `node` is `exit` or `exit $?`, which ends the script with the status of the step before.
pub(super) fn exits_with_last_status(node: &Node) -> bool {
    let Node::Command(command) = node else { return false };
    program(&command.words) == "exit" && command.words.get(1).is_none_or(|code| code.text == "$?")
}

/// Whether `node` is a branch that only prints, as `if [ $? != 0 ]; then echo failed; fi` does.
pub(super) fn is_branch_that_only_prints(node: &Node) -> bool {
    let programs: Vec<_> =
        commands_in(node).iter().map(|command| program(&command.words)).collect();
    matches!(node, Node::Compound(_))
        && programs.iter().any(|name| ONLY_SHOW_OR_STORE.contains(name))
        && programs.iter().all(|name| ONLY_SHOW_OR_STORE.contains(name) || *name == "test")
}

pub(super) fn commands_in(node: &Node) -> Vec<&Command> {
    match node {
        Node::Command(command) => vec![command],
        Node::Subshell(inner) | Node::Background(inner) => commands_in(inner),
        Node::Pipeline(parts) | Node::Compound(parts) => {
            parts.iter().flat_map(commands_in).collect()
        }
        Node::List(steps) => steps.iter().flat_map(|(_, step)| commands_in(step)).collect(),
    }
}

/// How often `text` names the variable. In arithmetic a name needs no `$`.
pub(super) fn mentions(text: &str, name: &str) -> usize {
    if name == LAST_STATUS {
        return text.matches("$?").count() + text.matches("${?}").count();
    }
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| *word == name).count()
}

fn acts_on(command: &Command, name: &str) -> bool {
    !ONLY_SHOW_OR_STORE.contains(&program(&command.words)) && words_mention(command, name)
}

fn words_mention(command: &Command, name: &str) -> bool {
    command.words.iter().any(|word| word.text.contains('$') && mentions(&word.text, name) > 0)
}

fn exits(command: &Command) -> bool {
    match program(&command.words) {
        "exit" | "return" => true,
        "trap" => command.words.iter().any(|word| mentions(&word.text, "exit") > 0),
        _ => false,
    }
}

fn has_condition(node: &Node) -> bool {
    match node {
        Node::Command(_) => false,
        Node::Compound(_) => true,
        Node::Subshell(inner) | Node::Background(inner) => has_condition(inner),
        Node::Pipeline(parts) => parts.iter().any(has_condition),
        Node::List(steps) => steps.iter().any(|(_, step)| has_condition(step)),
    }
}
