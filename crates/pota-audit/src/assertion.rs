//! The assertions in a piece of code, and whether each could ever fail.

use std::ops::Range;

use crate::language::Language;
use crate::lexer::{Kind, Source};

/// Matchers that accept nearly anything.
const LOOSE: [&str; 12] = [
    "toBeDefined",
    "toBeTruthy",
    "assertNotNull",
    "assertIsNotNone",
    "XCTAssertNotNil",
    "isNotNull",
    "NotNil",
    "shouldNotBeNull",
    "anything",
    "ANY",
    "assertNotEmpty",
    "toBeTypeOf",
];
/// The methods of the `t` that some runners hand to a test.
const ON_T: [&str; 22] = [
    "Error",
    "Errorf",
    "Fatal",
    "Fatalf",
    "Fail",
    "FailNow",
    "is",
    "not",
    "ok",
    "notOk",
    "equal",
    "notEqual",
    "strictEqual",
    "deepEqual",
    "same",
    "true",
    "false",
    "truthy",
    "falsy",
    "throws",
    "match",
    "snapshot",
];

#[derive(Clone, Debug)]
pub(crate) struct Assertion {
    pub(crate) span: Range<usize>,
    pub(crate) line: usize,
    pub(crate) force: Force,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Force {
    Full,
    Loose,
    /// It is always true, is never reached, or its failure is swallowed.
    None,
}

pub(crate) fn all_in(source: &Source, body: Range<usize>) -> Vec<Assertion> {
    let (dead, mut found, mut at) = (dead_code(source, body.clone()), Vec::new(), body.start);
    while at < body.end.min(source.tokens.len()) {
        let Some(mut span) = span_at(source, at) else {
            at += 1;
            continue;
        };
        // One that takes a block may have others inside it, which count by themselves.
        let block = (at..span.end).take(300).find(|&at| source.at(at) == "{");
        let holds_others = |&open: &usize| {
            (open..span.end).take(300).any(|inner| span_at(source, inner).is_some())
        };
        span.end = block
            .filter(|open| source.before(*open) == ")" || holds_others(open))
            .unwrap_or(span.end);
        let is_loose = span.clone().any(|at| LOOSE.contains(&source.at(at)))
            || ends_with(source, &span, &["is", "not", "None"]);
        let force = match is_loose {
            _ if dead.iter().any(|range| range.contains(&at))
                || is_tautology(source, at, &span) =>
            {
                Force::None
            }
            true => Force::Loose,
            false => Force::Full,
        };
        found.push(Assertion { line: source.tokens[at].line, span: span.clone(), force });
        at = span.end.max(at + 1);
    }
    found
}

fn span_at(source: &Source, at: usize) -> Option<Range<usize>> {
    use Language::*;
    source.is_name(at).then_some(())?;
    let (word, next, language) = (source.at(at), source.at(at + 1), source.language);
    let owner = if source.before(at) == "." { source.at(at.wrapping_sub(2)) } else { "" };
    let lower = word.trim_start_matches('_').to_ascii_lowercase();
    let statement = || {
        source
            .level(at + 1..usize::MAX)
            .take(400)
            .find(|&end| {
                source.tokens[end].margin.is_some()
                    || source.at(end) == ";"
                    || source.tokens[end].partner < at
            })
            .unwrap_or(source.tokens.len())
    };
    let line_start = || {
        (at.saturating_sub(60)..=at)
            .rev()
            .find(|&start| source.tokens[start].margin.is_some())
            .unwrap_or(at)
    };
    let is_called = matches!(next, "(" | "{" | "<" | "!") || next == "." && source.is_name(at + 2);
    match language {
        Python | Java if word == "assert" => return Some(at..statement()),
        Kotlin if lower.starts_with("should") && next != "(" => {
            return Some(line_start()..statement());
        }
        Go if ON_T.contains(&word) && matches!(owner, "t" | "tb" | "b" | "f") && next == "(" => {
            // What is asserted is the condition that leads to it.
            let block = source.tokens[at].parent.unwrap_or(at);
            let start = (block.saturating_sub(80)..block)
                .rev()
                .find(|&start| matches!(source.at(start), "if" | "case" | "func" | "for"));
            return Some(
                start.filter(|&start| source.at(start) == "if").unwrap_or(at)..source.past(at + 1),
            );
        }
        Rust if word == "expect" && next == "(" => return None,
        _ => {}
    }
    let is_named = lower.contains("assert") && !lower.starts_with("assertion")
        || ["expect", "verify", "should", "check", "must"].iter().any(|start| {
            lower.starts_with(start)
                && !lower.starts_with("expected")
                && !lower.starts_with("checkout")
        })
        || matches!(word, "fail" | "raises" | "warns" | "XCTFail" | "XCTUnwrap" | "panic")
        || word == "require" && (language == Go || source.before(at) == "#")
        || language == JavaScript && owner == "t" && ON_T.contains(&word);
    if !is_named
        || !is_called
        || matches!(source.before(at), "def" | "fn" | "func" | "fun" | "function")
    {
        return None;
    }
    // With the calls that are chained to it.
    let mut end = at + 1;
    loop {
        end = match source.at(end) {
            "(" => source.past(end),
            "!" if end == at + 1 && language == Rust => source.past(end + 1),
            "{" if matches!(language, Kotlin | Swift) && source.tokens[end].margin.is_none() => {
                source.past(end)
            }
            "<" if end == at + 1 => {
                (end..end + 40).find(|&close| {
                    source.at(close) == ">" && matches!(source.at(close + 1), "(" | "{")
                })? + 1
            }
            "." if source.is_name(end + 1) && !source.at(end + 1).starts_with("expect") => end + 2,
            "-" if language == Php && source.at(end + 1) == ">" => end + 3,
            _ => break,
        };
    }
    let end = end.min(source.tokens.len());
    (at..end)
        .any(|part| matches!(source.at(part), "(" | "{" | "[") || word == "should")
        .then_some(at..end)
}

fn ends_with(source: &Source, span: &Range<usize>, words: &[&str]) -> bool {
    span.len() >= words.len()
        && (span.end - words.len()..span.end).zip(words).all(|(at, word)| source.at(at) == *word)
}

fn is_tautology(source: &Source, at: usize, span: &Range<usize>) -> bool {
    let is_true = |at: usize| matches!(source.at(at), "true" | "True" | "TRUE");
    let is_or = |at: usize| {
        source.at(at) == "or"
            || source.at(at) == "|" && (source.before(at) == "|" || source.at(at + 1) == "|")
    };
    if span.clone().any(|at| is_true(at) && (at > 0 && is_or(at - 1) || is_or(at + 1))) {
        return true;
    }
    let is_failure =
        source.at(at).to_ascii_lowercase().contains("fail") || source.at(at) == "panic";
    let operands = operands(source, at, span);
    let text = |operand: &Range<usize>| {
        source.words(operand.clone()).map(|token| token.text).collect::<Vec<_>>()
    };
    let spelling = |operand: &Range<usize>| {
        let tokens = operand.clone().filter_map(|at| source.tokens.get(at));
        tokens.map(|token| (token.kind, token.text))
    };
    let is_constant = |operand: &Range<usize>| {
        source.words(operand.clone()).all(|token| {
            token.kind != Kind::Name
                || matches!(
                    &*token.text.to_ascii_lowercase(),
                    "true" | "false" | "null" | "nil" | "none"
                )
        })
    };
    let is_false =
        |operand: &Range<usize>| matches!(text(operand).as_slice(), ["false" | "False" | "0"]);
    let says_false = span.clone().any(|at| {
        source.is_name(at) && source.at(at).len() > 5 && source.at(at).ends_with("False")
    });
    let is_negated = span.clone().any(|at| {
        source.at(at).to_ascii_lowercase().contains("not")
            || source.at(at) == "!" && source.at(at + 1) == "="
    });
    let has_call = |operand: &Range<usize>| operand.clone().any(|at| source.at(at) == "(");
    // A helper's literals are its input, so only a matcher that compares is judged.
    let compares = span.clone().filter(|&at| source.is_name(at)).any(|at| {
        let name = source.at(at).to_ascii_lowercase();
        matches!(
            &*name,
            "assert" | "xctassert" | "ok" | "is" | "shouldbe" | "tobe" | "tobetruthy" | "istrue"
        ) || source.before(at) == "#"
            || ["equal", "equals", "equalto", "_eq", "same", "true", "false"]
                .iter()
                .any(|end| name.ends_with(end) && name != *end)
            || name == "equal"
            || name == "true" && source.before(at) == "."
    });
    match operands.as_slice() {
        _ if is_failure || !compares || span.start < at && source.language == Language::Go => false,
        // In `total.shouldBe(5)`, what is compared comes before the assertion.
        [_] if source.at(at).starts_with("should") => false,
        [only] => is_constant(only) && is_false(only) == says_false && !text(only).is_empty(),
        [first, second, ..] if spelling(first).eq(spelling(second)) => {
            !is_negated && (!has_call(first) || operands.len() == 2) && !text(first).is_empty()
        }
        [first, _] => {
            matches!(text(first).as_slice(), ["true" | "True"])
                && !span.clone().any(|at| {
                    source.at(at).to_ascii_lowercase().contains("eq")
                        || matches!(source.at(at), "toBe" | "assertSame" | "=" | "is" | "shouldBe")
                })
        }
        _ => false,
    }
}

/// What is compared: the arguments of its calls, split at commas and at `==`.
fn operands(source: &Source, at: usize, span: &Range<usize>) -> Vec<Range<usize>> {
    let is_call = |&open: &usize| source.at(open) == "(";
    let lists: Vec<_> = match source.language {
        Language::Python | Language::Java if source.at(at) == "assert" => {
            std::iter::once(at + 1..span.end).collect()
        }
        _ if span.start < at => vec![span.start..at, at + 1..span.end],
        _ => source
            .level(at..span.end)
            .filter(is_call)
            .map(|open| open + 1..source.past(open) - 1)
            .collect(),
    };
    let mut operands = Vec::new();
    for list in lists {
        let mut start = list.start;
        let is_gap = |&at: &usize| {
            matches!(source.at(at), "," | "is")
                || source.at(at) == "=" && (source.before(at) == "=" || source.at(at + 1) == "=")
        };
        for gap in source.level(list.clone()).filter(is_gap).chain([list.end]) {
            operands.extend(
                (start < gap && !(gap == start + 1 && source.at(start) == "t"))
                    .then_some(start..gap),
            );
            start = gap + 1;
        }
    }
    operands
}

/// What cannot make the test fail.
fn dead_code(source: &Source, body: Range<usize>) -> Vec<Range<usize>> {
    let (is_python, end) = (source.language == Language::Python, body.end.min(source.tokens.len()));
    let block = |keyword: usize| match source
        .level(keyword + 1..end)
        .take(40)
        .find(|&at| source.at(at) == "{")
    {
        _ if is_python => source.indented_block(keyword),
        open => keyword..open.map_or(keyword, |open| source.past(open)),
    };
    let mut dead = Vec::new();
    for at in body.start..end {
        let condition = at + 1 + usize::from(source.at(at + 1) == "(");
        let is = |words: [&str; 3]| {
            source.tokens.get(condition).is_some_and(|token| words.contains(&token.text))
                && matches!(source.at(condition + 1), ")" | "{" | ":" | "&" | "and")
        };
        let then = source
            .level(at + 1..end)
            .take(4)
            .find(|&at| matches!(source.at(at), "return" | "{" | ":"));
        match source.at(at) {
            "if" if is(["false", "False", "0"]) => dead.push(block(at)),
            "if" if is(["true", "True", "1"])
                && then.is_some_and(|then| {
                    source.at(then) == "return" || source.at(then + 1) == "return"
                }) =>
            {
                dead.push(at..end)
            }
            "return"
                if source.tokens[at].margin.is_some()
                    && !matches!(source.before(at), ")" | "else")
                    || source.before(at) == "{" =>
            {
                dead.push(after_return(source, at, end))
            }
            "try" | "do" if swallows(source, block(at).end, end) => dead.push(block(at)),
            _ => {}
        }
        // Real code has a few, and each is compared with every assertion.
        dead.retain(|range| !range.is_empty());
        dead.truncate(32);
    }
    dead
}

/// The rest of the block, after a `return` that returns nothing.
fn after_return(source: &Source, at: usize, end: usize) -> Range<usize> {
    let Some(next) =
        source.tokens.get(at + 1).filter(|next| next.margin.is_some() || next.text == ";")
    else {
        return 0..0;
    };
    let margin = source.tokens[at].margin.unwrap_or(0);
    match (source.language, source.tokens[at].parent) {
        // There, the next line is what is returned.
        (Language::Swift | Language::Java | Language::Php | Language::Rust, _)
            if next.text != ";" && next.margin > Some(margin) =>
        {
            0..0
        }
        (Language::Python, _) => {
            at..source
                .level(at + 1..end)
                .find(|&later| source.tokens[later].margin.is_some_and(|width| width < margin))
                .unwrap_or(end)
        }
        (_, parent) => {
            let close = parent.map_or(end, |open| source.past(open));
            at..source
                .level(at..close)
                .find(|&later| matches!(source.at(later), "case" | "default"))
                .unwrap_or(close)
        }
    }
}

/// Whether the handler at `at` catches a failed assertion, and does nothing.
fn swallows(source: &Source, at: usize, end: usize) -> bool {
    let is_general = |at: usize| {
        matches!(
            source.at(at),
            "Exception" | "BaseException" | "AssertionError" | "Throwable" | "Error"
        )
    };
    match (source.at(at), source.language) {
        ("except", _) => {
            let handler = source.indented_block(at);
            (source.at(at + 1) == ":" || is_general(at + 1)) && source.at(handler.end - 1) == "pass"
        }
        ("catch", Language::Swift) => false,
        ("catch", language) => {
            source.level(at..end).take(4).find(|&open| source.at(open) == "{").is_some_and(|open| {
                let catches = language == Language::JavaScript
                    || (at..open).any(|at| {
                        is_general(at)
                            && (source.at(at) != "Exception" || language == Language::Php)
                    });
                catches && source.at(open + 1) == "}"
            })
        }
        _ => false,
    }
}
