//! Any asset by its name, so that no skill has to find pota's files on the disk.

use crate::assets;

/// The short name and the path of each page.
pub fn pages() -> Vec<(&'static str, &'static str)> {
    let mut pages: Vec<_> =
        assets::markdown().into_iter().map(|path| (name_of(path), path)).collect();
    pages.sort_by_key(|(_, path)| (!path.starts_with("skills/"), *path));
    pages
}

/// `name` is a short name, with or without `pota-`, or a path with or without `pota://`.
pub fn page(name: &str) -> Option<&'static str> {
    let (pages, wanted) = (pages(), name.strip_prefix("pota://").unwrap_or(name));
    let find =
        |is_it: &dyn Fn(&str, &str) -> bool| pages.iter().find(|(name, path)| is_it(name, path));
    // In Pota Harness 1.0 each skill had a command file too.
    let stem = name_of(wanted.trim_end_matches('/'));
    let found = find(&|name, path| path == wanted || name == stem).or_else(|| {
        find(&|name, _| name.strip_prefix("pota-").unwrap_or(name).eq_ignore_ascii_case(stem))
    });
    assets::text(found?.1)
}

fn name_of(path: &str) -> &str {
    let path = path.strip_suffix("/SKILL.md").or(path.strip_suffix(".md")).unwrap_or(path);
    path.rsplit('/').next().unwrap_or(path)
}
