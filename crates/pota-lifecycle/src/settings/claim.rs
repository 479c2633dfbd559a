//! Decides which parts of a settings file are pota's.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::syntax::look_up;
use super::{Entry, Format, Keys, Setting, SettingsPatch, Text, transition};
use crate::{Error, Policy};

/// What pota has added to one file, and so takes out again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Claim {
    pub(crate) format: Format,
    pub(super) entries: Vec<Entry>,
    /// Entries that someone had already written by hand.
    pub(super) borrowed: Vec<Entry>,
    /// Tables and lists that were not there.
    pub(super) created: BTreeSet<Keys>,
    pub(super) host_keys: Vec<Keys>,
    pub(super) was: Was,
}

/// How the file was before pota first touched it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(super) enum Was {
    /// Pota has no part in it.
    Unclaimed,
    Absent,
    /// JSON with only this white space in it.
    Blank(String),
    /// TOML with no final line ending, whose last line had this digest.
    Unterminated(String),
    Plain,
}

pub(crate) struct Intent {
    pub(crate) from: Claim,
    pub(crate) to: Claim,
    /// The file afterwards, unless a host writes it too.
    pub(crate) text: Option<String>,
    /// Whether a value of the user's is replaced.
    pub(crate) overwrites: bool,
    pub(crate) left_behind: Option<String>,
}

pub(crate) fn plan(
    file: &Text,
    old: Option<Claim>,
    wish: &SettingsPatch,
    policy: Policy,
) -> Result<Intent, Error> {
    let (syntax, meaning) = (wish.format.syntax(), file.meaning(wish.format)?);
    let mut from = old.unwrap_or_else(|| Claim::none(wish.format));
    from.entries.retain(|entry| entry.holds(&meaning));
    from.borrowed.retain(|entry| entry.holds(&meaning));
    let (mut to, mut overwrites) = (Claim::none(wish.format), false);
    let mut adopted = Vec::new();
    let kept = wish.optional.iter().filter(|entry| from.entries.contains(entry));
    for entry in kept.filter(|entry| !wish.entries.contains(entry)).chain(&wish.entries) {
        let is_item = matches!(entry.setting, Setting::Item(_));
        let is_own =
            from.entries.iter().any(|own| own == entry || !is_item && own.keys == entry.keys);
        if entry.holds(&meaning) && !is_own && (is_item || policy != Policy::Force) {
            to.borrowed.push(entry.clone());
            continue;
        }
        if !is_own && !is_item && !entry.holds(&meaning) && look_up(&meaning, &entry.keys).is_some()
        {
            if policy != Policy::Force {
                return Err(Error::Taken { path: file.path.clone(), key: entry.keys.join(".") });
            }
            overwrites = true;
        }
        // A value that is taken over brings its table with it.
        adopted.extend((!is_own && !is_item && entry.holds(&meaning)).then(|| entry.container()));
        to.entries.push(entry.clone());
    }
    if !wish.is_nothing() {
        let tables = to
            .entries
            .iter()
            .map(Entry::container)
            .chain(wish.host_tables.iter().map(Vec::as_slice));
        let tables: BTreeSet<_> =
            tables.flat_map(|keys| (1..=keys.len()).map(|depth| &keys[..depth])).collect();
        let is_created = |keys: &&[String]| {
            from.created.contains(*keys)
                || adopted.contains(keys)
                || !syntax.declares(file.body(), keys)
        };
        to.created = tables.into_iter().filter(is_created).map(<[String]>::to_vec).collect();
        to.host_keys = if to.entries.is_empty() { Vec::new() } else { wish.host_keys.clone() };
        to.was =
            if from.was == Was::Unclaimed { Was::of(file, wish.format) } else { from.was.clone() };
    }
    let left_behind = (wish.is_nothing() && !from.borrowed.is_empty())
        .then(|| lines(wish.format, &from.borrowed));
    let text = transition::revise(file, file, &from, &to)?;
    Ok(Intent { from, to, text, overwrites, left_behind })
}

impl Intent {
    pub(crate) fn by_hand(&self, path: &Utf8Path, why: &'static str) -> Error {
        by_hand(path, why, &self.from, &self.to)
    }
}

pub(super) fn by_hand(path: &Utf8Path, why: &'static str, from: &Claim, to: &Claim) -> Error {
    let only = |these: &Claim, those: &Claim| {
        lines(to.format, these.entries.iter().filter(|entry| !those.entries.contains(entry)))
    };
    Error::ByHand { path: path.to_owned(), why, add: only(to, from), remove: only(from, to) }
}

fn lines<'a>(format: Format, entries: impl IntoIterator<Item = &'a Entry>) -> String {
    let add = |text: String, entry| transition::add(format, &text, entry);
    entries.into_iter().try_fold(String::new(), add).unwrap_or_default()
}

impl Claim {
    /// As if pota itself had carried the wish out.
    pub(crate) fn granted(wish: SettingsPatch) -> Self {
        let created = wish.entries.iter().map(|entry| entry.container().to_vec()).collect();
        Self {
            format: wish.format,
            entries: wish.entries,
            borrowed: Vec::new(),
            created,
            host_keys: wish.host_keys,
            was: Was::Plain,
        }
    }

    fn none(format: Format) -> Self {
        let (entries, borrowed, created, host_keys) = Default::default();
        Self { format, entries, borrowed, created, host_keys, was: Was::Unclaimed }
    }
}

impl Was {
    fn of(file: &Text, format: Format) -> Self {
        match (format, file.body()) {
            _ if file.text.is_none() => Self::Absent,
            (Format::Json, body) if body.trim().is_empty() => Self::Blank(body.to_owned()),
            (Format::Toml, body) if !body.is_empty() && !body.ends_with('\n') => {
                Self::unterminated(body)
            }
            _ => Self::Plain,
        }
    }

    /// A digest, since the line may hold a secret.
    pub(super) fn unterminated(body: &str) -> Self {
        let last_line = body.rsplit('\n').next().unwrap_or_default();
        Self::Unterminated(blake3::hash(last_line.as_bytes()).to_string())
    }
}

impl Entry {
    pub(super) fn holds(&self, root: &Value) -> bool {
        look_up(root, &self.keys).is_some_and(|value| match &self.setting {
            Setting::Text(text) => value == text,
            Setting::Switch(_) => value.is_boolean(),
            Setting::Item(item) => {
                value.as_array().is_some_and(|items| items.iter().any(|other| other == item))
            }
        })
    }

    /// The table or list that it is in.
    pub(super) fn container(&self) -> &[String] {
        match self.setting {
            Setting::Item(_) => &self.keys,
            Setting::Text(_) | Setting::Switch(_) => {
                self.keys.split_last().unwrap_or((&String::new(), &[])).1
            }
        }
    }
}
