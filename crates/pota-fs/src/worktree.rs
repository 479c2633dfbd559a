//! Finds the checkout around a folder and names its state, without running git.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};

use crate::Error;

/// A git worktree, or a plain folder that stands in for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktree {
    root: Utf8PathBuf,
    git: Option<GitDirs>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct GitDirs {
    own: Utf8PathBuf,
    common: Utf8PathBuf,
}

impl Worktree {
    /// The worktree whose root is `root`, taken as given.
    pub fn at(root: &Utf8Path) -> Result<Self, Error> {
        let resolved = root.canonicalize_utf8().map_err(|error| Error::io("open", root, error))?;
        if !resolved.is_dir() {
            return Err(Error::io("open", root, std::io::ErrorKind::NotADirectory.into()));
        }
        Ok(Self::resolved(&resolved))
    }

    /// The nearest folder at or above `start` that holds `.git`, or else `start` itself.
    pub fn around(start: &Utf8Path) -> Result<Self, Error> {
        let start = start.canonicalize_utf8().map_err(|error| Error::io("open", start, error))?;
        Ok(Self::resolved(nearest_checkout(&start).unwrap_or(&start)))
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The folder that git keeps this worktree's index in.
    pub fn git_dir(&self) -> Option<&Utf8Path> {
        self.git.as_ref().map(|git| git.own.as_path())
    }

    /// The branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        Some(
            small_file(&self.git_dir()?.join("HEAD"))?
                .strip_prefix("ref: refs/heads/")?
                .trim()
                .to_owned(),
        )
    }

    /// Whether both are checkouts of one repository.
    pub fn shares_repository_with(&self, other: &Self) -> bool {
        self.git.as_ref().zip(other.git.as_ref()).is_some_and(|(a, b)| a.common == b.common)
    }

    /// What this is a part of: a submodule's superproject, or a plain folder's parent.
    pub fn enclosing(&self) -> Option<Self> {
        let parent = self.root.parent()?;
        let Some(git) = &self.git else { return Some(Self::resolved(parent)) };
        let outer = Self::resolved(nearest_checkout(parent)?);
        let is_absorbed =
            outer.git_dir().is_some_and(|dir| git.own.starts_with(dir.join("modules")));
        let is_submodule =
            git.own == git.common && (is_absorbed || outer.declares_submodule(&self.root));
        is_submodule.then_some(outer)
    }

    pub fn id(&self) -> String {
        format!("worktree-{}", digest(self.git_dir().unwrap_or(&self.root)))
    }

    /// The folder, below pota's home, with one entry per worktree of this repository.
    pub fn project_path(&self) -> Utf8PathBuf {
        let common = self.git.as_ref().map_or(&self.root, |git| &git.common);
        format!("projects/project-{}/worktrees", digest(common)).into()
    }

    /// This worktree's folder below pota's home.
    pub fn state_path(&self) -> Utf8PathBuf {
        self.project_path().join(self.id())
    }

    fn resolved(root: &Utf8Path) -> Self {
        Self { root: root.to_owned(), git: git_dirs(root) }
    }

    fn declares_submodule(&self, root: &Utf8Path) -> bool {
        let modules = small_file(&self.root.join(".gitmodules")).unwrap_or_default();
        let mut settings = modules.lines().filter_map(|line| line.split_once('='));
        settings.any(|(key, value)| {
            key.trim() == "path" && self.root.join(value.trim().trim_matches('"')) == root
        })
    }
}

fn nearest_checkout(start: &Utf8Path) -> Option<&Utf8Path> {
    start.ancestors().find(|folder| git_dirs(folder).is_some())
}

fn git_dirs(root: &Utf8Path) -> Option<GitDirs> {
    let marker = root.join(".git");
    let metadata = marker.symlink_metadata().ok()?;
    let own = if metadata.is_dir() {
        marker
    } else if marker.is_dir() {
        marker.canonicalize_utf8().ok()?
    } else {
        let text = small_file(&marker)?;
        let target = text.lines().find_map(|line| line.strip_prefix("gitdir:"))?;
        root.join(target.trim()).canonicalize_utf8().ok()?
    };
    // A sandbox puts an empty `.git` in folders that have none, to protect the name.
    own.join("HEAD").symlink_metadata().ok()?;
    let common = small_file(&own.join("commondir"))
        .and_then(|text| own.join(text.trim()).canonicalize_utf8().ok());
    Some(GitDirs { common: common.unwrap_or_else(|| own.clone()), own })
}

fn small_file(path: &Utf8Path) -> Option<String> {
    fs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() <= 1 << 20)?;
    fs::read_to_string(path).ok()
}

/// SHA-256, because Pota Harness 1.0 names the folders this way and its state has to be found.
fn digest(path: &Utf8Path) -> String {
    format!("{:x}", Sha256::digest(path.as_str()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_match_pota_harness() {
        let expected = "5b33d48d944f1f0502734d6d12a355dff1408bf082b340120f94c4a0beec6ca2";
        assert_eq!(super::digest("/srv/app/.git".into()), expected);
    }
}
