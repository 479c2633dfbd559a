//! What a change did to the source that a test is about.
//!
//! Only the changed files are at hand. A test is tied to them by the names that it uses, by the
//! name of its file and, for a test that drives a whole program, by the words in its own name.

mod file;
mod words;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::case::Case;
use crate::change::Change;
use crate::language::{Language, file_name, is_fixture};
use crate::lexer::TokenKind;
use crate::suite::{Role, Suite};
use file::{FileChange, MIN_REWRITE_TOKENS};

/// How many source files are searched for a loose tie to each test.
const MAX_FILES_SEARCHED: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject<'a> {
    /// The test uses this, and the source no longer has it.
    Removed(&'a str),
    /// This lost code, or changed by more than a few lines.
    Rewritten(&'a str),
    /// This got a small fix.
    Edited(&'a str),
    Unchanged,
}

pub(super) struct SourceChange<'a> {
    /// The source files that changed in more than layout, the largest change first.
    files: Vec<FileChange<'a>>,
    /// The definitions, rare names and messages that the source and the tests no longer have.
    removed: HashSet<&'a str>,
    /// The functions and constants that changed, or that use one that did.
    affected: HashMap<&'a str, Subject<'a>>,
    /// The names of the deleted files, by what their names say that they are about.
    deleted_by_topic: HashMap<String, &'a str>,
    /// Templates, scripts and other changed files that are not read, by their names.
    unread: HashMap<&'a str, Subject<'a>>,
}

impl<'a> SourceChange<'a> {
    pub(super) fn of(changes: &'a [Change], new_suites: &'a [Suite<'a>]) -> Self {
        let mut files: Vec<_> = changes.iter().filter_map(FileChange::of).collect();
        let removed = removed_words(&files, new_suites);
        let affected = affected_names(&files);
        files.retain(|file| file.size() > 0);
        files.sort_by_key(|file| std::cmp::Reverse(file.size()));

        let added = changes.iter().filter(|change| change.before.is_none());
        let added: HashSet<_> = added.map(|change| file_name(&change.path)).collect();
        let mut deleted_by_topic = HashMap::new();
        let mut unread = HashMap::new();
        for Change { path, after, .. } in changes {
            let language = Language::of(path);
            let name = file_name(path);
            let is_deleted = after.is_none() && !added.contains(name);
            let is_prose = [".md", ".txt", ".rst"].iter().any(|end| name.ends_with(end));
            if is_fixture(path)
                || language.is_some_and(|language| file::is_test_file(language, path))
            {
                continue;
            }
            if is_deleted && !is_prose {
                deleted_by_topic.insert(words::topic(path), name);
            }
            if is_deleted {
                unread.insert(name, Subject::Removed(name));
            } else if language.is_none() {
                unread.insert(name, Subject::Rewritten(name));
            }
        }
        Self { files, removed, affected, deleted_by_topic, unread }
    }

    /// Whether no source changed in more than its layout.
    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether some source file changed by more than a few lines.
    pub(super) fn is_rewritten(&self) -> bool {
        self.files.first().is_some_and(|file| file.size() >= MIN_REWRITE_TOKENS)
    }

    /// Returns the deleted source file that the test file at `path` is named after.
    pub(super) fn removed_file_for(&self, path: &str) -> Option<&'a str> {
        self.deleted_by_topic.get(&words::topic(path)).copied()
    }

    /// Returns something that this code names and that the source no longer has.
    pub(super) fn removed_in(&self, suite: &Suite, span: Range<usize>) -> Option<&'a str> {
        suite.source.significant(span).find_map(|token| {
            match self.unread.get(file_name(token.text)) {
                Some(Subject::Removed(path)) if token.kind == TokenKind::Literal => Some(*path),
                _ => self.removed.get(token.text).copied(),
            }
        })
    }

    pub(super) fn subject_of(&self, case: &Case) -> Subject<'a> {
        self.subject_in(case.suite, case.unit.span.clone(), &[case.unit.name, case.unit.group])
    }

    /// `titles` are the names of the test and of its group.
    pub(super) fn subject_in(
        &self,
        suite: &Suite,
        span: Range<usize>,
        titles: &[&str],
    ) -> Subject<'a> {
        if let Some(name) = self.removed_in(suite, span.clone()) {
            return Subject::Removed(name);
        }
        let tokens = suite.source.significant(span);
        let used: Vec<_> = tokens
            .filter(|token| token.kind != TokenKind::Punctuation)
            .map(|token| token.text)
            .collect();
        let mut subject = Subject::Unchanged;
        for word in used.iter().chain(titles) {
            match self.affected.get(word).or_else(|| self.unread.get(file_name(word))) {
                Some(edited @ Subject::Edited(_)) => subject = *edited,
                Some(Subject::Removed(name) | Subject::Rewritten(name)) => {
                    return Subject::Rewritten(name);
                }
                Some(Subject::Unchanged) | None => {}
            }
        }
        let topic = words::topic(suite.path);
        let title_words: HashSet<_> = titles.iter().flat_map(|title| words::parts(title)).collect();
        for file in self.files.iter().take(MAX_FILES_SEARCHED) {
            let is_namesake = file.topics.contains(&topic);
            let shares_a_rare_word = used.iter().any(|word| file.lost_rare_words.contains(word));
            // A test that calls only the unchanged functions of a file is not about what changed there.
            let is_about_the_rest = used.iter().any(|word| file.functions.contains(word))
                && !used.iter().any(|word| self.affected.contains_key(word));
            let shared_title_words =
                title_words.iter().filter(|word| file.changed_parts.contains(*word)).count();
            let is_loosely_tied = !is_about_the_rest
                && (shared_title_words == 1 || is_namesake && file.size() >= MIN_REWRITE_TOKENS);
            if shares_a_rare_word
                || shared_title_words >= 2
                || is_loosely_tied && file.is_rewritten()
            {
                return Subject::Rewritten(file_name(file.path));
            }
            if is_loosely_tied {
                subject = Subject::Edited(file_name(file.path));
            }
        }
        subject
    }
}

