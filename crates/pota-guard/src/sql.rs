//! Statements that destroy data, where they are handed to a database's client.

use pota_shell::program;

use crate::steps::Step;
use crate::{Rule, RuleMatch};

const CLIENTS: [&str; 16] = [
    "psql",
    "pgcli",
    "mysql",
    "mycli",
    "mariadb",
    "sqlite3",
    "duckdb",
    "sqlcmd",
    "sqlplus",
    "clickhouse-client",
    "cockroach",
    "cqlsh",
    "mongosh",
    "redis-cli",
    "dropdb",
    "mysqladmin",
];
/// They run a client somewhere else, after options of their own.
const CARRIERS: [&str; 5] = ["docker", "docker-compose", "podman", "kubectl", "oc"];

pub(crate) fn concern(step: &Step) -> Option<RuleMatch> {
    let reach = if CARRIERS.contains(&step.program()) { step.words.len() } else { 1 };
    let at = (0..reach).rfind(|&at| CLIENTS.contains(&program(&step.words[at..])))?;
    let (client, arguments) = (program(&step.words[at..]), &step.words[at + 1..]);
    let has = |words: &[&str]| arguments.iter().any(|word| words.contains(&&*word.to_lowercase()));
    let mut texts = arguments.iter().map(|word| without_option(word)).chain([&*step.input]);
    let destroys = match client {
        _ if has(&["--help", "--version", ":memory:"]) => false,
        "dropdb" => true,
        "mysqladmin" => has(&["drop"]),
        "redis-cli" => has(&["flushall", "flushdb"]),
        "mongosh" => texts.any(|text| {
            ["dropDatabase(", ".drop(", "deleteMany({})"].iter().any(|call| text.contains(call))
        }),
        _ => texts.any(|text| code_of(text).split(';').any(is_destructive)),
    };
    destroys.then(|| Rule::DestructiveSql.bare())
}

/// As in `--command=…` and `-e…`.
fn without_option(word: &str) -> &str {
    match word.strip_prefix("--") {
        Some(long) if !long.starts_with(' ') => long.split_once('=').map_or("", |(_, value)| value),
        None if word.starts_with('-') => word.get(2..).unwrap_or_default(),
        _ => word,
    }
}

/// In lower case, without its strings and comments.
fn code_of(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(first) = text.chars().next() {
        let skipped = [("'", "'"), ("--", "\n"), ("/*", "*/")].iter().find_map(|(open, close)| {
            Some(text.strip_prefix(open)?.split_once(close).map_or("", |(_, rest)| rest))
        });
        code.push(if skipped.is_some() { ' ' } else { first.to_ascii_lowercase() });
        text = skipped.unwrap_or(&text[first.len_utf8()..]);
    }
    code
}

fn is_destructive(statement: &str) -> bool {
    let lines = statement.lines().filter(|line| !line.trim_start().starts_with(['\\', '.']));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    match words.as_slice() {
        ["drop", "table" | "database" | "schema" | "keyspace" | "owned", ..]
        | ["truncate", _, ..] => true,
        ["delete", "from", ..] | ["update", _, "set", ..] => !words.contains(&"where"),
        ["alter", "table", rest @ ..] => rest.windows(2).any(|pair| {
            pair[0] == "drop"
                && !matches!(pair[1], "constraint" | "default" | "not" | "index" | "foreign")
        }),
        _ => false,
    }
}
