//! Functions, classes and modules, and which of the functions a runner would call.

use std::ops::Range;

use super::{Marker, Role, Unit, marker, skips_in};
use crate::language::Language::{self, *};
use crate::lexer::{Kind, Source};

const MODIFIERS: [&str; 16] = [
    "public",
    "private",
    "fileprivate",
    "internal",
    "protected",
    "open",
    "final",
    "static",
    "override",
    "suspend",
    "inline",
    "inner",
    "abstract",
    "mutating",
    "async",
    "data",
];
/// Tokens that a header or a signature may have. It bounds the work on text that is not code.
const REACH: usize = 200;

pub(super) fn units<'a>(source: &Source<'a>, path: &str) -> Vec<Unit<'a>> {
    let has_base = source.tokens.iter().any(|token| token.text == "extends");
    let (mut units, mut uncollected) = (Vec::<Unit>::new(), 0..0);
    for name in (1..source.tokens.len()).filter(|&at| {
        source.is_name(at) || source.language == Swift && source.tokens[at].kind == Kind::Literal
    }) {
        let Some((keyword, is_group)) = keyword_of(source, name) else { continue };
        let Some(end) = end_of(source, keyword, name) else { continue };
        let header = start_of(source, keyword)..keyword;
        let is_test = !is_group
            && !uncollected.contains(&name)
            && is_test(source, name, header.clone(), has_base);
        let role = if is_group {
            Role::Group
        } else if is_test {
            Role::Test
        } else {
            Role::Helper
        };
        // Pytest passes over any other class.
        if is_group
            && source.language == Python
            && !source.at(name).starts_with("Test")
            && source.at(name + 1) != "("
        {
            uncollected = name..end;
        }
        let mut unit = Unit::new(source, role, name, header.start..end);
        unit.skips = annotations(source, header);
        units.push(unit);
    }
    // Rust keeps tests beside the code, whose own assertions are no business of ours.
    if source.language == Rust && !Rust.collects(path) {
        let modules =
            units.iter().filter(|unit| unit.role == Role::Group && unit.name.contains("test"));
        let first = modules.map(|unit| unit.whole.start).min().unwrap_or(usize::MAX);
        units.retain(|unit| unit.role != Role::Helper || unit.whole.start > first);
    }
    units
}

/// Where the declaration of `name` has its keyword, and whether it declares a group.
fn keyword_of(source: &Source, name: usize) -> Option<(usize, bool)> {
    let (language, previous) = (source.language, source.before(name));
    let is_group = matches!(
        (previous, language),
        ("class", _) | ("mod", Rust) | ("struct" | "extension", Swift) | ("object", Kotlin)
    );
    let is_function = match (previous, language) {
        ("function", JavaScript | Php) | ("def", Python) | ("func", Go | Swift) | ("fn", Rust) => {
            true
        }
        ("fun", Kotlin) => source.at(name + 1) == "(",
        (")", Go) => {
            let keyword = source.tokens[name - 1].partner.checked_sub(1)?;
            return (source.at(keyword) == "func"
                && source.tokens[keyword].margin.is_some()
                && source.at(name + 1) == "(")
                .then_some((keyword, false));
        }
        (_, Java) => {
            let has_type = (source.is_name(name - 1) || matches!(previous, ">" | "]"))
                && !matches!(previous, "new" | "else" | "return");
            has_type
                && source.at(name + 1) == "("
                && matches!(source.at(source.past(name + 1)), "{" | "throws")
        }
        _ => false,
    };
    let is_reflection = matches!(source.before(name - 1), "." | ":");
    (is_function || is_group && !is_reflection).then_some((name - 1, is_group))
}

fn end_of(source: &Source, keyword: usize, name: usize) -> Option<usize> {
    if source.language == Python {
        return Some(source.indented_block(keyword).end);
    }
    let is_next = |at| matches!(source.at(at), ";" | "}" | "fun" | "func" | "class");
    let opens = |&at: &usize| {
        source.at(at) == "{" && !matches!(source.before(at), "interface" | "struct")
            || source.at(at) == "=" && source.language == Kotlin
            || is_next(at)
    };
    let at = source.level(name + 1..usize::MAX).take(REACH).find(opens)?;
    match source.at(at) {
        "{" => Some(source.past(at)),
        "=" => Some(source.indented_block(keyword).end),
        _ => None,
    }
}

