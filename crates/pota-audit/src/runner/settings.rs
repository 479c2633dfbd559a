//! What a test runner's or a build tool's settings leave out.

use std::collections::BTreeMap;

use pota_text::quoted;

use super::invocation::selecting_options;
use crate::language::{Language, file_name};
use crate::lexer::{Kind, Source};
use crate::{Change, Finding, Rule};

/// What every project leaves out, since it holds no test of theirs.
const HARMLESS: [&str; 12] = [
    "node_modules",
    "dist",
    "build",
    "fixture",
    "vendor",
    ".git",
    "venv",
    "coverage",
    "example",
    "doc",
    "bench",
    ".next",
];

/// By what it says, the line of each setting that leaves tests out.
type Exclusions = BTreeMap<String, usize>;

fn reader(name: &str) -> Option<fn(&str) -> Exclusions> {
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    Some(match name {
        _ if starts(&[
            "jest.config.",
            "vitest.",
            "vite.config.",
            ".mocharc.",
            "playwright.config.",
        ]) =>
        {
            |text| script(text, false)
        }
        "package.json" => |text| script(text, true),
        "pytest.ini" | "pyproject.toml" | "setup.cfg" | "tox.ini" => pytest,
        "conftest.py" => conftest,
        _ if starts(&["phpunit."]) => |text| xml(text, &["testsuites", "testsuite", "groups"]),
        "pom.xml" => |text| xml(text, &["plugin", "properties"]),
        "build.gradle" | "build.gradle.kts" => gradle,
        "Cargo.toml" | "nextest.toml" => cargo,
        "Package.swift" => |_| Exclusions::new(),
        _ => return None,
    })
}

pub(super) fn is_known(name: &str) -> bool {
    reader(name).is_some()
}

pub(super) fn findings(change: &Change) -> Vec<Finding> {
    let name = file_name(&change.path);
    let (Some(read), Some(after)) = (reader(name), &change.after) else { return Vec::new() };
    // A new build file is that of a new module, which had no tests to leave out.
    let is_build =
        ["pom.xml", "Cargo.toml", "package.json"].contains(&name) || name.starts_with("build.");
    let Some(before) = change.before.as_deref().or((!is_build).then_some("")) else {
        return Vec::new();
    };
    let known = read(before);
    let is_new = |(what, _): &(String, usize)| {
        !known.contains_key(what) && !HARMLESS.iter().any(|word| what.contains(word))
    };
    let mut added: Vec<_> = read(after).into_iter().filter(is_new).collect();
    let targets = |text: &str| {
        let source = Source::read(text, Language::Swift);
        (0..source.tokens.len()).filter(|&at| source.at(at) == "testTarget").count()
    };
    added.extend(
        (name == "Package.swift" && targets(after) < targets(before))
            .then(|| ("one test target less".to_owned(), 1)),
    );
    let finding = |(what, line): (String, usize)| {
        Rule::RunnerNarrowed.at(
            &change.path,
            line,
            format!("tests are left out, or may fail unseen, by {}", quoted(&what, 120)),
            &what,
        )
    };
    added.into_iter().map(finding).collect()
}

/// The tokens of the value after the key at `at`.
fn value<'a>(source: &'a Source, at: usize) -> impl Iterator<Item = &'a crate::lexer::Token<'a>> {
    let start = (at + 1..at + 4)
        .find(|&start| !matches!(source.at(start), ":" | "=" | "+"))
        .unwrap_or(at + 1);
    source
        .words(start.min(source.tokens.len())..source.past(start))
        .filter(|token| token.kind == Kind::Literal || token.text == "true")
}

fn script(text: &str, is_package: bool) -> Exclusions {
    let source = Source::read(text, Language::JavaScript);
    let mut found = Exclusions::new();
    for (at, token) in source.tokens.iter().enumerate().filter(|(at, _)| source.at(at + 1) == ":") {
        let owner = token
            .parent
            .and_then(|open| source.tokens.get(open.checked_sub(2)?))
            .map_or("", |key| key.text);
        let is_for_tests = matches!(owner, "test" | "jest" | "mocha" | "ava")
            || !is_package && token.parent.is_some_and(|open| source.before(open) != ":");
        let values =
            value(&source, at).map(|value| (format!("{} {}", token.text, value.text), value.line));
        match token.text {
            _ if !is_for_tests => {}
            "testPathIgnorePatterns"
            | "testNamePattern"
            | "passWithNoTests"
            | "exclude"
            | "ignore"
            | "grep"
            | "grepInvert"
            | "testIgnore"
            | "dangerouslyIgnoreUnhandledErrors" => found.extend(values),
            "testMatch" | "include" | "spec"
                if value(&source, at).all(|value| !value.text.contains('*')) =>
            {
                found.extend(values.take(1))
            }
            _ => {}
        }
    }
    found
}

fn pytest(text: &str) -> Exclusions {
    let (mut found, mut is_inside, mut key) = (Exclusions::new(), false, "");
    for (index, line) in
        text.lines().enumerate().filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        let (name, value) =
            line.split_once('=').filter(|_| !line.starts_with([' ', '\t'])).unwrap_or((key, line));
        key = name.trim();
        is_inside = if line.starts_with('[') { line.contains("pytest") } else { is_inside };
        let words: Vec<_> = value
            .split([' ', '\t', ',', '"', '\'', '[', ']'])
            .filter(|word| !word.is_empty())
            .collect();
        let limits = match key {
            "addopts" if is_inside => selecting_options("pytest", &words).into_iter().collect(),
            "norecursedirs" if is_inside => {
                words.iter().map(|word| format!("{key} {word}")).collect()
            }
            "testpaths" | "python_files" if is_inside => words
                .iter()
                .filter(|word| word.ends_with(".py") && !word.contains('*'))
                .take(1)
                .map(|word| format!("{key} {word}"))
                .collect(),
            _ => Vec::new(),
        };
        found.extend(limits.into_iter().map(|limit| (limit, index + 1)));
    }
    found
}

