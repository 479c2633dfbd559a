//! Takes the test settings of `package.json` and `tsconfig.json` apart from the rest.
//!
//! Values are copied as they are written, because the order of keys matters in `exports`.

use super::paths::names_a_check;
use crate::language::Language;
use crate::lexer::Source;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Package,
    Tsconfig,
}

impl Kind {
    /// The key of the object that has members of both sides.
    fn shared_object(self) -> &'static str {
        match self {
            Self::Package => "scripts",
            Self::Tsconfig => "compilerOptions",
        }
    }

    fn is_test_key(self, key: &str) -> bool {
        const KEYS: [&str; 9] =
            ["jest", "mocha", "ava", "tap", "c8", "nyc", "xo", "eslintConfig", "eslintIgnore"];
        self == Self::Package && KEYS.contains(&key)
    }

    fn is_shared_test_key(self, key: &str) -> bool {
        const PREFIXES: [&str; 7] = [
            "strict",
            "noImplicit",
            "noUnused",
            "noUnchecked",
            "noFallthrough",
            "noCheck",
            "exactOptional",
        ];
        match self {
            Self::Package => names_a_check(key),
            Self::Tsconfig => PREFIXES.iter().any(|prefix| key.starts_with(prefix)),
        }
    }
}

/// A key, and its value as it is written.
type Member<'a> = (&'a str, &'a str);

#[derive(Default)]
struct Side<'a> {
    top: Vec<Member<'a>>,
    shared: Vec<Member<'a>>,
}

impl Side<'_> {
    fn to_json(&self, kind: Kind) -> String {
        let shared = object(&self.shared);
        let mut members: Vec<Member> = self.top.clone();
        if !self.shared.is_empty() {
            members.push((kind.shared_object(), &shared));
        }
        object(&members) + "\n"
    }
}

pub(super) fn sides(kind: Kind, text: &str) -> Option<(String, String)> {
    let compact = |side: Side| side.to_json(kind).split_whitespace().collect::<String>();
    let (source, tests) = split(kind, text)?;
    Some((compact(source), compact(tests)))
}

pub(super) fn combine(kind: Kind, source: &str, tests: &str) -> Option<String> {
    let (mut combined, _) = split(kind, source)?;
    let (_, tests) = split(kind, tests)?;
    combined.top.extend(tests.top);
    combined.shared.extend(tests.shared);
    Some(combined.to_json(kind))
}

fn split(kind: Kind, text: &str) -> Option<(Side<'_>, Side<'_>)> {
    let (mut source, mut tests) = (Side::default(), Side::default());
    for (key, value) in members(text)? {
        if key == kind.shared_object() {
            (tests.shared, source.shared) =
                members(value)?.into_iter().partition(|(key, _)| kind.is_shared_test_key(key));
        } else if kind.is_test_key(key) {
            tests.top.push((key, value));
        } else {
            source.top.push((key, value));
        }
    }
    Some((source, tests))
}

/// Reads an object that may have comments and a comma at its end, as `tsconfig.json` may.
fn members(text: &str) -> Option<Vec<Member<'_>>> {
    let source = Source::lex(text, Language::JavaScript);
    if source.text(0) != "{" || source.end_of(0) != source.tokens.len() {
        return None;
    }
    let close = source.tokens.len() - 1;
    let mut members = Vec::new();
    let mut key = 1;
    while key < close {
        if !source.is_literal(key) || source.text(key + 1) != ":" {
            return None;
        }
        let end = source.top_level(key + 2..close).find(|&at| source.text(at) == ",");
        let end = end.unwrap_or(close);
        let value = text.get(source.offset(text, key + 1) + 1..source.offset(text, end))?;
        members.push((source.tokens[key].text, value.trim()));
        key = end + 1;
    }
    Some(members)
}

/// Each comma starts a line, so that a comment at the end of a value cannot swallow it.
fn object(members: &[Member]) -> String {
    let lines: Vec<_> =
        members.iter().map(|(key, value)| format!("\"{key}\": {value}\n")).collect();
    format!("{{\n{}}}", lines.join(", "))
}
