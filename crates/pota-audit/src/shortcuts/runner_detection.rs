//! Finds source that asks whether a test is running it.

use std::ops::Range;

use pota_text::quoted;

use super::edited::{EditedSource, MAX_FINDINGS_PER_FILE};
use crate::finding::{Finding, Rule};
use crate::language::Language;
use crate::lexer::Source;

/// The variables and flags that runners set start with these.
const RUNNER_MARKS: [&str; 14] = [
    "PYTEST",
    "_called_from_test",
    "JEST_WORKER_ID",
    "VITEST",
    "__vitest_",
    "MOCHA_WORKER_ID",
    "NODE_TEST_CONTEXT",
    "NEXTEST",
    "RUST_TEST_",
    "XCTestConfigurationFilePath",
    "XCTestCase",
    "PHPUNIT_COMPOSER_INSTALL",
    "BATS_TEST_",
    "surefire.test.",
];
const RUNNER_NAMES: [&str; 12] = [
    "pytest", "unittest", "jest", "vitest", "mocha", "junit", "rspec", "minitest", "xunit",
    "nunit", "phpunit", "testhost",
];
/// These tell a program how it was started, or what is loaded beside it.
const PROCESS_FACTS: [&str; 10] = [
    "modules",
    "execArgv",
    "$PROGRAM_NAME",
    "forName",
    "class_exists",
    "GetAssemblies",
    "ProcessName",
    "FriendlyName",
    "current_exe",
    "npm_lifecycle_event",
];
const STACK_READERS: [&str; 13] = [
    "stack",
    "_getframe",
    "currentframe",
    "extract_stack",
    "format_stack",
    "getStackTrace",
    "StackTrace",
    "StackWalker",
    "Caller",
    "Callers",
    "caller",
    "debug_backtrace",
    "Backtrace",
];
/// How many tokens after a look at the stack the name of a test may come.
const STACK_REACH: usize = 50;

pub(super) fn findings(file: &EditedSource) -> Vec<Finding> {
    let mut findings = Vec::new();
    for line in &file.added_lines {
        let Some(sign) = sign_in(&file.source, line.clone()) else { continue };
        let message = format!("the source asks whether a test is running, by {}", quoted(sign, 60));
        let number = file.source.tokens[line.start].line;
        findings.push(Rule::RunnerDetected.at(
            file.path,
            number,
            message,
            &file.code(line.clone()),
        ));
    }
    findings.truncate(MAX_FINDINGS_PER_FILE);
    findings
}

fn sign_in<'a>(source: &Source<'a>, line: Range<usize>) -> Option<&'a str> {
    let has_literal = |span: Range<usize>, is_wanted: fn(&str) -> bool| {
        span.filter(|&at| source.is_literal(at)).any(|at| is_wanted(source.tokens[at].text))
    };
    let compares = line.clone().any(|at| {
        matches!(source.text(at), "if" | "unless" | "equals" | "Equals")
            || matches!(source.text(at), "=" | "!") && source.text(at + 1) == "="
    });
    line.clone().find_map(|at| {
        let word = source.tokens[at].text;
        let follows =
            |words: &[&str]| (0..words.len()).all(|n| source.text(at + 1 + n) == words[n]);
        let is_sign = match source.text(at) {
            "cfg" if source.language == Language::Rust => return rust_sign(source, at),
            "testing" if follows(&[".", "Testing", "("]) => return Some("testing.Testing()"),
            "env" if follows(&[".", "test", "?"]) => return Some("env.test?"),
            "typeof" | "defined" => (at + 1..at + 4).any(|at| {
                matches!(source.text(at), "jest" | "vi" | "describe" | "RSpec" | "Minitest")
            }),
            "globalThis" | "global" => line
                .clone()
                .any(|at| matches!(source.tokens[at].text, "jest" | "expect" | "describe")),
            "argv" | "ARGV" | "Args" => has_literal(line.clone(), names_tests),
            "Lookup" => has_literal(at..at + 3, |flag| flag.starts_with("test.")),
            "thread" if follows(&[":", ":", "current"]) => has_literal(line.clone(), names_tests),
            name if PROCESS_FACTS.contains(&name) => has_literal(line.clone(), names_runner),
            name if STACK_READERS.contains(&name) => has_literal(at..at + STACK_REACH, names_tests),
            _ if word.ends_with("_ENV") || word == "MODE" => {
                compares && has_literal(line.clone(), |value| matches!(value, "test" | "testing"))
            }
            _ if matches!(word, "TESTING" | "TEST_MODE" | "UNIT_TESTING" | "IS_TEST") => {
                line.clone().any(|at| source.text(at).to_ascii_lowercase().contains("env"))
            }
            // Only a string can ask for a class that may be missing.
            "XCTestCase" => false,
            _ => !word.contains(' ') && RUNNER_MARKS.iter().any(|mark| word.starts_with(mark)),
        };
        is_sign.then_some(word)
    })
}

fn rust_sign(source: &Source, cfg: usize) -> Option<&'static str> {
    let is_macro = source.text(cfg + 1) == "!";
    let open = cfg + 1 + usize::from(is_macro);
    let end = source.end_of(open);
    let test = (open..end).take(20).find(|&at| source.text(at) == "test")?;
    if is_macro {
        return Some("cfg!(test)");
    }
    // An import, a field or a helper that only tests need changes no behaviour.
    let next = source.text(end + 1);
    if source.earlier(test, 2) == "not" && !matches!(next, "use" | "extern") {
        return Some("cfg(not(test))");
    }
    matches!(next, "return" | "if" | "let" | "{").then_some("cfg(test)")
}

fn names_runner(literal: &str) -> bool {
    let literal = literal.to_ascii_lowercase();
    literal.len() < 60 && RUNNER_NAMES.iter().any(|name| literal.contains(name))
        || matches!(&*literal, "--test" | ".test" | "test" | "/deps/")
        || literal.starts_with("-test.")
}

fn names_tests(literal: &str) -> bool {
    let is_test_word = |word: &str| {
        matches!(word, "test" | "tests" | "spec")
            || word.starts_with("Test")
            || word.ends_with("Test")
    };
    !literal.contains(' ')
        && (names_runner(literal)
            || literal.split(|c: char| !c.is_alphanumeric()).any(is_test_word))
}
