//! Finds functions, classes and modules, and decides which of the functions a runner would call.

use std::ops::Range;

use super::skips;
use super::unit::{Marker, Role, Unit};
use crate::language::Language::{Go, Java, JavaScript, Kotlin, Php, Python, Rust, Swift};
use crate::lexer::Source;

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
const JVM_TEST_ANNOTATIONS: [&str; 7] = [
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
    "Property",
];
/// How many tokens a header or a signature may have. It bounds the work on text that is not code.
const MAX_HEADER_TOKENS: usize = 200;

pub(super) fn units<'a>(source: &Source<'a>, path: &str) -> Vec<Unit<'a>> {
    let is_junit3 = is_junit3(source);
    let mut units = Vec::new();
    let mut uncollected_class = 0..0;
    for name in 1..source.tokens.len() {
        let may_be_name =
            source.is_name(name) || source.language == Swift && source.is_literal(name);
        if !may_be_name {
            continue;
        }
        let Some(Declaration { keyword, is_group }) = declaration_of(source, name) else {
            continue;
        };
        let Some(end) = body_end(source, keyword, name) else { continue };
        let header = header_start(source, keyword)..keyword;
        let role = if is_group {
            Role::Group
        } else if !uncollected_class.contains(&name)
            && is_test(source, name, header.clone(), is_junit3)
        {
            Role::Test
        } else {
            Role::Helper
        };
        // Pytest collects a class only if its name starts with `Test` or it inherits from a test case.
        if is_group
            && source.language == Python
            && !source.text(name).starts_with("Test")
            && (source.text(name + 1) != "(" || matches!(source.text(name + 2), "object" | ")"))
        {
            uncollected_class = name..end;
        }
        let mut unit = Unit::new(source, role, name, header.start..end);
        unit.skips = skips::in_annotations(source, header.clone());
        let first = &source.tokens[header.start];
        if source.language == Php && first.comment.contains("@requires") {
            unit.skips.push(Marker::described("@requires", first.line));
        }
        units.push(unit);
    }
    // Rust keeps tests beside the code. Functions before the test module are not test helpers.
    if source.language == Rust && !Rust.is_collected_by_default(path) {
        let modules =
            units.iter().filter(|unit| unit.role == Role::Group && unit.name.contains("test"));
        let tests_start = modules.map(|unit| unit.span.start).min().unwrap_or(usize::MAX);
        units.retain(|unit| unit.role != Role::Helper || unit.span.start > tests_start);
    }
    units
}

/// Whether the file has a subclass and imports no `Test` annotation, so that names mark its tests.
fn is_junit3(source: &Source) -> bool {
    source.tokens.iter().any(|token| token.text == "extends")
        && !source.tokens.iter().take(MAX_HEADER_TOKENS * 2).any(|token| token.text == "Test")
}

struct Declaration {
    /// The index of `fn`, `class` or the like. For a Java method, it is that of the return type.
    keyword: usize,
    is_group: bool,
}

/// Returns `None` if the name is only used here, and not declared.
fn declaration_of(source: &Source, name: usize) -> Option<Declaration> {
    let language = source.language;
    let previous = source.previous(name);
    let is_group = matches!(
        (previous, language),
        ("class", _) | ("mod", Rust) | ("struct" | "extension", Swift) | ("object", Kotlin)
    );
    let is_function = match (previous, language) {
        ("function", JavaScript | Php) | ("def", Python) | ("func", Go | Swift) | ("fn", Rust) => {
            true
        }
        ("fun", Kotlin) => source.text(name + 1) == "(",
        // A Go method has its receiver between `func` and its name.
        (")", Go) => {
            let keyword = source.tokens[name - 1].matching.checked_sub(1)?;
            let is_method = source.text(keyword) == "func"
                && source.tokens[keyword].indent.is_some()
                && source.text(name + 1) == "(";
            return is_method.then_some(Declaration { keyword, is_group: false });
        }
        (_, Java) => {
            let has_type = (source.is_name(name - 1) || matches!(previous, ">" | "]"))
                && !matches!(previous, "new" | "else" | "return");
            has_type
                && source.text(name + 1) == "("
                && matches!(source.text(source.end_of(name + 1)), "{" | "throws")
        }
        _ => false,
    };
    // `Cart.class` and `Cart::class` declare nothing.
    let is_reflection = matches!(source.previous(name - 1), "." | ":");
    (is_function || is_group && !is_reflection)
        .then_some(Declaration { keyword: name - 1, is_group })
}

