//! Reads the tests, groups and helpers of one file.

mod calls;
mod declarations;
mod frameworks;
mod skips;
mod unit;

use std::ops::Range;

use crate::assertion;
use crate::language::Language;
use crate::lexer::Source;
pub(crate) use unit::{Role, Unit};

/// No real suite nests this deep. Each level reads the tokens of the levels inside it again.
const MAX_NESTING: usize = 24;

/// One test file.
pub(crate) struct Suite<'a> {
    pub(crate) path: &'a str,
    pub(crate) source: Source<'a>,
    pub(crate) units: Vec<Unit<'a>>,
}

impl<'a> Suite<'a> {
    /// Returns `None` if a file at this path cannot hold tests.
    pub(crate) fn read(path: &'a str, text: &'a str) -> Option<Self> {
        let language = Language::of(path).filter(|language| language.may_hold_tests(path))?;

        let source = Source::lex(text, language);
        let mut candidates = frameworks::units(&source, path);
        if !language.has_own_reader() {
            candidates.extend(declarations::units(&source, path));
            candidates.extend(calls::units(&source));
        }
        candidates.sort_by_key(|unit| (unit.span.start, std::cmp::Reverse(unit.span.end)));
        let file_skips = skips::of_file(&source, text);
        let mut units: Vec<Unit> = Vec::new();
        let mut enclosing: Vec<usize> = Vec::new();
        for mut unit in candidates {
            enclosing.retain(|&outer| units[outer].span.end > unit.span.start);
            // A function inside a test is a part of that test, unless it has a marker of its own.
            let is_in_test = enclosing.iter().any(|&outer| units[outer].role == Role::Test);
            let has_marker = unit.focus.is_some() || !unit.skips.is_empty();
            if enclosing.len() >= MAX_NESTING || is_in_test && !has_marker {
                continue;
            }
            let parent = enclosing.last().map(|&outer| &units[outer]);
            unit.group = parent.map_or("", |parent| parent.name);
            unit.skips.extend(parent.map_or(&file_skips, |parent| &parent.skips));
            if unit.role != Role::Group {
                unit.skips.extend(skips::in_code(&source, unit.body.clone()));
                unit.assertions = assertion::find_all(&source, unit.body.clone());
            }
            enclosing.push(units.len());
            units.push(unit);
        }
        Some(Self { path, source, units })
    }

    /// Returns text that is the same for two pieces of code that differ only in layout and comments.
    pub(crate) fn code(&self, span: Range<usize>) -> String {
        let mut code = String::new();
        for token in self.source.significant(span) {
            code.push_str(token.text.trim_end_matches('\r'));
            code.push(' ');
        }
        code.replace("\r\n", "\n")
    }
}
