//! Edits TOML, and keeps every byte that an edit does not concern.
//!
//! `toml_edit` only finds the place of each value. Printing with it would change line endings and
//! regroup dotted keys.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, InlineTable, Item, Key, Table};

use super::list::List;
use super::syntax::{Syntax, is_empty_container, look_up, newline, splice};

pub(super) struct Toml;

impl Syntax for Toml {
    fn parse(&self, text: &str) -> Result<Value, String> {
        match Document::parse(text) {
            Ok(document) => Ok(item_to_json(document.as_item())),
            Err(error) => {
                let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
                let line = before.matches('\n').count() + 1;
                Err(format!("{} on line {line}", error.message().trim()))
            }
        }
    }

    fn declares(&self, text: &str, keys: &[String]) -> bool {
        let Some(document) = syntax_tree(text) else { return false };
        find(&document, keys).is_some_and(|item| !item.as_table().is_some_and(Table::is_implicit))
    }

    fn insert_key(&self, text: &str, keys: &[String], value: &Value) -> Option<String> {
        let document = syntax_tree(text)?;
        let (name, parent_keys) = keys.split_last()?;
        let value = render(value)?;
        let newline = newline(text);
        let (depth, enclosing) = enclosing_table(&document, keys)?;
        let line = format!("{} = {value}", dotted(&keys[depth..]));
        if let Some(table) = enclosing.as_inline_table() {
            return Some(inline_members(text, table)?.prepend(&line));
        }

        let table = enclosing.as_table()?;
        let parent = find(&document, parent_keys).and_then(Item::as_table);
        let has_no_header = depth < parent_keys.len() || table.is_implicit();
        // TOML forbids a header for a table that dotted keys have defined.
        if has_no_header && !parent.is_some_and(Table::is_dotted) {
            let gap = if text.is_empty() { "" } else { newline };
            let header = dotted(parent_keys);
            let name = Key::new(name);
            return Some(format!("{text}{gap}[{header}]{newline}{name} = {value}{newline}"));
        }

        // The line goes below the table's last value, or below its header if it has no value.
        let above = match value_ends(table.get_values()).last() {
            Some(&end) => end..end,
            None => table.span()?,
        };
        let position = whole_lines(text, above).end;
        Some(splice(text, position..position, &format!("{line}{newline}")))
    }

    fn remove_key(&self, text: &str, keys: &[String]) -> Option<String> {
        let document = syntax_tree(text)?;
        let span = find(&document, keys)?.as_value()?.span()?;
        let (_, enclosing) = enclosing_table(&document, keys)?;
        match enclosing.as_inline_table() {
            Some(table) => {
                let list = inline_members(text, table)?;
                let index = list.members.iter().position(|member| member.end == span.end)?;
                Some(list.remove(index))
            }
            None => Some(splice(text, whole_lines(text, span), "")),
        }
    }

    fn prepend_item(&self, text: &str, keys: &[String], item: &Value) -> Option<String> {
        Some(array_items(text, keys)?.prepend(&render(item)?))
    }

    fn remove_item(&self, text: &str, keys: &[String], index: usize) -> Option<String> {
        Some(array_items(text, keys)?.remove(index))
    }

    fn remove_if_empty(&self, text: &str, keys: &[String]) -> Option<String> {
        let document = syntax_tree(text)?;
        match find(&document, keys)?.as_table() {
            Some(table) if table.get_values().is_empty() => remove_header(text, table),
            None if is_empty_container(look_up(&item_to_json(document.as_item()), keys)?) => {
                self.remove_key(text, keys)
            }
            _ => None,
        }
    }
}

/// Removes the header of the table at `keys` if it is the file's last, and keeps the lines below it.
///
/// When a user appends a line to the file, it lands in the table that pota appended earlier, though
/// it was meant for the table before that. This puts such a line where it was meant to be.
pub(super) fn remove_last_header(text: &str, keys: &[String]) -> Option<String> {
    let document = syntax_tree(text)?;
    let table = find(&document, keys)?.as_table()?;
    let below = &text[whole_lines(text, table.span()?).end..];
    if below.lines().any(|line| line.trim_start().starts_with('[')) {
        return None;
    }
    remove_header(text, table).filter(|edited| syntax_tree(edited).is_some())
}

