//! A cautious reading of text that the grammar rejects.

use crate::tree::{Command, Operator};
use crate::word::Word;

const SEPARATORS: [char; 7] = ['\n', ';', '|', '&', '(', ')', '`'];

/// Takes each stretch of text between two operator characters for a command, even inside quotes.
///
/// This finds too many commands rather than too few, and some of them have no words. A pipe or a
/// bracket is reported as [`Operator::And`].
pub fn split_at_operators(text: &str) -> Vec<(Operator, Command)> {
    let mut commands = Vec::new();
    let mut offset = 0;
    for stretch in text.split(SEPARATORS) {
        let before = &text[..offset];
        offset += stretch.len() + 1;
        let operator = if before.ends_with("||") {
            Operator::Or
        } else if before.is_empty() || before.ends_with([';', '\n']) {
            Operator::Then
        } else {
            Operator::And
        };
        let words = stretch
            .split_whitespace()
            .map(|word| Word {
                text: word.replace(['"', '\''], ""),
                is_dynamic: word.contains('$'),
            })
            .skip_while(is_keyword_or_assignment)
            .collect();
        commands.push((operator, Command { words, ..Command::default() }));
    }
    commands
}

fn is_keyword_or_assignment(word: &Word) -> bool {
    matches!(&*word.text, "then" | "do" | "else" | "if" | "{" | "!") || word.text.contains('=')
}
