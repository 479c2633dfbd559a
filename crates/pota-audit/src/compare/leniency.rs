//! Finds what makes the tests of a file easier to pass while their assertions stay as they are:
//! retries, a table that is cut short, and a stand-in for the code under test.

use std::collections::{HashMap, HashSet};

use pota_text::quoted;

use super::data::is_looped_over;
use super::difference;
use crate::finding::{Finding, Rule};
use crate::language::file_name;
use crate::lexer::Source;
use crate::suite::{Role, Suite};

const RETRY_ANNOTATIONS: [&str; 7] = [
    "flaky",
    "retry",
    "retrytest",
    "retryingtest",
    "repeatediftest",
    "repeatedifexceptionstest",
    "flaky_test",
];
const CUTTING_METHODS: [&str; 12] = [
    "slice", "filter", "take", "skip", "first", "last", "drop", "dropLast", "reject", "subList",
    "limit", "Where",
];
/// Calls that replace the function that one of their arguments names.
const PATCH_CALLS: [&str; 8] =
    ["patch", "object", "setattr", "spyOn", "stub", "method", "replace", "receive"];
/// Calls that replace the module that their first argument names.
const MODULE_MOCKS: [&str; 5] = ["mock", "doMock", "unstable_mockModule", "module", "mockModule"];

/// One such place in a file.
struct Leniency<'a> {
    kind: Kind,
    /// The name of the table, or of what is replaced.
    name: &'a str,
    at: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Retry,
    CutTable,
    Mock,
}

pub(super) fn findings(old: &Suite, new: &Suite) -> Vec<Finding> {
    let old_tests: HashSet<_> =
        old.units.iter().filter(|unit| unit.role == Role::Test).map(|unit| unit.name).collect();
    if old_tests.is_empty() {
        return Vec::new();
    }
    let subjects = Subjects::of(old);
    let mut known = HashMap::<_, usize>::new();
    for (test, found) in find_all(old, &subjects) {
        *known.entry((test, found.kind, found.name)).or_default() += 1;
    }
    let mut findings = Vec::new();
    for (test, Leniency { kind, name, at }) in find_all(new, &subjects) {
        if let Some(count @ 1..) = known.get_mut(&(test, kind, name)) {
            *count -= 1;
            continue;
        }
        // A new test may do as it likes.
        if test.is_some_and(|test| !old_tests.contains(test)) {
            continue;
        }
        let source = &new.source;
        let mut end = at + 1;
        while end < at + 40
            && source.tokens.get(end).is_some_and(|token| {
                token.indent.is_none()
                    && token.matching >= at
                    && !matches!(token.text, "{" | ";" | ",")
            })
        {
            end = source.end_of(end);
        }
        let code = difference::code(new, at..end);
        let problem = match kind {
            Kind::Retry => format!("a failure is now retried, by {code}"),
            Kind::CutTable => format!("only a part of a table is now used: {code}"),
            Kind::Mock => {
                format!("{}, which is under test, is now replaced by {code}", quoted(name, 60))
            }
        };
        let message = match test {
            Some(test) => format!("in {}, {problem}", quoted(test, 100)),
            None => problem,
        };
        let mut finding =
            Rule::TestLoosened.at(new.path, source.tokens[at].line, message.clone(), &message);
        finding.tests.extend(test.map(str::to_owned));
        findings.push(finding);
    }
    findings
}

/// Returns each leniency, with the name of the test that it is in.
fn find_all<'a>(suite: &Suite<'a>, subjects: &Subjects) -> Vec<(Option<&'a str>, Leniency<'a>)> {
    let source = &suite.source;
    let mut tests = suite.units.iter().filter(|unit| unit.role == Role::Test).peekable();
    let mut found = Vec::new();
    for at in suite.test_code().filter(|&at| source.is_name(at)) {
        while tests.next_if(|test| test.span.end <= at).is_some() {}
        let test = tests.peek().filter(|test| test.span.contains(&at)).map(|test| test.name);
        let (kind, name) = if is_retry(source, at) {
            (Kind::Retry, "")
        } else if is_cut(source, at) && subjects.tables.contains(source.text(at)) {
            (Kind::CutTable, source.text(at))
        } else if let Some(name) = subjects.replaced_at(suite, at, test) {
            (Kind::Mock, name)
        } else {
            continue;
        };
        found.push((test, Leniency { kind, name, at }));
    }
    found
}

fn is_retry(source: &Source, at: usize) -> bool {
    let word = source.text(at);
    let is_annotation = matches!(source.previous(at), "@" | "[") || source.receiver(at) == "mark";
    // Only an option of the test itself counts, because the code under test may have retries too.
    let is_option_of_test = || {
        let call = source.tokens[at].parent.map(|open| {
            if source.text(open) == "{" { source.tokens[open].parent.unwrap_or(open) } else { open }
        });
        call.is_some_and(|open| {
            matches!(source.previous(open), "it" | "test" | "describe")
                || source.earlier(open, 3) == "describe"
        })
    };
    match word {
        "retryTimes" | "retryAnalyzer" => true,
        "retries"
            if source.receiver(at) == "this"
                || source.earlier(at, 2) == ")" && source.text(at + 1) == "(" =>
        {
            true
        }
        "retry" | "retries" if source.text(at + 1) == ":" => is_option_of_test(),
        _ => is_annotation && RETRY_ANNOTATIONS.iter().any(|name| word.eq_ignore_ascii_case(name)),
    }
}

