//! The tests of RSpec, minitest and Rails.

use std::ops::Range;

use crate::lexer::Source;
use crate::suite::unit::{Marker, Role, Unit};

const EXAMPLES: [&str; 7] = ["it", "its", "specify", "example", "scenario", "test", "should"];
const GROUPS: [&str; 6] =
    ["describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context"];
const SKIPS: [&str; 4] = ["skip", "pending", "omit", "pend"];

/// How many tokens and bracketed groups are read before the block of an example.
const MAX_HEADER: usize = 200;

pub(super) fn units<'a>(source: &Source<'a>) -> Vec<Unit<'a>> {
    let mut units: Vec<Unit> = Vec::new();
    let mut groups: Vec<usize> = Vec::new();
    for start in (0..source.tokens.len()).filter(|&at| source.tokens[at].indent.is_some()) {
        let Some(mut unit) = unit_at(source, start) else { continue };
        groups.retain(|&group| units[group].span.end > start);
        if unit.role == Role::Group {
            groups.push(units.len());
        } else if unit.role == Role::Test {
            unit.skips.extend(skips_in(source, unit.body.clone()));
        } else if matches!(unit.name, "before" | "setup")
            && let Some(&group) = groups.last()
        {
            units[group].skips.extend(skips_in(source, unit.body.clone()));
        }
        units.push(unit);
    }
    units
}

fn unit_at<'a>(source: &Source<'a>, start: usize) -> Option<Unit<'a>> {
    let keyword = if source.text(start) == "RSpec" { start + 2 } else { start };
    let word = source.text(keyword);
    if matches!(word, "def" | "class") && source.is_name(keyword + 1) {
        let role = match source.text(keyword + 1) {
            _ if word == "class" => Role::Group,
            name if name.starts_with("test_") => Role::Test,
            _ => Role::Helper,
        };
        return Some(Unit::new(source, role, keyword + 1, start..block_end(source, start)));
    }
    let is_known = |word: &&str| EXAMPLES.contains(word) || GROUPS.contains(word);
    let unprefixed = word.strip_prefix(['x', 'f']).filter(is_known);
    let role = match unprefixed.unwrap_or(word) {
        word if GROUPS.contains(&word) => Role::Group,
        word if EXAMPLES.contains(&word) || SKIPS.contains(&word) => Role::Test,
        "before" | "setup" => Role::Helper,
        _ => return None,
    };
    let header = keyword..header_end(source, keyword);
    let opener = source.top_level(header.clone()).find(|&at| matches!(source.text(at), "do" | "{"));
    let first_argument = keyword + 1 + usize::from(source.text(keyword + 1) == "(");
    let is_named = source.is_literal(first_argument) || role == Role::Group;
    let name = if is_named && role != Role::Helper && first_argument < header.end {
        first_argument
    } else {
        keyword
    };
    let end = match opener {
        Some(open) if source.text(open) == "{" => header.end,
        Some(_) => block_end(source, start),
        None if is_named && matches!(word, "it" | "xit" | "specify") => header.end,
        None => return None,
    };
    if matches!(source.text(keyword + 1), "=" | ".") {
        return None;
    }
    let mut unit = Unit::new(source, role, name, start..end.max(name + 1));
    if word.starts_with('x') || SKIPS.contains(&word) {
        unit.skips.push(Marker::at(source, keyword));
    } else if unprefixed.is_some() {
        unit.focus = Some(Marker::at(source, keyword));
    }
    // RSpec takes an example without a block for one that is yet to be written.
    let Some(opener) = opener else {
        unit.skips.push(Marker::described("todo", unit.line));
        return Some(unit);
    };
    for at in name + 1..opener {
        let is_tag = source.previous(at) == ":" || source.text(at + 1) == ":";
        let value = source.text(at + 2);
        match source.text(at) {
            "skip" | "pending" if is_tag && value != "false" => {
                unit.skips.push(Marker::at(source, at))
            }
            "if" | "unless" if is_tag && matches!(value, "true" | "false") => {
                unit.skips.push(Marker::at(source, at));
            }
            "focus" if is_tag => unit.focus = Some(Marker::at(source, at)),
            _ => {}
        }
    }
    Some(unit)
}

/// The end of the line, or of the last line that a comma or a backslash continues it to.
fn header_end(source: &Source, keyword: usize) -> usize {
    let is_end = |&at: &usize| {
        source.tokens[at].indent.is_some() && !matches!(source.previous(at), "," | "\\")
    };
    let mut header = source.top_level(keyword + 1..usize::MAX).take(MAX_HEADER);
    header.find(is_end).unwrap_or((keyword + MAX_HEADER).min(source.tokens.len()))
}

/// The index after the `end` of the block on this line. It goes by indentation, since `if` and
/// `while` have an `end` only at times.
fn block_end(source: &Source, start: usize) -> usize {
    let indent = source.tokens[start].indent.unwrap_or(0);
    for at in source.top_level(start + 1..usize::MAX) {
        if source.tokens[at].indent.is_none_or(|width| width > indent) {
            continue;
        }
        match source.text(at) {
            "end" if source.tokens[at].indent == Some(indent) => return at + 1,
            "rescue" | "ensure" | "else" => {}
            // This is a line of a long string.
            word if word != "end" && source.tokens[at].indent == Some(0) && indent > 0 => {}
            _ => return at,
        }
    }
    source.tokens.len()
}

fn skips_in<'a>(source: &Source<'a>, body: Range<usize>) -> Vec<Marker<'a>> {
    let is_skip = |&at: &usize| {
        let starts_statement =
            source.tokens[at].indent.is_some() || matches!(source.previous(at), "{" | "do" | ";");
        SKIPS.contains(&source.text(at))
            && starts_statement
            && !matches!(source.text(at + 1), ":" | "=" | "." | ",")
    };
    // A plain `rescue` does not catch a failed assertion, but these do.
    let raises = body.clone().any(|at| matches!(source.text(at), "raise" | "flunk"));
    let swallows = |at: usize| {
        let is_failure =
            |at| matches!(source.text(at), "Exception" | "Assertion" | "ExpectationNotMetError");
        source.text(at) == "rescue" && !raises && (at + 1..at + 9).any(is_failure)
    };
    body.filter(|at| is_skip(at) || swallows(*at)).map(|at| Marker::at(source, at)).collect()
}
