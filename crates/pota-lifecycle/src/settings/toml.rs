//! `toml_edit` only locates. Printing with it would change line endings and regroup dotted keys.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, InlineTable, Item, Key, Table};

use super::list::List;
use super::syntax::{Syntax, is_empty, look_up, newline, splice};

pub(super) struct Toml;

impl Syntax for Toml {
    fn meaning(&self, text: &str) -> Result<Value, String> {
        Document::parse(text).map(|document| meaning(document.as_item())).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("{} on line {}", error.message().trim(), before.matches('\n').count() + 1)
        })
    }

    fn declares(&self, text: &str, keys: &[String]) -> bool {
        let Ok(document) = Document::parse(text) else { return false };
        find(&document, keys).is_some_and(|item| !item.as_table().is_some_and(Table::is_implicit))
    }

    fn insert(&self, text: &str, keys: &[String], value: &Value) -> Option<String> {
        let (document, (name, parent)) = (Document::parse(text).ok()?, keys.split_last()?);
        let (value, end) = (render(value)?, newline(text));
        let (depth, owner) = owner(&document, keys)?;
        let line = format!("{} = {value}", dotted(&keys[depth..]));
        if let Some(table) = owner.as_inline_table() {
            return Some(inline(text, table)?.prepend(&line));
        }
        let table = owner.as_table()?;
        let is_dotted =
            find(&document, parent).and_then(Item::as_table).is_some_and(Table::is_dotted);
        if !is_dotted && (depth < parent.len() || table.is_implicit()) {
            let gap = if text.is_empty() { "" } else { end };
            let (header, name) = (dotted(parent), Key::new(name));
            return Some(format!("{text}{gap}[{header}]{end}{name} = {value}{end}"));
        }
        let last = table.get_values().iter().filter_map(|(_, value)| Some(value.span()?.end)).max();
        let at = lines(text, last.map(|end| end..end).or_else(|| table.span())?).end;
        Some(splice(text, at..at, &format!("{line}{end}")))
    }

    fn cut(&self, text: &str, keys: &[String]) -> Option<String> {
        let document = Document::parse(text).ok()?;
        let span = find(&document, keys)?.as_value()?.span()?;
        match owner(&document, keys)?.1.as_inline_table() {
            Some(table) => {
                let list = inline(text, table)?;
                Some(list.cut(list.ends.binary_search(&span.end).ok()?))
            }
            None => Some(splice(text, lines(text, span), "")),
        }
    }

    fn push(&self, text: &str, keys: &[String], item: &Value) -> Option<String> {
        Some(array(text, keys)?.prepend(&render(item)?))
    }

    fn pull(&self, text: &str, keys: &[String], index: usize) -> Option<String> {
        Some(array(text, keys)?.cut(index))
    }

    fn prune(&self, text: &str, keys: &[String]) -> Option<String> {
        let document = Document::parse(text).ok()?;
        match find(&document, keys)?.as_table() {
            Some(table) => cut_header(text, table).filter(|_| table.get_values().is_empty()),
            None => {
                look_up(&meaning(document.as_item()), keys).filter(|value| is_empty(value))?;
                self.cut(text, keys)
            }
        }
    }
}

/// Takes out the file's last header, if it is that of `keys`, and leaves the lines below it. A line
/// appended to the file lands in that table, though it was meant for the one before.
pub(super) fn dissolve(text: &str, keys: &[String]) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let table = find(&document, keys)?.as_table()?;
    let below = &text[lines(text, table.span()?).end..];
    let is_last = !below.lines().any(|line| line.trim_start().starts_with('['));
    cut_header(text, table).filter(|text| is_last && Document::parse(text.as_str()).is_ok())
}

/// With the blank line that sets it off.
fn cut_header(text: &str, table: &Table) -> Option<String> {
    let start = table.span().filter(|_| !table.is_implicit() && !table.is_dotted())?.start;
    let mut range = lines(text, start..start);
    let before = &text[..range.start];
    let above = before.strip_suffix("\r\n").or_else(|| before.strip_suffix('\n'));
    if let Some(above) = above.filter(|above| above.is_empty() || above.ends_with('\n')) {
        range.start = above.len();
    }
    Some(splice(text, range, ""))
}

fn find<'a>(document: &'a Document<&str>, keys: &[String]) -> Option<&'a Item> {
    keys.iter().try_fold(document.as_item(), |item, key| item.as_table_like()?.get(key))
}

/// The innermost table above `keys` that is not made of dotted keys, and its depth.
fn owner<'a>(document: &'a Document<&str>, keys: &[String]) -> Option<(usize, &'a Item)> {
    let mut above =
        (0..keys.len()).rev().filter_map(|depth| Some((depth, find(document, &keys[..depth])?)));
    above.find(|(_, item)| !item.as_table_like().is_some_and(|table| table.is_dotted()))
}

fn inline<'a>(text: &'a str, table: &InlineTable) -> Option<List<'a>> {
    let mut ends: Vec<_> =
        table.get_values().iter().filter_map(|(_, value)| Some(value.span()?.end)).collect();
    ends.sort_unstable();
    Some(List { text, span: table.span()?, ends })
}

fn array<'a>(text: &'a str, keys: &[String]) -> Option<List<'a>> {
    let document = Document::parse(text).ok()?;
    let array = find(&document, keys)?.as_array()?;
    let ends = array.iter().filter_map(|value| Some(value.span()?.end)).collect();
    Some(List { text, span: array.span()?, ends })
}

/// The whole lines that `span` touches.
fn lines(text: &str, span: Range<usize>) -> Range<usize> {
    let start = text[..span.start].rfind('\n').map_or(0, |feed| feed + 1);
    start..text[span.end..].find('\n').map_or(text.len(), |feed| span.end + feed + 1)
}

fn dotted(keys: &[String]) -> String {
    keys.iter().map(|key| Key::new(key).to_string()).collect::<Vec<_>>().join(".")
}

/// Strings, flags and lists of strings are spelled as in JSON.
fn render(value: &Value) -> Option<String> {
    (!value.is_object()).then(|| value.to_string().replace('\x7f', "\\u007f"))
}

fn meaning(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => value_meaning(value),
        Item::Table(table) => table_meaning(table),
        Item::ArrayOfTables(tables) => tables.iter().map(table_meaning).collect(),
    }
}

fn table_meaning(table: &Table) -> Value {
    table.iter().map(|(key, item)| (key, meaning(item))).collect()
}

fn value_meaning(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Float(number) => (*number.value()).into(),
        toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
        toml_edit::Value::Datetime(time) => time.value().to_string().into(),
        toml_edit::Value::Array(items) => items.iter().map(value_meaning).collect(),
        toml_edit::Value::InlineTable(table) => {
            table.iter().map(|(key, value)| (key, value_meaning(value))).collect()
        }
    }
}
