words! {
    /// Whether a goal's plan says what should be remembered of it.
    #[derive(Default)]
    MemoryPromotion {
        /// It names a note.
        Note = "note",
        /// It says that nothing is worth keeping.
        None = "none",
        /// It does not say.
        Missing = "missing",
        /// There is no plan file to ask.
        #[default]
        Unknown = "unknown",
    }
}

impl MemoryPromotion {
    /// Reads the first `Memory promotion:` line of a plan that is filled in.
    pub fn of_plan(text: &str) -> Self {
        let value = |line: &str| {
            let (label, value) = line.split_once(':')?;
            let is_decoration = |c: char| c.is_whitespace() || "-*+`".contains(c);
            let value = value.trim_matches(is_decoration).to_lowercase();
            let is_filled = !value.is_empty() && (!value.starts_with('<') || !value.ends_with('>'));
            (label.trim_matches(is_decoration).eq_ignore_ascii_case("memory promotion")
                && is_filled)
                .then_some(value)
        };
        match text.split(['\n', '\r']).find_map(value) {
            Some(value) if value.starts_with("none") || value.starts_with("없음") => Self::None,
            Some(_) => Self::Note,
            None => Self::Missing,
        }
    }
}
