//! Where pota and the hosts keep their files.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use pota_fs::user_files;

use crate::error::Error;

/// The folders of one installation.
#[derive(Clone, Debug)]
pub(crate) struct InstallPaths {
    pub(crate) user_home: Utf8PathBuf,
    pub(crate) pota_home: Utf8PathBuf,
    /// The variables that move a host's files, such as `CODEX_HOME`. The manifest records them.
    pub(crate) variables: BTreeMap<String, String>,
}

/// The path of the installed `pota`, as one shell word.
pub fn installed_cli(pota_home: &Utf8Path, environment: &Environment) -> String {
    shell_path(&pota_home.join("install/bin/pota"), environment.home().as_deref())
}

/// Writes a path as one shell word. A path in the user's home starts with `~`, which needs no
/// quotes whatever the user is called.
pub fn shell_path(path: &Utf8Path, user_home: Option<&Utf8Path>) -> String {
    match user_home.map(|home| path.strip_prefix(home)) {
        Some(Ok(below)) => format!("~/{}", pota_text::shell_quote(below.as_str())),
        _ => pota_text::shell_quote(path.as_str()).into_owned(),
    }
}

/// Follows symbolic links for a comparison. A path that cannot be resolved matches nothing.
pub(crate) fn try_resolve(path: &Utf8Path) -> Option<Utf8PathBuf> {
    user_files::resolve(path)
        .inspect_err(|error| log::debug!("ignoring a path that cannot be resolved: {error}"))
        .ok()
}

impl InstallPaths {
    pub(crate) fn new(
        pota_home: &Utf8Path,
        environment: &Environment,
        variables: BTreeMap<String, String>,
    ) -> Result<Self, Error> {
        let user_home = environment.home().ok_or(Error::NoHome)?;
        if user_home.is_relative() {
            return Err(Error::Relative("HOME"));
        }
        Ok(Self { user_home, pota_home: pota_home.to_owned(), variables })
    }

    /// A path below pota's `install` folder.
    pub(crate) fn install(&self, below: &str) -> Utf8PathBuf {
        self.pota_home.join("install").join(below)
    }

    /// The hook's path is the same in every version, so that a host's approval of it lasts.
    pub(crate) fn hook(&self) -> Utf8PathBuf {
        self.install("bin/pota-hook")
    }

    /// The path of the installed `pota`, as one shell word.
    pub(crate) fn cli(&self) -> String {
        shell_path(&self.install("bin/pota"), Some(&self.user_home))
    }

    /// The folder of pota's state, which is all that an agent's commands need to write.
    pub(crate) fn projects(&self) -> Utf8PathBuf {
        self.pota_home.join("projects")
    }

    /// The value of the first of these variables that is set.
    pub(crate) fn first_variable(&self, names: &[&str]) -> Option<&String> {
        names.iter().find_map(|name| self.variables.get(*name))
    }

    /// The folder that the first of these variables names, or else `default` in the user's home.
    pub(crate) fn folder(&self, variables: &[&str], default: &str) -> Utf8PathBuf {
        match self.first_variable(variables) {
            Some(folder) => folder.into(),
            None => self.user_home.join(default),
        }
    }

    /// Whether one of a sandbox's writable `roots` contains pota's state.
    pub(crate) fn is_state_inside(&self, roots: &[String]) -> bool {
        let Some(state) = try_resolve(&self.projects()) else { return false };
        roots.iter().any(|root| {
            let root = match root.strip_prefix('~') {
                Some(below) => self.user_home.join(below.trim_start_matches('/')),
                None => root.into(),
            };
            root.is_absolute() && try_resolve(&root).is_some_and(|root| state.starts_with(root))
        })
    }
}
