//! Looks up an asset by name for `pota guide`, so that no skill has to find pota's files on disk.

use crate::assets;

/// The short name and the path of each page.
pub fn pages() -> Vec<(&'static str, &'static str)> {
    let mut pages: Vec<_> =
        assets::markdown().into_iter().map(|path| (name_of(path), path)).collect();
    pages.sort_by_key(|(_, path)| (!path.starts_with("skills/"), *path));
    pages
}

/// Finds a page by its short name, with or without `pota-`, or its path, with or without `pota://`.
pub fn page(name: &str) -> Option<&'static str> {
    let pages = pages();
    let wanted = name.strip_prefix("pota://").unwrap_or(name);
    // Pota Harness 1.0 had a command file for each skill, so a path may match by its name alone.
    let wanted_name = name_of(wanted.trim_end_matches('/'));
    let exact = pages.iter().find(|(name, path)| *path == wanted || *name == wanted_name);
    let (_, path) = exact.or_else(|| {
        pages.iter().find(|(name, _)| {
            name.strip_prefix("pota-").unwrap_or(name).eq_ignore_ascii_case(wanted_name)
        })
    })?;
    assets::text(path)
}

fn name_of(path: &str) -> &str {
    let path = path.strip_suffix("/SKILL.md").or(path.strip_suffix(".md")).unwrap_or(path);
    path.rsplit('/').next().unwrap_or(path)
}
