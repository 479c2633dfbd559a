//! Tests that a call defines, as in `it("adds", …)`, in whichever language.

use super::{Marker, Role, Unit, is_text, marker};
use crate::language::Language;
use crate::lexer::Source;

const TESTS: [&str; 5] = ["it", "test", "specify", "should", "It"];
const GROUPS: [&str; 7] =
    ["describe", "context", "suite", "Describe", "Context", "When", "feature"];
const SKIPS: [&str; 8] = ["skip", "todo", "skipIf", "runIf", "fixme", "failing", "fails", "fail"];
const MODIFIERS: [&str; 9] =
    ["only", "each", "for", "concurrent", "sequential", "serial", "parallel", "describe", "cb"];

pub(super) fn units<'a>(source: &Source<'a>) -> Vec<Unit<'a>> {
    let find = match source.language {
        Language::Rust => macro_test,
        Language::Python | Language::Java => return Vec::new(),
        _ => called,
    };
    (0..source.tokens.len())
        .filter(|&at| source.is_name(at))
        .filter_map(|at| find(source, at))
        .collect()
}

fn called<'a>(source: &Source<'a>, start: usize) -> Option<Unit<'a>> {
    let word = source.at(start);
    let role_of = |name: &str| {
        TESTS
            .contains(&name)
            .then_some(Role::Test)
            .or(GROUPS.contains(&name).then_some(Role::Group))
    };
    let prefixed = word.strip_prefix(['x', 'f', 'X', 'F', 'P']).and_then(role_of);
    let mut role = role_of(word).or(prefixed)?;
    let is_member = matches!(source.before(start), "." | ">" | ":" | "function" | "fun" | "func")
        && source.at(start.wrapping_sub(2)) != "=";
    if is_member && !matches!(source.at(start.wrapping_sub(2)), "t" | "Deno") {
        return None;
    }
    let mut markers: Vec<(bool, Marker)> = prefixed
        .map(|_| (word.starts_with(['f', 'F']), marker(source, start)))
        .into_iter()
        .collect();
    let mut at = start + 1;
    while source.at(at) == "." {
        let modifier = source.at(at + 1);
        if SKIPS.contains(&modifier) || modifier == "only" {
            markers.push((modifier == "only", marker(source, at + 1)));
        } else if !MODIFIERS.contains(&modifier) {
            return None;
        }
        role = if modifier == "describe" { Role::Group } else { role };
        at += 2;
        // The table or condition that comes before the name.
        if matches!(modifier, "each" | "for" | "skipIf" | "runIf") {
            at = source.past(at);
        }
    }
    let (name, mut end) = (at + 1, source.past(at));
    let has_lambda =
        source.at(end) == "{" && matches!(source.language, Language::Kotlin | Language::Swift);
    let arguments: Vec<_> = source.level(name..end.saturating_sub(1)).take(200).collect();
    let has_function = arguments.iter().any(|&part| {
        matches!(source.at(part), "function" | "func" | "fn" | "{")
            || source.at(part) == ">" && source.before(part) == "="
    });
    let has_body = has_lambda
        || has_function
        || source.language == Language::JavaScript
            && is_text(source, name)
            && (arguments.len() > 2 || !markers.is_empty());
    if source.at(at) != "("
        || !has_body
        || !is_text(source, name) && source.language != Language::JavaScript
    {
        return None;
    }
    end = if has_lambda { source.past(end) } else { end };
    // Options, as in `{ skip: true }`, and Pest's `->skip()`.
    let options =
        arguments.iter().filter(|&&part| source.at(part) == "{" && source.before(part) == ",");
    let keys = options
        .flat_map(|&open| source.level(open + 1..source.past(open)))
        .filter(|&key| source.at(key + 1) == ":" && source.at(key + 2) != "false");
    let chained = (source.at(end) == "-" && source.at(end + 1) == ">").then_some(end + 2);
    let switches =
        keys.chain(chained).filter(|&key| matches!(source.at(key), "skip" | "todo" | "only"));
    markers.extend(switches.map(|key| (source.at(key) == "only", marker(source, key))));
    let mut unit = Unit::new(source, role, name, start..end);
    unit.focus = markers.iter().find(|(is_focus, _)| *is_focus).map(|found| found.1);
    unit.skips = markers.iter().filter(|(is_focus, _)| !is_focus).map(|found| found.1).collect();
    Some(unit)
}

/// As in `parse_test!(empty, "", None)`.
fn macro_test<'a>(source: &Source<'a>, start: usize) -> Option<Unit<'a>> {
    let is_test = source.at(start).contains("test")
        && !source.at(start).starts_with("prop")
        && source.at(start + 1) == "!";
    let is_named = matches!(source.at(start + 2), "(" | "{")
        && source.is_name(start + 3)
        && matches!(source.at(start + 4), "," | ":");
    (is_test && is_named)
        .then(|| Unit::new(source, Role::Test, start + 3, start..source.past(start + 2)))
}
