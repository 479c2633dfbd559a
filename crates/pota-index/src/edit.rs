//! Puts lines into an index and takes them out. Pure.

use std::ops::Range;

use crate::document::{Document, lines};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Top,
    Bottom,
}

impl Document<'_> {
    /// The line ending that most of its lines have.
    pub(crate) fn newline(&self) -> &'static str {
        let count = |ending| self.text.matches(ending).count();
        match (count("\r\n"), count("\n"), count("\r")) {
            (_, 0, 1..) => "\r",
            (pairs, feeds, _) if 2 * pairs > feeds => "\r\n",
            _ => "\n",
        }
    }

    /// With each range replaced. They are in order, and do not overlap.
    pub(crate) fn spliced(
        &self,
        splices: impl IntoIterator<Item = (Range<usize>, String)>,
    ) -> String {
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, new) in splices {
            text.extend([&self.text[done..range.start], &new]);
            done = range.end;
        }
        text + &self.text[done..]
    }

    /// Without these lines. A rule after them must not come to underline the text before them.
    pub(crate) fn without(&self, blocks: impl IntoIterator<Item = Range<usize>>) -> String {
        self.spliced(blocks.into_iter().map(|block| {
            let next = self.text[block.end..].split(['\r', '\n']).next().unwrap_or_default().trim();
            let is_rule = next.len() > 1 && next.chars().all(|c| c == '-');
            (block, if is_rule { self.newline() } else { "" }.to_owned())
        }))
    }

    /// With `new` lines in the list of the section `title`, which is added if it is missing.
    pub(crate) fn with_lines(&self, title: &str, end: End, new: &[String]) -> String {
        match self.section(title) {
            _ if new.is_empty() => self.text.to_owned(),
            Some(section) => self.with_lines_in(Some(section), end, new),
            None => self.with_block(
                0..self.text.len(),
                &[&[format!("## {title}"), String::new()], new].concat(),
            ),
        }
    }

    /// `None` is what comes before all sections.
    pub(crate) fn with_lines_in(&self, section: Option<usize>, end: End, new: &[String]) -> String {
        let neighbour = match end {
            End::Top => self.top_items(section).next(),
            End::Bottom => self.top_items(section).last(),
        };
        let Some(neighbour) = neighbour else {
            let preamble = 0..self.sections.first().map_or(self.text.len(), |first| first.start);
            let span = |at: usize| self.sections[at].start..self.sections[at].body.end;
            return self.with_block(section.map_or(preamble, span), new);
        };
        // With less of a margin, a line above would take the neighbour for its child.
        let margin =
            &neighbour.line[..neighbour.line.len() - neighbour.line.trim_start_matches(' ').len()];
        let new: Vec<_> = new
            .iter()
            .map(|line| if line.is_empty() { String::new() } else { format!("{margin}{line}") })
            .collect();
        self.inserted(
            if end == End::Top { neighbour.block.start } else { neighbour.block.end },
            &new,
        )
    }

    /// After the last line of `span` that is not blank, set off by blank lines.
    pub(crate) fn with_block(&self, span: Range<usize>, new: &[String]) -> String {
        let is_blank = self.text[span.clone()].trim_start_matches('\u{feff}').trim().is_empty();
        let at = if is_blank { span.end } else { lines(self.text, span).end };
        let is_followed =
            !self.text[at..].split(['\r', '\n']).next().unwrap_or_default().trim().is_empty();
        let gap = |is_needed: bool| vec![String::new(); usize::from(is_needed)];
        self.inserted(at, &[&gap(!is_blank), new, &gap(is_followed)].concat())
    }

    fn inserted(&self, at: usize, new: &[String]) -> String {
        let newline = self.newline();
        let is_unterminated = !self.text[..at].trim_start_matches('\u{feff}').is_empty()
            && !self.text[..at].ends_with(['\r', '\n']);
        let lines = new.iter().flat_map(|line| [line, newline]);
        self.spliced([(
            at..at,
            is_unterminated.then_some(newline).into_iter().chain(lines).collect(),
        )])
    }

    /// The lines in `range`, without their endings or the first line's margin.
    pub(crate) fn lines_at(&self, range: Range<usize>) -> Vec<String> {
        let text = self.text[range].replace("\r\n", "\n").replace('\r', "\n");
        let margin = &text[..text.len() - text.trim_start_matches(' ').len()];
        text.lines().map(|line| line.strip_prefix(margin).unwrap_or(line).to_owned()).collect()
    }
}
