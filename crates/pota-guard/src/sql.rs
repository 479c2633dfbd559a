//! Finds statements that destroy data in the arguments and the input of a database client.

use pota_shell::program;

use crate::rule::{Rule, RuleMatch};
use crate::step::Step;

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
/// These can run a client in a container, so the client may be any of their arguments.
const CONTAINER_TOOLS: [&str; 5] = ["docker", "docker-compose", "podman", "kubectl", "oc"];

pub(crate) fn matching_rule(step: &Step) -> Option<RuleMatch> {
    let searched = if CONTAINER_TOOLS.contains(&step.program()) { step.words.len() } else { 1 };
    let at = (0..searched).rfind(|&at| CLIENTS.contains(&program(&step.words[at..])))?;
    let client = program(&step.words[at..]);
    let arguments = &step.words[at + 1..];
    let has = |words: &[&str]| arguments.iter().any(|word| words.contains(&&*word.to_lowercase()));
    let mut texts = arguments.iter().map(|word| option_value(word)).chain([&*step.input]);
    let destroys = match client {
        _ if has(&["--help", "--version", ":memory:"]) => false,
        "dropdb" => true,
        "mysqladmin" => has(&["drop"]),
        "redis-cli" => has(&["flushall", "flushdb"]),
        "mongosh" => texts.any(|text| {
            ["dropDatabase(", ".drop(", "deleteMany({})"].iter().any(|call| text.contains(call))
        }),
        _ => texts.any(|text| without_strings_and_comments(text).split(';').any(is_destructive)),
    };
    destroys.then(|| Rule::DestructiveSql.into())
}

/// Returns the value in `--command=…` and in `-e…`, and any other word as it is.
fn option_value(word: &str) -> &str {
    match word.strip_prefix("--") {
        Some(long) if !long.starts_with(' ') => long.split_once('=').map_or("", |(_, value)| value),
        None if word.starts_with('-') => word.get(2..).unwrap_or_default(),
        _ => word,
    }
}

/// The result is in lower case.
fn without_strings_and_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(first) = text.chars().next() {
        let after_skipped =
            [("'", "'"), ("--", "\n"), ("/*", "*/")].iter().find_map(|(open, close)| {
                Some(text.strip_prefix(open)?.split_once(close).map_or("", |(_, rest)| rest))
            });
        if let Some(rest) = after_skipped {
            code.push(' ');
            text = rest;
        } else {
            code.push(first.to_ascii_lowercase());
            text = &text[first.len_utf8()..];
        }
    }
    code
}

fn is_destructive(statement: &str) -> bool {
    // A line such as `\c shop` or `.mode csv` is a command of the client, and is not SQL.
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
