//! Reads the commits and files of a clone straight from git, with no checkout.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use pota_audit::Change;

pub(super) struct History {
    clone: Utf8PathBuf,
    /// A running `git cat-file --batch`, which answers each request with one object.
    reader: Child,
    requests: ChildStdin,
    objects: BufReader<ChildStdout>,
}

impl History {
    pub(super) fn open(clone: &Utf8Path) -> Result<Self> {
        let mut reader = git(clone)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let requests = reader.stdin.take().context("git has no input")?;
        let objects = BufReader::new(reader.stdout.take().context("git has no output")?);
        Ok(Self { clone: clone.to_owned(), reader, requests, objects })
    }

    /// Returns what a git command prints.
    pub(super) fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = git(&self.clone).args(arguments).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "git {arguments:?} failed in {}", self.clone);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// What a commit changed, as pota gives it to the audit. Returns `None` if the clone lacks one
    /// of the files, as a partial clone may.
    pub(super) fn changes(&mut self, commit: &str) -> Result<Option<Vec<Change>>> {
        let listing =
            self.run(&["diff-tree", "-r", "-z", "--no-commit-id", "--name-status", commit])?;
        let fields: Vec<_> = listing.split_terminator('\0').collect();
        let mut changes = Vec::new();
        for [status, path] in fields.as_chunks().0 {
            let mut change = Change { path: (*path).to_owned(), before: None, after: None };
            let sides = [
                (format!("{commit}^"), *status != "A", &mut change.before),
                (commit.to_owned(), *status != "D", &mut change.after),
            ];
            for (revision, _, side) in sides.into_iter().filter(|(_, exists, _)| *exists) {
                *side = if pota_audit::needs_text(path) {
                    self.text(&revision, path)?
                } else {
                    Some(String::new())
                };
                if side.is_none() {
                    return Ok(None);
                }
            }
            changes.push(change);
        }
        Ok(Some(changes))
    }

    /// Returns `None` if the clone does not have that file.
    pub(super) fn text(&mut self, revision: &str, path: &str) -> Result<Option<String>> {
        ensure!(!path.contains('\n'), "{path:?} cannot be asked for");
        writeln!(self.requests, "{revision}:{path}")?;
        let mut header = String::new();
        self.objects.read_line(&mut header)?;
        let last_word = header.split_whitespace().last().context("git did not answer")?;
        if matches!(last_word, "missing" | "submodule") {
            return Ok(None);
        }
        // A line feed follows the content.
        let mut bytes = vec![0; last_word.parse::<usize>()? + 1];
        self.objects.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some(pota_text::decode(&bytes).into_owned()))
    }

    pub(super) fn close(self) -> Result<()> {
        let Self { mut reader, requests, .. } = self;
        drop(requests);
        ensure!(reader.wait()?.success(), "git cat-file failed");
        Ok(())
    }
}

fn git(clone: &Utf8Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(clone).env("GIT_NO_LAZY_FETCH", "1");
    command
}