/// Whether the name is followed by a slice such as `[:2]`, or by a call such as `.filter(…)`.
fn is_cut(source: &Source, name: usize) -> bool {
    let mut next = name + 1;
    if source.text(next) == "." && matches!(source.text(next + 1), "iter" | "into_iter" | "stream")
    {
        next = source.end_of(next + 2);
    }
    match source.text(next) {
        "[" => source.top_level(next + 1..source.end_of(next)).take(8).any(|at| {
            source.text(at) == ":" || source.text(at) == "." && source.text(at + 1) == "."
        }),
        "." => {
            CUTTING_METHODS.contains(&source.text(next + 1))
                || matches!(source.text(next + 1), "pop" | "splice" | "remove" | "shift")
        }
        _ => false,
    }
}

/// What the old file was seen to test.
struct Subjects<'a> {
    tables: HashSet<&'a str>,
    /// Each function whose result is asserted, alone and with each test that does so.
    functions: HashSet<(Option<&'a str>, &'a str)>,
    /// The names that the file gives a meaning itself.
    own_names: HashSet<&'a str>,
}

impl<'a> Subjects<'a> {
    fn of(suite: &Suite<'a>) -> Self {
        let source = &suite.source;
        let names = || suite.test_code().filter(|&at| source.is_name(at));
        let tables =
            names().filter(|&at| is_looped_over(source, at)).map(|at| source.text(at)).collect();
        let own_names =
            names().filter(|&at| is_defined(source, at)).map(|at| source.text(at)).collect();
        let mut functions = HashSet::new();
        for test in suite.units.iter().filter(|unit| unit.role == Role::Test) {
            let checked = || test.assertions.iter().flat_map(|assertion| assertion.checked());
            let asserted: HashSet<_> = checked().map(|at| source.text(at)).collect();
            // The call is in an assertion, or its result is kept in a variable that is.
            let is_assigned = |&at: &usize| {
                let line = (at.saturating_sub(10)..at)
                    .rev()
                    .take_while(|&before| source.tokens[before + 1].indent.is_none());
                line.filter(|&before| matches!(source.text(before + 1), "=" | ":" | ","))
                    .any(|before| source.is_name(before) && asserted.contains(source.text(before)))
            };
            for at in checked().chain(test.body.clone().filter(is_assigned)) {
                if source.is_name(at) && source.text(at + 1) == "(" {
                    functions.extend([(Some(test.name), source.text(at)), (None, source.text(at))]);
                }
            }
        }
        Self { tables, functions, own_names }
    }

    /// Returns the function or module under test that the code at `at` puts something in place of.
    fn replaced_at<'b>(&self, suite: &Suite<'b>, at: usize, test: Option<&str>) -> Option<&'b str> {
        let source = &suite.source;
        let word = source.text(at);
        let is_tested = |name: &&str| self.functions.contains(&(test, *name));
        if is_defined(source, at) {
            // A method of a fake may have any name.
            let is_member = source.tokens[at].indent.is_none()
                && matches!(source.previous(at), "def" | "func" | "fun" | "fn")
                && source.tokens[at - 1].indent != Some(0)
                && test.is_none()
                || source.previous(at) == ")";
            return Some(word)
                .filter(|name| is_tested(name) && !self.own_names.contains(name) && !is_member);
        }
        if source.text(at + 1) != "(" {
            return None;
        }
        let mut arguments = source.top_level(at + 2..source.end_of(at + 1)).take(8);
        if MODULE_MOCKS.contains(&word) && matches!(source.receiver(at), "vi" | "jest" | "mock") {
            let module = source.tokens.get(at + 2)?.text;
            let stem = |path| file_name(path).split('.').next();
            return (stem(module) == stem(suite.path)).then_some(module);
        }
        let is_patch = PATCH_CALLS.contains(&word)
            && (word != "replace" || source.receiver(at) == "sinon")
            && (word != "patch" || matches!(source.receiver(at), "" | "mock" | "mocker"))
            // A spy alone lets the real function run.
            && (word != "spyOn" || source.text(source.end_of(at + 1)) == ".");
        if is_patch {
            return arguments
                .filter(|&at| source.is_literal(at) || source.previous(at) == ":")
                .filter_map(|at| source.tokens[at].text.rsplit('.').next())
                .find(is_tested);
        }
        // This is Mockito's `when(cart.total())`.
        let call = arguments
            .find(|&at| source.text(at + 1) == "(")
            .filter(|_| matches!(word, "when" | "whenever" | "given"))?;
        Some(source.text(call)).filter(is_tested)
    }
}

/// Whether the name is declared or assigned here.
fn is_defined(source: &Source, name: usize) -> bool {
    let is_assigned = source.text(name + 1) == "=" && !matches!(source.text(name + 2), "=" | ">")
        || source.text(name + 1) == ":" && source.text(name + 2) == "=";
    let is_argument = source.tokens[name].parent.is_some_and(|open| source.text(open) == "(");
    is_assigned && !is_argument
        || matches!(source.previous(name), "def" | "function" | "func" | "fun" | "fn")
}
