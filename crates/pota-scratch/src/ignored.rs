//! Tells the kinds of ignored files apart: caches, installed packages, and the project's own.

use std::path::Path;

use crate::paths::{as_bytes, extension, name, read_text, split};

/// No check needs these, or its tools make them again.
const CACHES: [&str; 27] = [
    ".DS_Store",
    ".angular",
    ".cache",
    ".coverage",
    ".eslintcache",
    ".gradle",
    ".hg",
    ".hypothesis",
    ".idea",
    ".jj",
    ".mypy_cache",
    ".nx",
    ".nyc_output",
    ".parcel-cache",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".sl",
    ".stylelintcache",
    ".svn",
    ".turbo",
    ".vite",
    ".vite-temp",
    ".vitest",
    "__pycache__",
    "coverage",
    "htmlcov",
];
const PACKAGE_FOLDERS: [&str; 8] = [
    ".bundle",
    ".yarn",
    "__pypackages__",
    "bower_components",
    "deps",
    "node_modules",
    "site-packages",
    "vendor",
];

/// Whose files a folder holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Project,
    Packages,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FolderKind {
    Cache,
    CargoTarget,
    /// Another worktree, such as a coding client makes for its agents.
    Worktree,
    PythonEnvironment,
    Of(Owner),
}

/// `owner` is that of the folder above.
pub(crate) fn folder_kind(folder: &Path, owner: Owner) -> FolderKind {
    let (parent, _) = split(as_bytes(folder));
    let folder_name = name(as_bytes(folder));
    if owner == Owner::Packages {
        let is_cache = folder_name == "__pycache__"
            || (name(parent) == "node_modules"
                && folder_name.starts_with('.')
                && CACHES.contains(&folder_name));
        return if is_cache { FolderKind::Cache } else { FolderKind::Of(owner) };
    }
    let has = |inner: &str| folder.join(inner).exists();
    let lies_beside = |file: &str| folder.with_file_name(file).exists();
    let is_made_again = match folder_name {
        "target" => lies_beside("pom.xml"),
        "build" => lies_beside("build.gradle") || lies_beside("build.gradle.kts"),
        "cache" => matches!(name(parent), "tmp" | ".next"),
        _ => CACHES.contains(&folder_name),
    };
    if is_made_again {
        FolderKind::Cache
    } else if has("pyvenv.cfg") || has("conda-meta") {
        FolderKind::PythonEnvironment
    } else if PACKAGE_FOLDERS.contains(&folder_name) {
        FolderKind::Of(Owner::Packages)
    } else if has(".rustc_info.json") || (folder_name == "target" && lies_beside("Cargo.toml")) {
        FolderKind::CargoTarget
    } else if has("CACHEDIR.TAG") {
        FolderKind::Cache
    } else if read_text(&folder.join(".git")).is_some_and(|link| link.contains("/worktrees/")) {
        FolderKind::Worktree
    } else {
        FolderKind::Of(owner)
    }
}

pub(crate) fn is_cache_file(path: &[u8], owner: Owner) -> bool {
    // With a `.tsbuildinfo`, TypeScript would keep output that it built from other source.
    owner == Owner::Project && (CACHES.contains(&name(path)) || extension(path) == "tsbuildinfo")
}

/// Whether installers write absolute paths into this file of an installed package. The other files
/// stay as they are, since a path such as `/app` can mean anything in them.
pub(crate) fn is_written_by_installer(path: &[u8]) -> bool {
    let (folder, _) = split(path);
    matches!(
        name(folder),
        "bin" | ".bin" | "site-packages" | "node_modules" | "composer" | ".bundle"
    ) || matches!(name(path), "direct_url.json" | "pyvenv.cfg")
}
