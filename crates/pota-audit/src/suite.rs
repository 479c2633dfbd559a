//! The tests and helpers of one file, and the markers that keep a test from running.

mod calls;
mod declarations;

use std::ops::Range;

use crate::assertion::{self, Assertion};
use crate::language::Language;
use crate::lexer::{Kind, Source};

/// Deeper than any real suite. Each level reads the tokens of those inside it again.
const MAX_NESTING: usize = 24;

/// In a test's body, or before it, each of these skips it or turns its failure into a pass.
const SKIPS: [(Language, &[&str]); 6] = [
    (
        Language::Python,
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
    (Language::Php, &["markTestSkipped", "markTestIncomplete"]),
    (Language::Java, &["Disabled", "Ignore", "assumeTrue", "assumeFalse", "assumeThat", "abort"]),
    (Language::Kotlin, &["Disabled", "Ignore", "assumeTrue", "assumeFalse", "assumeThat"]),
    (
        Language::Swift,
        &["XCTSkip", "XCTSkipIf", "XCTSkipUnless", "XCTExpectFailure", "withKnownIssue"],
    ),
    (Language::Go, &["Skip", "Skipf", "SkipNow"]),
];

pub(crate) struct Suite<'a> {
    pub(crate) path: &'a str,
    pub(crate) source: Source<'a>,
    pub(crate) units: Vec<Unit<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Test,
    /// A class, module or `describe`, whose markers hold for the tests in it.
    Group,
    Helper,
}

pub(crate) struct Unit<'a> {
    pub(crate) role: Role,
    pub(crate) name: &'a str,
    /// The name of the group that it is in.
    pub(crate) group: &'a str,
    pub(crate) line: usize,
    /// With its annotations.
    pub(crate) whole: Range<usize>,
    /// After its name.
    pub(crate) body: Range<usize>,
    pub(crate) skips: Vec<Marker<'a>>,
    pub(crate) focus: Option<Marker<'a>>,
    pub(crate) assertions: Vec<Assertion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Marker<'a> {
    pub(crate) text: &'a str,
    pub(crate) line: usize,
}

impl<'a> Suite<'a> {
    pub(crate) fn read(path: &'a str, text: &'a str) -> Option<Self> {
        let language = Language::of(path).filter(|language| language.may_hold_tests(path))?;
        let source = Source::read(text, language);
        let mut found = declarations::units(&source, path);
        found.extend(calls::units(&source));
        found.sort_by_key(|unit| (unit.whole.start, std::cmp::Reverse(unit.whole.end)));
        let everywhere = file_markers(&source, text);
        let (mut units, mut open) = (Vec::<Unit>::new(), Vec::<usize>::new());
        for mut unit in found {
            open.retain(|&outer| units[outer].whole.end > unit.whole.start);
            let outer = open.last().map(|&outer| &units[outer]);
            // A function inside a test is a part of it.
            let is_in_test = open.iter().any(|&outer| units[outer].role == Role::Test);
            if open.len() >= MAX_NESTING
                || is_in_test && unit.focus.is_none() && unit.skips.is_empty()
            {
                continue;
            }
            unit.group = outer.map_or("", |outer| outer.name);
            unit.skips.extend(outer.map_or(&everywhere, |outer| &outer.skips));
            if unit.role != Role::Group {
                unit.skips.extend(skips_in(&source, unit.body.clone()));
                unit.assertions = assertion::all_in(&source, unit.body.clone());
            }
            open.push(units.len());
            units.push(unit);
        }
        Some(Self { path, source, units })
    }

    /// The same for two pieces of code that differ only in layout and comments.
    pub(crate) fn code(&self, span: Range<usize>) -> String {
        self.source
            .words(span)
            .flat_map(|token| [token.text.trim_end_matches('\r'), " "])
            .collect::<String>()
            .replace("\r\n", "\n")
    }
}

impl<'a> Unit<'a> {
    fn new(source: &Source<'a>, role: Role, name: usize, whole: Range<usize>) -> Self {
        let token = source.tokens[name];
        let (skips, focus, assertions) = Default::default();
        Self {
            role,
            name: token.text,
            group: "",
            line: token.line,
            body: name + 1..whole.end,
            whole,
            skips,
            focus,
            assertions,
        }
    }
}

fn marker<'a>(source: &Source<'a>, at: usize) -> Marker<'a> {
    Marker { text: source.tokens[at].text, line: source.tokens[at].line }
}

fn skips_in<'a>(source: &Source<'a>, span: Range<usize>) -> Vec<Marker<'a>> {
    let names = SKIPS
        .iter()
        .find(|(language, _)| *language == source.language)
        .map_or(&[][..], |row| row.1);
    let is_skip = |&at: &usize| {
        let (name, owner) = (
            source.at(at),
            if source.before(at) == "." { source.at(at.wrapping_sub(2)) } else { "" },
        );
        match source.language {
            Language::JavaScript => {
                matches!(name, "skip" | "todo" | "fixme")
                    && matches!(owner, "this" | "t" | "test" | "ctx" | "context")
                    && source.at(at + 1) == "("
            }
            // Iterators have a `skip` too, and projects an `abort` or a class `Disabled`.
            Language::Python => {
                names.contains(&name)
                    && (name != "skip"
                        || matches!(owner, "pytest" | "mark" | "unittest")
                        || source.before(at) == "@")
            }
            Language::Java | Language::Kotlin if name == "abort" => owner == "Assumptions",
            Language::Java | Language::Kotlin => {
                names.contains(&name) && name.starts_with("assume") && source.at(at + 1) == "("
            }
            Language::Go => {
                names.contains(&name)
                    && (owner.len() <= 2 && source.before(at) == "."
                        || source.at(at.wrapping_sub(4)) == "T")
            }
            Language::Rust => {
                name == "cfg"
                    && source.at(at + 1) == "!"
                    && source.at(source.past(at + 2) + 1) == "return"
            }
            _ => names.contains(&name),
        }
    };
    span.take_while(|&at| at < source.tokens.len())
        .filter(is_skip)
        .map(|at| marker(source, at))
        .collect()
}

/// What switches a whole file off.
fn file_markers<'a>(source: &Source<'a>, text: &'a str) -> Vec<Marker<'a>> {
    let statements = source.level(0..usize::MAX).filter(|&at| source.tokens[at].margin == Some(0));
    match source.language {
        Language::Python => statements
            .flat_map(|at| match source.at(at) {
                "pytestmark" | "pytest" | "raise" => skips_in(source, source.indented_block(at)),
                "__test__" if source.at(at + 2) == "False" => vec![marker(source, at)],
                _ => Vec::new(),
            })
            .collect(),
        Language::Go => {
            let constraints = text
                .lines()
                .take(40)
                .enumerate()
                .filter(|(_, line)| line.starts_with("//go:build"));
            constraints.map(|(index, text)| Marker { text, line: index + 1 }).collect()
        }
        Language::Rust => {
            let is_gate = |&at: &usize| {
                source.at(at) == "#" && source.at(at + 1) == "!" && source.at(at + 3) == "cfg"
            };
            statements
                .filter(is_gate)
                .flat_map(|at| declarations::annotations(source, at + 2..source.past(at + 2)))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn is_text(source: &Source, at: usize) -> bool {
    source.tokens.get(at).is_some_and(|token| token.kind == Kind::Literal)
}
