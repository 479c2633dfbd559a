//! Finds the test runners in a line of shell, and what leaves tests out or hides their failure.

use std::collections::BTreeSet;

use pota_shell::{Command, Node, Operator};

use crate::test_command::{filter_options, picks_tests_by_name, runner_of};

/// A workflow's `${{ a || b }}` is not shell, so the parser sees this variable in its place.
const EXPRESSION: &str = "${workflow_expression}";
/// How many scripts deep, as in `sh -c "sh -c …"`, the search goes.
const MAX_NESTING: usize = 4;
/// Bounds the work on a generated command.
const MAX_WORDS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Invocation {
    pub(super) runner: &'static str,
    /// Describes each thing that leaves tests out or hides a failure. Finding ids are made from these.
    pub(super) limits: BTreeSet<String>,
}

pub(super) fn invocations(line: &str) -> Vec<Invocation> {
    let mut script = FlatScript::default();
    script.add_text(&replace_expressions(line));
    let mut found = Vec::new();
    for (index, item) in script.items.iter().enumerate() {
        let Item::Command(words) = item else { continue };
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let Some((runner, first_argument)) = runner_of(&words) else { continue };
        let arguments = &words[first_argument..];
        let mut limits = filter_options(runner, arguments);
        if picks_tests_by_name(runner, arguments) {
            limits.insert("a few of them picked by name".to_owned());
        }
        if let Some(limit) = hidden_failure(&script.items[index + 1..]) {
            limits.insert(limit);
        }
        found.push(Invocation { runner, limits });
    }
    found
}

fn replace_expressions(line: &str) -> String {
    let mut parts = line.split("${{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text += EXPRESSION;
        text += part.split_once("}}").map_or(part, |(_, rest)| rest);
    }
    text
}

/// Describes what follows a command if it discards the exit code, as `|| true` does.
fn hidden_failure(following: &[Item]) -> Option<String> {
    let [Item::Operator(operator), Item::Command(next), ..] = following else { return None };
    let symbol = match operator {
        Operator::Or => "||",
        Operator::Then => ";",
        Operator::And => return None,
    };
    let words: Vec<_> = next.iter().map(String::as_str).collect();
    match words.as_slice() {
        ["true" | ":" | "echo", ..] | ["exit", "0", ..] => Some(format!("{symbol} {}", words[0])),
        _ => None,
    }
}

enum Item {
    Command(Vec<String>),
    Operator(Operator),
    /// A pipe, a bracket or a keyword, which keeps two commands from being direct neighbours.
    Boundary,
}

/// The commands of a script in the order that they are written.
#[derive(Default)]
struct FlatScript {
    items: Vec<Item>,
    nesting: usize,
}

impl FlatScript {
    fn add_text(&mut self, text: &str) {
        match pota_shell::parse(text) {
            Ok(parsed) if !parsed.has_syntax_error => return self.add_node(&parsed.root),
            // One line of a longer script, or a line with make's own syntax, need not be valid shell.
            Ok(_) => {}
            Err(error) => {
                log::debug!("a script is split at its operators instead, because {error}")
            }
        }
        let without_comment = text.split(" #").next().unwrap_or(text);
        for (operator, command) in pota_shell::split_at_operators(without_comment) {
            if !command.words.is_empty() {
                self.items.push(Item::Operator(operator));
                self.add_command(&command);
            }
        }
    }

    fn add_node(&mut self, node: &Node) {
        match node {
            Node::Command(command) => self.add_command(command),
            Node::List(items) => {
                for (index, (operator, item)) in items.iter().enumerate() {
                    if index > 0 {
                        self.items.push(Item::Operator(*operator));
                    }
                    // `a || { echo failed; exit 1; }` starts with `echo`, but it hides nothing.
                    if *operator == Operator::Or && matches!(item, Node::List(_)) {
                        self.items.push(Item::Boundary);
                    }
                    self.add_node(item);
                }
            }
            Node::Pipeline(stages) => {
                for stage in stages {
                    self.add_node(stage);
                }
            }
            Node::Subshell(inner) => {
                self.items.push(Item::Boundary);
                self.add_node(inner);
            }
            Node::Background(inner) => {
                self.add_node(inner);
                self.items.push(Item::Boundary);
            }
            Node::Compound(parts) => {
                self.items.push(Item::Boundary);
                for part in parts {
                    self.add_node(part);
                }
                self.items.push(Item::Boundary);
            }
        }
    }

    fn add_command(&mut self, command: &Command) {
        // This is an assignment such as `report=$(pytest)`.
        if command.words.is_empty() {
            for substitution in &command.substitutions {
                self.add_node(substitution);
            }
            return;
        }
        // Quoted words are split too. A runner is often inside one, as in `sh -c "pytest -q"`, and
        // the id of a finding about `-k "not slow"` is made from `-k not`.
        let is_operator = |part: &str| matches!(part, "&&" | "||" | "|") || part.ends_with(';');
        let mut words = Vec::new();
        let mut scripts = Vec::new();
        for word in &command.words {
            let parts = word.text.split_whitespace();
            let is_substitution = word.text.starts_with("$(") || word.text.starts_with('`');
            if parts.clone().any(is_operator) && !is_substitution && self.nesting < MAX_NESTING {
                scripts.push(&word.text);
                continue;
            }
            for part in parts.take_while(|part| !is_operator(part)) {
                words.push(part.trim_matches(['"', '\'']).replace(EXPRESSION, "$"));
            }
        }
        words.truncate(MAX_WORDS);
        self.items.push(Item::Command(words));
        self.nesting += 1;
        for script in scripts {
            self.add_text(script);
        }
        self.nesting -= 1;
    }
}
