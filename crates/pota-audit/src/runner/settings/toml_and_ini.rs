//! Reads the settings of pytest, Cargo and nextest.

use std::ops::Range;

use toml_edit::{Document, Item, Table, Value};

use super::exclusions::Exclusions;
use crate::runner::patterns::picks_by_name;
use crate::runner::syntax::{Entry, LineIndex, SyntaxError, ini_entries};
use crate::test_command::filter_options;

pub(super) fn pytest_ini(text: &str) -> Result<Exclusions, SyntaxError> {
    Ok(pytest(&ini_entries(text)?))
}

pub(super) fn pyproject(text: &str) -> Result<Exclusions, SyntaxError> {
    let index = LineIndex::new(text);
    let mut entries = Vec::new();
    for value in toml_values(text, &index)? {
        // Strings are taken as they are written, a line at a time, since ids are made from them.
        let mut lines: Vec<(usize, String)> = Vec::new();
        for span in value.strings {
            for (number, part) in (index.number_at(span.start)..).zip(text[span].lines()) {
                match lines.last_mut() {
                    Some((last, line)) if *last == number => line.push_str(part),
                    _ => lines.push((number, part.to_owned())),
                }
            }
        }
        entries.push(Entry { section: value.table, key: value.key, lines });
    }
    Ok(pytest(&entries))
}

fn pytest(entries: &[Entry]) -> Exclusions {
    let mut found = Exclusions::new();
    for Entry { key, lines, .. } in entries.iter().filter(|entry| entry.section.contains("pytest"))
    {
        for (number, line) in lines.iter().filter(|(_, line)| !line.trim_start().starts_with('#')) {
            let words: Vec<_> = line
                .split([' ', '\t', ',', '"', '\'', '[', ']'])
                .filter(|word| !word.is_empty())
                .collect();
            let with_key = |word: &&str| format!("{key} {word}");

            let settings: Vec<_> = match key.as_str() {
                "addopts" => filter_options("pytest", &words).into_iter().collect(),
                "norecursedirs" => words.iter().map(with_key).collect(),
                "python_functions"
                    if words.iter().all(|word| word.starts_with("test_") && word.len() > 6) =>
                {
                    words.iter().take(1).map(with_key).collect()
                }
                "testpaths" | "python_files" if words.iter().all(|word| picks_by_name(word)) => {
                    words.iter().take(1).map(with_key).collect()
                }
                _ => Vec::new(),
            };
            found.extend(settings.into_iter().map(|setting| (setting, *number)));
        }
    }
    found
}

pub(super) fn cargo(text: &str) -> Result<Exclusions, SyntaxError> {
    let lines = LineIndex::new(text);
    let mut found = Exclusions::new();
    for value in toml_values(text, &lines)? {
        let Range { start, end } = value.span;
        let setting = match value.key.as_str() {
            "default-filter" => lines.text_at(start),
            _ if matches!(value.table.as_str(), "bench" | "example") => continue,
            "test" | "autotests" | "doctest" if &text[start..end] == "false" => {
                &text[lines.start_at(start)..end]
            }
            _ => continue,
        };
        let header = value.header.map_or("", |offset| lines.text_at(offset));
        found.insert(format!("{} {}", header.trim(), setting.trim()), lines.number_at(start));
    }
    Ok(found)
}

/// A key of a TOML file whose value is not a table.
struct TomlValue {
    /// The dotted name of the table that has the key.
    table: String,
    /// The offset of the `[header]` that it is written under.
    header: Option<usize>,
    key: String,
    span: Range<usize>,
    /// Where the value is, if it is a string, or else the strings in its array.
    strings: Vec<Range<usize>>,
}

/// Lists the values of a TOML file in the order that they are written.
fn toml_values(text: &str, lines: &LineIndex) -> Result<Vec<TomlValue>, SyntaxError> {
    let document = Document::parse(text).map_err(|error| {
        SyntaxError::new(
            error.span().map_or(1, |span| lines.number_at(span.start)),
            error.message(),
        )
    })?;
    let mut values = Vec::new();
    for (key, item) in document.iter() {
        collect_values("", None, key, item, &mut values);
    }
    values.sort_by_key(|value| value.span.start);
    Ok(values)
}

/// The parser limits how deep tables nest, so this recursion is bounded.
fn collect_values(
    table: &str,
    header: Option<usize>,
    key: &str,
    item: &Item,
    values: &mut Vec<TomlValue>,
) {
    let name = if table.is_empty() { key.to_owned() } else { format!("{table}.{key}") };
    let tables: Vec<&Table> = match item {
        Item::None => return,
        Item::Table(inner) => vec![inner],
        Item::ArrayOfTables(array) => array.iter().collect(),
        Item::Value(value) => {
            let strings = match value {
                Value::Array(array) => array.iter().filter_map(string_span).collect(),
                _ => string_span(value).into_iter().collect(),
            };
            let span = value.span().expect("a parsed document keeps the span of each value");
            values.push(TomlValue {
                table: table.to_owned(),
                header,
                key: key.to_owned(),
                span,
                strings,
            });
            return;
        }
    };
    for inner in tables {
        let header = if inner.is_dotted() { header } else { inner.span().map(|span| span.start) };
        for (key, item) in inner {
            collect_values(&name, header, key, item, values);
        }
    }
}

fn string_span(value: &Value) -> Option<Range<usize>> {
    value.span().filter(|_| value.is_str())
}
