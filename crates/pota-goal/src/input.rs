//! Checks and tidies the text and the lists that a caller passes in.

use std::collections::HashSet;
use std::hash::Hash;

use crate::Refusal;

/// Trims `text`, and refuses it if nothing is left. `what` names the text in the refusal.
pub(crate) fn non_empty(what: &'static str, text: &str) -> Result<String, Refusal> {
    match text.trim() {
        "" => Err(Refusal::Empty { what }),
        text => Ok(text.to_owned()),
    }
}

/// Like [`non_empty`], for text that may be left out.
pub(crate) fn non_empty_if_given(
    what: &'static str,
    text: Option<&str>,
) -> Result<Option<String>, Refusal> {
    text.map(|text| non_empty(what, text)).transpose()
}

/// Whether a command names no program.
pub(crate) fn is_blank(argv: &[String]) -> bool {
    argv.first().is_none_or(|program| program.trim().is_empty())
}

/// Removes repeated items, and keeps the order of the rest.
pub(crate) fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
