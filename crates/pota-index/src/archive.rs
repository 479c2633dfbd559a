//! Moves what `PLAN.md` no longer needs into `docs/plan/ARCHIVE.md`. Pure.
//!
//! The archive is written first, so what it holds already is not added again.

use std::collections::HashSet;

use crate::IndexKind;
use crate::document::{COMPLETED, Document, RULES, lines};
use crate::edit::End;
use crate::item::Links;
use crate::report::Changes;

pub(crate) const KEPT: usize = 20;
const HEADING: &str = "# Plan Archive";

pub(crate) fn archive(index: &mut String, archive: &mut Option<String>, changes: &mut Changes) {
    let plans = Document::parse(index, IndexKind::Plan, Links::FromRoot);
    let old = plans.top_items_of(COMPLETED).into_iter().skip(KEPT).map(|item| item.block.clone());
    let mut cuts: Vec<_> = old.collect();
    let rules: Vec<_> = plans.sections.iter().filter(|section| section.is(RULES)).collect();
    if cuts.is_empty() && rules.is_empty() {
        return;
    }
    let text = archive.get_or_insert_with(|| [HEADING, plans.newline()].concat());
    let shortened =
        |line: &String| line.replace("](./docs/plan/", "](").replace("](docs/plan/", "](");
    let document = parse(text);
    let present: HashSet<_> =
        document.top_items(None).map(|item| document.lines_at(item.block.clone())).collect();
    let moved = cuts
        .iter()
        .map(|block| plans.lines_at(block.clone()).iter().map(shortened).collect::<Vec<_>>());
    let moved: Vec<_> = moved.filter(|block| !present.contains(block)).flatten().collect();
    if !moved.is_empty() {
        *text = document.with_lines_in(None, End::Top, &moved);
    }
    changes.archived = cuts.len();
    for section in rules {
        let (document, is_blank) =
            (parse(text), plans.text[section.body.clone()].trim().is_empty());
        let body = if is_blank {
            Vec::new()
        } else {
            plans.lines_at(lines(plans.text, section.body.clone()))
        };
        let block = [vec![format!("## Legacy {RULES}"), String::new()], body].concat();
        if !is_blank && !text.contains(&block.join(document.newline())) {
            *text = document.with_block(0..text.len(), &block);
        }
        cuts.push(section.start..section.body.end);
        changes.moved_sections = vec![RULES];
    }
    cuts.sort_by_key(|cut| cut.start);
    *index = plans.without(cuts);
}

fn parse(text: &str) -> Document<'_> {
    Document::parse(text, IndexKind::Plan, Links::FromFolder)
}