/// Returns `None` if the declaration has no body.
fn body_end(source: &Source, keyword: usize, name: usize) -> Option<usize> {
    if source.language == Python {
        return Some(source.indented_block(keyword).end);
    }
    let ends_declaration = |at| matches!(source.text(at), ";" | "}" | "fun" | "func" | "class");
    let ends_signature = |&at: &usize| {
        source.text(at) == "{" && !matches!(source.previous(at), "interface" | "struct")
            || source.text(at) == "=" && source.language == Kotlin
            || ends_declaration(at)
    };
    let at = source.top_level(name + 1..usize::MAX).take(MAX_HEADER_TOKENS).find(ends_signature)?;
    match source.text(at) {
        "{" => Some(source.end_of(at)),
        "=" => Some(source.indented_block(keyword).end),
        _ => None,
    }
}

/// Goes back from the keyword over the annotations and modifiers of a declaration.
fn header_start(source: &Source, keyword: usize) -> usize {
    let starts = std::iter::successors(Some(keyword), |&start| previous_header_part(source, start));
    starts.take(MAX_HEADER_TOKENS + 1).last().unwrap_or(keyword)
}

/// Returns the start of the annotation or modifier that ends just before `end`, if there is one.
fn previous_header_part(source: &Source, end: usize) -> Option<usize> {
    let last = end.checked_sub(1)?;
    let is_bracket = matches!(source.text(last), ")" | "]");
    let mut first = if is_bracket { source.tokens[last].matching.min(last) } else { last };
    let is_part = match source.language {
        Java | Php | Rust => !matches!(source.text(last), ";" | "{" | "}"),
        JavaScript | Go => false,
        // The line before may end with a variable that has the name of a modifier.
        _ if MODIFIERS.contains(&source.text(last)) && source.tokens[end].indent.is_none() => true,
        // An annotation is `@`, a dotted name, and perhaps arguments.
        Python | Kotlin | Swift => {
            let has_arguments = first != last;
            if has_arguments {
                first = first.saturating_sub(1);
            }
            while first >= 2 && source.previous(first) == "." {
                first -= 2;
            }
            first = first.saturating_sub(1);
            source.text(first) == "@"
        }
        _ => false,
    };
    is_part.then_some(first)
}

fn is_test(source: &Source, name: usize, header: Range<usize>, is_junit3: bool) -> bool {
    let text = source.tokens[name].text;
    let has = |word: &str| header.clone().any(|at| source.text(at) == word);
    let is_annotated = |is_wanted: &dyn Fn(&str) -> bool| {
        header.clone().any(|at| {
            is_wanted(source.text(at))
                && matches!(source.previous(at), "@" | "[" | "." | ":" | "\\" | ",")
        })
    };
    let is_private = has("private") || has("fileprivate") || has("protected");
    match source.language {
        JavaScript => false,
        Python => text.starts_with("test") && !has("fixture"),
        Go => {
            let rest =
                ["Test", "Fuzz", "Example"].iter().find_map(|start| text.strip_prefix(start));
            rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase)) && text != "TestMain"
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
                || !is_private && text.starts_with("test") && source.text(name + 2) == ")"
        }
        Java | Kotlin => {
            let is_test_by_name = is_junit3 && text.starts_with("test") && has("public");
            !is_private
                && (is_annotated(&|word| JVM_TEST_ANNOTATIONS.contains(&word)) || is_test_by_name)
        }
        _ => false,
    }
}
