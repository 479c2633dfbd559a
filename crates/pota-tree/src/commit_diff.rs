//! Asks git how the tree differs from a commit. This is used in CI, where there is no snapshot.

use std::time::Instant;

use crate::git::has_blob_id;
use crate::{Error, FileVersion, Tree};

/// What has changed since `HEAD` branched off a base revision.
#[derive(Debug)]
pub struct CommitDiff {
    /// The commit that the base revision names.
    pub base: String,
    /// The merge base, which is the newest commit that `HEAD` shares with the base.
    pub merge_base: String,
    /// The files that differ from the merge base, including untracked ones.
    pub files: Vec<ChangedPath>,
    /// The messages of the commits since the merge base.
    pub messages: String,
}

/// A file that differs from the merge base.
#[derive(Debug)]
pub struct ChangedPath {
    pub path: Vec<u8>,
    /// Its earlier version, or `None` if the file is new.
    pub base: Option<FileVersion>,
    pub exists: bool,
}

impl Tree {
    /// Compares the working tree with the merge base of `HEAD` and `revision`.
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
        let merge_base = text(&["merge-base", &base, "HEAD"]).map_err(|error| {
            log::debug!("git found no merge base: {error}");
            Error::NoMergeBase(revision.to_owned())
        })?;
        let raw = git.run(
            &[
                "diff-index",
                "--raw",
                "-z",
                "--no-renames",
                "--relative",
                "--ignore-submodules",
                &merge_base,
            ],
            None,
        )?;
        let mut fields = raw.split(|&byte| byte == 0);
        let mut files = Vec::new();
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            let header = String::from_utf8_lossy(header);
            let [old_mode, mode, old, _, _] = header[1..].split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            // Git also lists a file whose times changed and whose content did not.
            if old_mode != mode
                || !self.read_file(path).is_some_and(|bytes| has_blob_id(&bytes, old))
            {
                let exists = self.stat(path).is_some();
                files.push(ChangedPath {
                    path: path.to_vec(),
                    base: FileVersion::of_blob(old_mode, old),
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
            base: None,
            exists: true,
        }));
        let messages =
            text(&["log", "--no-show-signature", "--format=%B", &format!("{merge_base}..HEAD")])?;
        Ok(CommitDiff { base, merge_base, files, messages })
    }

    /// Whether `commit` has a file at `path`. Git knows that even if it has not fetched the content.
    pub fn commit_has_file(
        &self,
        commit: &str,
        path: &str,
        deadline: Instant,
    ) -> Result<bool, Error> {
        Ok(!self
            .git(deadline)
            .run(&["ls-tree", "--name-only", commit, "--", path], None)?
            .is_empty())
    }

    /// The paths that the next commit would change.
    pub fn staged(&self, deadline: Instant) -> Result<Vec<String>, Error> {
        let names = self
            .git(deadline)
            .run(&["diff-index", "--cached", "--name-only", "--relative", "-z", "HEAD"], None)?;
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(str::to_owned).collect())
    }

    /// Reads blobs from git. Each is named by its id, or as `<commit>:./<path>`.
    pub fn blobs(&self, names: &[&str], deadline: Instant) -> Result<Vec<Option<Vec<u8>>>, Error> {
        self.git(deadline).blobs(names)
    }
}
