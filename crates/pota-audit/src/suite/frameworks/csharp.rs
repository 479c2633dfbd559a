//! The tests of xUnit, NUnit and MSTest.

use std::ops::Range;

use crate::lexer::Source;
use crate::suite::unit::{Marker, Role, Unit};

/// How many tokens and bracketed groups a declaration may have before its name, or after it.
const MAX_HEADER: usize = 400;

pub(super) fn units<'a>(source: &Source<'a>) -> Vec<Unit<'a>> {
    (1..source.tokens.len()).filter_map(|name| unit_at(source, name)).collect()
}

fn unit_at<'a>(source: &Source<'a>, name: usize) -> Option<Unit<'a>> {
    let previous = source.previous(name);
    let is_class = previous == "class";
    let has_type = source.is_name(name - 1)
        && !matches!(previous, "new" | "else" | "await" | "return")
        || matches!(previous, ">" | "?") && source.earlier(name, 2) != "=";
    if !source.is_name(name) || !is_class && (!has_type || source.text(name + 1) != "(") {
        return None;
    }
    let mut rest = source.top_level(name + 1..usize::MAX).take(MAX_HEADER);
    let after = source.end_of(name + 1);
    let end = match source.text(after) {
        _ if is_class => source.end_of(rest.find(|&at| matches!(source.text(at), "{" | ";"))?),
        "{" => source.end_of(after),
        "=" if source.text(after + 1) == ">" => rest.find(|&at| source.text(at) == ";")? + 1,
        _ => return None,
    };
    let header = header_start(source, name)..name;
    let attributes: Vec<_> = attribute_words(source, header.clone()).collect();
    let is_test = attributes.iter().any(|&at| is_test_attribute(source, at));
    let role = match (is_class, is_test) {
        (true, _) => Role::Group,
        (false, true) => Role::Test,
        (false, false) => Role::Helper,
    };
    let mut unit = Unit::new(source, role, name, header.start..end);
    let is_skip = |&at: &usize| match source.text(at) {
        "Ignore" | "Explicit" | "SkipUnless" | "SkipWhen" => true,
        "Skip" => source.text(at + 2) != "null",
        _ => false,
    };
    unit.skips.extend(attributes.into_iter().filter(is_skip).map(|at| Marker::at(source, at)));
    if !is_class {
        let is_skip_call = |&at: &usize| match source.receiver(at) {
            "Assert" => {
                matches!(
                    source.text(at),
                    "Ignore" | "Inconclusive" | "Skip" | "SkipUnless" | "SkipWhen"
                )
            }
            "Skip" => source.text(at).starts_with("If"),
            _ => false,
        };
        unit.skips.extend(unit.body.clone().filter(is_skip_call).map(|at| Marker::at(source, at)));
    }
    Some(unit)
}

fn header_start(source: &Source, name: usize) -> usize {
    let mut start = name;
    for _ in 0..MAX_HEADER {
        if start == 0 || matches!(source.previous(start), ";" | "{" | "}" | "(") {
            break;
        }
        start = source.tokens[start - 1].matching.min(start - 1);
    }
    start
}

fn attribute_words(source: &Source, header: Range<usize>) -> impl Iterator<Item = usize> {
    let lists = source.top_level(header).filter(|&at| source.text(at) == "[");
    lists.flat_map(|open| open..source.end_of(open))
}

fn is_test_attribute(source: &Source, at: usize) -> bool {
    let word = source.text(at);
    matches!(source.previous(at), "[" | "," | ".")
        && (matches!(word, "Test" | "TestCase" | "TestCaseSource")
            || ["Fact", "Theory", "TestMethod"].iter().any(|end| word.ends_with(end)))
}
