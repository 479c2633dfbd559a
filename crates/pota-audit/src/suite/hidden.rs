//! Marks the tests that are written as usual, but that a runner never comes to see.

use std::collections::HashMap;

use super::unit::{Marker, Role, Unit};
use crate::language::Language;
use crate::lexer::Source;

/// How many of the brackets around a test are looked at.
const MAX_DEPTH: usize = 24;

pub(super) fn mark<'a>(source: &Source<'a>, units: &mut [Unit<'a>]) {
    match source.language {
        Language::Python => mark_in_python(source, units),
        Language::JavaScript => mark_in_javascript(source, units),
        Language::Java => mark_in_java(source, units),
        _ => {}
    }
}

/// A later definition of the same name hides a test or a class, and so does `__test__ = False`.
fn mark_in_python<'a>(source: &Source<'a>, units: &mut [Unit<'a>]) {
    let names = PythonNames::of(source);
    let mut hidden_class: Option<(usize, Marker)> = None;
    for unit in units {
        let block = names.blocks.get(&unit.line).copied().flatten();
        let later = names.last_lines.get(&(block, unit.name)).filter(|&&line| line > unit.line);
        let switch = names.last_lines.get(&(Some(unit.line), "__test__"));
        let constructor = names.last_lines.get(&(Some(unit.line), "__init__"));
        // Pytest passes over a class that has a constructor, unless it inherits from a test case.
        let constructor =
            constructor.filter(|_| unit.role == Role::Group && source.text(unit.body.start) == ":");
        let own = match (later, switch) {
            (Some(&line), _) => {
                Some(Marker::described("a later definition of the same name", line))
            }
            (None, Some(&line)) => Some(Marker::described("__test__", line)),
            (None, None) => constructor.map(|&line| Marker::described("__init__", line)),
        };
        let inherited =
            hidden_class.filter(|(end, _)| unit.span.start < *end).map(|(_, marker)| marker);
        match (unit.role, own) {
            (Role::Group, Some(marker)) => hidden_class = Some((unit.span.end, marker)),
            (Role::Test, _) => unit.skips.extend(own.or(inherited)),
            _ => {}
        }
        if block.is_some() && unit.group.is_empty() {
            add_condition(unit);
        }
    }
}

/// Where a file binds its names. A block is known by its first line, and the file itself is `None`.
#[derive(Default)]
struct PythonNames<'a> {
    /// The last line on which each block binds each name.
    last_lines: HashMap<(Option<usize>, &'a str), usize>,
    /// The block that each such line is in.
    blocks: HashMap<usize, Option<usize>>,
}

impl<'a> PythonNames<'a> {
    fn of(source: &Source<'a>) -> Self {
        let mut names = Self::default();
        let mut open_blocks: Vec<(usize, usize)> = Vec::new();
        for start in source.top_level(0..usize::MAX) {
            let Some(indent) = source.tokens[start].indent else { continue };
            let line = source.tokens[start].line;
            open_blocks.truncate(open_blocks.partition_point(|&(outer, _)| outer < indent));
            let block = open_blocks.last().map(|&(_, line)| line);
            open_blocks.push((indent, line));
            let keyword = if source.text(start) == "async" { start + 1 } else { start };
            let name = match [0, 1, 2].map(|step| source.text(keyword + step)) {
                ["def" | "class" | "del", name, _] => name,
                // `test = wrap(test)` keeps the test, so not every assignment counts.
                [name, "=", "None" | "lambda" | "False"] => name,
                _ => continue,
            };
            names.last_lines.insert((block, name), line);
            names.blocks.insert(line, block);
        }
        names
    }
}

/// A call defines a test, so the test exists only if the code around that call runs.
fn mark_in_javascript<'a>(source: &Source<'a>, units: &mut [Unit<'a>]) {
    let mut mentions = HashMap::<&str, usize>::new();
    for token in &source.tokens {
        *mentions.entry(token.text).or_default() += 1;
    }
    for unit in units.iter_mut().filter(|unit| unit.role == Role::Test) {
        let first = source.tokens[unit.span.start].parent;
        let blocks =
            std::iter::successors(first, |&open| source.tokens[open].parent).take(MAX_DEPTH);
        for open in blocks.filter(|&open| source.text(open) == "{" && source.previous(open) == ")")
        {
            let head = source.tokens[open - 1].matching;
            let line = source.tokens[head].line;
            match [3, 2, 1].map(|distance| source.earlier(head, distance)) {
                [.., "if"] if source.text(head + 1) == "false" => {
                    unit.skips.push(Marker::described("if (false)", line));
                }
                [.., "if"] => add_condition(unit),
                // After `export`, `=` or `(`, other code may have the function.
                ["" | ";" | "{" | "}" | ")", "function", name]
                    if mentions.get(name) == Some(&1) =>
                {
                    unit.skips.push(Marker::described("a function that nothing calls", line));
                }
                _ => {}
            }
        }
    }
}

/// JUnit runs the tests of an inner class only if that class is static or has `@Nested`.
fn mark_in_java<'a>(source: &Source<'a>, units: &mut [Unit<'a>]) {
    let mut hidden_class: Option<(usize, Marker)> = None;
    for unit in units {
        let mut header = (unit.span.start..unit.body.start).map(|at| source.text(at));
        match (unit.role, hidden_class) {
            (Role::Test, Some((end, marker))) if unit.span.start < end => unit.skips.push(marker),
            (Role::Group, _)
                if !unit.group.is_empty()
                    && !header.any(|word| matches!(word, "static" | "Nested" | "abstract")) =>
            {
                hidden_class = Some((
                    unit.span.end,
                    Marker::described("an inner class without @Nested", unit.line),
                ));
            }
            _ => {}
        }
    }
}

fn add_condition(unit: &mut Unit) {
    for assertion in &mut unit.assertions {
        assertion.conditions += 1;
    }
}
