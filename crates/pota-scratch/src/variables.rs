//! Points variables and checks at the scratch tree.

use std::collections::BTreeMap;
use std::ffi::OsString;

use pota_config::CheckSpec;
use pota_exec::Environment;

use crate::layout::Layout;
use crate::redirects::Redirects;
use crate::{cargo, python};

#[derive(Debug)]
pub(crate) struct Variables {
    redirects: Redirects,
    cargo_target: String,
    /// The folder of `sitecustomize.py`, if the project has Python in it.
    python_startup: Option<String>,
    /// These have their value whatever the caller or a check says.
    fixed: BTreeMap<&'static str, String>,
}

impl Variables {
    pub(crate) fn new(layout: &Layout, redirects: Redirects, has_python: bool) -> Self {
        let cargo_target = cargo::target(layout).into_string();
        let mut fixed = BTreeMap::from(cargo::VARIABLES.map(|name| (name, cargo_target.clone())));
        fixed.insert("PYTHONPYCACHEPREFIX", layout.cache(python::BYTECODE_FOLDER).into());
        // Git must not take a repository around pota's home for the project's.
        fixed.insert("GIT_CEILING_DIRECTORIES", layout.tree().into());
        // The copied packages are the ones to test with, although their files look new.
        fixed.insert("pnpm_config_verify_deps_before_run", "false".to_owned());
        let python_startup = has_python.then(|| layout.own(python::STARTUP_FOLDER).into());
        Self { redirects, cargo_target, python_startup, fixed }
    }

    pub(crate) fn fix(&mut self, name: &'static str, value: &str) {
        self.fixed.insert(name, self.redirects.value(value));
    }

    pub(crate) fn environment(&self, original: &Environment) -> Environment {
        let mut variables: BTreeMap<OsString, OsString> = BTreeMap::new();
        variables.extend(self.python_startup.iter().map(|path| ("PYTHONPATH".into(), path.into())));
        for (name, value) in original.without_git_location().variables() {
            let value = match (name.to_str(), value.to_str()) {
                // The bytecode shows whether Python has imported anything from the checkout.
                (Some("PYTHONDONTWRITEBYTECODE"), _) => continue,
                (Some(name), Some(value)) => self.value(name, value).into(),
                _ => value.to_owned(),
            };
            variables.insert(name.to_owned(), value);
        }
        variables.extend(self.fixed.iter().map(|(name, value)| (name.into(), value.into())));
        variables.into_iter().collect()
    }

    pub(crate) fn check(&self, spec: &CheckSpec) -> CheckSpec {
        let mut spec = spec.clone();
        spec.argv = self.command(&spec.argv);
        if let Some(service) = &mut spec.settings.service {
            service.argv = self.command(&service.argv);
        }
        spec.settings.env.remove("PYTHONDONTWRITEBYTECODE");
        for (name, value) in &mut spec.settings.env {
            *value = self.value(name, value);
        }
        spec
    }

    pub(crate) fn command(&self, argv: &[String]) -> Vec<String> {
        let mut words = argv.to_vec();
        cargo::redirect_words(&mut words, &self.cargo_target);
        words.iter().map(|word| self.redirects.value(word)).collect()
    }

    fn value(&self, name: &str, value: &str) -> String {
        if let Some(fixed) = self.fixed.get(name) {
            return fixed.clone();
        }
        let value = self.redirects.value(value);
        match &self.python_startup {
            Some(startup) if name == "PYTHONPATH" && value.is_empty() => startup.clone(),
            Some(startup) if name == "PYTHONPATH" => format!("{startup}:{value}"),
            _ => value,
        }
    }
}
