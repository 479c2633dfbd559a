//! Matches the patterns of `inputs` and `outputs`, against one path or against a whole tree.
//!
//! A pattern has the syntax of `.gitignore`, and matches a file if it matches the file or a folder
//! above it. The last pattern of a list that matches decides. Unlike in git, a `!` pattern can
//! therefore take a file out of a folder that an earlier pattern took in.

use std::collections::HashMap;
use std::ops::Range;

use gix_ignore::glob::pattern::{Case, Mode};
use gix_ignore::glob::{Pattern, wildmatch};

use crate::file_set::FileSet;

#[derive(Clone, Debug)]
pub(crate) struct PatternList {
    patterns: Vec<Pattern>,
    /// The verdict for a file that no pattern matches.
    holds_other_files: bool,
}

impl PatternList {
    /// A list with no pattern, or with only `!` patterns, holds every other file.
    pub(crate) fn of_inputs(texts: &[String]) -> Self {
        let patterns = parse(texts);
        Self { holds_other_files: patterns.iter().all(Pattern::is_negative), patterns }
    }

    pub(crate) fn of_outputs(texts: &[String]) -> Self {
        Self { patterns: parse(texts), holds_other_files: false }
    }

    pub(crate) fn holds_other_files(&self) -> bool {
        self.holds_other_files
    }

    pub(crate) fn holds(&self, path: &[u8]) -> bool {
        let name_start = name_start(path);
        let last_match = self.patterns.iter().rfind(|pattern| {
            matches(pattern, path, name_start, false)
                || any_folder(&path[..name_start], |folder, at| matches(pattern, folder, at, true))
        });
        last_match.map_or(self.holds_other_files, |pattern| !pattern.is_negative())
    }
}

/// Matches lists against the sorted paths of a tree. A pattern that several lists share, such as a
/// lock file or `!*.md`, is matched once.
pub(crate) struct TreeMatcher<'a> {
    paths: Vec<&'a [u8]>,
    /// Where the file name starts in each path. It is filled when a pattern first needs it.
    name_starts: Vec<usize>,
    /// The runs of neighbouring paths that share their folder, filled with `name_starts`.
    folders: Vec<Range<usize>>,
    matched: HashMap<Pattern, FileSet>,
}

impl<'a> TreeMatcher<'a> {
    pub(crate) fn new(paths: Vec<&'a [u8]>) -> Self {
        Self { paths, name_starts: Vec::new(), folders: Vec::new(), matched: HashMap::new() }
    }

    pub(crate) fn paths(&self) -> &[&'a [u8]] {
        &self.paths
    }

    pub(crate) fn files_in(&mut self, list: &PatternList) -> FileSet {
        let count = self.paths.len();
        let mut files =
            if list.holds_other_files { FileSet::full(count) } else { FileSet::empty(count) };
        for pattern in &list.patterns {
            if !self.matched.contains_key(pattern) {
                let matched = self.files_matching(pattern);
                self.matched.insert(pattern.clone(), matched);
            }
            if pattern.is_negative() {
                files.subtract(&self.matched[pattern]);
            } else {
                files.add(&self.matched[pattern]);
            }
        }
        files
    }

