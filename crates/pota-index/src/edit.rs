//! Adds lines to the text of an index and removes them. Each edit returns the new text.

use std::ops::Range;

use crate::document::{BOM, Document, first_line, whole_lines};

/// The end of a list at which new lines are added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListEnd {
    Top,
    Bottom,
}

impl Document<'_> {
    /// Returns the line ending that most lines of the text have.
    pub(crate) fn newline(&self) -> &'static str {
        let line_feeds = self.text.matches('\n').count();
        if line_feeds == 0 && self.text.contains('\r') {
            "\r"
        } else if 2 * self.text.matches("\r\n").count() > line_feeds {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// Replaces each range with its text. The ranges must be in order and must not overlap.
    pub(crate) fn replace_ranges(
        &self,
        replacements: impl IntoIterator<Item = (Range<usize>, String)>,
    ) -> String {
        let mut text = String::with_capacity(self.text.len());
        let mut copied_to = 0;
        for (range, new) in replacements {
            text.push_str(&self.text[copied_to..range.start]);
            text.push_str(&new);
            copied_to = range.end;
        }
        text + &self.text[copied_to..]
    }

    /// Removes ranges of whole lines, which must be in order.
    pub(crate) fn remove_lines(&self, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
        let mut text = String::with_capacity(self.text.len());
        let mut copied_to = 0;
        for range in ranges {
            text.push_str(&self.text[copied_to..range.start]);
            copied_to = range.end;
            let next_line = first_line(&self.text[range.end..]).trim();
            if next_line.is_empty() {
                // Markdown linters refuse two blank lines in a row, and one at the end of a file.
                remove_last_line_if_blank(&mut text);
            } else if next_line.len() > 1 && next_line.chars().all(|c| c == '-') {
                // A row of dashes directly below text would turn that text into a heading.
                remove_last_line_if_blank(&mut text);
                text.push_str(self.newline());
            }
        }
        text + &self.text[copied_to..]
    }

    /// Adds `lines` to the list in the section `title`, and adds that section if it is missing.
    pub(crate) fn add_to_section(&self, title: &str, end: ListEnd, lines: &[String]) -> String {
        if lines.is_empty() {
            return self.text.to_owned();
        }
        if let Some(section) = self.find_section(title) {
            return self.add_to_list(Some(section), end, lines);
        }
        let mut block = vec![format!("## {title}"), String::new()];
        block.extend_from_slice(lines);
        self.append_block(0..self.text.len(), &block)
    }

    /// Adds `lines` to the list in a section. `None` selects the text before the first section.
    pub(crate) fn add_to_list(
        &self,
        section: Option<usize>,
        end: ListEnd,
        lines: &[String],
    ) -> String {
        let neighbour = match end {
            ListEnd::Top => self.top_level_items(section).next(),
            ListEnd::Bottom => self.top_level_items(section).last(),
        };
        let Some(neighbour) = neighbour else {
            let span = match section {
                Some(section) => self.sections[section].start..self.sections[section].body.end,
                None => 0..self.sections.first().map_or(self.text.len(), |first| first.start),
            };
            return self.append_block(span, lines);
        };
        // A new line that is indented less would turn the item below it into its child.
        let indent = indentation(neighbour.line);
        let indented: Vec<_> = lines
            .iter()
            .map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") })
            .collect();
        match end {
            ListEnd::Top => self.insert_lines(neighbour.block.start, &indented),
            ListEnd::Bottom => self.insert_lines(neighbour.block.end, &indented),
        }
    }

    /// Adds `lines` after the last line in `span` that is not blank, with a blank line on each side.
    pub(crate) fn append_block(&self, span: Range<usize>, lines: &[String]) -> String {
        let is_blank = self.text[span.clone()].trim_start_matches(BOM).trim().is_empty();
        let position = if is_blank { span.end } else { whole_lines(self.text, span).end };
        let mut block = Vec::new();
        if !is_blank {
            block.push(String::new());
        }
        block.extend_from_slice(lines);
        if !first_line(&self.text[position..]).trim().is_empty() {
            block.push(String::new());
        }
        self.insert_lines(position, &block)
    }

    fn insert_lines(&self, position: usize, lines: &[String]) -> String {
        let newline = self.newline();
        let before = self.text[..position].trim_start_matches(BOM);
        let mut inserted = String::new();
        if !before.is_empty() && !before.ends_with(['\r', '\n']) {
            inserted.push_str(newline);
        }
        for line in lines {
            inserted.push_str(line);
            inserted.push_str(newline);
        }
        self.replace_ranges([(position..position, inserted)])
    }

    /// Returns the lines in `range`, without their endings and without the first line's indentation.
    pub(crate) fn lines_in(&self, range: Range<usize>) -> Vec<String> {
        let text = self.text[range].replace("\r\n", "\n").replace('\r', "\n");
        let indent = indentation(&text);
        text.lines().map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned()).collect()
    }
}

fn remove_last_line_if_blank(text: &mut String) {
    let without_ending = text.strip_suffix("\r\n").or(text.strip_suffix(['\r', '\n']));
    if let Some(rest) = without_ending
        && rest.ends_with(['\r', '\n'])
    {
        text.truncate(rest.len());
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(' ').len()]
}
