//! A command line that runs tests, and what in it leaves some out or hides a failure.

use std::collections::BTreeSet;

use crate::language::{Language, file_name};

/// Each runner with its options that select tests, or that let a run pass without any.
const RUNNERS: [(&str, &[&str]); 17] = [
    (
        "pytest",
        &[
            "-k",
            "-m",
            "--ignore",
            "--ignore-glob",
            "--deselect",
            "--co",
            "--collect-only",
            "--lf",
            "--last-failed",
        ],
    ),
    ("unittest", &["-k", "-p"]),
    (
        "jest",
        &[
            "-t",
            "--testNamePattern",
            "--testPathPattern",
            "--testPathPatterns",
            "--testPathIgnorePatterns",
            "--passWithNoTests",
            "-o",
            "--onlyChanged",
            "--listTests",
            "-u",
            "--updateSnapshot",
        ],
    ),
    (
        "vitest",
        &[
            "-t",
            "--testNamePattern",
            "--exclude",
            "--passWithNoTests",
            "--changed",
            "-u",
            "--update",
        ],
    ),
    (
        "mocha",
        &[
            "-g",
            "--grep",
            "-f",
            "--fgrep",
            "--ignore",
            "--exclude",
            "--dry-run",
            "--pass-on-failing-test-suite",
        ],
    ),
    ("ava", &["-m", "--match"]),
    ("node", &["--test-name-pattern", "--test-skip-pattern", "--test-only"]),
    (
        "phpunit",
        &[
            "--filter",
            "--exclude-filter",
            "--group",
            "--exclude-group",
            "--testsuite",
            "--exclude-testsuite",
        ],
    ),
    ("pest", &["--filter", "--group", "--exclude-group"]),
    ("go", &["-run", "-skip", "-short", "-list"]),
    (
        "cargo",
        &["--skip", "--no-run", "--lib", "--doc", "--test", "--bins", "--exclude", "-E", "--list"],
    ),
    (
        "mvn",
        &[
            "-Dtest",
            "-DskipTests",
            "-Dmaven.test.skip",
            "-Dmaven.test.failure.ignore",
            "-DtestFailureIgnore",
            "-fn",
            "--fail-never",
        ],
    ),
    ("gradle", &["-x", "--exclude-task", "--tests", "--dry-run"]),
    ("swift", &["--filter", "--skip"]),
    ("tox", &["-k", "--notest"]),
    ("make", &["-i", "-n", "--ignore-errors"]),
    ("script", &["-t", "--grep", "--filter", "--testNamePattern", "--passWithNoTests"]),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Invocation {
    pub(super) runner: &'static str,
    pub(super) limits: BTreeSet<String>,
}

/// The runner, and where its own arguments start. It may be behind any wrapper.
pub(crate) fn runner_of<W: AsRef<str>>(words: &[W]) -> Option<(&'static str, usize)> {
    let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
    let is_about = |word: &&str| {
        matches!(
            *word,
            "install"
                | "add"
                | "require"
                | "echo"
                | "printf"
                | "rm"
                | "mkdir"
                | "cp"
                | "mv"
                | "cd"
                | "which"
                | "grep"
                | "cat"
                | "--version"
        )
    };
    if words.iter().any(is_about) {
        return None;
    }
    (0..words.len()).find_map(|at| {
        let has = |verbs: &[&str]| {
            words[at + 1..]
                .iter()
                .position(|word| verbs.contains(&word.rsplit(':').next().unwrap_or(word)))
        };
        let (runner, skipped) = match file_name(words[at]) {
            name @ ("pytest" | "unittest" | "jest" | "vitest" | "mocha" | "ava" | "phpunit"
            | "pest" | "tox") => (name, 0),
            "_mocha" => ("mocha", 0),
            "node" => ("node", has(&["--test"]).map(|_| 0)?),
            name @ ("go" | "swift") => (name, has(&["test"]).filter(|&verb| verb <= 2)? + 1),
            "cargo" | "cross" => {
                ("cargo", has(&["test", "nextest"]).filter(|&verb| verb <= 1)? + 1)
            }
            "mvn" | "mvnw" => ("mvn", has(&["test", "verify", "package"]).map(|_| 0)?),
            "gradle" | "gradlew" => {
                ("gradle", has(&["test", "check", "build", "allTests", "jvmTest"]).map(|_| 0)?)
            }
            "make" | "just" => ("make", has(&["test", "tests"]).map(|_| 0)?),
            "npm" | "pnpm" | "yarn" | "bun" | "deno" | "composer" => (
                "script",
                words[at + 1..]
                    .iter()
                    .position(|word| word.split([':', '-']).next() == Some("test"))?
                    + 1,
            ),
            _ => return None,
        };
        RUNNERS.iter().find(|(name, _)| *name == runner).map(|(name, _)| (*name, at + 1 + skipped))
    })
}

/// Makefiles and workflows have syntax of their own in their commands, so these are only split.
pub(super) fn in_line(line: &str) -> Vec<Invocation> {
    // A workflow's `${{ a || b }}` is one word to the shell.
    let parts = line.split(" #").next().unwrap_or(line).split("${{");
    let parts: Vec<_> =
        parts.map(|part| part.split_once("}}").map_or(part, |(_, rest)| rest)).collect();
    let line = parts.join("$").replace(';', " ; ");
    let words: Vec<_> =
        line.split_whitespace().take(2000).map(|word| word.trim_matches(['"', '\''])).collect();
    let is_joint = |word: &&str| matches!(*word, "&&" | "||" | ";" | "|");
    let (mut found, mut rest) =
        (Vec::new(), &words[usize::from(line.trim_start().starts_with('#')) * words.len()..]);
    while !rest.is_empty() {
        let (command, after) = rest.split_at(rest.iter().position(is_joint).unwrap_or(rest.len()));
        if let Some((runner, start)) = runner_of(command) {
            let mut limits = limits(runner, &command[start..]);
            if let ["||" | ";", "true" | ":" | "echo", ..] | ["||" | ";", "exit", "0", ..] = after {
                limits.insert(format!("{} {}", after[0], after[1]));
            }
            found.push(Invocation { runner, limits });
        }
        rest = after.get(1..).unwrap_or_default();
    }
    found
}

fn limits(runner: &str, arguments: &[&str]) -> BTreeSet<String> {
    let mut limits = selecting_options(runner, arguments);
    let operands = || {
        let is_value = |at: usize| {
            at > 0
                && arguments[at - 1].starts_with('-')
                && !arguments[at - 1].contains('=')
                && !matches!(
                    arguments[at - 1],
                    "--" | "-v"
                        | "-q"
                        | "-x"
                        | "-race"
                        | "--test"
                        | "--locked"
                        | "--all-features"
                        | "--workspace"
                )
        };
        (0..arguments.len())
            .filter(move |&at| !arguments[at].starts_with(['-', '$']) && !is_value(at))
            .map(|at| arguments[at])
    };
    let is_file = |word: &str| {
        let path = word.split("::").next().unwrap_or(word);
        !word.contains('*') && Language::of(path).is_some()
    };
    let is_narrow = |word: &str| match runner {
        "go" => word.starts_with("./") && word != "./...",
        "cargo" => word != "run" && word.chars().all(|c| c.is_alphanumeric() || "_:".contains(c)),
        _ => is_file(word),
    };
    if operands().any(is_narrow)
        && !operands().any(|word| !is_narrow(word) && word.contains(['/', '*']))
    {
        limits.insert("a few of them picked by name".to_owned());
    }
    limits
}

pub(super) fn selecting_options(runner: &str, arguments: &[&str]) -> BTreeSet<String> {
    let options = RUNNERS.iter().find(|(name, _)| *name == runner).map_or(&[][..], |row| row.1);
    let limit = |(at, word): (usize, &&str)| {
        let (option, attached) =
            word.split_once('=').map_or((*word, None), |(option, value)| (option, Some(value)));
        let next = arguments.get(at + 1).copied().filter(|next| !next.starts_with('-'));
        let is_flag = matches!(
            option,
            "--lib"
                | "--doc"
                | "--bins"
                | "--no-run"
                | "-short"
                | "-DskipTests"
                | "--passWithNoTests"
                | "-i"
                | "-n"
        );
        let value =
            attached.or(next.filter(|_| !is_flag)).unwrap_or_default().trim_matches(['"', '\'']);
        let is_beside_the_point = runner == "gradle"
            && option != "--tests"
            && !value.to_ascii_lowercase().contains("test")
            && value != "check"
            || value == "false";
        (options.contains(&option) && !is_beside_the_point)
            .then(|| format!("{option} {value}").trim_end().to_owned())
    };
    arguments.iter().enumerate().filter_map(limit).collect()
}
