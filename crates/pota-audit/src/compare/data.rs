//! Finds the data that tests check against: the rows of tables, and named values.

use std::collections::HashSet;
use std::ops::Range;

use crate::lexer::Source;

/// Calls and annotations whose last list has a row for each run of a test.
#[rustfmt::skip]
const TABLE_CALLS: [&str; 10] = [
    "parametrize", "expand", "each", "for", "ValueSource", "CsvSource", "Test", "fixture", "forAll",
    "withData",
];
/// Annotations that are one row each.
const ROW_ANNOTATIONS: [&str; 7] =
    ["case", "test_case", "InlineData", "TestCase", "DataRow", "TestWith", "example"];
/// Functions that make a list of their arguments.
const LIST_CALLS: [&str; 6] = ["of", "asList", "listOf", "arrayOf", "mapOf", "array"];
const LOOP_METHODS: [&str; 5] = ["forEach", "each", "for_each", "iter", "into_iter"];
/// How many tokens may come between a name, or the start of a value, and what is looked for.
const MAX_LOOK_AHEAD: usize = 24;

#[derive(Default)]
pub(super) struct Data<'a> {
    pub(super) rows: Vec<Range<usize>>,
    /// Each name that is given a value, with that value.
    pub(super) bindings: Vec<(&'a str, Range<usize>)>,
}

impl<'a> Data<'a> {
    /// `tables` has the names that the file loops over.
    pub(super) fn find(
        source: &Source<'a>,
        spans: &[Range<usize>],
        tables: &HashSet<&str>,
    ) -> Self {
        let mut data = Self::default();
        // What is inside a value or a table belongs to it, and is not searched again.
        let (mut value_end, mut table_end) = (0, 0);
        for at in spans.iter().cloned().flatten() {
            let value = if at >= value_end { bound_value(source, at) } else { None };
            if at >= table_end {
                let named_table = value.clone().filter(|_| tables.contains(source.text(at)));
                let rows = match named_table {
                    Some(value) => last_list(source, value).map(|open| rows_of(source, open)),
                    None => rows_at(source, at),
                };
                data.rows.extend(rows.into_iter().flatten());
                table_end = data.rows.last().map_or(0, |row| row.end);
            }
            if let Some(value) = value {
                value_end = value.end;
                data.bindings.push((source.text(at), value));
            }
        }
        data
    }
}

/// The names that are looped over, or that are given to a runner as a table.
pub(super) fn table_names<'a>(source: &Source<'a>) -> HashSet<&'a str> {
    let names =
        (0..source.tokens.len()).filter(|&at| source.is_name(at) && is_looped_over(source, at));
    names.map(|at| source.text(at)).collect()
}

/// Whether the name or the list that starts at `at` is what a loop or a runner goes through.
pub(super) fn is_looped_over(source: &Source, at: usize) -> bool {
    let start = if source.previous(at) == "&" { at - 1 } else { at };
    let end = source.end_of(at);
    let is_in_loop_header = || {
        (1..MAX_LOOK_AHEAD)
            .map(|distance| start.saturating_sub(distance))
            .take_while(|&before| source.tokens[before + 1].indent.is_none())
            .any(|before| source.text(before) == "for")
    };
    let is_table_argument = source.tokens[at].parent.is_some_and(|open| {
        source.text(open) == "("
            && source.previous(open) != "for"
            && TABLE_CALLS.contains(&source.previous(open))
    });
    matches!(source.previous(start), "in" | "of" | "range" | ":") && is_in_loop_header()
        || source.text(end) == "." && LOOP_METHODS.contains(&source.text(end + 1))
        || source.text(end) == "as" && source.earlier(at, 2) == "foreach"
        || is_table_argument
}