fn removed_words<'a>(files: &[FileChange<'a>], new_suites: &[Suite]) -> HashSet<&'a str> {
    let mut removed = HashSet::new();
    for file in files {
        removed.extend(&file.removed_definitions);
        let is_left = |word: &&str| {
            files.iter().take(MAX_FILES_SEARCHED).any(|file| file.new_words.contains(word))
        };
        removed.extend(file.lost_rare_words.iter().copied().filter(|word| !is_left(word)));
    }
    for file in files {
        for name in file.new_definitions.iter().chain(&file.renamed) {
            removed.remove(name);
        }
    }
    // What the remaining tests still use must be somewhere, perhaps in a file that did not change.
    for suite in new_suites {
        for unit in suite.units.iter().filter(|unit| unit.role != Role::Group) {
            for token in suite.source.significant(unit.body.clone()) {
                removed.remove(token.text);
            }
        }
    }
    removed
}

/// Follows each changed definition to the functions that use it, across the changed files.
fn affected_names<'a>(files: &[FileChange<'a>]) -> HashMap<&'a str, Subject<'a>> {
    let mut users = HashMap::<&str, Vec<&str>>::new();
    for (name, used) in files.iter().flat_map(|file| &file.uses) {
        users.entry(used).or_default().push(name);
    }
    let mut affected = HashMap::new();
    // Rewritten files come first, so that a function that uses both kinds counts as rewritten.
    for is_rewritten in [true, false] {
        for file in files.iter().filter(|file| file.is_rewritten() == is_rewritten) {
            for &changed in &file.changed_definitions {
                let subject = if is_rewritten {
                    Subject::Rewritten(changed)
                } else {
                    Subject::Edited(changed)
                };
                let mut pending = vec![changed];
                while let Some(name) = pending.pop() {
                    if !affected.contains_key(name) {
                        affected.insert(name, subject);
                        pending.extend(users.get(name).into_iter().flatten());
                    }
                }
            }
        }
    }
    affected
}
