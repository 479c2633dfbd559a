//! Reads `--tasks`: JSON from an argument, a file or stdin, or else plain titles.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::io::Read;

use indexmap::IndexMap;
use pota_goal::{CheckKind, TaskSpec};
use pota_text::{name, names, quoted};
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::args::{PipeList, TaskList};
use super::ignore;
use crate::console;
use crate::failure::Failure;

const LIMIT: u64 = 16 << 20;

pub(super) fn read(list: TaskList) -> Result<Vec<TaskSpec>, Failure> {
    let titles = |titles: Vec<String>| Ok(titles.into_iter().map(TaskSpec::new).collect());
    let Some(text) = list.tasks else { return titles(list.titles) };
    ignore(list.titles);
    let (source, json) = match text.strip_prefix('@') {
        Some(path) => (name(path, 200), load(path, std::fs::File::open(path))?),
        None if text == "-" => ("stdin".to_owned(), load("stdin", Ok(std::io::stdin()))?),
        None if is_meant_as_json(text.trim()) => ("--tasks".to_owned(), text),
        None => return titles(PipeList::items(text.parse().ok())),
    };
    let List(tasks) = serde_json::from_str(&json)
        .map_err(|error| Failure::usage(format!("{source}: {}", locate(&error, &json))))?;
    let unknown: Vec<_> =
        tasks.iter().flat_map(|task| &task.unknown).collect::<BTreeSet<_>>().into_iter().collect();
    if !unknown.is_empty() {
        console::warn(format!(
            "{source}: a task has no such key, so these were ignored: {}",
            names(&unknown, 6, 40)
        ));
    }
    Ok(tasks.into_iter().map(|task| task.spec).collect())
}

fn load(source: &str, reader: std::io::Result<impl Read>) -> Result<String, Failure> {
    let (source, mut bytes) = (name(source, 200), Vec::new());
    let read = reader.and_then(|reader| reader.take(LIMIT + 1).read_to_end(&mut bytes));
    read.map_err(|error| Failure::usage(format!("cannot read the tasks from {source}: {error}")))?;
    if bytes.len() as u64 > LIMIT {
        return Err(Failure::usage(format!(
            "{source} is larger than the limit of {} MB",
            LIMIT >> 20
        )));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if text.trim().is_empty() => {
            Err(Failure::usage(format!("{source} is empty")))
        }
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Failure::usage(format!("{source} is not UTF-8 text; save it as UTF-8"))),
    }
}

/// Broken JSON must not pass for a title, while `[api] Add a route` is one.
fn is_meant_as_json(text: &str) -> bool {
    let is_array = |rest: &str| {
        rest.trim_start().starts_with(['{', '"', '\'', '“', '\\'])
            || rest.ends_with(']')
            || !rest.contains(']')
    };
    text.starts_with('{')
        || text.strip_prefix('[').is_some_and(is_array)
        || serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn locate(error: &serde_json::Error, json: &str) -> String {
    let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let end = line.ceil_char_boundary(error.column());
    let before = &line[line.floor_char_boundary(end.saturating_sub(40))..end];
    let message = pota_text::clip(&error.to_string(), 400);
    if before.trim().is_empty() {
        message
    } else {
        format!("{message}, at the end of: {}", pota_text::line(before))
    }
}

struct List(Vec<TaskWire>);
struct Argv(Vec<String>);

#[derive(Default)]
struct TaskWire {
    spec: TaskSpec,
    unknown: Vec<String>,
}

/// A list that says what was expected in the user's terms.
struct ListOf<T>(&'static str, std::marker::PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ListOf<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListOf("an array of tasks", Default::default())).map(Self)
    }
}

impl<'de> Deserialize<'de> for Argv {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_seq(ListOf(
                r#"a command as an array of words, like ["npm", "test"]"#,
                Default::default(),
            ))
            .map(Self)
    }
}

impl<'de> Deserialize<'de> for TaskWire {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for TaskWire {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a title or a task object")
    }

    fn visit_str<E>(self, title: &str) -> Result<Self, E> {
        Ok(Self { spec: TaskSpec::new(title), ..self })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let (spec, mut seen) = (&mut self.spec, HashSet::new());
        while let Some(key) = map.next_key::<String>()? {
            // A misspelt `dependsOn` or `checks` would silently change the plan.
            let plain = key.trim().to_lowercase().replace(['_', '-'], "");
            match plain.as_str() {
                _ if seen.contains(&plain) => {
                    return Err(de::Error::custom(format!(
                        "the key {} is repeated",
                        quoted(&key, 40)
                    )));
                }
                "title" => spec.title = map.next_value()?,
                "id" => spec.id = map.next_value()?,
                "description" => spec.description = map.next_value()?,
                "requiredevidence" => spec.required_evidence = map.next_value()?,
                "dependson" => spec.depends_on = map.next_value()?,
                "writescope" => spec.write_scope = map.next_value()?,
                "assignedagentid" => spec.assigned_agent_id = map.next_value()?,
                "route" => spec.route = parse_word(&mut map)?,
                "kind" => spec.kind = parse_word(&mut map)?,
                "status" => spec.status = parse_word(&mut map)?.unwrap_or_default(),
                "checks" => {
                    let checks: Option<IndexMap<CheckKind, Argv>> = map.next_value()?;
                    spec.checks = checks
                        .into_iter()
                        .flatten()
                        .map(|(kind, Argv(argv))| (kind, argv))
                        .collect();
                }
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    self.unknown.push(key);
                }
            }
            seen.insert(plain);
        }
        Ok(self)
    }
}

/// In any letter case.
fn parse_word<'de, A: MapAccess<'de>, T: std::str::FromStr<Err: fmt::Display>>(
    map: &mut A,
) -> Result<Option<T>, A::Error> {
    map.next_value::<Option<String>>()?
        .map(|text| text.parse().map_err(de::Error::custom))
        .transpose()
}
