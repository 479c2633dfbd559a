//! The tests of bats and shunit2, and scripts that are one test.

use std::ops::Range;

use crate::assertion;
use crate::language::file_name;
use crate::lexer::Source;
use crate::suite::unit::{Marker, Role, Unit};

pub(super) fn units<'a>(source: &Source<'a>, path: &'a str) -> Vec<Unit<'a>> {
    let starts = (0..source.tokens.len()).filter(|&at| source.tokens[at].indent.is_some());
    let units: Vec<_> = starts.filter_map(|start| unit_at(source, start)).collect();
    if units.iter().any(|unit| unit.role == Role::Test) {
        return units;
    }
    whole_script(source, file_name(path)).map_or(units, |script| vec![script])
}

fn unit_at<'a>(source: &Source<'a>, start: usize) -> Option<Unit<'a>> {
    let is_bats = source.text(start) == "@" && source.text(start + 1) == "test";
    let name = match source.text(start) {
        _ if is_bats => start + 2,
        "function" => start + 1,
        _ if source.text(start + 1) == "(" && source.text(start + 2) == ")" => start,
        _ => return None,
    };
    let open = source.top_level(name + 1..usize::MAX).take(3).find(|&at| source.text(at) == "{")?;
    let is_test = is_bats || source.text(name).starts_with("test");
    let role = if is_test { Role::Test } else { Role::Helper };
    // Brackets need not pair in shell, so the function ends where its indentation does.
    let indent = source.tokens[start].indent;
    let is_outside =
        |&at: &usize| source.tokens[at].indent.is_some_and(|width| Some(width) <= indent);
    let end = (open + 1..source.tokens.len()).find(is_outside).unwrap_or(source.tokens.len());
    let end = if source.text(end) == "}" { end + 1 } else { end };
    let mut unit = Unit::new(source, role, name, start..end);
    unit.skips = skips_in(source, open + 1..end);
    if source.tokens[start].comment.contains("bats:focus") {
        unit.focus = Some(Marker::at(source, name));
    }
    Some(unit)
}

fn skips_in<'a>(source: &Source<'a>, body: Range<usize>) -> Vec<Marker<'a>> {
    let is_skip = |&at: &usize| {
        matches!(source.text(at), "skip" | "startSkipping")
            && source.text(at + 1) != "="
            && (source.tokens[at].indent.is_some()
                || matches!(source.previous(at), "{" | "&" | "|" | "then"))
    };
    body.filter(is_skip).map(|at| Marker::at(source, at)).collect()
}

/// A script that asserts something is one test, unless it is there for other scripts to load.
fn whole_script<'a>(source: &Source<'a>, name: &'a str) -> Option<Unit<'a>> {
    const HELPER_WORDS: [&str; 7] =
        ["helper", "util", "common", "setup", "lib", "functions", "install"];
    let all = 0..source.tokens.len();
    let assertions = assertion::find_all(source, all.clone());

    if all.is_empty() || HELPER_WORDS.iter().any(|word| name.contains(word)) {
        return None;
    }
    let mut unit = Unit::new(source, Role::Test, 0, all.clone());
    (unit.name, unit.body) = (name, all);
    let Some(last) = assertions.last().map(|assertion| assertion.span.start) else {
        return Some(Unit { role: Role::Helper, ..unit });
    };
    let is_outermost = |at: usize| source.tokens[at].indent == Some(0);
    let is_early_exit = |&at: &usize| {
        source.text(at) == "exit" && source.tokens[at + 1].text == "0" && is_outermost(at)
    };
    unit.skips.extend((0..last).find(is_early_exit).map(|at| Marker::at(source, at)));
    // Without `set -e`, a condition on a line of its own decides nothing unless it comes last.
    let sets_errexit = source.tokens[0].comment.contains(" -e")
        || (0..last).any(|at| {
            let is_option = source.text(at) == "set" && source.text(at + 1) == "-";
            is_option && source.text(at + 2).contains('e') || source.text(at) == "errexit"
        });
    let is_bare = |span: &Range<usize>| {
        matches!(source.text(span.start), "[" | "test")
            && span.clone().all(|at| source.text(at) != "|")
            && span.end < source.tokens.len()
    };
    if !sets_errexit && assertions.iter().any(|assertion| is_bare(&assertion.span)) {
        unit.skips.push(Marker::described("no set -e", unit.line));
    }
    Some(unit)
}
