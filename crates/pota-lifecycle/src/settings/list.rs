//! Members between brackets, separated by commas: JSON's objects and arrays, TOML's inline ones.

use std::ops::Range;

use super::syntax::splice;

pub(super) struct List<'a> {
    pub(super) text: &'a str,
    /// With both brackets.
    pub(super) span: Range<usize>,
    /// Where each member ends, in order.
    pub(super) ends: Vec<usize>,
}

impl List<'_> {
    /// The line break and indentation before the first member, if it has a line of its own.
    pub(super) fn indent(&self) -> Option<&str> {
        let before = &self.text[self.span.start..self.start(0)];
        let feed = before.rfind('\n').filter(|_| !self.ends.is_empty())?;
        Some(&before[feed - usize::from(before[..feed].ends_with('\r'))..])
    }

    /// First, because there no trailing comma or comment has to move.
    pub(super) fn prepend(&self, member: &str) -> String {
        let (at, new) = match self.ends.as_slice() {
            [] => (self.span.start + 1, member.to_owned()),
            _ => (self.start(0), format!("{member},{}", self.indent().unwrap_or(" "))),
        };
        splice(self.text, at..at, &new)
    }

    pub(super) fn cut(&self, index: usize) -> String {
        let (text, start, end) = (self.text, self.start(index), self.ends[index]);
        let (before, after) = (text[..start].trim_end(), text[end..].trim_start());
        let offset = |rest: &str| text.len() - rest.len();
        let is_last = index + 1 == self.ends.len();
        let is_plainly_led = before.len() == self.span.start + 1
            || index > 0 && text[self.ends[index - 1]..start].trim() == ",";
        let range = match after.strip_prefix(',') {
            Some(rest) if !is_last => start..offset(rest.trim_start()),
            Some(rest) if is_plainly_led => before.len()..offset(rest),
            Some(rest) => start..offset(rest),
            None if is_plainly_led && index > 0 => self.ends[index - 1]..end,
            // A sole member that another program has put on a line of its own.
            None if is_plainly_led && before.len() < start => before.len()..offset(after),
            None => start..end,
        };
        splice(text, range, "")
    }

    fn start(&self, index: usize) -> usize {
        let from = index.checked_sub(1).map_or(self.span.start + 1, |index| self.ends[index]);
        let mut rest = &self.text[from..];
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',']);
            match rest.split_once('\n').filter(|_| rest.starts_with('#')) {
                Some((_, next_line)) => rest = next_line,
                None => return self.text.len() - rest.len(),
            }
        }
    }
}
