use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::list::List;
use super::syntax::{Syntax, is_empty, look_up};

pub(super) struct Json;

impl Syntax for Json {
    fn meaning(&self, text: &str) -> Result<Value, String> {
        if text.trim().is_empty() {
            return Ok(json!({}));
        }
        serde_json::from_str(text).map(Value::Object).map_err(|error| error.to_string())
    }

    fn declares(&self, text: &str, keys: &[String]) -> bool {
        find(text, keys).is_some()
    }

    fn insert(&self, text: &str, keys: &[String], value: &Value) -> Option<String> {
        let nest =
            |keys: &[String]| keys.iter().rfold(value.clone(), |inner, key| json!({ key: inner }));
        if text.trim().is_empty() {
            return Some(format!("{:#}\n", nest(keys)));
        }
        let (depth, parent) =
            (0..keys.len()).rev().find_map(|depth| Some((depth, find(text, &keys[..depth])?)))?;
        let list = list(text, parent).filter(|_| parent.starts_with('{'))?;
        let value = render(&nest(&keys[depth + 1..]), list.indent(), depth + 1);
        Some(list.prepend(&format!("{}: {value}", json!(keys[depth]))))
    }

    fn cut(&self, text: &str, keys: &[String]) -> Option<String> {
        let list = list(text, find(text, keys.split_last()?.1)?)?;
        let end = span(text, find(text, keys)?).end;
        Some(list.cut(list.ends.binary_search(&end).ok()?))
    }

    fn push(&self, text: &str, keys: &[String], item: &Value) -> Option<String> {
        let array = find(text, keys).filter(|value| value.starts_with('['))?;
        Some(list(text, array)?.prepend(&item.to_string()))
    }

    fn pull(&self, text: &str, keys: &[String], index: usize) -> Option<String> {
        Some(list(text, find(text, keys)?)?.cut(index))
    }

    fn prune(&self, text: &str, keys: &[String]) -> Option<String> {
        look_up(&self.meaning(text).ok()?, keys).filter(|value| is_empty(value))?;
        self.cut(text, keys)
    }
}

/// The meaning of `text` in the layout of `model`. A host prints its settings anew when it changes
/// them, and this takes that back. Empty objects are as the model has them.
pub(super) fn restyle(text: &str, model: &str) -> Option<String> {
    let (wanted, found) = (Json.meaning(text).ok()?, Json.meaning(model).ok()?);
    reconcile(model.to_owned(), &mut Vec::new(), &found, &wanted)
}

fn reconcile(
    mut text: String,
    keys: &mut Vec<String>,
    found: &Value,
    wanted: &Value,
) -> Option<String> {
    let (nothing, found, wanted) = (json!({}), found.as_object()?, wanted.as_object()?);
    for key in found.keys().chain(wanted.keys().filter(|key| !found.contains_key(*key))) {
        keys.push(key.clone());
        text = match (found.get(key), wanted.get(key)) {
            (old, new) if old == new => text,
            (Some(old @ Value::Object(_)), Some(new @ Value::Object(_))) => {
                reconcile(text, keys, old, new)?
            }
            (Some(same), None) | (None, Some(same)) if *same == nothing => text,
            (None, Some(new)) => Json.insert(&text, keys, new)?,
            (_, None) => Json.cut(&text, keys)?,
            (Some(_), Some(new)) => {
                super::syntax::splice(&text, span(&text, find(&text, keys)?), &new.to_string())
            }
        };
        keys.pop();
    }
    Some(text)
}

/// The part of `text` that is the value at `keys`.
fn find<'a>(text: &'a str, keys: &[String]) -> Option<&'a str> {
    let root: &RawValue = serde_json::from_str(text).ok()?;
    keys.iter().try_fold(root.get(), |object, key| Some(members(object)?.remove(key)?.get()))
}

fn members(object: &str) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(object).ok()
}

fn list<'a>(text: &'a str, container: &str) -> Option<List<'a>> {
    let values = members(container).map(|members| members.into_values().collect());
    let values: Vec<&RawValue> = values.or_else(|| serde_json::from_str(container).ok())?;
    let mut ends: Vec<_> = values.iter().map(|value| span(text, value.get()).end).collect();
    ends.sort_unstable();
    Some(List { text, span: span(text, container), ends })
}

/// Where `part`, a slice of `text`, lies in it.
fn span(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Over several lines if its neighbours, which are `depth` levels in, have lines of their own.
fn render(value: &Value, indent: Option<&str>, depth: usize) -> String {
    let Some(indent) = indent else { return value.to_string() };
    let margin = indent.trim_start_matches(['\r', '\n']).as_bytes();
    let (mut bytes, formatter) =
        (Vec::new(), PrettyFormatter::with_indent(&margin[..margin.len() / depth]));
    value
        .serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))
        .expect("every key is a string");
    String::from_utf8_lossy(&bytes).replace('\n', indent)
}
