//! Finds new settings of a test runner or build tool that leave tests out.

mod exclusions;
mod source_code;
mod toml_and_ini;
mod xml;

use pota_text::{quoted, without_bom};

use super::syntax::SyntaxError;
use crate::change::Change;
use crate::finding::{Finding, Rule};
use crate::language::file_name;
use exclusions::Exclusions;

/// Every project leaves these out, because they hold none of its tests.
const HARMLESS: [&str; 12] = [
    "node_modules",
    "dist",
    "build",
    "fixture",
    "vendor",
    ".git",
    "venv",
    "coverage",
    "example",
    "doc",
    "bench",
    ".next",
];
const JAVASCRIPT_CONFIG_PREFIXES: [&str; 5] =
    ["jest.config.", "vitest.", "vite.config.", ".mocharc.", "playwright.config."];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    JavaScriptConfig,
    PackageJson,
    PytestIni,
    Pyproject,
    Conftest,
    Phpunit,
    Maven,
    Gradle,
    Cargo,
    Nextest,
    SwiftPackage,
}

impl Format {
    fn of(path: &str) -> Option<Self> {
        Some(match file_name(path) {
            "package.json" => Self::PackageJson,
            "pytest.ini" | "setup.cfg" | "tox.ini" => Self::PytestIni,
            "pyproject.toml" => Self::Pyproject,
            "conftest.py" => Self::Conftest,
            "pom.xml" => Self::Maven,
            "build.gradle" | "build.gradle.kts" => Self::Gradle,
            "Cargo.toml" => Self::Cargo,
            "nextest.toml" => Self::Nextest,
            "Package.swift" => Self::SwiftPackage,
            name if name.starts_with("phpunit.")
                && (name.contains(".xml") || name.contains(".dist")) =>
            {
                Self::Phpunit
            }
            name if JAVASCRIPT_CONFIG_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => {
                Self::JavaScriptConfig
            }
            _ => return None,
        })
    }

    /// Whether a new file of this format starts a new module, which had no tests to leave out.
    fn defines_module(self) -> bool {
        matches!(self, Self::Maven | Self::Cargo | Self::PackageJson | Self::Gradle)
    }

    fn exclusions(self, text: &str) -> Result<Exclusions, SyntaxError> {
        let text = without_bom(text);
        match self {
            Self::JavaScriptConfig => Ok(source_code::javascript_config(text)),
            Self::PackageJson => Ok(source_code::package_json(text)),
            Self::PytestIni => toml_and_ini::pytest_ini(text),
            Self::Pyproject => toml_and_ini::pyproject(text),
            Self::Conftest => Ok(source_code::conftest(text)),
            Self::Phpunit => xml::exclusions(text, &["testsuites", "testsuite", "groups"]),
            Self::Maven => xml::exclusions(text, &["plugin", "properties"]),
            Self::Gradle => Ok(source_code::gradle(text)),
            Self::Cargo | Self::Nextest => toml_and_ini::cargo(text),
            // It has no such setting. Its test targets are counted instead.
            Self::SwiftPackage => Ok(Exclusions::new()),
        }
    }
}

pub(super) fn is_known(path: &str) -> bool {
    Format::of(path).is_some()
}

pub(super) fn findings(change: &Change) -> Vec<Finding> {
    let Some(format) = Format::of(&change.path) else { return Vec::new() };
    let Some(after) = &change.after else { return Vec::new() };
    if change.before.is_none() && format.defines_module() {
        return Vec::new();
    }
    let before = change.before.as_deref().unwrap_or_default();
    let (old, mut added) = match (format.exclusions(before), format.exclusions(after)) {
        (Ok(old), Ok(new)) => (old, new),
        (Err(error), _) => return vec![error.in_old_text(change)],
        (Ok(_), Err(error)) => return vec![error.in_new_text(change)],
    };
    added.retain(|setting, _| {
        !old.contains_key(setting) && !HARMLESS.iter().any(|word| setting.contains(word))
    });
    if format == Format::SwiftPackage
        && source_code::swift_test_targets(after) < source_code::swift_test_targets(before)
    {
        added.insert("one test target less".to_owned(), 1);
    }
    let finding = |(setting, line): (String, usize)| {
        let message =
            format!("tests are left out, or may fail unseen, by {}", quoted(&setting, 120));
        Rule::RunnerNarrowed.at(&change.path, line, message, &setting)
    };
    added.into_iter().map(finding).collect()
}
