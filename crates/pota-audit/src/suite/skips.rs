//! Finds the markers that skip a test, or that turn its failure into a pass.

use std::ops::Range;

use super::unit::{Marker, Role, Unit};
use crate::language::Language::{self, Go, Java, JavaScript, Kotlin, Php, Python, Rust, Swift};
use crate::lexer::Source;

const SKIP_NAMES: [(Language, &[&str]); 6] = [
    (
        Python,
        &[
            "skip",
            "skipif",
            "skipIf",
            "skipUnless",
            "skipTest",
            "SkipTest",
            "xfail",
            "expectedFailure",
            "importorskip",
        ],
    ),
    (Php, &["markTestSkipped", "markTestIncomplete"]),
    (Java, &["Disabled", "Ignore", "assumeTrue", "assumeFalse", "assumeThat", "abort"]),
    (Kotlin, &["Disabled", "Ignore", "assumeTrue", "assumeFalse", "assumeThat"]),
    (Swift, &["XCTSkip", "XCTSkipIf", "XCTSkipUnless", "XCTExpectFailure", "withKnownIssue"]),
    (Go, &["Skip", "Skipf", "SkipNow"]),
];

/// Finds calls such as `t.Skip()`, and Python's decorators.
pub(super) fn in_code<'a>(source: &Source<'a>, span: Range<usize>) -> Vec<Marker<'a>> {
    let span = span.start..span.end.min(source.tokens.len());
    let is_skip = |&at: &usize| is_skip_call(source, at) || is_successful_exit(source, at);
    span.filter(is_skip).map(|at| Marker::at(source, at)).collect()
}

/// Whether this is a call such as `process.exit(0)`, which ends the run as a success.
pub(crate) fn is_successful_exit(source: &Source, at: usize) -> bool {
    let is_exit = matches!(source.text(at), "exit" | "_exit" | "Exit")
        && (matches!(
            source.receiver(at),
            "process" | "sys" | "os" | "System" | "Deno" | "Environment"
        ) || source.earlier(at, 3) == "process");
    let is_zero = source.tokens.get(at + 2).is_some_and(|code| code.text == "0")
        && source.text(at + 3) == ")";
    is_exit && source.text(at + 1) == "(" && (is_zero || source.text(at + 2) == ")")
}

/// Counts Python's skips that are in a helper, or in a marker that is given a name.
pub(super) fn count_shared(source: &Source, units: &[Unit]) -> usize {
    if source.language != Python {
        return 0;
    }
    let helpers = units.iter().filter(|unit| unit.role == Role::Helper);
    let in_helpers: usize = helpers.map(|helper| in_code(source, helper.body.clone()).len()).sum();
    let is_named_marker = |&at: &usize| {
        source.earlier(at, 5) == "=" && source.receiver(at) == "mark" && is_skip_call(source, at)
    };
    in_helpers + (0..source.tokens.len()).filter(is_named_marker).count()
}

fn is_skip_call(source: &Source, at: usize) -> bool {
    let name = source.text(at);
    let receiver = source.receiver(at);
    let is_called = source.text(at + 1) == "(";
    let is_listed = SKIP_NAMES
        .iter()
        .any(|(language, names)| *language == source.language && names.contains(&name));
    // A name alone is often not enough: iterators have a `skip` too, and a project may have its own
    // `abort` or a class called `Disabled`.
    match source.language {
        JavaScript => {
            matches!(name, "skip" | "todo" | "fixme")
                && matches!(receiver, "this" | "t" | "test" | "ctx" | "context")
                && is_called
        }
        Python if name == "skip" => {
            matches!(receiver, "pytest" | "mark" | "unittest") || source.previous(at) == "@"
        }
        Java | Kotlin if name == "abort" => receiver == "Assumptions",
        Java | Kotlin => is_listed && name.starts_with("assume") && is_called,
        // The receiver has a short name such as `t` or `tb`, or is testify's `T()`.
        Go => {
            is_listed
                && (receiver.len() <= 2 && source.previous(at) == "."
                    || source.earlier(at, 4) == "T")
        }
        // This is `if cfg!(…) { return; }`.
        Rust => {
            name == "cfg"
                && source.text(at + 1) == "!"
                && source.text(source.end_of(at + 2) + 1) == "return"
        }
        _ => is_listed,
    }
}

/// Finds the annotations that keep a test from running, on some systems or on all.
pub(super) fn in_annotations<'a>(source: &Source<'a>, header: Range<usize>) -> Vec<Marker<'a>> {
    if source.language == Python {
        return in_code(source, header);
    }
    header.filter(|&at| is_skip_annotation(source, at)).map(|at| Marker::at(source, at)).collect()
}

fn is_skip_annotation(source: &Source, at: usize) -> bool {
    let word = source.text(at);
    let previous = source.previous(at);
    match source.language {
        Java | Kotlin => {
            let is_condition =
                ["Disabled", "Enabled", "Ignore"].iter().any(|start| word.starts_with(start));
            is_condition && matches!(previous, "@" | ".")
                || word == "expected" && source.text(at + 2) == "AssertionError"
                || word == "enabled" && source.text(at + 2) == "false"
        }
        Swift => previous == "." && matches!(word, "disabled" | "enabled"),
        Php => word.starts_with("Requires") || word == "DoesNotPerformAssertions",
        Rust => {
            let is_cfg_test = source.text(at + 2) == "test" && source.text(at + 3) == ")";
            matches!(previous, "[" | ",")
                && (matches!(word, "ignore" | "should_panic") || word == "cfg" && !is_cfg_test)
        }
        _ => false,
    }
}

/// Finds the markers that switch off every test of a file.
pub(super) fn of_file<'a>(source: &Source<'a>, text: &'a str) -> Vec<Marker<'a>> {
    let mut markers = Vec::new();
    if source.language == Go {
        for (line, text) in (1..=40).zip(text.lines()) {
            if text.starts_with("//go:build") || text.starts_with("// +build") && markers.is_empty()
            {
                markers.push(Marker::described(text, line));
            }
        }
    }
    for at in source.top_level(0..usize::MAX).filter(|&at| source.tokens[at].indent == Some(0)) {
        match (source.language, source.text(at)) {
            (Python, "pytestmark" | "pytest" | "raise") => {
                markers.extend(in_code(source, source.indented_block(at)))
            }
            (Python, "__test__") if source.text(at + 2) == "False" => {
                markers.push(Marker::at(source, at))
            }
            (Rust, "#") if source.text(at + 1) == "!" && source.text(at + 3) == "cfg" => {
                markers.extend(in_annotations(source, at + 2..source.end_of(at + 2)));
            }
            _ => {}
        }
    }
    markers
}
