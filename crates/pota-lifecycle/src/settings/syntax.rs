//! The edits that each settings format has to support, and helpers that the formats share.

use std::ops::Range;

use serde_json::Value;

/// Each edit returns the new text, or `None` if the layout of the text does not allow the edit.
pub(super) trait Syntax {
    /// Parses the text into an object. Blank text gives an empty object.
    fn parse(&self, text: &str) -> Result<Value, String>;
    /// Whether the text spells out this table or list. A TOML header `[a.b]` only implies `a`.
    fn declares(&self, text: &str, keys: &[String]) -> bool;
    /// Adds a key that is absent, along with any missing tables that lead to it.
    fn insert_key(&self, text: &str, keys: &[String], value: &Value) -> Option<String>;
    /// Removes a key and its value.
    fn remove_key(&self, text: &str, keys: &[String]) -> Option<String>;
    /// Puts `item` first in the list at `keys`.
    fn prepend_item(&self, text: &str, keys: &[String], item: &Value) -> Option<String>;
    /// Removes the item at `index` from the list at `keys`.
    fn remove_item(&self, text: &str, keys: &[String], index: usize) -> Option<String>;
    /// Removes the table or list at `keys` if it holds nothing.
    fn remove_if_empty(&self, text: &str, keys: &[String]) -> Option<String>;

    /// Parses a text that pota has edited. The caller abandons an edit that does not parse.
    fn parse_edited(&self, text: &str) -> Option<Value> {
        match self.parse(text) {
            Ok(root) => Some(root),
            Err(problem) => {
                log::debug!(
                    "an edit of a settings file is dropped, as it does not parse: {problem}"
                );
                None
            }
        }
    }
}

pub(super) fn look_up<'a>(root: &'a Value, keys: &[String]) -> Option<&'a Value> {
    keys.iter().try_fold(root, |value, key| value.get(key))
}

/// Returns all but the last key.
pub(super) fn parent_of(keys: &[String]) -> &[String] {
    &keys[..keys.len().saturating_sub(1)]
}

/// Whether `value` is a table or list that holds nothing.
pub(super) fn is_empty_container(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => false,
    }
}

/// Returns the line ending of the text's first line.
pub(super) fn newline(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((line, _)) if line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Returns `text` with the bytes in `range` replaced by `new`.
pub(super) fn splice(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}