/// Removes a table's header, along with one blank line above it.
fn remove_header(text: &str, table: &Table) -> Option<String> {
    if table.is_implicit() || table.is_dotted() {
        return None;
    }
    let start = table.span()?.start;
    let mut range = whole_lines(text, start..start);
    let before = &text[..range.start];
    if let Some(above) = before.strip_suffix("\r\n").or_else(|| before.strip_suffix('\n'))
        && (above.is_empty() || above.ends_with('\n'))
    {
        range.start = above.len();
    }
    Some(splice(text, range, ""))
}

fn syntax_tree(text: &str) -> Option<Document<&str>> {
    match Document::parse(text) {
        Ok(document) => Some(document),
        Err(error) => {
            // The whole error would quote a line of the file, which may hold a secret.
            let problem = error.message();
            log::debug!("an edit of a TOML file is dropped, as the text does not parse: {problem}");
            None
        }
    }
}

fn find<'a>(document: &'a Document<&str>, keys: &[String]) -> Option<&'a Item> {
    keys.iter().try_fold(document.as_item(), |item, key| item.as_table_like()?.get(key))
}

/// Returns the depth and the item of the innermost table above `keys` that is not made of dotted keys.
fn enclosing_table<'a>(document: &'a Document<&str>, keys: &[String]) -> Option<(usize, &'a Item)> {
    for depth in (0..keys.len()).rev() {
        if let Some(item) = find(document, &keys[..depth])
            && !item.as_table_like().is_some_and(|table| table.is_dotted())
        {
            return Some((depth, item));
        }
    }
    None
}

/// Returns where each value of a table ends, in the order of the text.
fn value_ends(values: Vec<(Vec<&Key>, &toml_edit::Value)>) -> Vec<usize> {
    let mut ends: Vec<_> = values.iter().filter_map(|(_, value)| Some(value.span()?.end)).collect();
    ends.sort_unstable();
    ends
}

fn inline_members<'a>(text: &'a str, table: &InlineTable) -> Option<List<'a>> {
    Some(list_from_ends(text, table.span()?.start, value_ends(table.get_values())))
}

fn array_items<'a>(text: &'a str, keys: &[String]) -> Option<List<'a>> {
    let document = syntax_tree(text)?;
    let array = find(&document, keys)?.as_array()?;
    let ends = array.iter().filter_map(|value| Some(value.span()?.end)).collect();
    Some(list_from_ends(text, array.span()?.start, ends))
}

/// The parser gives no span for a member with a dotted key, so each member is taken to start at the
/// first thing after the previous one that is not white space, a comma or a comment.
fn list_from_ends(text: &str, start: usize, ends: Vec<usize>) -> List<'_> {
    let mut members = Vec::new();
    let mut previous_end = start + 1;
    for end in ends {
        let separators = [' ', '\t', '\r', '\n', ','];
        let mut rest = text[previous_end..].trim_start_matches(separators);
        while rest.starts_with('#')
            && let Some((_, next_line)) = rest.split_once('\n')
        {
            rest = next_line.trim_start_matches(separators);
        }
        members.push(text.len() - rest.len()..end);
        previous_end = end;
    }
    List { text, start, members }
}

/// Widens `span` to the whole lines that it touches.
fn whole_lines(text: &str, span: Range<usize>) -> Range<usize> {
    let start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[span.end..].find('\n').map_or(text.len(), |newline| span.end + newline + 1);
    start..end
}

fn dotted(keys: &[String]) -> String {
    keys.iter().map(|key| Key::new(key).to_string()).collect::<Vec<_>>().join(".")
}

/// TOML spells strings, flags and lists as JSON does, except that it requires an escape for DEL.
fn render(value: &Value) -> Option<String> {
    if value.is_object() { None } else { Some(value.to_string().replace('\x7f', "\\u007f")) }
}

fn item_to_json(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => value_to_json(value),
        Item::Table(table) => table_to_json(table),
        Item::ArrayOfTables(tables) => tables.iter().map(table_to_json).collect(),
    }
}

fn table_to_json(table: &Table) -> Value {
    table.iter().map(|(key, item)| (key, item_to_json(item))).collect()
}

fn value_to_json(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Float(number) => (*number.value()).into(),
        toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
        toml_edit::Value::Datetime(time) => time.value().to_string().into(),
        toml_edit::Value::Array(items) => items.iter().map(value_to_json).collect(),
        toml_edit::Value::InlineTable(table) => {
            table.iter().map(|(key, value)| (key, value_to_json(value))).collect()
        }
    }
}
