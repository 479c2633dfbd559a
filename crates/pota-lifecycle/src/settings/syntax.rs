//! What a format has to be able to do. An edit gives `None` if the text has no place for it.

use serde_json::Value;

use super::{Format, json, toml};

pub(super) trait Syntax {
    /// An object. Blank text is an empty one.
    fn meaning(&self, text: &str) -> Result<Value, String>;
    /// Whether the text spells out this table or list, and does not merely imply it.
    fn declares(&self, text: &str, keys: &[String]) -> bool;
    /// Adds a key that is absent, and the tables that lead to it.
    fn insert(&self, text: &str, keys: &[String], value: &Value) -> Option<String>;
    /// Takes out a key and its value.
    fn cut(&self, text: &str, keys: &[String]) -> Option<String>;
    /// Puts `item` first in a list.
    fn push(&self, text: &str, keys: &[String], item: &Value) -> Option<String>;
    fn pull(&self, text: &str, keys: &[String], index: usize) -> Option<String>;
    /// Takes out a table or list that holds nothing.
    fn prune(&self, text: &str, keys: &[String]) -> Option<String>;
}

impl Format {
    pub(super) fn syntax(self) -> &'static dyn Syntax {
        match self {
            Self::Toml => &toml::Toml,
            Self::Json => &json::Json,
        }
    }
}

pub(super) fn look_up<'a>(root: &'a Value, keys: &[String]) -> Option<&'a Value> {
    keys.iter().try_fold(root, |value, key| value.get(key))
}

pub(super) fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty())
}

/// The line ending that the text began with.
pub(super) fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

pub(super) fn splice(text: &str, range: std::ops::Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}
