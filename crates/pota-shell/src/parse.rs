//! From tree-sitter's tree to ours, which has only what decides what runs.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node as Syntax, ParseOptions, Parser};

use crate::{Command, Node, Operator, Parsed, TooComplex, Word};

pub const MAX_BYTES: usize = 512 << 10;
pub const MAX_DEPTH: usize = 100;
/// On some broken input the parser's recovery takes time that grows with the square of its length.
const TIMEOUT: Duration = Duration::from_millis(400);

pub fn parse(source: &str) -> Result<Parsed, TooComplex> {
    if source.len() > MAX_BYTES {
        return Err(TooComplex);
    }
    // The grammar's scanner hands a character to C's `isdigit`, which takes only a byte. So it is
    // shown a letter for every byte of the others, and the words are cut from the source.
    let plain: Vec<_> =
        source.bytes().map(|byte| if byte.is_ascii() && byte != 0 { byte } else { b'x' }).collect();
    let (mut parser, started) = (Parser::new(), Instant::now());
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar is built in");
    let mut watch = |_: &_| {
        if started.elapsed() < TIMEOUT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut read = |at: usize, _| plain.get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(
        &mut read,
        None,
        Some(ParseOptions::new().progress_callback(&mut watch)),
    );
    let tree = tree.ok_or(TooComplex)?;
    let root = Reader { source, depth: 0 }.node(tree.root_node())?;
    Ok(Parsed { root, is_doubtful: tree.root_node().has_error() })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    source: &'a str,
    depth: usize,
}

fn children(node: Syntax) -> Vec<Syntax> {
    node.children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

impl Reader<'_> {
    fn deeper(self) -> Result<Self, TooComplex> {
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self }).ok_or(TooComplex)
    }

    fn text(&self, node: Syntax) -> &str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn node(self, node: Syntax) -> Result<Node, TooComplex> {
        let inner = self.deeper()?;
        let parts = || {
            children(node)
                .into_iter()
                .filter(Syntax::is_named)
                .map(|part| inner.node(part))
                .collect::<Result<Vec<_>, _>>()
        };
        Ok(match node.kind() {
            "program" | "compound_statement" | "do_group" => inner.sequence(node)?,
            "subshell" | "command_substitution" | "process_substitution" => {
                Node::Subshell(inner.sequence(node)?.into())
            }
            "pipeline" => Node::Pipeline(parts()?),
            "list" | "redirected_statement" => inner.chain(node)?,
            "command" | "declaration_command" | "variable_assignments" | "unset_command" => {
                let mut command = Command::default();
                children(node).into_iter().try_for_each(|part| inner.add(&mut command, part))?;
                Node::Command(command)
            }
            "variable_assignment" => {
                let mut command = Command::default();
                inner.add(&mut command, node)?;
                Node::Command(command)
            }
            "for_statement" => {
                // The loop's variable is each of these in turn.
                let name =
                    node.child_by_field_name("variable").map(|name| self.text(name).to_owned());
                let value =
                    node.child_by_field_name("value").map(|value| Word::of(value, self.source));
                let assignments = name.zip(value).into_iter().collect();
                Node::Compound(
                    [vec![Node::Command(Command { assignments, ..Command::default() })], parts()?]
                        .concat(),
                )
            }
            _ => Node::Compound(parts()?),
        })
    }

    fn sequence(self, node: Syntax) -> Result<Node, TooComplex> {
        let mut steps: Vec<(Operator, Node)> = Vec::new();
        for part in children(node) {
            if part.is_named() {
                steps.push((Operator::Then, self.node(part)?));
            } else if let Some((joint, last)) = steps.pop_if(|_| part.kind() == "&") {
                steps.push((joint, Node::Background(last.into())));
            }
        }
        Ok(Node::List(steps))
    }

    /// `a && b > x && c` nests to the left as deep as it is long, so it is unwound in a loop.
    fn chain(self, node: Syntax) -> Result<Node, TooComplex> {
        let (mut first, mut rests) = (Some(node), Vec::new());
        while let Some(link) =
            first.filter(|link| matches!(link.kind(), "list" | "redirected_statement"))
        {
            let mut parts = children(link);
            first = parts.first().copied().filter(|part| !part.kind().ends_with("redirect"));
            rests.push(parts.split_off(usize::from(first.is_some())));
        }
        let first =
            first.map_or(Ok(Node::Command(Command::default())), |first| self.node(first))?;
        let (mut steps, mut joint) = (vec![(Operator::Then, first)], Operator::Then);
        let mut parts: Vec<_> = rests.into_iter().flat_map(|rest| rest.into_iter().rev()).collect();
        while let Some(part) = parts.pop() {
            match part.kind() {
                "&&" => joint = Operator::And,
                "||" => joint = Operator::Or,
                kind if kind.ends_with("redirect") => {
                    let last = &mut steps.last_mut().expect("there is a first").1;
                    self.add(last_command(last), part)?;
                    // The rest of the line that opens a here-document is filed under it.
                    let rest = children(part).into_iter().filter(|inner| {
                        is_statement(*inner) || matches!(inner.kind(), "&&" | "||")
                    });
                    parts.extend(rest.filter(|_| kind == "heredoc_redirect").rev());
                }
                "pipeline" if part.child(0).is_some_and(|bar| !bar.is_named()) => {
                    let last = &mut steps.last_mut().expect("there is a first").1;
                    *last = Node::Pipeline(vec![
                        std::mem::replace(last, Node::List(Vec::new())),
                        self.node(part)?,
                    ]);
                }
                _ if part.is_named() => {
                    steps.push((std::mem::replace(&mut joint, Operator::Then), self.node(part)?))
                }
                _ => {}
            }
        }
        Ok(match <[_; 1]>::try_from(steps) {
            Ok([(_, only)]) => only,
            Err(steps) => Node::List(steps),
        })
    }

    fn add(self, command: &mut Command, part: Syntax) -> Result<(), TooComplex> {
        let (inner, word) = (self.deeper()?, |node| Word::of(node, self.source));
        match part.kind() {
            "variable_assignment" => {
                let name = part.child_by_field_name("name").map(|name| self.text(name).to_owned());
                let value = part.child_by_field_name("value").map(word).unwrap_or_default();
                command.assignments.push((name.unwrap_or_default(), value));
            }
            "file_redirect" => {
                let mut targets = part
                    .children_by_field_name("destination", &mut part.walk())
                    .map(word)
                    .collect::<Vec<_>>()
                    .into_iter();
                let is_output = children(part)
                    .iter()
                    .any(|sign| matches!(sign.kind(), ">" | ">>" | "&>" | "&>>" | ">|"));
                command.outputs.extend(targets.next().filter(|_| is_output));
                // In `git push >log --force`, the flag is filed here.
                command.words.extend(targets);
            }
            "herestring_redirect" => {
                command.input =
                    part.named_children(&mut part.walk()).last().map(|text| word(text).text)
            }
            "heredoc_redirect" => return inner.add_document(command, part),
            _ => command.words.push(word(part)),
        }
        inner.substitutions(part, &mut command.substitutions)
    }

    fn add_document(self, command: &mut Command, redirect: Syntax) -> Result<(), TooComplex> {
        let mut is_literal = false;
        for part in
            children(redirect).into_iter().filter(|part| part.is_named() && !is_statement(*part))
        {
            let text = self.text(part);
            match part.kind() {
                "heredoc_start" => is_literal = text.contains(['\'', '"', '\\']),
                "heredoc_body" => {
                    command.input = Some(text.to_owned());
                    self.substitutions(part, &mut command.substitutions)?;
                    // The grammar leaves backticks here as text, and the shell runs them.
                    let unescaped = text.replace("\\`", "");
                    let scripts: Vec<_> =
                        unescaped.split('`').skip(1).step_by(2).filter(|_| !is_literal).collect();
                    if !scripts.is_empty() {
                        command.substitutions.push(parse(&scripts.join("\n"))?.root);
                    }
                }
                "heredoc_end" | "file_descriptor" => {}
                _ => self.add(command, part)?,
            }
        }
        Ok(())
    }

    fn substitutions(self, node: Syntax, found: &mut Vec<Node>) -> Result<(), TooComplex> {
        if node.kind().ends_with("_substitution") || node.kind() == "subshell" {
            found.push(self.node(node)?);
            return Ok(());
        }
        let inner = self.deeper()?;
        node.named_children(&mut node.walk()).try_for_each(|part| inner.substitutions(part, found))
    }
}

fn is_statement(node: Syntax) -> bool {
    matches!(node.kind(), "command" | "pipeline" | "list" | "subshell" | "negated_command")
        || node.kind().ends_with("_statement")
}

/// Where a redirection goes. One on a group is given an empty command beside it.
fn last_command(node: &mut Node) -> &mut Command {
    let is_fit = match node {
        Node::Command(_) => true,
        Node::Pipeline(stages) => !stages.is_empty(),
        Node::List(steps) => !steps.is_empty(),
        _ => false,
    };
    if !is_fit {
        let group = std::mem::replace(node, Node::List(Vec::new()));
        *node = Node::List(vec![
            (Operator::Then, group),
            (Operator::And, Node::Command(Command::default())),
        ]);
    }
    match node {
        Node::Command(command) => command,
        Node::Pipeline(stages) => last_command(stages.last_mut().expect("it is not empty")),
        Node::List(steps) => last_command(&mut steps.last_mut().expect("it is not empty").1),
        _ => unreachable!("it was made a list"),
    }
}
