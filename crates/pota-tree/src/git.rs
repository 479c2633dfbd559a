//! Asks git, in a way that runs nothing the repository configures and writes nothing.

use std::path::Path;
use std::time::Instant;

use pota_exec::{Environment, Termination};
use pota_fs::Worktree;
use sha1::Digest;

use crate::Error;

const OUTPUT_LIMIT: usize = 1 << 30;

/// Set when pota runs inside a git hook, where they describe another index or repository.
const LOCATIONS: [&str; 6] = [
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
];

#[derive(Clone, Copy)]
pub(crate) struct Git<'a> {
    pub(crate) repository: &'a Worktree,
    /// Paths are relative to it.
    pub(crate) folder: &'a Path,
    pub(crate) environment: &'a Environment,
    pub(crate) deadline: Instant,
}

impl Git<'_> {
    /// The tracked and the untracked, unignored paths, each ending in a NUL.
    pub(crate) fn list(&self) -> Result<Vec<u8>, Error> {
        self.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"], None)
    }

    /// The blob with each name, if git has it.
    pub(crate) fn blobs(&self, names: &[&str]) -> Result<Vec<Option<Vec<u8>>>, Error> {
        let output = if names.is_empty() {
            Vec::new()
        } else {
            self.run(&["cat-file", "--batch"], Some(&(names.join("\n") + "\n")))?
        };
        let mut rest = output.as_slice();
        let next = |_| {
            let header = rest.split_off(..=rest.iter().position(|&byte| byte == b'\n')?)?;
            let (kind, size) =
                str::from_utf8(header).ok()?.trim_end().split_once(' ')?.1.split_once(' ')?;
            let body = rest.split_off(..=size.parse::<usize>().ok()?)?;
            (kind == "blob").then(|| body[..body.len() - 1].to_vec())
        };
        Ok(names.iter().map(next).collect())
    }

    pub(crate) fn run(&self, arguments: &[&str], input: Option<&str>) -> Result<Vec<u8>, Error> {
        let Self { repository, environment, .. } = self;
        // A `git` that the repository itself holds, as in `node_modules/.bin`, is passed over.
        let program = environment.find("git", Some(repository.root().as_std_path()));
        let is_home = environment.home().is_some_and(|home| home.starts_with(repository.root()));
        let program = program.or_else(|| environment.find("git", None).filter(|_| is_home));
        let mut command = environment.command(program.ok_or(Error::NoGit)?);
        for name in LOCATIONS {
            command.env_remove(name);
        }
        command
            .current_dir(self.folder)
            .envs(repository.git_dir().map(|dir| ("GIT_DIR", dir)))
            .env("GIT_WORK_TREE", repository.root())
            .envs([
                ("GIT_OPTIONAL_LOCKS", "0"),
                ("GIT_NO_LAZY_FETCH", "1"),
                ("GIT_NO_REPLACE_OBJECTS", "1"),
            ])
            .args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
            .args(arguments);
        let timeout = self.deadline.saturating_duration_since(Instant::now());
        let captured = match input {
            Some(input) => pota_exec::feed(command, input.as_bytes(), timeout, OUTPUT_LIMIT),
            None => pota_exec::capture(command, timeout, OUTPUT_LIMIT),
        };
        let captured = captured.map_err(|error| Error::Git(error.to_string()))?;
        match captured.ending {
            Termination::Exited(0) => {
                captured.stdout.ok_or_else(|| Error::Git("its answer is too long".into()))
            }
            Termination::TimedOut => Err(Error::TimedOut),
            _ => Err(Error::Git(captured.stderr)),
        }
    }
}

/// Whether git would give these bytes this name.
pub(crate) fn is_blob(bytes: &[u8], name: &str) -> bool {
    fn digest<D: Digest>(bytes: &[u8]) -> String {
        let digest =
            D::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }
    name == if name.len() == 40 {
        digest::<sha1::Sha1>(bytes)
    } else {
        digest::<sha2::Sha256>(bytes)
    }
}
