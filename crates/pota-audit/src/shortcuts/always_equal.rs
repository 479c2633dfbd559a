//! Finds a comparison that gives the same answer for anything, which makes every `assert a == b` pass.

use pota_text::quoted;

use super::edited::{EditedSource, MAX_FINDINGS_PER_FILE};
use crate::finding::{Finding, Rule};
use crate::language::Language;
use crate::lexer::Source;

/// A longer function is not read.
const MAX_TOKENS: usize = 80;

pub(super) fn findings(file: &EditedSource) -> Vec<Finding> {
    let source = &file.source;
    let mut findings = Vec::new();
    for at in 0..source.tokens.len() {
        let Some((name, answer)) = comparison_at(source, at) else { continue };
        let Some(end) = end_of_definition(source, at) else { continue };
        let first_added = file.added_lines.partition_point(|line| line.end <= at);
        let is_edited = file.added_lines.get(first_added).is_some_and(|line| line.start < end);
        if is_edited && always_answers(source, at, end, answer) {
            let message = format!("{} treats every value as equal", quoted(name, 40));
            let line = source.tokens[at].line;
            findings.push(Rule::AlwaysEqual.at(file.path, line, message, &file.code(at..end)));
        }
    }
    findings.truncate(MAX_FINDINGS_PER_FILE);
    findings
}

/// Returns the name of the comparison at `at`, and what it returns for equal values.
fn comparison_at<'a>(source: &Source<'a>, at: usize) -> Option<(&'a str, &'static str)> {
    let name = source.text(at);
    let is_declared = !matches!(source.previous(at), "." | ">") && source.text(at + 1) == "(";
    match name {
        "=" if source.text(at + 1) == "=" => {
            matches!(source.previous(at), "def" | "func" | "operator").then_some(("==", "true"))
        }
        "__eq__" | "asymmetricMatch" => Some((name, "true")),
        "eql" if source.previous(at) == "def" => Some((name, "true")),
        "equals" | "Equals" | "Equal" | "isEqual" | "eq" if is_declared => Some((name, "true")),
        "__ne__" => Some((name, "false")),
        "compareTo" | "CompareTo" if is_declared => Some((name, "0")),
        _ => None,
    }
}

/// Returns `None` if the function is too long to be read.
fn end_of_definition(source: &Source, name: usize) -> Option<usize> {
    let has_braces = !matches!(source.language, Language::Python | Language::Ruby);
    let mut line = source.tokens[..=name].iter().rev().take(MAX_TOKENS);
    let indent = line.find_map(|token| token.indent)?;
    let is_end = |&at: &usize| {
        let token = &source.tokens[at];
        token.matching < name
            || token.indent.is_some_and(|width| width <= indent)
            || has_braces && matches!(source.text(at), "{" | ";")
    };
    let found = source.top_level(name + 1..name + MAX_TOKENS).find(is_end);
    let end = match found {
        Some(at) if has_braces && source.text(at) == "{" => source.end_of(at),
        _ => found.unwrap_or(source.tokens.len()),
    };
    (end - name < MAX_TOKENS).then_some(end)
}

fn always_answers(source: &Source, name: usize, end: usize, answer: &str) -> bool {
    let is_answer = |at: usize| {
        at < end && source.tokens[at].text.eq_ignore_ascii_case(answer) && {
            let ends_line = source.tokens.get(at + 1).is_none_or(|next| next.indent.is_some());
            ends_line || matches!(source.text(at + 1), ";" | "}" | "," | "or" | "|")
        }
    };
    let last = (name..end).rfind(|&at| !matches!(source.text(at), "}" | ";" | "end"));
    let mut returns = (name..end).filter(|&at| source.text(at) == "return");
    let has_branches =
        (name..end).any(|at| matches!(source.text(at), "if" | "match" | "?" | "case"));
    let is_compared =
        |at: usize| source.previous(at) == "=" && matches!(source.earlier(at, 2), "=" | "!");
    let is_only_value = |at: usize| {
        let is_or_true = matches!(source.previous(at), "or" | "|");
        source.previous(at) == "return"
            || is_or_true && answer == "true"
            || !has_branches
                && !is_compared(at)
                && !matches!(source.previous(at), "is" | "&" | "and")
    };
    let is_declined = |at: usize| source.text(at) == "NotImplemented";
    last.is_some_and(|at| is_answer(at) && is_only_value(at))
        && returns.all(|at| is_answer(at + 1) || is_declined(at + 1) || !has_branches)
}
