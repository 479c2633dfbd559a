//! What a change did to the source that a test is about.
//!
//! Only the changed files are at hand. A test is tied to them by the names that it uses, by the
//! name of its file and, for a test that drives a whole program, by the words in its own name.

mod file;
mod removed;
mod words;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::case::Case;
use crate::change::Change;
use crate::language::{Language, file_name, is_fixture};
use crate::lexer::{Token, TokenKind};
use crate::suite::Suite;
use file::{FileChange, MIN_REWRITE_TOKENS};
use removed::Removed;
pub(super) use words::parts as title_words;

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
    /// This changed by more than a few lines, and the test may reach it through other files.
    Unknown(&'a str),
    Unchanged,
}

impl<'a> Subject<'a> {
    /// The definition or the file that changed.
    pub(super) fn name(self) -> Option<&'a str> {
        match self {
            Self::Removed(name)
            | Self::Rewritten(name)
            | Self::Edited(name)
            | Self::Unknown(name) => Some(name),
            Self::Unchanged => None,
        }
    }
}

pub(super) struct SourceChange<'a> {
    /// The source files that changed in more than layout, the largest change first.
    files: Vec<FileChange<'a>>,
    removed: Removed<'a>,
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
        let removed = Removed::of(&files, new_suites);
        let affected = affected_names(&files);
        files.retain(|file| file.size() > 0);
        files.sort_by_key(|file| std::cmp::Reverse(file.size()));

        let added = changes.iter().filter(|change| change.before.is_none());
        let added: HashSet<_> = added.map(|change| file_name(&change.path)).collect();
        let mut deleted_by_topic = HashMap::new();
        let mut unread = HashMap::new();
        for Change { path, before, after } in changes {
            let language = Language::of(path);
            let name = file_name(path);
            let is_deleted = after.is_none() && !added.contains(name);
            let is_prose = [".md", ".txt", ".rst"].iter().any(|end| name.ends_with(end));
            if is_fixture(path)
                || language.is_some_and(|language| file::is_test_file(language, path))
            {
                continue;
            }
            // An empty file, such as a package's marker, is the subject of no test.
            let was_empty =
                language.is_some() && before.as_ref().is_some_and(|text| text.trim().is_empty());
            if is_deleted && !is_prose && !was_empty {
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

    /// Returns the deleted source file that the test file at `path` is named after.
    pub(super) fn removed_file_for(&self, path: &str) -> Option<&'a str> {
        self.deleted_by_topic.get(&words::topic(path)).copied()
    }

    /// Returns something that this code names and that the source no longer has.
    pub(super) fn removed_in(&self, suite: &Suite, span: Range<usize>) -> Option<&'a str> {
        used_tokens(suite, span).find_map(|token| match self.unread.get(file_name(token.text)) {
            Some(Subject::Removed(path)) if token.kind == TokenKind::Literal => Some(*path),
            _ => self.removed.named_by(token),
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
        let used: Vec<_> = used_tokens(suite, span).map(|token| token.text).collect();
        if let Some(name) = self.removed.in_title(titles.first().unwrap_or(&""), &used) {
            return Subject::Removed(name);
        }
        let mut subject = Subject::Unchanged;
        for word in used.iter().chain(titles) {
            match self.affected.get(word).or_else(|| self.unread.get(file_name(word))) {
                Some(edited @ Subject::Edited(_)) => subject = *edited,
                Some(Subject::Removed(name) | Subject::Rewritten(name)) => {
                    return Subject::Rewritten(name);
                }
                Some(Subject::Unknown(_) | Subject::Unchanged) | None => {}
            }
        }
        let clues = Clues {
            topic: words::topic(suite.path),
            title_words: titles.iter().flat_map(|title| words::parts(title)).collect(),
            message_words: used
                .iter()
                .filter(|word| word.contains(' '))
                .flat_map(|word| words::parts(word))
                .collect(),
            uses_affected_code: subject != Subject::Unchanged,
            used: used.into_iter().collect(),
        };
        for file in self.files.iter().take(MAX_FILES_SEARCHED) {
            match (clues.tie_to(file), subject) {
                (rewritten @ Subject::Rewritten(_), _) => return rewritten,
                (edited @ Subject::Edited(_), _) | (edited, Subject::Unchanged) => subject = edited,
                _ => {}
            }
        }
        subject
    }
}

/// The names and values in this code, without its own variables, which may have any name.
fn used_tokens<'a>(suite: &'a Suite, span: Range<usize>) -> impl Iterator<Item = &'a Token<'a>> {
    let source = &suite.source;
    let is_assigned = |&at: &usize| {
        source.text(at + 1) == "="
            && source.text(at + 2) != "="
            && source.previous(at) != "."
            && source.tokens[at].parent.is_none_or(|open| source.text(open) == "{")
    };
    let variables: HashSet<_> =
        span.clone().filter(is_assigned).map(|at| source.text(at)).collect();
    source.significant(span).filter(move |token| {
        token.kind != TokenKind::Punctuation && !variables.contains(token.text)
    })
}

/// What may tie a test to a file whose changed definitions it does not name.
struct Clues<'a> {
    topic: String,
    title_words: HashSet<String>,
    message_words: HashSet<String>,
    used: HashSet<&'a str>,
    uses_affected_code: bool,
}

impl Clues<'_> {
    fn tie_to<'a>(&self, file: &FileChange<'a>) -> Subject<'a> {
        let name = file_name(file.path);
        let shared_title_words = self.title_words.intersection(&file.changed_parts).count();
        if self.used.iter().any(|word| file.lost_rare_words.contains(word))
            || shared_title_words >= 2
            || self.message_words.intersection(&file.lost_message_words).count() >= 2
        {
            return Subject::Rewritten(name);
        }
        // A test that calls only the unchanged functions of a file is not about what changed there.
        if !self.uses_affected_code && self.used.iter().any(|word| file.functions.contains(word)) {
            return Subject::Unchanged;
        }
        let is_large = file.size() >= MIN_REWRITE_TOKENS;
        let is_tied = shared_title_words == 1 || is_large && file.topics.contains(&self.topic);
        match (is_tied, file.is_rewritten()) {
            (true, true) => Subject::Rewritten(name),
            (true, false) => Subject::Edited(name),
            (false, _) if is_large && !file.changed_definitions.is_empty() => {
                Subject::Unknown(name)
            }
            (false, _) => Subject::Unchanged,
        }
    }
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
