//! Reads what a goal's plan says should be kept as a memory note.

string_enum! {
    /// Whether a goal's plan says what should be remembered of it.
    #[derive(Default)]
    MemoryPromotion {
        /// The plan names a note.
        Note = "note",
        /// The plan says that nothing is worth keeping.
        None = "none",
        /// The plan does not say.
        Missing = "missing",
        /// The goal has no plan file that pota can read.
        #[default]
        Unknown = "unknown",
    }
}

impl MemoryPromotion {
    /// Reads the first `Memory promotion:` line of a plan that is filled in.
    pub fn of_plan(text: &str) -> Self {
        match text.split(['\n', '\r']).find_map(promotion_value) {
            Some(value) if value.starts_with("none") || value.starts_with("없음") => Self::None,
            Some(_) => Self::Note,
            None => Self::Missing,
        }
    }
}

/// The value of a `Memory promotion:` line in lower case, unless it is empty or a `<placeholder>`.
fn promotion_value(line: &str) -> Option<String> {
    let is_markup = |c: char| c.is_whitespace() || "-*+`".contains(c);
    let (label, value) = line.split_once(':')?;
    if !label.trim_matches(is_markup).eq_ignore_ascii_case("memory promotion") {
        return None;
    }
    let value = value.trim_matches(is_markup).to_lowercase();
    let is_placeholder = value.starts_with('<') && value.ends_with('>');
    if value.is_empty() || is_placeholder { None } else { Some(value) }
}
