//! A temporary home and project, and the environment in which a test runs commands there.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Ran;

/// A throw-away home, with a project folder beside it.
#[derive(Debug)]
pub struct Scratch {
    _temp_dir: tempfile::TempDir,
    base: Utf8PathBuf,
    home: Utf8PathBuf,
    variables: BTreeMap<String, String>,
}

impl Scratch {
    /// Creates an empty project that is not a git repository.
    pub fn folder() -> Self {
        Self::folder_in(&Utf8PathBuf::try_from(std::env::temp_dir()).unwrap(), "home")
    }

    /// Like [`Self::folder`], but below `parent` and with a home folder called `home_name`.
    pub fn folder_in(parent: &Utf8Path, home_name: &str) -> Self {
        fs::create_dir_all(parent).unwrap();
        let temp_dir = tempfile::Builder::new().prefix("pota-").tempdir_in(parent).unwrap();
        let base = Utf8PathBuf::try_from(temp_dir.path().canonicalize().unwrap()).unwrap();
        let home = base.join(home_name);
        for folder in [&home, &base.join("shop"), &base.join("tmp")] {
            fs::create_dir(folder).unwrap();
        }
        // `PATH` holds only this folder and the system's, so that the developer's own coding clients
        // are not found.
        fs::create_dir(base.join("bin")).unwrap();
        let variables = [
            ("HOME", home.as_str()),
            ("TMPDIR", base.join("tmp").as_str()),
            ("PATH", &format!("{base}/bin:/usr/bin:/bin")),
            ("LC_ALL", "C"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_AUTHOR_NAME", "test"),
            ("GIT_AUTHOR_EMAIL", "test@example.com"),
            ("GIT_COMMITTER_NAME", "test"),
            ("GIT_COMMITTER_EMAIL", "test@example.com"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let scratch = Self { _temp_dir: temp_dir, variables: variables.into(), base, home };
        scratch.borrow_program("git");
        scratch
    }

    /// Creates a git repository with one commit, which holds `src/cart.txt`.
    pub fn repository() -> Self {
        Self::folder().with_commit()
    }

    /// Adds `src/cart.txt`, and commits everything in the project to a new repository.
    pub fn with_commit(self) -> Self {
        self.write("src/cart.txt", "one\n");
        self.sh("git init -q -b main && git add -A && git commit -qm start");
        self
    }

    /// The folder that holds the home, the project and `bin`, which comes first on `PATH`.
    pub fn base(&self) -> &Utf8Path {
        &self.base
    }

    pub fn home(&self) -> &Utf8Path {
        &self.home
    }

    /// The project's folder, in which commands run.
    pub fn root(&self) -> Utf8PathBuf {
        self.base.join("shop")
    }

    pub fn pota_home(&self) -> Utf8PathBuf {
        self.home.join(".pota")
    }

    /// Sets an environment variable for all later commands.
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.insert(name.to_owned(), value.into());
    }

    pub fn unset(&mut self, name: &str) {
        self.variables.remove(name);
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Puts a program on this scratch's `PATH`.
    pub fn link_program(&self, name: &str, program: impl AsRef<std::path::Path>) {
        let link = self.base.join("bin").join(name);
        remove_if_present(&link);
        std::os::unix::fs::symlink(program, link).unwrap();
    }

    /// Finds a program on the test process's own `PATH`, and links it into this scratch's.
    pub fn borrow_program(&self, name: &str) {
        let folders: Vec<_> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let program =
            folders.iter().map(|folder| folder.join(name)).find(|program| program.is_file());
        self.link_program(name, program.unwrap_or_else(|| panic!("{name} is not on the PATH")));
    }

    /// Writes a file, creating its folders. A relative path is below the project.
    pub fn write(&self, path: impl AsRef<Utf8Path>, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes an executable shell script.
    pub fn script(&self, path: impl AsRef<Utf8Path>, body: &str) {
        let path = self.root().join(path);
        // The path may be a link to a real program, and writing to it would overwrite that program.
        remove_if_present(&path);
        self.write(&path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Utf8Path>) -> String {
        let path = self.root().join(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(self.root());
        command
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.command("/bin/sh");
        command.args(["-c", script]);
        command
    }

    /// Runs a shell script that may fail.
    pub fn run(&self, script: &str) -> Ran {
        Ran::of(&mut self.shell(script))
    }

    /// Runs a shell script, and asserts that it succeeds.
    #[track_caller]
    pub fn sh(&self, script: &str) -> Ran {
        self.run(script).ok()
    }

    /// Commits a submodule that holds `lib.txt`.
    pub fn add_submodule(&self, path: &str) {
        self.write("../library/lib.txt", "one\n");
        self.sh("cd ../library && git init -q && git add -A && git commit -qm library");
        self.sh(&format!("git -c protocol.file.allow=always submodule add -q ../library {path} && git commit -qm sub"));
    }
}

fn remove_if_present(path: &Utf8Path) {
    if let Err(error) = fs::remove_file(path) {
        assert!(error.kind() == std::io::ErrorKind::NotFound, "cannot remove {path}: {error}");
    }
}
