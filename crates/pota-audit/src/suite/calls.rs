//! Finds the tests that a call defines, as `it("adds", …)` does.

use std::collections::HashSet;

use super::unit::{Marker, Role, Unit};
use crate::language::Language;
use crate::lexer::Source;

const TESTS: [&str; 5] = ["it", "test", "specify", "should", "It"];
const GROUPS: [&str; 7] =
    ["describe", "context", "suite", "Describe", "Context", "When", "feature"];
const SKIPS: [&str; 8] = ["skip", "todo", "skipIf", "runIf", "fixme", "failing", "fails", "fail"];
const MODIFIERS: [&str; 7] =
    ["each", "for", "concurrent", "sequential", "serial", "parallel", "cb"];

pub(super) fn units<'a>(source: &Source<'a>) -> Vec<Unit<'a>> {
    let names = (0..source.tokens.len()).filter(|&at| source.is_name(at));
    match source.language {
        Language::Rust => names.filter_map(|at| macro_test(source, at)).collect(),
        Language::Python | Language::Java => Vec::new(),
        _ => {
            // In uvu, `const basics = suite("basics")` gives the function that defines tests.
            let is_suite =
                |at: &usize| ["=", "suite", "("] == [1, 2, 3].map(|step| source.text(at + step));
            let suites: HashSet<_> =
                names.clone().filter(is_suite).map(|at| source.text(at)).collect();
            names.filter_map(|at| test_call(source, at, &suites)).collect()
        }
    }
}

fn role_of(function: &str) -> Option<Role> {
    if TESTS.contains(&function) {
        Some(Role::Test)
    } else if GROUPS.contains(&function) {
        Some(Role::Group)
    } else {
        None
    }
}

#[derive(Default)]
struct Markers<'a> {
    skips: Vec<Marker<'a>>,
    focus: Option<Marker<'a>>,
}

impl<'a> Markers<'a> {
    /// Adds a modifier or an option. `only` focuses the test, and any other word skips it.
    fn add(&mut self, marker: Marker<'a>) {
        if marker.text == "only" {
            self.focus.get_or_insert(marker);
        } else {
            self.skips.push(marker);
        }
    }
}

fn test_call<'a>(source: &Source<'a>, start: usize, suites: &HashSet<&str>) -> Option<Unit<'a>> {
    let function = source.text(start);
    let mut markers = Markers::default();
    // A prefix focuses a test, as in `fit`, or skips it, as in `xit`.
    let mut role = role_of(function.strip_prefix(['x', 'f', 'X', 'F', 'P']).unwrap_or_default());
    match role {
        Some(_) if function.starts_with(['f', 'F']) => {
            markers.focus = Some(Marker::at(source, start))
        }
        Some(_) => markers.skips.push(Marker::at(source, start)),
        None if suites.contains(function) => role = Some(Role::Test),
        None => role = role_of(function),
    }
    let mut role = role?;
    if is_method_or_declaration(source, start) {
        return None;
    }
    let mut open = start + 1;
    while source.text(open) == "." {
        let modifier = source.text(open + 1);
        if SKIPS.contains(&modifier) || modifier == "only" {
            markers.add(Marker::at(source, open + 1));
        } else if modifier == "describe" {
            role = Role::Group;
        } else if !MODIFIERS.contains(&modifier) {
            return None;
        }
        open += 2;
        // These take a table or a condition before the call that has the test's name.
        if matches!(modifier, "each" | "for" | "skipIf" | "runIf") {
            open = source.end_of(open);
        }
    }
    let name = open + 1;
    let is_javascript = source.language == Language::JavaScript;
    if source.text(open) != "(" || !source.is_literal(name) && !is_javascript {
        return None;
    }
    let mut end = source.end_of(open);
    let arguments: Vec<_> = source.top_level(name..end.saturating_sub(1)).take(200).collect();
    let has_trailing_lambda =
        source.text(end) == "{" && matches!(source.language, Language::Kotlin | Language::Swift);
    let has_function = arguments.iter().any(|&at| starts_function(source, at));
    // JavaScript may pass a function by its name, or none at all to a test that has a marker.
    let has_marker = markers.focus.is_some() || !markers.skips.is_empty();
    let is_named_test =
        is_javascript && source.is_literal(name) && (arguments.len() > 2 || has_marker);
    if has_trailing_lambda {
        end = source.end_of(end);
    } else if !has_function && !is_named_test {
        return None;
    }
    for option in option_names(source, &arguments, end) {
        if matches!(source.text(option), "skip" | "todo" | "only") {
            markers.add(Marker::at(source, option));
        }
    }
    Some(Unit {
        skips: markers.skips,
        focus: markers.focus,
        ..Unit::new(source, role, name, start..end)
    })
}

/// Whether the name is used as in `regex.test(…)` or `function test(…)`, and so defines no test.
fn is_method_or_declaration(source: &Source, name: usize) -> bool {
    // `=> test(…)`, `t.test(…)` and `Deno.test(…)` do define one.
    matches!(source.previous(name), "." | ">" | ":" | "function" | "fun" | "func")
        && !matches!(source.earlier(name, 2), "=" | "t" | "Deno")
}

fn starts_function(source: &Source, at: usize) -> bool {
    matches!(source.text(at), "function" | "func" | "fn" | "{")
        || source.text(at) == ">" && source.previous(at) == "="
}

/// Finds the options that are switched on, as in `{ skip: true }` and in Pest's `->skip()`.
fn option_names(source: &Source, arguments: &[usize], call_end: usize) -> Vec<usize> {
    let mut names = Vec::new();
    for &open in arguments {
        if source.text(open) == "{" && source.previous(open) == "," {
            let is_on =
                |&key: &usize| source.text(key + 1) == ":" && source.text(key + 2) != "false";
            names.extend(source.top_level(open + 1..source.end_of(open)).filter(is_on));
        }
    }
    if source.text(call_end) == "-" && source.text(call_end + 1) == ">" {
        names.push(call_end + 2);
    }
    names
}

/// Reads a test that a Rust macro defines, as in `parse_test!(empty, "", None)`.
fn macro_test<'a>(source: &Source<'a>, start: usize) -> Option<Unit<'a>> {
    let is_test = source.text(start).contains("test")
        && !source.text(start).starts_with("prop")
        && source.text(start + 1) == "!";
    let is_named = matches!(source.text(start + 2), "(" | "{")
        && source.is_name(start + 3)
        && matches!(source.text(start + 4), "," | ":");
    (is_test && is_named)
        .then(|| Unit::new(source, Role::Test, start + 3, start..source.end_of(start + 2)))
}
