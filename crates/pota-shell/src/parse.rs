//! Converts tree-sitter's syntax tree into a [`Node`].

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node as Syntax, ParseOptions, Parser};

use crate::tree::{Command, Node, Operator};
use crate::word::Word;

pub const MAX_BYTES: usize = 512 << 10;
pub const MAX_DEPTH: usize = 100;
/// On some broken input the parser's recovery takes time that grows with the square of its length.
const TIMEOUT: Duration = Duration::from_millis(400);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub root: Node,
    /// Whether the grammar reported an error. It rejects some valid commands, so a part of the text
    /// may be missing from the tree and still run.
    pub has_syntax_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the command is too long or too deeply nested to be read")]
pub struct TooComplex;

pub fn parse(source: &str) -> Result<Parsed, TooComplex> {
    if source.len() > MAX_BYTES {
        return Err(TooComplex);
    }
    // The grammar's scanner hands each character to C's `isdigit`, which accepts only a byte. So the
    // parser sees an `x` for each byte of any other character, and words are cut from the source.
    let ascii: Vec<_> =
        source.bytes().map(|byte| if byte.is_ascii() && byte != 0 { byte } else { b'x' }).collect();
    let mut parser = Parser::new();
    let started = Instant::now();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar is built in");
    let mut check_deadline = |_: &_| {
        if started.elapsed() < TIMEOUT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut read = |offset: usize, _| ascii.get(offset..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut check_deadline);
    let tree = parser.parse_with_options(&mut read, None, Some(options)).ok_or(TooComplex)?;
    let root = Converter { source, depth: 0 }.convert(tree.root_node())?;
    Ok(Parsed { root, has_syntax_error: tree.root_node().has_error() })
}

#[derive(Clone, Copy)]
struct Converter<'a> {
    source: &'a str,
    depth: usize,
}

