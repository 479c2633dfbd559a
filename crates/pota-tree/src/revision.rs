//! The tree against a commit, by git's own account. It is for CI, where there is no snapshot.

use std::time::Instant;

use crate::git::is_blob;
use crate::{Error, Tree};

/// What has happened since the point at which `HEAD` left a base.
#[derive(Debug)]
pub struct CommitDiff {
    /// The base itself.
    pub base: String,
    /// Its newest commit that `HEAD` has too.
    pub fork: String,
    pub files: Vec<ChangedPath>,
    /// Of the commits since.
    pub messages: String,
}

#[derive(Debug)]
pub struct ChangedPath {
    pub path: Vec<u8>,
    /// The name of its earlier content.
    pub blob: Option<String>,
    pub exists: bool,
}

impl Tree {
    pub fn diff_from_merge_base(
        &self,
        revision: &str,
        deadline: Instant,
    ) -> Result<CommitDiff, Error> {
        let git = self.git(deadline);
        let text = |arguments: &[&str]| {
            git.run(arguments, None).map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned())
        };
        let base = text(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        let base = base.map_err(|error| {
            if matches!(error, Error::Git(_)) {
                Error::NoRevision(revision.to_owned())
            } else {
                error
            }
        })?;
        let fork =
            text(&["merge-base", &base, "HEAD"]).map_err(|_| Error::NoFork(revision.to_owned()))?;
        let raw = git.run(
            &[
                "diff-index",
                "--raw",
                "-z",
                "--no-renames",
                "--relative",
                "--ignore-submodules",
                &fork,
            ],
            None,
        )?;
        let (mut fields, mut files) = (raw.split(|&byte| byte == 0), Vec::new());
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            let header = String::from_utf8_lossy(header);
            let [old_mode, mode, old, _, _] = header[1..].split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            // Git also lists a file that was only touched.
            if old_mode != mode || !self.read_file(path).is_some_and(|bytes| is_blob(&bytes, old)) {
                let exists = matches!(self.checkout.stat_reader().stat(path), Ok(Some(_)));
                files.push(ChangedPath {
                    path: path.to_vec(),
                    blob: (old_mode != "000000").then(|| old.to_owned()),
                    exists,
                });
            }
        }
        let known: std::collections::HashSet<_> =
            files.iter().map(|file| file.path.clone()).collect();
        let untracked = git.run(&["ls-files", "-z", "--others", "--exclude-standard"], None)?;
        let untracked = untracked
            .split(|&byte| byte == 0)
            .filter(|path| !path.is_empty() && !known.contains(*path));
        files.extend(untracked.map(|path| ChangedPath {
            path: path.to_vec(),
            blob: None,
            exists: true,
        }));
        let messages =
            text(&["log", "--no-show-signature", "--format=%B", &format!("{fork}..HEAD")])?;
        Ok(CommitDiff { base, fork, files, messages })
    }

    /// What the next commit would change.
    pub fn staged(&self, deadline: Instant) -> Result<Vec<String>, Error> {
        let names = self
            .git(deadline)
            .run(&["diff-index", "--cached", "--name-only", "--relative", "-z", "HEAD"], None)?;
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(str::to_owned).collect())
    }

    /// Each by its name, or as `<commit>:./<path>`.
    pub fn blobs(&self, names: &[&str], deadline: Instant) -> Result<Vec<Option<Vec<u8>>>, Error> {
        self.git(deadline).blobs(names)
    }
}
