//! Takes a file's text from one claim to another. `None` stands for no file.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::claim::{Was, by_hand};
use super::syntax::{is_empty, look_up, newline};
use super::{Claim, Entry, Format, Keys, Setting, Text, json, toml};
use crate::Error;

/// `before` is the file as the transaction found it. A host may have made it into `now`.
pub(crate) fn revise(
    before: &Text,
    now: &Text,
    from: &Claim,
    to: &Claim,
) -> Result<Option<String>, Error> {
    let restyled = in_style_of(before, now, to.format)?;
    transition(&restyled, from, to)
}

/// The inverse of [`revise`], whether or not that was done. It keeps what others changed since.
pub(crate) fn revert(
    before: &Text,
    now: &Text,
    from: &Claim,
    to: &Claim,
) -> Result<Option<String>, Error> {
    if now.text == before.text || now.text == transition(before, from, to)? {
        return Ok(before.text.clone());
    }
    let reverted = Text { path: now.path.clone(), text: transition(now, to, from)?, access: None };
    Ok(in_style_of(before, &reverted, to.format)?.text)
}

fn in_style_of(model: &Text, file: &Text, format: Format) -> Result<Text, Error> {
    file.meaning(format)?;
    let is_fit = format == Format::Json && file.text.is_some() && !model.body().trim().is_empty();
    let restyled = is_fit.then(|| json::restyle(file.body(), model.body())).flatten();
    let restyled = restyled.filter(|text| {
        rest(format, text, &[], &[])
            .is_some_and(|meaning| Some(meaning) == rest(format, file.body(), &[], &[]))
    });
    let text = restyled.map(|body| model.with_body(&body)).or_else(|| file.text.clone());
    Ok(Text { path: file.path.clone(), text, access: None })
}

fn transition(file: &Text, from: &Claim, to: &Claim) -> Result<Option<String>, Error> {
    let (format, meaning) = (to.format, file.meaning(to.format)?);
    let swept = from.host_keys.iter().filter(|pattern| !to.host_keys.contains(pattern));
    let swept: Vec<_> = swept.flat_map(|pattern| matching(&meaning, pattern)).collect();
    let mut start = file.body().to_owned();
    if format == Format::Toml && !start.is_empty() && !start.ends_with('\n') {
        start += newline(&start);
    }
    let entries: Vec<_> = from.entries.iter().chain(&to.entries).collect();
    let is_sound = |text: &String| {
        let holds = |meaning: Value| to.entries.iter().all(|entry| entry.holds(&meaning));
        format.syntax().meaning(text).is_ok_and(holds)
            && rest(format, text, &entries, &swept) == rest(format, &start, &entries, &swept)
    };
    let edited = splice_all(start.clone(), from, to, &swept).filter(is_sound);
    let mut text =
        edited.ok_or_else(|| by_hand(&file.path, "its layout leaves no safe place", from, to))?;
    if to.was == Was::Unclaimed {
        let own = from.entries.iter().filter(|entry| !matches!(entry.setting, Setting::Item(_)));
        let own = own.map(Entry::container).filter(|keys| from.created.contains(*keys));
        for keys in own.chain(swept.iter().map(|keys| &keys[..keys.len() - 1])) {
            text = (format == Format::Toml)
                .then(|| toml::dissolve(&text, keys))
                .flatten()
                .unwrap_or(text);
        }
        let is_void = || rest(format, &text, &[], &[]).is_some_and(|meaning| is_empty(&meaning));
        let unterminated = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text);
        match &from.was {
            Was::Absent if text.trim().is_empty() || format == Format::Json && is_void() => {
                return Ok(None);
            }
            Was::Blank(blank) if is_void() => return Ok(Some(file.with_body(blank))),
            was if *was == Was::unterminated(unterminated) => {
                return Ok(Some(file.with_body(unterminated)));
            }
            _ => {}
        }
    }
    Ok(if text == start { file.text.clone() } else { Some(file.with_body(&text)) })
}

fn splice_all(mut text: String, from: &Claim, to: &Claim, swept: &[Keys]) -> Option<String> {
    let (format, syntax) = (to.format, to.format.syntax());
    for keys in swept {
        text = syntax.cut(&text, keys)?;
    }
    for entry in from.entries.iter().rev().filter(|entry| !to.entries.contains(entry)) {
        text = remove(format, &text, entry)?;
    }
    let emptied = swept.iter().map(|keys| &keys[..keys.len() - 1]);
    let emptied: BTreeSet<_> =
        from.created.difference(&to.created).map(Vec::as_slice).chain(emptied).collect();
    for keys in emptied.into_iter().rev() {
        text = syntax.prune(&text, keys).unwrap_or(text);
    }
    to.entries.iter().try_fold(text, |text, entry| add(format, &text, entry))
}

pub(super) fn add(format: Format, text: &str, entry: &Entry) -> Option<String> {
    let (syntax, keys) = (format.syntax(), &entry.keys);
    let meaning = syntax.meaning(text).ok()?;
    let is_taken = look_up(&meaning, keys).is_some();
    let value = match &entry.setting {
        _ if entry.holds(&meaning) => return Some(text.to_owned()),
        Setting::Item(item) if is_taken => return syntax.push(text, keys, &json!(item)),
        Setting::Item(item) => json!([item]),
        Setting::Text(value) => json!(value),
        Setting::Switch(value) => json!(value),
    };
    syntax.insert(&if is_taken { syntax.cut(text, keys)? } else { text.to_owned() }, keys, &value)
}

fn remove(format: Format, text: &str, entry: &Entry) -> Option<String> {
    let (syntax, keys) = (format.syntax(), &entry.keys);
    let meaning = syntax.meaning(text).ok()?;
    match &entry.setting {
        _ if !entry.holds(&meaning) => Some(text.to_owned()),
        Setting::Item(item) => {
            let items = look_up(&meaning, keys)?.as_array()?;
            syntax.pull(text, keys, items.iter().position(|other| other == item)?)
        }
        Setting::Text(_) | Setting::Switch(_) => syntax.cut(text, keys),
    }
}

/// The plain values that `pattern` names.
fn matching(value: &Value, pattern: &[String]) -> Vec<Keys> {
    let Some((first, rest)) = pattern.split_first() else {
        return if value.is_object() { Vec::new() } else { vec![Vec::new()] };
    };
    let is_match =
        |key: &str| first.strip_suffix('*').map_or(key == first, |stem| key.starts_with(stem));
    let members = value.as_object().into_iter().flatten().filter(|(key, _)| is_match(key));
    members
        .flat_map(|(key, value)| {
            matching(value, rest).into_iter().map(move |below| [vec![key.clone()], below].concat())
        })
        .collect()
}

/// What the text means apart from `entries`, `swept`, and tables and lists that are empty.
fn rest(format: Format, text: &str, entries: &[&Entry], swept: &[Keys]) -> Option<Value> {
    let mut root = format.syntax().meaning(text).ok()?;
    let places = entries.iter().map(|entry| (&entry.keys, Some(&entry.setting)));
    for (keys, setting) in places.chain(swept.iter().map(|keys| (keys, None))) {
        match (keys.iter().try_fold(&mut root, |value, key| value.get_mut(key)), setting) {
            (Some(Value::Array(items)), Some(Setting::Item(item))) => {
                items.retain(|other| other != item)
            }
            (Some(value), _) => *value = json!({}),
            (None, _) => {}
        }
    }
    drop_empty(&mut root);
    Some(root)
}

fn drop_empty(value: &mut Value) {
    if let Value::Object(members) = value {
        members.values_mut().for_each(drop_empty);
        members.retain(|_, member| !is_empty(member));
    }
}