impl Converter<'_> {
    fn deeper(self) -> Result<Self, TooComplex> {
        if self.depth >= MAX_DEPTH {
            return Err(TooComplex);
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    fn text(&self, node: Syntax) -> &str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn word(&self, node: Syntax) -> Word {
        Word::from_syntax(node, self.source)
    }

    fn convert(self, node: Syntax) -> Result<Node, TooComplex> {
        let inner = self.deeper()?;
        Ok(match node.kind() {
            "program" | "compound_statement" | "do_group" => inner.sequence(node)?,
            "subshell" | "command_substitution" | "process_substitution" => {
                Node::Subshell(inner.sequence(node)?.into())
            }
            "pipeline" => Node::Pipeline(inner.convert_children(node)?),
            "list" | "redirected_statement" => inner.chain(node)?,
            "command" | "declaration_command" | "variable_assignments" | "unset_command" => {
                let mut command = Command::default();
                for part in children(node) {
                    inner.add_part(&mut command, part)?;
                }
                Node::Command(command)
            }
            "variable_assignment" => {
                let mut command = Command::default();
                inner.add_part(&mut command, node)?;
                Node::Command(command)
            }
            "for_statement" => {
                // The loop is read as if it began by assigning its first value to its variable.
                let mut assignment = Command::default();
                if let Some(name) = node.child_by_field_name("variable")
                    && let Some(value) = node.child_by_field_name("value")
                {
                    assignment.assignments.push((self.text(name).to_owned(), self.word(value)));
                }
                let mut parts = vec![Node::Command(assignment)];
                parts.extend(inner.convert_children(node)?);
                Node::Compound(parts)
            }
            _ => Node::Compound(inner.convert_children(node)?),
        })
    }

    fn convert_children(self, node: Syntax) -> Result<Vec<Node>, TooComplex> {
        children(node).into_iter().filter(Syntax::is_named).map(|part| self.convert(part)).collect()
    }

    /// Converts statements that are separated by `;`, `&` or line breaks.
    fn sequence(self, node: Syntax) -> Result<Node, TooComplex> {
        let mut items = Vec::new();
        for part in children(node) {
            if part.is_named() {
                items.push((Operator::Then, self.convert(part)?));
            } else if part.kind() == "&"
                && let Some((operator, last)) = items.pop()
            {
                items.push((operator, Node::Background(last.into())));
            }
        }
        Ok(Node::List(items))
    }

    /// Converts statements that are joined by `&&` and `||`, with their redirections.
    fn chain(self, node: Syntax) -> Result<Node, TooComplex> {
        let (first, mut pending) = flatten_chain(node);
        let first = match first {
            Some(first) => self.convert(first)?,
            None => Node::Command(Command::default()),
        };
        let mut items = vec![(Operator::Then, first)];
        let mut operator = Operator::Then;
        while let Some(part) = pending.pop() {
            let (_, last) = items.last_mut().expect("the list starts with one item");
            match part.kind() {
                "&&" => operator = Operator::And,
                "||" => operator = Operator::Or,
                kind if kind.ends_with("redirect") => {
                    self.add_part(redirected_command(last), part)?;
                    // The grammar puts the rest of the line that opens a here-document under it.
                    if kind == "heredoc_redirect" {
                        let rest_of_line = children(part).into_iter().filter(|inner| {
                            is_statement(*inner) || matches!(inner.kind(), "&&" | "||")
                        });
                        pending.extend(rest_of_line.rev());
                    }
                }
                // A pipeline that starts with its `|` continues the command of a here-document.
                "pipeline" if part.child(0).is_some_and(|bar| !bar.is_named()) => {
                    let first_stage = std::mem::replace(last, Node::List(Vec::new()));
                    *last = Node::Pipeline(vec![first_stage, self.convert(part)?]);
                }
                _ if part.is_named() => {
                    items.push((operator, self.convert(part)?));
                    operator = Operator::Then;
                }
                _ => {}
            }
        }
        if items.len() == 1 { Ok(items.remove(0).1) } else { Ok(Node::List(items)) }
    }

    /// Adds a word, an assignment or a redirection to `command`.
    fn add_part(self, command: &mut Command, part: Syntax) -> Result<(), TooComplex> {
        let inner = self.deeper()?;
        match part.kind() {
            "variable_assignment" => {
                let name = part.child_by_field_name("name").map_or("", |name| self.text(name));
                let value = part.child_by_field_name("value").map(|value| self.word(value));
                command.assignments.push((name.to_owned(), value.unwrap_or_default()));
            }
            "file_redirect" => {
                let mut cursor = part.walk();
                let mut words = part
                    .children_by_field_name("destination", &mut cursor)
                    .map(|destination| self.word(destination));
                let is_output = children(part)
                    .iter()
                    .any(|sign| matches!(sign.kind(), ">" | ">>" | "&>" | "&>>" | ">|"));
                if let Some(file) = words.next()
                    && is_output
                {
                    command.outputs.push(file);
                }
                // In `git push >log --force`, the grammar takes the flag for a second destination.
                command.words.extend(words);
            }
            "herestring_redirect" => {
                let text = part.named_children(&mut part.walk()).last();
                command.input = text.map(|text| self.word(text).text);
            }
            "heredoc_redirect" => return inner.add_heredoc(command, part),
            _ => command.words.push(self.word(part)),
        }
        inner.collect_substitutions(part, &mut command.substitutions)
    }

    fn add_heredoc(self, command: &mut Command, redirect: Syntax) -> Result<(), TooComplex> {
        let mut is_quoted = false;
        for part in children(redirect) {
            if !part.is_named() || is_statement(part) {
                continue;
            }
            let text = self.text(part);
            match part.kind() {
                "heredoc_start" => is_quoted = text.contains(['\'', '"', '\\']),
                "heredoc_body" => {
                    command.input = Some(text.to_owned());
                    self.collect_substitutions(part, &mut command.substitutions)?;
                    // The grammar leaves backticks here as text, but the shell runs them.
                    let unescaped = text.replace("\\`", "");
                    let scripts: Vec<_> = unescaped.split('`').skip(1).step_by(2).collect();
                    if !is_quoted && !scripts.is_empty() {
                        command.substitutions.push(parse(&scripts.join("\n"))?.root);
                    }
                }
                "heredoc_end" | "file_descriptor" => {}
                _ => self.add_part(command, part)?,
            }
        }
        Ok(())
    }

    fn collect_substitutions(self, node: Syntax, found: &mut Vec<Node>) -> Result<(), TooComplex> {
        if node.kind().ends_with("_substitution") || node.kind() == "subshell" {
            found.push(self.convert(node)?);
            return Ok(());
        }
        let inner = self.deeper()?;
        for part in node.named_children(&mut node.walk()) {
            inner.collect_substitutions(part, found)?;
        }
        Ok(())
    }
}

fn children(node: Syntax) -> Vec<Syntax> {
    node.children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

/// Returns the first statement of a chain, and the parts that follow it in reverse order.
///
/// `a && b > x && c` nests to the left as deep as it is long, so this is a loop and not a recursion.
fn flatten_chain(node: Syntax) -> (Option<Syntax>, Vec<Syntax>) {
    let mut first = Some(node);
    let mut rest = Vec::new();
    while let Some(link) = first
        && matches!(link.kind(), "list" | "redirected_statement")
    {
        let mut parts = children(link);
        let has_statement = parts.first().is_some_and(|part| !part.kind().ends_with("redirect"));
        first = if has_statement { Some(parts.remove(0)) } else { None };
        rest.extend(parts.into_iter().rev());
    }
    (first, rest)
}

fn is_statement(node: Syntax) -> bool {
    matches!(node.kind(), "command" | "pipeline" | "list" | "subshell" | "negated_command")
        || node.kind().ends_with("_statement")
}

/// Returns the command that a redirection after `node` belongs to. A group has no such command, so
/// an empty one is added after it.
fn redirected_command(node: &mut Node) -> &mut Command {
    let has_last_command = match node {
        Node::Command(_) => true,
        Node::Pipeline(stages) => !stages.is_empty(),
        Node::List(items) => !items.is_empty(),
        _ => false,
    };
    if !has_last_command {
        let group = std::mem::replace(node, Node::List(Vec::new()));
        let empty = Node::Command(Command::default());
        *node = Node::List(vec![(Operator::Then, group), (Operator::And, empty)]);
    }
    match node {
        Node::Command(command) => command,
        Node::Pipeline(stages) => redirected_command(stages.last_mut().expect("it is not empty")),
        Node::List(items) => redirected_command(&mut items.last_mut().expect("it is not empty").1),
        _ => unreachable!("any other node was replaced by a list"),
    }
}
