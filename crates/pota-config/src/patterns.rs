//! Lists of path patterns, in the syntax of `.gitignore`.

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

#[derive(Debug, Default)]
pub struct Patterns(Search);

impl Patterns {
    pub fn new(patterns: &[String]) -> Self {
        let mut search = Search::default();
        let text = patterns.join("\n");
        if let Err(error) =
            search.add_patterns_buffer(text.as_bytes(), "", None, Default::default())
        {
            log::debug!("the patterns cannot be read, and so match nothing: {error}");
        }
        Self(search)
    }

    /// Whether git would ignore the file at `path` if these patterns were its `.gitignore`.
    pub fn matches(&self, path: &str) -> bool {
        let is_matched = |path: &str, is_folder| {
            let rule = self.0.pattern_matching_relative_path(
                path.into(),
                Some(is_folder),
                Case::Sensitive,
            );
            rule.is_some_and(|rule| !rule.pattern.is_negative())
        };
        path.match_indices('/').any(|(end, _)| is_matched(&path[..end], true))
            || is_matched(path, false)
    }
}
