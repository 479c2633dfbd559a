//! A repository's file names, and the text of the few files that say how it is built.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::Dir;

/// Folders of other people's code, of output, or of samples for tests.
const FOREIGN: [&str; 11] = [
    "node_modules",
    "vendor",
    "target",
    ".venv",
    "__pycache__",
    ".pota",
    "third_party",
    "fixtures",
    "__fixtures__",
    "testdata",
    "Pods",
];
const TEXT_LIMIT: u64 = 4 << 20;

pub struct Project<'a> {
    pub(crate) root: Utf8PathBuf,
    paths: Vec<&'a str>,
    /// The shallowest path for each file name, and for each `*.extension`.
    shallowest: HashMap<&'a str, &'a str>,
}

impl<'a> Project<'a> {
    /// `paths` are from the root, and are those that git does not ignore.
    pub fn new(root: &Utf8Path, paths: impl IntoIterator<Item = &'a str>) -> Self {
        let is_own =
            |path: &&str| !path.split('/').rev().skip(1).any(|folder| FOREIGN.contains(&folder));
        let paths: Vec<_> = paths.into_iter().filter(is_own).collect();
        let mut shallowest: HashMap<&str, &str> = HashMap::new();
        for &path in &paths {
            let name = file_name(path);
            let bundle = [".xcodeproj", ".xcworkspace"].into_iter().find(|end| path.contains(end));
            // A Gradle script is no Kotlin source.
            let extension =
                name.rfind('.').map(|dot| &name[dot..]).filter(|_| !name.ends_with(".gradle.kts"));
            for key in [Some(name), extension, bundle].into_iter().flatten() {
                let known = shallowest.entry(key).or_insert(path);
                if depth(path) < depth(known) {
                    *known = path;
                }
            }
        }
        Self { root: root.to_owned(), paths, shallowest }
    }

    /// The shallowest file that one of `markers` names. Of two at one depth, the earlier marker's.
    pub(crate) fn find(&self, markers: &[&str]) -> Option<&'a str> {
        let found =
            markers.iter().filter_map(|marker| self.shallowest.get(marker.trim_start_matches('*')));
        found.copied().min_by_key(|path| depth(path))
    }

    /// The folders that hold one of `names` at the least depth at which any does.
    pub(crate) fn homes(&self, names: &[&str]) -> Vec<&'a str> {
        let Some(least) = self.find(names).map(depth) else { return Vec::new() };
        let markers = self
            .paths
            .iter()
            .filter(|path| names.contains(&file_name(path)) && depth(path) == least);
        let mut folders: Vec<_> =
            markers.map(|path| &path[..path.len() - file_name(path).len()]).collect();
        folders.sort_unstable();
        folders.dedup();
        folders
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// Empty for a file that is missing, a link, or too large to be a build file.
    pub(crate) fn text(&self, path: &str) -> String {
        let read = || {
            let path = Utf8Path::new(path);
            Dir::open(&self.root, path.parent()?).ok()??.read(path.file_name()?, TEXT_LIMIT).ok()?
        };
        encoding_rs::UTF_8.decode(&read().unwrap_or_default()).0.into_owned()
    }

    /// What the project's CI and commit hooks are told to do.
    pub(crate) fn automation(&self) -> String {
        let is_automation = |path: &&&str| {
            [".github/workflows/", ".circleci/"].iter().any(|folder| path.starts_with(folder))
                || [
                    ".gitlab-ci.yml",
                    ".travis.yml",
                    ".pre-commit-config.yaml",
                    "tox.ini",
                    "noxfile.py",
                ]
                .contains(path)
        };
        self.paths.iter().filter(is_automation).take(100).map(|path| self.text(path)).collect()
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn depth(path: &str) -> usize {
    path.bytes().filter(|&byte| byte == b'/').count()
}