    fn files_matching(&mut self, pattern: &Pattern) -> FileSet {
        let mut files = FileSet::empty(self.paths.len());
        let text: &[u8] = &pattern.text;
        let is_anchored =
            pattern.mode.contains(Mode::ABSOLUTE) || !pattern.mode.contains(Mode::NO_SUB_DIR);
        let candidates = match pattern.first_wildcard_pos {
            _ if !is_anchored => 0..self.paths.len(),
            Some(wildcard) => self.starting_with(&text[..wildcard]),
            None => {
                files.insert_range(self.starting_with(&[text, b"/"].concat()));
                if !pattern.mode.contains(Mode::MUST_BE_DIR)
                    && let Ok(position) = self.paths.binary_search(&text)
                {
                    files.insert(position);
                }
                return files;
            }
        };
        self.index_folders();
        // A plain name and `*.suffix` are tried on every file of the tree, so they take a short cut.
        let is_plain_name = !is_anchored && pattern.first_wildcard_pos.is_none();
        let is_suffix = !is_anchored && pattern.mode.contains(Mode::ENDS_WITH);
        let is_match = |path: &[u8], name_start: usize, is_folder: bool| {
            if is_plain_name {
                path[name_start..] == *text
            } else if is_suffix {
                path[name_start..].ends_with(&text[1..])
            } else {
                matches(pattern, path, name_start, is_folder)
            }
        };
        let can_match_files = !pattern.mode.contains(Mode::MUST_BE_DIR);
        let first = self.folders.partition_point(|run| run.end <= candidates.start);
        for run in self.folders[first..].iter().take_while(|run| run.start < candidates.end) {
            let name_start = self.name_starts[run.start];
            if any_folder(&self.paths[run.start][..name_start], |path, at| is_match(path, at, true))
            {
                files.insert_range(run.clone());
            } else if can_match_files {
                for position in run.clone() {
                    if is_match(self.paths[position], name_start, false) {
                        files.insert(position);
                    }
                }
            }
        }
        files
    }

    fn starting_with(&self, prefix: &[u8]) -> Range<usize> {
        let start = self.paths.partition_point(|path| *path < prefix);
        start..start + self.paths[start..].partition_point(|path| path.starts_with(prefix))
    }

    fn index_folders(&mut self) {
        if !self.folders.is_empty() {
            return;
        }
        let mut previous_folder = None;
        for (position, path) in self.paths.iter().enumerate() {
            let start = name_start(path);
            self.name_starts.push(start);
            match self.folders.last_mut() {
                Some(run) if previous_folder == Some(&path[..start]) => run.end += 1,
                _ => self.folders.push(position..position + 1),
            }
            previous_folder = Some(&path[..start]);
        }
    }
}

fn parse(texts: &[String]) -> Vec<Pattern> {
    let lines = texts.iter().flat_map(|text| gix_ignore::parse(text.as_bytes(), false));
    lines.map(|(pattern, _line, _kind)| pattern).collect()
}

fn name_start(path: &[u8]) -> usize {
    path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)
}

/// Whether `folder`, which is empty or ends with a slash, or one above it is a match. `is_match` is
/// given a folder's path and the start of its name.
fn any_folder(folder: &[u8], is_match: impl Fn(&[u8], usize) -> bool) -> bool {
    let mut name_start = 0;
    for (end, &byte) in folder.iter().enumerate() {
        if byte == b'/' {
            if is_match(&folder[..end], name_start) {
                return true;
            }
            name_start = end + 1;
        }
    }
    false
}

fn matches(pattern: &Pattern, path: &[u8], name_start: usize, is_folder: bool) -> bool {
    pattern.matches_repo_relative_path(
        path.into(),
        Some(name_start).filter(|&start| start > 0),
        Some(is_folder),
        Case::Sensitive,
        wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(pota_testkit::seeded(128))]
        #[test]
        fn matching_a_whole_tree_agrees_with_matching_each_path(
            paths in prop::collection::btree_set("((a|b|ab|a-)/){0,3}(a|b|a\\.md|ab)", 0..150),
            texts in prop::collection::vec("!?/?((a|b|a\\*|\\*|\\*\\*)/){0,2}(a|ab|\\*\\.md|\\*|\\*\\*)/?", 0..4),
        ) {
            let list = PatternList::of_inputs(&texts);
            let paths: Vec<_> = paths.iter().map(String::as_bytes).collect();
            let expected: Vec<_> = (0..paths.len()).filter(|&at| list.holds(paths[at])).collect();
            let files = TreeMatcher::new(paths).files_in(&list);
            prop_assert_eq!(files.positions().collect::<Vec<_>>(), expected);
        }
    }
}
