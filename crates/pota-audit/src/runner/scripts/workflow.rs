//! The test commands in a YAML workflow, and the keys around them that hide a failure.

use saphyr_parser::{Event, Parser, ScalarStyle, Span};

use super::test_run::{TestRun, join_continued};
use crate::runner::syntax::SyntaxError;

const COMMAND_KEYS: [&str; 3] = ["run", "script", "command"];
/// Each of these switches its step or job off, or lets it fail unnoticed.
const DISABLING: [(&str, &str); 4] = [
    ("continue-on-error", "true"),
    ("allow_failure", "true"),
    ("if", "false"),
    ("if", "${{ false }}"),
];

pub(super) fn test_runs(text: &str) -> Result<Vec<TestRun>, SyntaxError> {
    let text = indent_closing_brackets(text);
    let mut reader = Reader { lines: text.lines().collect(), open: Vec::new(), runs: Vec::new() };
    for event in Parser::new_from_str(&text) {
        let (event, span) =
            event.map_err(|error| SyntaxError::new(error.marker().line(), error.info()))?;
        match event {
            Event::MappingStart(..) => reader.start(Position::Key),
            Event::SequenceStart(..) => {
                let has_commands = reader.is_command_value();
                reader.start(Position::Item { has_commands });
            }
            Event::MappingEnd | Event::SequenceEnd => reader.end(),
            Event::Scalar(value, style, ..) => reader.scalar(&value, style, span),
            // What an alias refers to was read where its anchor stands.
            Event::Alias(_) => reader.advance(""),
            _ => {}
        }
    }
    Ok(reader.runs)
}

/// CI systems accept a closing bracket directly below the key of its list, but the YAML standard and
/// the parser want it indented further.
fn indent_closing_brackets(text: &str) -> String {
    let mut indented = String::new();
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with([']', '}']) {
            indented.push(' ');
        }
        indented.push_str(line);
    }
    indented
}

/// What the next node of a mapping or sequence is.
enum Position {
    Key,
    Value { key: String },
    Item { has_commands: bool },
}

/// A mapping or sequence whose end has not been read yet.
struct Collection {
    position: Position,
    /// The test runs from this index on are inside it.
    first_run: usize,
    /// Its keys from [`DISABLING`], which apply to every test run inside it.
    limits: Vec<String>,
}

struct Reader<'a> {
    lines: Vec<&'a str>,
    open: Vec<Collection>,
    runs: Vec<TestRun>,
}

impl Reader<'_> {
    fn start(&mut self, position: Position) {
        self.open.push(Collection { position, first_run: self.runs.len(), limits: Vec::new() });
    }

    fn end(&mut self) {
        let Some(collection) = self.open.pop() else { return };
        for run in &mut self.runs[collection.first_run..] {
            run.invocation.limits.extend(collection.limits.iter().cloned());
        }
        self.advance("");
    }

    /// Moves past a node whose text is `text`.
    fn advance(&mut self, text: &str) {
        let Some(collection) = self.open.last_mut() else { return };
        match collection.position {
            Position::Key => collection.position = Position::Value { key: text.to_owned() },
            Position::Value { .. } => collection.position = Position::Key,
            Position::Item { .. } => {}
        }
    }

    fn is_command_value(&self) -> bool {
        let position = self.open.last().map(|collection| &collection.position);
        matches!(position, Some(Position::Value { key }) if COMMAND_KEYS.contains(&key.as_str()))
    }

    fn scalar(&mut self, value: &str, style: ScalarStyle, span: Span) {
        let number = span.start.line();
        let source_line = self.lines.get(number - 1).copied().unwrap_or_default();
        let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
        let is_command_value = self.is_command_value();
        let Some(collection) = self.open.last_mut() else { return };
        // CI systems and their actions take commands under many keys. So any block of text, and any
        // item of a list that is written with dashes, may be a command too.
        let may_be_command = match &collection.position {
            Position::Key => false,
            Position::Value { key } => {
                if DISABLING.contains(&(key, value)) {
                    // A finding's id is made from the setting as it is written, with its comment.
                    collection.limits.push(source_line.trim_matches([' ', '-']).to_owned());
                }
                is_command_value || is_block
            }
            Position::Item { has_commands } => {
                let is_in_brackets = source_line.chars().take(span.start.col()).any(|c| c == '[');
                *has_commands
                    || !is_in_brackets && source_line.trim_start().starts_with('-')
                    || is_block
            }
        };
        if may_be_command {
            // The span of a block starts at its `|` or `>`, on the line above its text.
            let first_line = if is_block { number + 1 } else { number };
            for (number, command) in join_continued((first_line..).zip(value.lines())) {
                self.runs.extend(TestRun::find_all("", number, &command));
            }
        }
        self.advance(value);
    }
}
