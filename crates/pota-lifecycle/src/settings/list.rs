//! Adds and removes members of a comma-separated list between brackets.
//!
//! JSON's objects and arrays are such lists, and so are TOML's inline tables and arrays.

use std::ops::Range;

use super::syntax::splice;

pub(super) struct List<'a> {
    /// This is the text of the whole file. All ranges are byte ranges in it.
    pub(super) text: &'a str,
    /// This is the position of the opening bracket.
    pub(super) start: usize,
    pub(super) members: Vec<Range<usize>>,
}

impl List<'_> {
    /// Returns the line break and indentation before the first member, if that starts a line.
    pub(super) fn indent(&self) -> Option<&str> {
        let before = &self.text[self.start..self.members.first()?.start];
        let mut line_break = before.rfind('\n')?;
        if before[..line_break].ends_with('\r') {
            line_break -= 1;
        }
        let indent = &before[line_break..];
        indent.trim().is_empty().then_some(indent)
    }

    /// Adds `member` at the front, where no trailing comma or comment has to be moved for it.
    pub(super) fn prepend(&self, member: &str) -> String {
        match self.members.first() {
            None => splice(self.text, self.start + 1..self.start + 1, member),
            Some(first) => {
                let separator = self.indent().unwrap_or(" ");
                splice(self.text, first.start..first.start, &format!("{member},{separator}"))
            }
        }
    }

    /// Removes a member along with one comma and the white space around it. Comments stay.
    pub(super) fn remove(&self, index: usize) -> String {
        let text = self.text;
        let Range { start, end } = self.members[index];
        let start_of = |rest: &str| text.len() - rest.len();
        let space_start = text[..start].trim_end().len();
        let after = text[end..].trim_start();
        let is_last = index + 1 == self.members.len();
        let follows_comment = match index {
            0 => space_start != self.start + 1,
            _ => text[self.members[index - 1].end..start].trim() != ",",
        };
        let range = match after.strip_prefix(',') {
            Some(rest) if !is_last => start..start_of(rest.trim_start()),
            // The line break after a comment has to stay.
            Some(rest) if follows_comment => start..start_of(rest),
            None if follows_comment => start..end,
            Some(rest) => space_start..start_of(rest),
            None if index > 0 => self.members[index - 1].end..end,
            // Another program has put the only member on a line of its own.
            None if space_start < start => space_start..start_of(after),
            None => start..end,
        };
        splice(text, range, "")
    }
}