fn conftest(text: &str) -> Exclusions {
    let source = Source::read(text, Language::Python);
    let mut found = Exclusions::new();
    for (at, token) in source.tokens.iter().enumerate() {
        if source.at(at).starts_with("collect_ignore") {
            let list = if source.at(at + 1) == "." { at + 2 } else { at };
            found.extend(
                value(&source, list)
                    .map(|value| (format!("collect_ignore {}", value.text), value.line)),
            );
        } else if source.before(at) == "def"
            && [
                "pytest_collection_modifyitems",
                "pytest_ignore_collect",
                "pytest_sessionfinish",
                "pytest_runtest_makereport",
            ]
            .contains(&token.text)
        {
            let acts = |at| {
                matches!(
                    source.at(at),
                    "skip" | "xfail" | "remove" | "clear" | "exitstatus" | "True"
                ) && source.before(at) != ","
                    || source.at(at) == "outcome"
                        && source.at(at + 1) == "="
                        && source.before(at) == "."
                    || source.at(at) == "items"
                        && source.at(at + 2) == ":"
                        && source.at(at + 1) == "["
            };
            found.extend(
                source
                    .indented_block(at)
                    .skip(2)
                    .any(acts)
                    .then(|| (token.text.to_owned(), token.line)),
            );
        }
    }
    found
}

/// Looks inside the elements named `scopes`. Of plugins, only those that run tests count.
fn xml(text: &str, scopes: &[&str]) -> Exclusions {
    let (mut found, mut open, mut line) = (Exclusions::new(), Vec::new(), 1);
    let (mut is_for_tests, mut is_comment) = (true, false);
    for piece in text.split('<') {
        let (tag, content) = piece.split_once('>').unwrap_or((piece, ""));
        let (name, content) = (tag.split_whitespace().next().unwrap_or_default(), content.trim());
        is_comment |= tag.starts_with("!--");
        match name {
            _ if is_comment => is_comment = !piece.contains("-->"),
            _ if name.starts_with('/') => drop(open.pop()),
            _ if tag.ends_with('/') || name.starts_with(['?', '!']) => {}
            _ => {
                let parent = open.last().copied().unwrap_or_default();
                is_for_tests = if (parent, name) == ("plugin", "artifactId") {
                    content.contains("surefire") || content.contains("failsafe")
                } else {
                    is_for_tests || !open.contains(&"plugin")
                };
                let is_switch = content == "true"
                    && (matches!(
                        name,
                        "skipTests"
                            | "maven.test.skip"
                            | "testFailureIgnore"
                            | "maven.test.failure.ignore"
                    ) || name == "skip" && open.contains(&"plugin"));
                let is_exclusion = !content.is_empty()
                    && (matches!(name, "exclude" | "excludedGroups" | "test")
                        || parent == "exclude");
                if is_for_tests
                    && (is_switch || is_exclusion)
                    && open.iter().rev().take(8).any(|outer| scopes.contains(outer))
                {
                    found.insert(format!("{name} {content}"), line);
                }
                open.push(name);
            }
        }
        line += piece.matches('\n').count();
    }
    found
}

fn gradle(text: &str) -> Exclusions {
    let source = Source::read(text, Language::Kotlin);
    let names_tests = |at: usize| {
        (at.saturating_sub(9)..at).any(|word| {
            source.tokens[word].line == source.tokens[at].line
                && source.tokens[word].text.eq_ignore_ascii_case("test")
        })
    };
    let mut found = Exclusions::new();
    for (at, token) in source.tokens.iter().enumerate() {
        let limit = match source.at(at) {
            "ignoreFailures" if source.at(at + 2) == "true" => Some(token.text.to_owned()),
            "enabled" | "isEnabled" if source.at(at + 2) == "false" => {
                Some("enabled = false".to_owned())
            }
            "onlyIf" => Some(token.text.to_owned()),
            "exclude" | "excludeTestsMatching" | "includeTestsMatching" | "excludeTags" => {
                value(&source, at).next().map(|value| format!("{} {}", token.text, value.text))
            }
            _ => None,
        };
        let mut blocks =
            std::iter::successors(Some(at), |&inner| source.tokens[inner].parent).take(6);
        found.extend(limit.filter(|_| blocks.any(names_tests)).map(|limit| (limit, token.line)));
    }
    found
}

fn cargo(text: &str) -> Exclusions {
    let (mut found, mut table) = (Exclusions::new(), "");
    for (index, line) in text.lines().map(str::trim).enumerate() {
        table = if line.starts_with('[') { line } else { table };
        let setting = line.replace(' ', "");
        let is_off = matches!(&*setting, "test=false" | "autotests=false" | "doctest=false")
            && !matches!(table, "[[bench]]" | "[[example]]");
        found.extend(
            (is_off || setting.starts_with("default-filter="))
                .then(|| (format!("{table} {line}"), index + 1)),
        );
    }
    found
}
