//! The tests of GoogleTest, Catch2, doctest, Boost.Test and Unity, and programs that use `assert`.

use std::collections::HashMap;

use crate::lexer::Source;
use crate::suite::unit::{Marker, Role, Unit};

const TEST_MACROS: [&str; 9] = [
    "TEST",
    "TEST_F",
    "TEST_P",
    "TYPED_TEST",
    "TYPED_TEST_P",
    "SCENARIO",
    "START_TEST",
    "UTEST",
    "IGNORE_TEST",
];
const SKIP_CALLS: [&str; 5] =
    ["GTEST_SKIP", "SKIP", "TEST_IGNORE", "TEST_IGNORE_MESSAGE", "TEST_PASS"];
const SKIP_TAGS: [&str; 4] = ["[.", "[!hide]", "[!mayfail]", "[!shouldfail]"];
/// Projects keep a copy of their framework among their tests.
const FRAMEWORKS: [&str; 9] = [
    "gtest",
    "gmock",
    "googletest",
    "googlemock",
    "catch",
    "catch2",
    "catch_amalgamated",
    "doctest",
    "unity",
];

pub(super) fn units<'a>(source: &Source<'a>, path: &str) -> Vec<Unit<'a>> {
    if path.split(['/', '.']).any(|part| FRAMEWORKS.contains(&&*part.to_ascii_lowercase())) {
        return Vec::new();
    }
    let mut uses = HashMap::<&str, usize>::new();
    let mut registered = Vec::new();
    let mut assertions_off = None;
    for at in (0..source.tokens.len()).filter(|&at| source.is_name(at)) {
        *uses.entry(source.text(at)).or_default() += 1;
        match source.text(at) {
            "RUN_TEST" | "cmocka_unit_test" => registered.push(source.text(at + 2)),
            "NDEBUG" if source.previous(at) == "define" => {
                assertions_off = Some(Marker::at(source, at))
            }
            _ => {}
        }
    }
    registered.sort_unstable();
    let mut units = Vec::new();
    let mut at = 0;
    while at < source.tokens.len() {
        let Some(mut unit) = macro_at(source, at).or_else(|| function_at(source, at)) else {
            at += 1;
            continue;
        };
        let is_function = unit.body.start == at + 1;
        let calls = |word: &str| unit.body.clone().any(|at| source.text(at) == word);
        let uses_assert = calls("assert");
        if is_function
            && (registered.binary_search(&unit.name).is_ok() || unit.name == "main" && uses_assert)
        {
            unit.role = Role::Test;
        }
        // In a file with its own `main`, a test that nothing names is never run.
        let is_unused = uses.contains_key("main") && uses.get(unit.name) == Some(&1);
        if is_function && unit.role == Role::Test && unit.name != "main" && is_unused {
            unit.skips.push(Marker::described("no call of it", unit.line));
        }
        unit.skips.extend(assertions_off.filter(|_| uses_assert));
        let skips = unit
            .body
            .clone()
            .filter(|&at| SKIP_CALLS.contains(&source.text(at)) && source.text(at + 1) == "(");
        unit.skips.extend(skips.map(|at| Marker::at(source, at)));
        at = unit.span.end;
        units.push(unit);
    }
    units
}

fn macro_at<'a>(source: &Source<'a>, at: usize) -> Option<Unit<'a>> {
    let word = source.text(at);
    let is_macro = TEST_MACROS.contains(&word) || word.contains("TEST_CASE");
    if !is_macro || source.text(at + 1) != "(" || source.previous(at) == "define" {
        return None;
    }
    let open = source.end_of(at + 1);
    let arguments = at + 2..open - 1;
    let description = arguments.clone().find(|&at| source.is_literal(at));
    let name = description.or_else(|| arguments.clone().rfind(|&at| source.is_name(at)))?;
    if source.text(open) != "{" {
        return None;
    }
    let mut unit = Unit::new(source, Role::Test, name, at..source.end_of(open));
    unit.name = unit.name.trim_start_matches("DISABLED_");
    unit.body.start = open;
    for at in arguments.chain([at]) {
        let text = source.tokens[at].text;
        let is_skip = match source.is_literal(at) {
            true => at != name && SKIP_TAGS.iter().any(|tag| text.contains(tag)),
            false => {
                let is_decorator = matches!(text, "skip" | "may_fail" | "should_fail" | "disabled");
                is_decorator && source.previous(at) == ":"
                    || text.starts_with("DISABLED_")
                    || text == "IGNORE_TEST"
            }
        };
        if is_skip {
            unit.skips.push(Marker::at(source, at));
        }
    }
    Some(unit)
}

fn function_at<'a>(source: &Source<'a>, name: usize) -> Option<Unit<'a>> {
    let has_type =
        name > 0 && (source.is_name(name - 1) || matches!(source.previous(name), "*" | "&" | ">"));
    if !has_type || !source.is_name(name) || source.text(name + 1) != "(" {
        return None;
    }
    let close = source.end_of(name + 1);
    let open = (close..close + 3).find(|&at| !matches!(source.text(at), "const" | "override"))?;
    if source.text(open) != "{" || source.previous(name) == "define" {
        return None;
    }
    let lowercase = source.text(name).to_ascii_lowercase();
    let has_no_parameters =
        close == name + 3 || close == name + 4 && source.text(name + 2) == "void";
    let is_test = has_no_parameters
        && (lowercase.starts_with("test")
            || lowercase.ends_with("_test")
            || lowercase.contains("should"));
    let role = if is_test { Role::Test } else { Role::Helper };
    Some(Unit::new(source, role, name, name..source.end_of(open)))
}
