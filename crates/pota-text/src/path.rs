//! The one definition of "this path lies in that folder".

/// Whether two paths that differ only in letter case are the same path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LetterCase {
    /// They differ. Use this to pick the files that pota is about to change.
    Exact,
    /// They are the same, as on macOS. Use this for a write scope, so that another spelling of a
    /// path cannot slip out of it.
    Ignored,
}

/// Whether `path` is `folder` or lies below it. Both are relative, with `/` between their parts.
pub fn is_within(path: &[u8], folder: &[u8], case: LetterCase) -> bool {
    let is_end_of_name = |rest: &[u8]| matches!(rest, [] | [b'/', ..]);
    if case == LetterCase::Exact {
        return path.strip_prefix(folder).is_some_and(is_end_of_name);
    }
    // Nearly every path is ASCII, and a fingerprint asks this for each file of the tree.
    if path.is_ascii() && folder.is_ascii() {
        return path
            .split_at_checked(folder.len())
            .is_some_and(|(head, rest)| is_end_of_name(rest) && head.eq_ignore_ascii_case(folder));
    }
    let path = String::from_utf8_lossy(path).to_lowercase();
    let folder = String::from_utf8_lossy(folder).to_lowercase();
    is_within(path.as_bytes(), folder.as_bytes(), LetterCase::Exact)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_within_its_folders_and_not_within_a_name_that_only_starts_alike() {
        let cases = [
            ("src/a.rs", "src", true, true),
            ("src", "src", true, true),
            ("src-old/a.rs", "src", false, false),
            ("SRC/a.rs", "src", false, true),
            ("Übung/a.rs", "übung", false, true),
            ("src", "src/a.rs", false, false),
        ];
        for (path, folder, exactly, ignoring_case) in cases {
            let within = |case| is_within(path.as_bytes(), folder.as_bytes(), case);
            assert_eq!(within(LetterCase::Exact), exactly, "{path} in {folder}");
            assert_eq!(within(LetterCase::Ignored), ignoring_case, "{path} in {folder}");
        }
    }
}
