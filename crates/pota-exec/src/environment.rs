//! The environment variables, as a value.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

/// These tell git where a repository and its parts are. Git sets them for the hooks that it runs.
const GIT_LOCATION_VARIABLES: [&str; 16] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The variables that a binary read at start. Libraries see no others, and neither do their children.
#[derive(Clone, Debug, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    /// The value of a variable, if it is set, is not empty, and is UTF-8.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    /// Whether a variable that is a switch is set, to anything but a word for no.
    pub fn is_on(&self, name: &str) -> bool {
        let is_no = |value: &str| {
            ["0", "false", "off", "no"].iter().any(|no| value.eq_ignore_ascii_case(no))
        };
        self.get(name).is_some_and(|value| !is_no(value))
    }

    /// The language of the locale, such as `ko`.
    pub fn language(&self) -> String {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(|name| self.get(name));
        locale
            .unwrap_or_default()
            .split(['_', '-', '.', '@'])
            .next()
            .unwrap_or_default()
            .to_lowercase()
    }

    pub fn home(&self) -> Option<Utf8PathBuf> {
        self.get("HOME").or_else(|| self.get("USERPROFILE")).map(Into::into)
    }

    pub fn variables(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.0.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// A command that starts with exactly these variables.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.0);
        command
    }

    /// Like [`Environment::command`], for a program with its arguments that is to run in `folder`.
    pub fn command_in(&self, folder: &Utf8Path, argv: &[String]) -> Command {
        let mut command = self.command(&argv[0]);
        command.args(&argv[1..]).current_dir(folder).env("PWD", folder);
        command
    }

    /// These variables without the ones that tie git to one repository. With them, a test that
    /// makes a repository of its own would write to the user's.
    #[must_use]
    pub fn without_git_location(&self) -> Self {
        let mut variables = self.0.clone();
        for name in GIT_LOCATION_VARIABLES {
            variables.remove(OsStr::new(name));
        }
        Self(variables)
    }

    /// These variables without the relative entries of `PATH`, and without any value that would
    /// lead a program into `folder`.
    #[must_use]
    pub fn without_folder(&self, folder: Option<&Utf8Path>) -> Self {
        let is_inside = |path: &Path| {
            folder.is_some_and(|folder| {
                path.canonicalize().is_ok_and(|real| real.starts_with(folder))
            })
        };
        let names_it = |value: &OsString| {
            let value = value.to_string_lossy();
            value
                .split([':', ' ', '='])
                .any(|part| part.starts_with('/') && is_inside(part.as_ref()))
                || folder.is_some_and(|folder| value.contains(&format!("{folder}/")))
        };
        let kept = self.0.iter().filter_map(|(name, value)| {
            let value = if name == "PATH" {
                let entries = std::env::split_paths(value)
                    .filter(|entry| entry.is_absolute() && !is_inside(entry));
                std::env::join_paths(entries).ok()
            } else {
                Some(value.clone()).filter(|value| !names_it(value))
            };
            Some((name.clone(), value?))
        });
        Self(kept.collect())
    }

    /// Finds a program on `PATH`, passing over relative entries and those below `distrusted`.
    pub fn find(&self, program: &str, distrusted: Option<&Path>) -> Option<PathBuf> {
        let is_trusted = |folder: &PathBuf| {
            let is_inside =
                |root| folder.canonicalize().is_ok_and(|folder| folder.starts_with(root));
            folder.is_absolute() && !distrusted.is_some_and(is_inside)
        };
        let is_program = |path: &PathBuf| {
            path.metadata().is_ok_and(|metadata| {
                metadata.is_file() && metadata.permissions().mode() & 0o111 != 0
            })
        };
        let search_path =
            self.0.get(OsStr::new("PATH")).map_or(OsStr::new("/usr/bin:/bin"), OsString::as_os_str);
        std::env::split_paths(search_path)
            .filter(is_trusted)
            .map(|folder| folder.join(program))
            .find(is_program)
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(variables: I) -> Self {
        Self(variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}
