//! `pota memory`: the notes under `docs/memory/`, which `MEMORY.md` lists.

use camino::Utf8Path;
use pota_index::{IndexKind, IndexOptions, IndexReport};

use crate::error::Error;
use crate::indexes::{self, NewFile};
use crate::message::Locale;
use crate::msg;
use crate::outcome::Outcome;

const MAX_SUMMARY_CHARACTERS: usize = 120;

/// Writes a note and its line in the index, and returns the note's path.
pub fn new(
    root: &Utf8Path,
    name: &str,
    summary: &str,
    locale: Locale,
) -> Result<Outcome<String>, Error> {
    let summary = pota_text::line(summary);
    if !(1..=MAX_SUMMARY_CHARACTERS).contains(&summary.chars().count()) {
        return Err(Error::usage(msg!(error_summary_length, limit = MAX_SUMMARY_CHARACTERS)));
    }
    // The template is split first, so that a placeholder in the name or the summary stays text.
    let (before, after) = indexes::template("domain-memory.md", locale)
        .split_once("<summary>")
        .expect("the template has a place for the summary");
    let text = [&before.replace("<name>", &pota_text::line(name)), &summary, after].concat();
    let file = NewFile { name, text: &text, summary: &summary };
    indexes::create(root, IndexKind::Memory, file, locale)
}

/// Compares the index with the notes. If `strict` is set, a warning fails the report too.
pub fn check(root: &Utf8Path, strict: bool) -> Result<IndexReport, Error> {
    indexes::check(root, IndexKind::Memory, strict)
}

/// Lists new notes in the index, and refreshes its summaries.
pub fn index(root: &Utf8Path, is_dry_run: bool, locale: Locale) -> Result<IndexReport, Error> {
    let template = indexes::template(IndexKind::Memory.index(), locale);
    indexes::update(root, IndexKind::Memory, IndexOptions { template, archives: false, is_dry_run })
}
