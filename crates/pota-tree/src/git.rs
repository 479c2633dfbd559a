//! Asks git for names, in a way that runs nothing the repository configures and writes nothing.

use std::path::Path;
use std::time::Instant;

use pota_exec::{Ending, Environment};
use pota_fs::Worktree;

use crate::Error;

const OUTPUT_LIMIT: usize = 512 << 20;

/// Set when pota runs inside a git hook, where they describe another index or repository.
const LOCATIONS: [&str; 6] = [
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
];

/// The tracked and the untracked, unignored paths below `folder`, each ending in a NUL.
pub(crate) fn list(
    repository: &Worktree,
    folder: &Path,
    environment: &Environment,
    deadline: Instant,
) -> Result<Vec<u8>, Error> {
    // A `git` that the repository itself holds, as in `node_modules/.bin`, is passed over.
    let program = environment.find("git", Some(repository.root().as_std_path()));
    let is_home = environment.home().is_some_and(|home| home.starts_with(repository.root()));
    let program = program.or_else(|| environment.find("git", None).filter(|_| is_home));
    let mut command = environment.command(program.ok_or(Error::NoGit)?);
    for name in LOCATIONS {
        command.env_remove(name);
    }
    command
        .current_dir(folder)
        .envs(repository.git_dir().map(|dir| ("GIT_DIR", dir)))
        .env("GIT_WORK_TREE", repository.root())
        .envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1")])
        .args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
        .args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    let timeout = deadline.saturating_duration_since(Instant::now());
    let captured = pota_exec::capture(command, timeout, OUTPUT_LIMIT)
        .map_err(|error| Error::Git(error.to_string()))?;
    match captured.ending {
        Ending::Exited(0) => {
            captured.stdout.ok_or_else(|| Error::Git("the list is too long".into()))
        }
        Ending::TimedOut => Err(Error::TimedOut),
        _ => Err(Error::Git(captured.stderr)),
    }
}