/// Back over annotations and modifiers.
fn start_of(source: &Source, keyword: usize) -> usize {
    let mut start = keyword;
    for _ in 0..REACH {
        let Some(last) = start.checked_sub(1) else { break };
        let mut first = if matches!(source.at(last), ")" | "]") {
            source.tokens[last].partner.min(last)
        } else {
            last
        };
        let is_part = match source.language {
            Java | Php | Rust => !matches!(source.at(last), ";" | "{" | "}"),
            JavaScript | Go => false,
            _ if MODIFIERS.contains(&source.at(last)) => true,
            // An annotation is `@`, a dotted name, and perhaps arguments.
            _ => {
                first -= usize::from(first != last && first > 0);
                while first >= 2 && source.before(first) == "." {
                    first -= 2;
                }
                first = first.saturating_sub(1);
                source.at(first) == "@"
            }
        };
        if !is_part {
            break;
        }
        start = first;
    }
    start
}

fn is_test(source: &Source, name: usize, header: Range<usize>, has_base: bool) -> bool {
    let (text, has) =
        (source.tokens[name].text, |word: &str| header.clone().any(|at| source.at(at) == word));
    let is_annotated = |is_it: &dyn Fn(&str) -> bool| {
        header.clone().any(|at| {
            is_it(source.at(at)) && matches!(source.before(at), "@" | "[" | "." | ":" | "\\" | ",")
        })
    };
    let is_private = has("private") || has("fileprivate") || has("protected");
    match source.language {
        JavaScript => false,
        Python => text.starts_with("test") && !has("fixture"),
        Go => {
            ["Test", "Fuzz", "Example"].iter().any(|start| text.starts_with(start))
                && text != "TestMain"
        }
        Rust => is_annotated(&|word| {
            word == "test"
                || word.ends_with("_test")
                || matches!(word, "rstest" | "test_case" | "quickcheck")
        }),
        Php => {
            let is_marked =
                source.tokens[header.start].comment.split_whitespace().any(|word| word == "@test");
            !is_private
                && (text.starts_with("test") || is_marked || is_annotated(&|word| word == "Test"))
        }
        Swift => {
            is_annotated(&|word| word == "Test")
                || !is_private && text.starts_with("test") && source.at(name + 2) == ")"
        }
        Java | Kotlin => {
            let is_old_style = has_base
                && text.starts_with("test")
                && has("public")
                && !source.tokens.iter().take(REACH * 2).any(|token| token.text == "Test");
            let is_marker = |word: &str| {
                matches!(
                    word,
                    "Test"
                        | "ParameterizedTest"
                        | "RepeatedTest"
                        | "TestFactory"
                        | "TestTemplate"
                        | "Theory"
                        | "Property"
                )
            };
            !is_private && (is_annotated(&is_marker) || is_old_style)
        }
    }
}

/// Those that keep a test from running, on some systems or on all.
pub(super) fn annotations<'a>(source: &Source<'a>, header: Range<usize>) -> Vec<Marker<'a>> {
    let is_skip = |&at: &usize| {
        let (word, previous) = (source.at(at), source.before(at));
        let is_off = word == "enabled" && source.at(at + 2) == "false";
        match source.language {
            Java | Kotlin => {
                is_off
                    || matches!(previous, "@" | ".")
                        && ["Disabled", "Enabled", "Ignore"]
                            .iter()
                            .any(|start| word.starts_with(start))
            }
            Swift => previous == "." && matches!(word, "disabled" | "enabled"),
            Php => word.starts_with("Requires") || word == "DoesNotPerformAssertions",
            Rust => {
                let is_plain = source.at(at + 2) == "test" && source.at(at + 3) == ")";
                matches!(previous, "[" | ",")
                    && (matches!(word, "ignore" | "should_panic") || word == "cfg" && !is_plain)
            }
            Language::Python | JavaScript | Go => false,
        }
    };
    let mut markers: Vec<_> = header.clone().filter(is_skip).map(|at| marker(source, at)).collect();
    markers.extend(skips_in(source, header).into_iter().filter(|_| source.language == Python));
    markers
}
