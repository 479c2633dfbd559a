//! What the source had before a change, and what neither it nor the tests have afterwards.

use std::collections::HashSet;

use super::file::FileChange;
use crate::lexer::{Token, TokenKind};
use crate::suite::{Role, Suite};

/// How many of the removed messages each string of a test is looked for in.
const MAX_MESSAGES: usize = 50;
const MIN_FRAGMENT_LENGTH: usize = 6;

pub(super) struct Removed<'a> {
    /// Definitions, long names and messages. A test that has one of these is about it.
    rare: HashSet<&'a str>,
    /// Every other word. A test may have one of these by chance.
    plain: HashSet<&'a str>,
    messages: Vec<&'a str>,
}

impl<'a> Removed<'a> {
    pub(super) fn of(files: &[FileChange<'a>], new_suites: &[Suite]) -> Self {
        let left: HashSet<_> = files.iter().flat_map(|file| &file.new_words).collect();
        let is_gone = |word: &&'a str| !left.contains(word);
        let mut definitions: HashSet<_> =
            files.iter().flat_map(|file| &file.removed_definitions).copied().collect();
        let mut rare: HashSet<_> =
            files.iter().flat_map(|file| &file.lost_rare_words).copied().filter(is_gone).collect();
        // Where a file gained about as much as it lost, a word was more likely changed than removed.
        let shrunk = files.iter().filter(|file| file.has_shrunk());
        let mut plain: HashSet<_> =
            shrunk.flat_map(|file| &file.lost_words).copied().filter(is_gone).collect();
        for name in files.iter().flat_map(|file| file.new_definitions.iter().chain(&file.renamed)) {
            for set in [&mut definitions, &mut rare, &mut plain] {
                set.remove(name);
            }
        }
        // What the remaining tests still use must be somewhere, perhaps in a file that did not change.
        for suite in new_suites {
            let units = suite.units.iter().filter(|unit| unit.role != Role::Group);
            for at in units.flat_map(|unit| unit.body.clone()) {
                let Some(token) = suite.source.tokens.get(at) else { continue };
                rare.remove(token.text);
                plain.remove(token.text);
                // A variable or a string may have the name of a function without using it.
                if suite.source.text(at + 1) == "("
                    || suite.source.text(at).starts_with(char::is_uppercase)
                {
                    definitions.remove(token.text);
                }
            }
        }
        let mut messages: Vec<_> =
            plain.iter().copied().filter(|word| word.contains(' ')).collect();
        messages.sort_unstable();
        messages.truncate(MAX_MESSAGES);
        rare.extend(definitions);
        Self { rare, plain, messages }
    }

    /// Returns the removed thing that this token of a test names, or the message that it is a part of.
    pub(super) fn named_by(&self, token: &Token) -> Option<&'a str> {
        if let Some(word) = self.rare.get(token.text) {
            return Some(word);
        }
        let is_fragment =
            token.kind == TokenKind::Literal && token.text.len() >= MIN_FRAGMENT_LENGTH;
        self.messages.iter().copied().find(|message| is_fragment && message.contains(token.text))
    }

    /// Returns a removed word that a test uses and is also named after, as `test_gold` is after `GOLD`.
    pub(super) fn in_title(&self, title: &str, used: &[&str]) -> Option<&'a str> {
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let title = letters(title);
        let mut removed = used.iter().filter_map(|word| self.plain.get(*word).copied());
        removed.find(|word| letters(word).len() >= 3 && title.contains(&letters(word)))
    }
}
