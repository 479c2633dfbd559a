//! The sections and list items of an index, by their place in its text. Pure.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::IndexKind;
use crate::item::{Item, Links, references};

pub(crate) const KNOWLEDGE: &str = "Domain Knowledge";
pub(crate) const ACTIVE: &str = "Active Plans";
pub(crate) const COMPLETED: &str = "Completed Plans";
pub(crate) const RULES: &str = "Planning Rules";

pub(crate) struct Document<'a> {
    pub(crate) text: &'a str,
    pub(crate) sections: Vec<Section>,
    pub(crate) items: Vec<Item<'a>>,
    links: Links,
}

/// From a second-level heading to the next one of that level or the first.
pub(crate) struct Section {
    title: String,
    pub(crate) start: usize,
    pub(crate) body: Range<usize>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(text: &'a str, kind: IndexKind, links: Links) -> Self {
        let mut document = Self { text, sections: Vec::new(), items: Vec::new(), links };
        // A byte order mark would hide a heading on the first line.
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let offset = text.len() - body.len();
        // The parser does not end every kind of block at a lone carriage return.
        let fed = body.contains('\r').then(|| body.replace("\r\n", " \n").replace('\r', "\n"));
        let has_front_matter = body.starts_with("---");
        let options = if has_front_matter {
            Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        } else {
            Options::empty()
        };
        let (mut depth, mut section, mut is_in_title) = (0, None, false);
        for (event, span) in
            Parser::new_ext(fed.as_deref().unwrap_or(body), options).into_offset_iter()
        {
            let span = span.start + offset..span.end + offset;
            match event {
                Event::Start(Tag::Heading { level, .. })
                    if depth == 0 && level <= HeadingLevel::H2 =>
                {
                    let heading = lines(text, span);
                    section
                        .take()
                        .into_iter()
                        .for_each(|open: usize| document.sections[open].body.end = heading.start);
                    is_in_title = level == HeadingLevel::H2;
                    if is_in_title {
                        section = Some(document.sections.len());
                        let (title, start) = (String::new(), heading.start);
                        document.sections.push(Section {
                            title,
                            start,
                            body: heading.end..text.len(),
                        });
                    }
                }
                Event::End(TagEnd::Heading(_)) => is_in_title = false,
                Event::Text(words) if is_in_title => {
                    document.sections.last_mut().into_iter().for_each(|open| open.title += &words);
                }
                Event::Start(Tag::Item) => {
                    let block = lines(text, span);
                    let line = text[block.clone()].split(['\r', '\n']).next().unwrap_or_default();
                    // In `- - a`, the outer item has the line.
                    if document.items.last().is_none_or(|last| last.block.start != block.start) {
                        let (files, lead) = references(line, kind, links);
                        document.items.push(Item {
                            block,
                            line,
                            section,
                            is_top: depth == 0,
                            files,
                            lead,
                        });
                    }
                    depth += 1;
                }
                Event::Start(Tag::BlockQuote(_)) => depth += 1,
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth -= 1,
                _ => {}
            }
        }
        document
    }

    pub(crate) fn section(&self, title: &str) -> Option<usize> {
        self.sections.iter().position(|section| section.is(title))
    }

    /// The items that count as lines of the index, whether or not they refer to a file.
    pub(crate) fn listed(&self) -> impl Iterator<Item = &Item<'a>> {
        let is_index: Vec<_> = self.sections.iter().map(Section::is_index).collect();
        let has_none = !is_index.contains(&true);
        self.items.iter().filter(move |item| match self.links {
            Links::FromFolder => item.section.is_none(),
            Links::FromRoot => has_none || item.section.is_some_and(|section| is_index[section]),
        })
    }

    /// Each with its file.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&'a str, &Item<'a>)> {
        self.listed().filter_map(|item| Some((*item.files.first()?, item)))
    }

    /// Entries and mere mentions.
    pub(crate) fn files(&self) -> impl Iterator<Item = &'a str> {
        self.items.iter().flat_map(|item| &item.files).copied()
    }

    /// The top-level items of a section, or of what comes before all sections.
    pub(crate) fn top_items(&self, section: Option<usize>) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(move |item| item.is_top && item.section == section)
    }

    /// Those of the section `title`, if there is one.
    pub(crate) fn top_items_of(&self, title: &str) -> Vec<&Item<'a>> {
        self.section(title)
            .map(|section| self.top_items(Some(section)).collect())
            .unwrap_or_default()
    }
}

impl Section {
    /// Decoration, such as an emoji or a colon, does not count.
    pub(crate) fn is(&self, title: &str) -> bool {
        self.words().eq_ignore_ascii_case(title)
    }

    fn is_index(&self) -> bool {
        self.is(KNOWLEDGE)
            || self
                .words()
                .rsplit(' ')
                .next()
                .is_some_and(|last| last.eq_ignore_ascii_case("plans"))
    }

    fn words(&self) -> String {
        pota_text::line(self.title.trim_matches(|c: char| !c.is_alphanumeric()))
    }
}

/// The whole lines that `span` touches, less blank ones at either end.
pub(crate) fn lines(text: &str, span: Range<usize>) -> Range<usize> {
    let blank = [' ', '\t', '\r', '\n'];
    let inner = text[span.clone()].trim_start_matches(blank);
    let start = span.end - inner.len();
    let end = start + inner.trim_end_matches(blank).len();
    let first = if text.starts_with('\u{feff}') { 3.min(start) } else { 0 };
    let ending = |at: usize| end + at + if text[end + at..].starts_with("\r\n") { 2 } else { 1 };
    text[..start].rfind(['\r', '\n']).map_or(first, |at| at + 1)
        ..text[end..].find(['\r', '\n']).map_or(text.len(), ending)
}
