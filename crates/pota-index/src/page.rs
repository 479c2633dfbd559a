//! What a note or a plan says about itself. Pure.

use pulldown_cmark::{Event, Options, Parser};

pub(crate) const HEAD: usize = 4096;
const HEAD_LINES: usize = 20;

/// The value of a note's `Summary:` line.
pub(crate) fn declared_summary(head: &str) -> Option<String> {
    let value = |line: &str| {
        let (label, value) = line.split_once(':')?;
        label
            .trim_matches(|c: char| c.is_whitespace() || "-*>_".contains(c))
            .eq_ignore_ascii_case("summary")
            .then_some(())?;
        let is_bold = label.contains("**") && !label.ends_with("**");
        let value =
            pota_text::line(&if is_bold { value.replacen("**", "", 1) } else { value.to_owned() });
        (!value.is_empty() && !is_placeholder(&value)).then_some(value)
    };
    lines(head).take(HEAD_LINES).find_map(value)
}

/// For a note that declares none.
pub(crate) fn guessed_summary(head: &str) -> Option<String> {
    let prose = |line: &str| {
        let text = pota_text::line(line.trim_start_matches([' ', '-', '*', '+', '>']));
        let is_label = text.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("summary"));
        let is_prose =
            text.contains(char::is_alphanumeric) && !text.starts_with(['#', '<', '`', '|']);
        (is_prose && !is_label).then_some(text)
    };
    let scope =
        lines(head).skip_while(|line| !line.trim().eq_ignore_ascii_case("## scope")).skip(1);
    let mut scope = scope.take_while(|line| !line.starts_with('#'));
    scope.find_map(prose).or_else(|| lines(head).find_map(prose)).or_else(|| title(head))
}

/// The first heading, less a label such as `Plan:`.
pub(crate) fn title(text: &str) -> Option<String> {
    let heading = lines(text).find_map(|line| line.strip_prefix("# "))?.trim();
    let labelled =
        heading.split_once(':').filter(|(label, _)| label.chars().all(char::is_alphanumeric));
    Some(pota_text::line(labelled.map_or(heading, |(_, rest)| rest)))
        .filter(|title| !title.is_empty())
}

/// Whether a plan has check boxes, and all are ticked.
pub(crate) fn is_completed(text: &str) -> bool {
    let events = Parser::new_ext(text, Options::ENABLE_TASKLISTS);
    let mut boxes = events.filter_map(|event| {
        if let Event::TaskListMarker(ticked) = event { Some(ticked) } else { None }
    });
    boxes.next() == Some(true) && boxes.all(|ticked| ticked)
}

fn is_placeholder(value: &str) -> bool {
    value.starts_with('<') && value.ends_with('>')
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}
