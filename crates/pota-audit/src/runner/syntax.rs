//! What the readers of structured files share: line numbers, and files that do not parse.
//!
//! A file that does not parse may hold any setting, so it is never read as an empty one. If the
//! change is what made it unreadable, the finding blocks. If it was unreadable before, no edit could
//! satisfy the audit, so the finding is only a note.

use configparser::ini::Ini;
use pota_text::quoted;

use crate::change::Change;
use crate::finding::{Finding, Rule};

#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub(crate) struct SyntaxError {
    line: usize,
    reason: String,
}

impl SyntaxError {
    pub(crate) fn new(line: usize, reason: impl ToString) -> Self {
        Self { line, reason: reason.to_string() }
    }

    /// The blocking finding for an error in the new text of a file.
    pub(super) fn in_new_text(&self, change: &Change) -> Finding {
        let message = format!(
            "pota cannot parse this file, so it cannot tell whether tests are left out: {}",
            quoted(&self.reason, 120)
        );
        // A waiver covers this text only, because the next edit may hide something else.
        let text = pota_text::without_bom(change.after.as_deref().unwrap_or_default());
        let code = text.lines().collect::<Vec<_>>().join("\n");
        Rule::RunnerNarrowed.at(&change.path, self.line, message, &code)
    }

    /// The note for an error in the old text of a file.
    pub(super) fn in_old_text(&self, change: &Change) -> Finding {
        let message = format!(
            "pota cannot parse the earlier version of this file, so it cannot tell whether tests \
             are now left out: {}",
            quoted(&self.reason, 120)
        );
        let finding = Rule::RunnerNarrowed.at(&change.path, self.line, message, "\0unparsed");
        Finding { blocking: false, ..finding }
    }
}

/// Finds the line that a byte offset is in.
pub(crate) struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
        Self { text, starts }
    }

    /// Lines are counted from 1.
    pub(crate) fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    pub(super) fn start_at(&self, offset: usize) -> usize {
        self.starts[self.number_at(offset) - 1]
    }

    pub(super) fn text_at(&self, offset: usize) -> &'a str {
        self.text[self.start_at(offset)..].lines().next().unwrap_or_default()
    }
}

/// One key of an INI or TOML file.
pub(crate) struct Entry {
    pub(crate) section: String,
    pub(crate) key: String,
    /// Each line of the value, with its number in the file.
    pub(crate) lines: Vec<(usize, String)>,
}

/// Reads an INI file as Python's tools do, where an indented line continues a value.
pub(crate) fn ini_entries(text: &str) -> Result<Vec<Entry>, SyntaxError> {
    let mut parser = Ini::new_cs();
    parser.set_multiline(true);
    parser.set_inline_comment_symbols(Some(&[]));
    let sections = parser.read(text.to_owned()).map_err(|reason| SyntaxError::new(1, reason))?;

    // The parser gives no positions, so each section, key and line is looked up in the text in turn.
    let source: Vec<_> = text.lines().map(str::trim).collect();
    let find = |from: usize, is_wanted: &dyn Fn(&str) -> bool| {
        let mut rest = source.iter().skip(from);
        let distance = rest.position(|line| !line.starts_with(['#', ';']) && is_wanted(line));
        from + distance.unwrap_or(0)
    };
    let mut entries = Vec::new();
    for (section, keys) in sections {
        let header = format!("[{section}]");
        let section_start = find(0, &|line| line.starts_with(&header));
        for (key, value) in keys {
            let is_key = |line: &str| line.split(['=', ':']).next().map(str::trim) == Some(&key);
            let mut next = find(section_start, &is_key);
            let mut lines = Vec::new();
            for part in value.as_deref().unwrap_or_default().lines() {
                let index = find(next, &|line| line.ends_with(part));
                lines.push((index + 1, part.to_owned()));
                next = index + 1;
            }
            entries.push(Entry { section: section.clone(), key, lines });
        }
    }
    entries.sort_by_key(|entry| entry.lines.first().map(|(number, _)| *number));
    Ok(entries)
}
