//! One line of a list, and the files that it refers to. Pure.

use std::ops::Range;

use crate::IndexKind;

pub(crate) const SUMMARY_LIMIT: usize = 120;
pub(crate) const LINE_LIMIT: usize = 200;

#[derive(Debug)]
pub(crate) struct Item<'a> {
    /// All of its lines, with their endings, less blank ones at the end.
    pub(crate) block: Range<usize>,
    /// Its first line, without the ending.
    pub(crate) line: &'a str,
    pub(crate) section: Option<usize>,
    pub(crate) is_top: bool,
    /// The file names on its first line, each once.
    pub(crate) files: Vec<&'a str>,
    /// Where the first of them ends in the line, with whatever closes it.
    pub(crate) lead: usize,
}

/// How a file may be referred to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Links {
    FromRoot,
    /// Also as `](name.md)`.
    FromFolder,
}

impl<'a> Item<'a> {
    pub(crate) fn summary(&self) -> &'a str {
        &self.line[self.summary_span()]
    }

    /// In the line. Trailing spaces are no part of it, since two are a line break.
    pub(crate) fn summary_span(&self) -> Range<usize> {
        let line = self.line.trim_end_matches([' ', '\t']);
        let rest = line[self.lead.min(line.len())..].trim_start_matches(' ');
        let rest =
            [":", "- ", "—", "–"].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest);
        line.len() - rest.trim_start_matches(' ').len()..line.len()
    }

    /// What its line would be with `summary`.
    pub(crate) fn with_summary(&self, summary: &str) -> String {
        let span = self.summary_span();
        let mut head = self.line[..span.start].to_owned();
        if span.is_empty() {
            head = format!("{}: ", &self.line[..self.lead]);
        }
        format!("{}{}", fitted(&head, summary), &self.line[span.end..])
    }
}

/// `head`, and as much of `summary` as a line has room for.
pub(crate) fn fitted(head: &str, summary: &str) -> String {
    let room = LINE_LIMIT.saturating_sub(head.chars().count()).clamp(20, SUMMARY_LIMIT);
    match summary.char_indices().nth(room - 1).filter(|_| summary.chars().count() > room) {
        Some((end, _)) => format!("{head}{}…", &summary[..end]),
        None => format!("{head}{summary}"),
    }
}

pub(crate) fn new_line(kind: IndexKind, file: &str, summary: &str) -> String {
    fitted(&format!("- [{}]({}/{file}): ", stem(file), kind.directory()), summary)
}

pub(crate) fn is_markdown(file: &str) -> bool {
    file.get(file.len().saturating_sub(3)..).is_some_and(|end| end.eq_ignore_ascii_case(".md"))
}

pub(crate) fn stem(file: &str) -> &str {
    if is_markdown(file) { &file[..file.len() - 3] } else { file }
}

pub(crate) fn is_safe(name: &str) -> bool {
    (1..=64).contains(&name.chars().count()) && !name.contains(ends_a_name)
}

fn ends_a_name(c: char) -> bool {
    c.is_whitespace() || c.is_control() || "`()[]<>".contains(c)
}

/// The files that `line` refers to, and where the first reference ends.
pub(crate) fn references(line: &str, kind: IndexKind, links: Links) -> (Vec<&str>, usize) {
    let folder = kind.directory();
    let is_own = |&(at, _): &(usize, &str)| {
        let before =
            line[..at].strip_suffix("./").or(line[..at].strip_suffix('/')).unwrap_or(&line[..at]);
        line[at + folder.len()..].starts_with('/')
            && !before.ends_with(|c: char| c.is_alphanumeric() || "./_-".contains(c))
    };
    let mut starts: Vec<_> =
        line.match_indices(folder).filter(is_own).map(|(at, _)| at + folder.len() + 1).collect();
    if links == Links::FromFolder {
        starts.extend(line.match_indices("](").map(|(at, _)| at + 2));
        starts.sort_unstable();
    }
    let (mut files, mut lead) = (Vec::new(), line.len());
    // No real line names more, and each is compared with those before it.
    for start in starts.into_iter().take(256) {
        let Some(file) = file_at(&line[start..]).filter(|file| !files.contains(file)) else {
            continue;
        };
        if files.is_empty() {
            lead = line.len() - after_reference(&line[start + file.len()..], &line[..start]).len();
        }
        files.push(file);
    }
    (files, lead)
}

fn file_at(text: &str) -> Option<&str> {
    let window = &text[..text.floor_char_boundary(400)];
    let word = window.split(ends_a_name).next()?;
    let is_end = |&end: &usize| {
        word.is_char_boundary(end)
            && is_markdown(&word[..end])
            && !word[end..].trim_start_matches('.').starts_with(char::is_alphanumeric)
    };
    let file = &word[..(4..=word.len()).find(is_end)?];
    (!file.contains('/')).then_some(file)
}

/// Passes over the rest of the link, code span or emphasis that a reference is in.
fn after_reference<'a>(rest: &'a str, before: &str) -> &'a str {
    let rest = rest.strip_prefix('`').unwrap_or(rest);
    let is_target = before.rsplit_once("](").is_some_and(|(_, inside)| !inside.contains(')'));
    let closed = rest.split_once(')').filter(|_| is_target || rest.starts_with("]("));
    closed.map_or(rest, |(_, rest)| rest).trim_start_matches(['*', '_', ')', '>'])
}
