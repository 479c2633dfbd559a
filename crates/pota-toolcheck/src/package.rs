//! Reads the scripts and the package manager from `package.json` or `composer.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::project::{Project, file_name};
use crate::role::{Role, SCRIPT_NAMES};

/// This lists each lock file with its package manager, in order of preference.
const LOCK_FILES: [(&str, &str); 6] = [
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Package {
    scripts: BTreeMap<String, Script>,
    package_manager: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Script {
    Line(String),
    Lines(Vec<String>),
    Other(IgnoredAny),
}

impl Package {
    pub(crate) fn read(project: &Project, path: &str) -> Self {
        serde_json::from_str(&project.read(path)).unwrap_or_else(|error| {
            log::debug!("`{path}` does not parse ({error}), so none of its scripts is proposed");
            Self::default()
        })
    }

    /// Returns the name of the best script for each role that has one.
    pub(crate) fn check_scripts(&self) -> Vec<(Role, &'static str)> {
        let mut scripts = Vec::new();
        for (role, names) in SCRIPT_NAMES {
            if let Some(name) = names.iter().find(|name| self.is_check(name)) {
                scripts.push((role, *name));
            }
        }
        scripts
    }

    /// A script cannot be a check if it never ends, changes files, or is npm's failing placeholder.
    fn is_check(&self, name: &str) -> bool {
        let text = match self.scripts.get(name) {
            Some(Script::Line(line)) => line.clone(),
            Some(Script::Lines(lines)) => lines.join(" "),
            Some(Script::Other(_)) | None => return false,
        };
        let unsuitable_flags = ["--fix", "--write", "--watch", "--watchAll"];
        !text.contains("no test specified")
            && !text.split(' ').any(|word| unsuitable_flags.contains(&word))
    }
}

/// Returns the JavaScript package manager that the package in `folder` declares. If it declares
/// none, the lock file beside it decides, and after that the project's shallowest lock file.
pub(crate) fn package_manager(project: &Project, folder: &str) -> &'static str {
    let declaration = Package::read(project, &format!("{folder}package.json")).package_manager;
    let declared = declaration.as_deref().and_then(|declaration| declaration.split('@').next());
    let shallowest = project.find(&LOCK_FILES.map(|(file, _)| file)).map(file_name);
    LOCK_FILES
        .iter()
        .find(|(_, manager)| Some(*manager) == declared)
        .or_else(|| LOCK_FILES.iter().find(|(file, _)| project.exists(&format!("{folder}{file}"))))
        .or_else(|| LOCK_FILES.iter().find(|(file, _)| Some(*file) == shallowest))
        .map_or("npm", |(_, manager)| manager)
}