/// Returns the rows of a table that has no name, or the one row that is at `at`.
fn rows_at(source: &Source, at: usize) -> Option<Vec<Range<usize>>> {
    let text = source.text(at);
    let is_annotation = matches!(source.previous(at), "[" | "@");
    if ROW_ANNOTATIONS.contains(&text) && is_annotation && source.text(at + 1) == "(" {
        let arguments = at + 1..source.end_of(at + 1);
        return Some(vec![arguments]);
    }
    let is_table = match text {
        "ValueSource" | "CsvSource" | "parametrize" | "expand" | "each" => {
            source.text(at + 1) == "("
        }
        "[" | "(" => {
            let is_list = !source.is_name(at.wrapping_sub(1))
                || matches!(source.previous(at), "in" | "of" | "vec");
            return (is_list
                && is_looped_over(source, at)
                && (text == "[" || source.previous(at) == "in"))
                .then(|| rows_of(source, at));
        }
        // In Go, the type of a list comes before its rows.
        "range" if source.text(at + 1) == "[" => {
            let mut braces = source.top_level(at..usize::MAX).take(MAX_LOOK_AHEAD);
            let open =
                braces.find(|&at| source.text(at) == "{" && source.previous(at) != "struct")?;
            return Some(rows_of(source, open));
        }
        // A data provider returns or yields its rows.
        "return" if source.text(at + 1) == "[" && source.text(at + 2) != "]" => {
            let rows = rows_of(source, at + 1);
            return rows.iter().all(|row| source.text(row.end - 1) == "]").then_some(rows);
        }
        "of" if source.receiver(at) == "Stream" => return Some(rows_of(source, at + 1)),
        _ => false,
    };
    if !is_table {
        return None;
    }
    // The names of the columns may be a list too, and so may the ids of the rows.
    let arguments = source.top_level(at + 2..source.end_of(at + 1));
    let is_rows = |&open: &usize| {
        matches!(source.text(open), "[" | "(" | "{")
            && (text != "parametrize" || source.previous(open) == ",")
    };
    arguments.take(MAX_LOOK_AHEAD).find(is_rows).map(|open| rows_of(source, open))
}

/// Finds the bracket of the list that a value ends with.
fn last_list(source: &Source, value: Range<usize>) -> Option<usize> {
    let is_list = |&open: &usize| match source.text(open) {
        "[" | "{" => true,
        "(" => open == value.start || LIST_CALLS.contains(&source.previous(open)),
        _ => false,
    };
    source.top_level(value.clone()).filter(is_list).last()
}

fn rows_of(source: &Source, open: usize) -> Vec<Range<usize>> {
    let close = source.end_of(open).saturating_sub(1);
    let mut rows = Vec::new();
    let mut start = open + 1;
    for end in source.top_level(start..close).filter(|&at| source.text(at) == ",").chain([close]) {
        if start < end {
            rows.push(start..end);
        }
        start = end + 1;
    }
    rows
}

/// Returns the value in a statement such as `limit = 5`, `limit := 5` or `limit: u8 = 5`.
fn bound_value(source: &Source, name: usize) -> Option<Range<usize>> {
    let is_argument = source.tokens[name].parent.is_some_and(|open| source.text(open) == "(")
        && source.tokens[name].indent.is_none();
    let is_type_or_member =
        matches!(source.previous(name), ":" | ".") && source.tokens[name].indent.is_none();
    if !source.is_name(name) || is_argument || is_type_or_member {
        return None;
    }
    let is_on_line = |&at: &usize| source.tokens[at].indent.is_none() && source.text(at) != ";";
    let equals = match source.text(name + 1) {
        "=" => name + 1,
        ":" => {
            let mut rest =
                source.top_level(name + 1..usize::MAX).take(MAX_LOOK_AHEAD).take_while(is_on_line);
            rest.find(|&at| source.text(at) == "=")?
        }
        _ => return None,
    };
    let start = equals + 1;
    // In `a = b = 5`, the value is that of the last name.
    if source.text(start + 1) == "=" && source.text(start + 2) != "=" {
        return None;
    }
    if matches!(source.text(start), "=" | ">" | "range" | "") && !source.is_literal(start) {
        return None;
    }
    let ends_value = |&at: &usize| {
        at > start
            && (!is_on_line(&at) || source.tokens[at].matching < start || source.text(at) == ",")
    };
    // The body of a function is code, and has values of its own.
    let starts_function = |at: usize| {
        matches!(source.text(at), "function" | "func" | "lambda")
            || source.text(at) == ">" && source.previous(at) == "="
    };
    match source.top_level(start..usize::MAX).find(|at| ends_value(at) || starts_function(*at)) {
        Some(end) => ends_value(&end).then_some(start..end),
        None => Some(start..source.tokens.len()),
    }
}
