//! Compares an index with its folder.

use std::collections::HashSet;

use pota_text::line;

use crate::archive::KEPT;
use crate::document::{COMPLETED, Document, RULES};
use crate::index_dir::{ARCHIVE, Contents, is_reserved};
use crate::item::{Item, LINE_LIMIT, Links, SUMMARY_LIMIT};
use crate::report::{Code, IndexReport};
use crate::{Error, IndexDir, IndexKind};

const INDEX_LINES: usize = 120;
const INDEX_BYTES: usize = 16384;

impl IndexDir {
    pub fn check(&self) -> Result<IndexReport, Error> {
        match self.load() {
            Ok(contents) => Ok(check(self.kind, &contents, &contents.summaries(self.kind)?)),
            Err(error) => self.refusal(error),
        }
    }
}

pub(crate) fn check(
    kind: IndexKind,
    contents: &Contents,
    summaries: &[Option<String>],
) -> IndexReport {
    let mut report = IndexReport::new(kind);
    let (root, path) = (kind.index(), |file: &str| format!("{}/{file}", kind.directory()));
    let mend =
        if kind == IndexKind::Memory { "run `pota memory index`" } else { "run `pota plan index`" };
    let index = Document::parse(contents.index.as_str(), kind, Links::FromRoot);
    let archive = Document::parse(contents.archive.as_str(), kind, Links::FromFolder);
    report.files = contents.files.len();
    for (code, name) in &contents.strays {
        let message = match code {
            Code::NestedIgnored => "folders are not indexed",
            Code::UnsafeName => {
                "rename it: at most 64 characters, and no white space, backtick or bracket"
            }
            _ => "it is not a regular file, so it is not indexed",
        };
        report.add(*code, path(name), message);
    }
    if contents.index.text.is_none() && !contents.files.is_empty() {
        report.add(Code::IndexMissing, root, format!("there are files to list; {mend}"));
    }
    for (document, name) in [(&index, root.to_owned()), (&archive, path(ARCHIVE))] {
        let mut seen = HashSet::new();
        for (file, item) in document.entries().filter(|(file, _)| !is_reserved(kind, file)) {
            report.entries += 1;
            let mut add = |code, message: &str| {
                report.add(code, path(file), format!("its entry in {name} {message}"))
            };
            let position = contents.position(file);
            if !seen.insert(file) {
                add(Code::Duplicate, "is there twice; remove one");
            } else if position.is_none() {
                add(Code::DeadLink, "leads to no file; restore the file or remove the line");
            }
            if position
                .and_then(|at| summaries[at].as_ref())
                .is_some_and(|summary| is_stale(document, item, summary))
            {
                let fix = if item.files.len() == 1 {
                    mend
                } else {
                    "edit it, since the line names other files too"
                };
                add(Code::StaleSummary, &format!("differs from its Summary line; {fix}"));
            }
            if has_control(item.summary()) {
                add(Code::ControlCharacter, "holds a control character");
            }
            if item.summary().chars().count() > SUMMARY_LIMIT {
                add(Code::SummaryTooLong, "has a summary of over 120 characters");
            }
            if item.line.chars().count() > LINE_LIMIT {
                add(Code::EntryTooLong, "is over 200 characters long");
            }
        }
    }
    let named: HashSet<_> = index.files().chain(archive.files()).collect();
    for (file, summary) in contents.files.iter().zip(summaries) {
        if contents.index.text.is_some() && !named.contains(file.as_str()) {
            report.add(Code::Unindexed, path(file), format!("{root} does not list it; {mend}"));
        }
        match summary {
            None if kind == IndexKind::Memory => {
                report.add(
                    Code::SummaryMissing,
                    path(file),
                    "add a `Summary:` line under its title",
                );
            }
            Some(summary) if summary.chars().count() > SUMMARY_LIMIT => {
                report.add(
                    Code::SummaryTooLong,
                    path(file),
                    "its summary is over 120 characters long",
                );
            }
            _ => {}
        }
    }
    if index.text.len() > INDEX_BYTES || index.text.lines().count() > INDEX_LINES {
        report.add(
            Code::RootTooLong,
            root,
            "it is over 120 lines or 16 KiB; keep details in the files that it lists",
        );
    }
    if kind == IndexKind::Plan {
        let archive = "run `pota plan index --archive`";
        if index.top_items_of(COMPLETED).len() > KEPT {
            report.add(
                Code::CompletedOverflow,
                root,
                format!("it lists over {KEPT} completed plans; {archive}"),
            );
        }
        if index.section(RULES).is_some() {
            report.add(
                Code::LegacyPlanningRules,
                root,
                format!("the skills have replaced its {RULES}; {archive}"),
            );
        }
    }
    report
}

/// A summary may have been clipped to fit, or wrapped over several lines.
pub(crate) fn is_stale(document: &Document, item: &Item, summary: &str) -> bool {
    let wrapped =
        || line(&document.text[item.block.start + item.summary_span().start..item.block.end]);
    item.summary() != summary
        && line(item.summary()) != summary
        && item.with_summary(summary) != item.line
        && wrapped() != summary
}

pub(crate) fn has_control(text: &str) -> bool {
    text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
}
