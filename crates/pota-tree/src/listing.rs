//! Lists the paths that belong to a tree. It asks git inside a repository, and walks the folders
//! elsewhere.

use std::io::{self, Read};
use std::path::Path;
use std::time::Instant;

use camino::Utf8Path;
use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use pota_exec::Environment;
use pota_fs::{Checkout, Worktree, ok_or_log};
use pota_text::{LetterCase, is_within};

use crate::Error;
use crate::entry::is_note_or_plan;
use crate::git::Git;

pub(crate) const MAX_FILES: usize = 2_000_000;
const IGNORE_FILE_LIMIT: u64 = 16 << 20;

pub(crate) type Paths = Vec<Box<[u8]>>;

pub(crate) struct Lister<'a> {
    pub(crate) checkout: &'a Checkout,
    pub(crate) worktree: &'a Worktree,
    pub(crate) environment: &'a Environment,
    /// Pota's home, if it lies in the tree.
    pub(crate) home: Option<String>,
    pub(crate) deadline: Instant,
}

impl Lister<'_> {
    /// The tree's paths. A folder among them is a submodule or a nested repository.
    pub(crate) fn root(&self) -> Result<Paths, Error> {
        let repository = Worktree::around(self.worktree.root())?;
        let paths = match repository.git_dir() {
            Some(_) => self.list_with_git(&repository, b"")?,
            None => Vec::new(),
        };
        // A plain folder is still a tree if the repository around it ignores it.
        if paths.is_empty() && self.worktree.git_dir().is_none() {
            log::debug!(
                "git lists no files in {:?}, so the folder is walked",
                self.worktree.root()
            );
            return self.walk(b"", Some(Search::default()));
        }
        Ok(paths)
    }

    /// The paths in a folder that a listing named but did not enter, such as a submodule.
    pub(crate) fn inside(&self, folder: &[u8]) -> Result<Paths, Error> {
        let absolute = self.checkout.absolute(folder);
        let nested = Utf8Path::from_path(&absolute)
            .and_then(|root| ok_or_log(Worktree::at(root), "the folder is walked instead"));
        match nested.filter(|nested| nested.git_dir().is_some()) {
            // Hosts put their agents' worktrees in the checkout. Each is a tree of its own.
            Some(nested) if nested.shares_repository_with(self.worktree) => Ok(Vec::new()),
            Some(nested) => self.list_with_git(&nested, folder),
            None => self.walk(folder, Some(Search::default())),
        }
    }

    /// Every path in a folder, ignored or not.
    pub(crate) fn everything_in(&self, folder: &[u8]) -> Result<Paths, Error> {
        self.walk(folder, None)
    }

    fn list_with_git(&self, repository: &Worktree, folder: &[u8]) -> Result<Paths, Error> {
        let output = Git {
            repository,
            folder: &self.checkout.absolute(folder),
            environment: self.environment,
            deadline: self.deadline,
        }
        .list()?;
        let names =
            output.split(|&byte| byte == 0).map(|name| name.strip_suffix(b"/").unwrap_or(name));
        let paths =
            names.filter(|name| !matches!(*name, b"" | b".")).map(|name| join(folder, name));
        Ok(paths.filter(|path| !is_note_or_plan(path) && !self.is_in_home(path)).collect())
    }

    fn walk(&self, top: &[u8], mut rules: Option<Search>) -> Result<Paths, Error> {
        let mut paths = Vec::new();
        // Each folder is queued with the number of ignore files that it inherits from above.
        let mut folders = vec![(Box::<[u8]>::from(top), 0)];
        while let Some((folder, inherited)) = folders.pop() {
            if paths.len() + folders.len() > MAX_FILES {
                return Err(Error::TooMany { limit: MAX_FILES });
            }
            if Instant::now() >= self.deadline {
                return Err(Error::TimedOut);
            }
            let children = self.children(&folder)?;
            if let Some(rules) = &mut rules {
                if *folder != *top && children.iter().any(|(name, _)| name == b".git") {
                    paths.push(folder);
                    continue;
                }
                rules.patterns.truncate(inherited);
                self.add_rules(rules, &folder);
            }
            for (name, is_folder) in children.into_iter().filter(|(name, _)| name != b".git") {
                let path = join(&folder, &name);
                let rule = rules.as_ref().and_then(|rules| {
                    rules.pattern_matching_relative_path(
                        (*path).into(),
                        Some(is_folder),
                        Case::Sensitive,
                    )
                });
                let is_excluded = rule.is_some_and(|rule| !rule.pattern.is_negative())
                    || (is_note_or_plan(&path) && !is_note_or_plan(top))
                    || self.is_in_home(&path);
                if is_excluded {
                    continue;
                }
                if is_folder {
                    folders.push((path, rules.as_ref().map_or(0, |rules| rules.patterns.len())));
                } else {
                    paths.push(path);
                }
            }
        }
        Ok(paths)
    }

    fn children(&self, folder: &[u8]) -> Result<Vec<(Vec<u8>, bool)>, Error> {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        match self.checkout.list(folder) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) => {
                log::debug!("skipping {:?}, as git would: {error}", self.checkout.absolute(folder));
                Ok(Vec::new())
            }
            listed => Ok(listed.map_err(|error| self.checkout.error("list", folder, error))?),
        }
    }

    /// Adds the rules of the folder's `.gitignore`. A file that cannot be read ignores nothing, which can
    /// make evidence stale but never makes it look fresh.
    fn add_rules(&self, rules: &mut Search, folder: &[u8]) {
        let path = join(folder, b".gitignore");
        let mut bytes = Vec::new();
        let added = self.checkout.open_file(&path).and_then(|file| {
            file.take(IGNORE_FILE_LIMIT).read_to_end(&mut bytes)?;
            let root: &Path = self.worktree.root().as_ref();
            rules.add_patterns_buffer(
                &bytes,
                self.checkout.absolute(&path),
                Some(root),
                Default::default(),
            )
        });
        if let Err(error) = added
            && error.kind() != io::ErrorKind::NotFound
        {
            log::debug!(
                "{:?} ignores nothing, so more files count: {error}",
                self.checkout.absolute(&path)
            );
        }
    }

    fn is_in_home(&self, path: &[u8]) -> bool {
        self.home.as_ref().is_some_and(|home| is_within(path, home.as_bytes(), LetterCase::Exact))
    }
}

fn join(folder: &[u8], name: &[u8]) -> Box<[u8]> {
    if folder.is_empty() { name.into() } else { [folder, b"/", name].concat().into() }
}
