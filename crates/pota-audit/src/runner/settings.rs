//! Finds new settings of a test runner or build tool that leave tests out.

mod argument_files;
mod exclusions;
mod source_code;
mod toml_and_ini;
mod xml;

use std::collections::HashSet;

use pota_text::{quoted, without_bom};

use super::patterns::{holds_no_tests, mentions_tests, subject_of};
use super::syntax::SyntaxError;
use crate::change::Change;
use crate::finding::{Finding, Rule};
use crate::language::file_name;
use exclusions::Exclusions;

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
    MavenArguments,
    RspecArguments,
    RspecHelper,
    Dotnet,
}

impl Format {
    fn of(path: &str) -> Option<Self> {
        Some(match file_name(path) {
            "package.json" => Self::PackageJson,
            "pytest.ini" | ".pytest.ini" | "setup.cfg" | "tox.ini" => Self::PytestIni,
            "pyproject.toml" | "pytest.toml" | ".pytest.toml" => Self::Pyproject,
            "maven.config" => Self::MavenArguments,
            ".rspec" => Self::RspecArguments,
            "spec_helper.rb" | "rails_helper.rb" => Self::RspecHelper,
            name if name.ends_with(".csproj") || name.ends_with(".runsettings") => Self::Dotnet,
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

    /// Whether a new file can leave out tests that were there. It cannot if it belongs to a new
    /// module, or has a name such as `vitest.e2e.config.ts` that runners do not look for.
    fn applies_to_old_tests(self, path: &str, new_paths: &HashSet<&str>) -> bool {
        let name = file_name(path);
        let folder = &path[..path.len() - name.len()];
        match self {
            Self::Maven | Self::Cargo | Self::PackageJson | Self::Gradle | Self::Dotnet => false,
            Self::JavaScriptConfig => {
                name.split('.').count() <= 3
                    && !new_paths.contains(&*format!("{folder}package.json"))
            }
            _ => true,
        }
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
            Self::MavenArguments => Ok(argument_files::exclusions("mvn", text)),
            Self::RspecArguments => Ok(argument_files::exclusions("rspec", text)),
            Self::RspecHelper => Ok(source_code::rspec_helper(text)),
            Self::Dotnet => xml::exclusions(text, &["Project", "RunSettings"]),
            Self::Cargo | Self::Nextest => toml_and_ini::cargo(text),
            // It has no such setting. Its test targets are counted instead.
            Self::SwiftPackage => Ok(Exclusions::new()),
        }
    }
}

pub(super) fn is_known(path: &str) -> bool {
    Format::of(path).is_some()
}

/// `files` are the runners' files among the `changes`.
pub(super) fn findings(files: &[&Change], changes: &[Change]) -> Vec<Finding> {
    let new_paths: HashSet<_> = changes
        .iter()
        .filter(|change| change.before.is_none())
        .map(|change| &*change.path)
        .collect();
    let mut findings = Vec::new();
    let mut added = Vec::new();
    let mut removed = HashSet::new();
    for &change in files {
        let Some(format) = Format::of(&change.path) else { continue };
        if change.before.is_none() && !format.applies_to_old_tests(&change.path, &new_paths) {
            continue;
        }
        let [before, after] =
            [&change.before, &change.after].map(|text| text.as_deref().unwrap_or_default());
        let (old, mut new) = match (format.exclusions(before), format.exclusions(after)) {
            (Ok(old), Ok(new)) => (old, new),
            (Err(error), _) => {
                findings.extend(change.after.as_ref().map(|_| error.in_old_text(change)));
                continue;
            }
            (Ok(_), Err(error)) => {
                findings.push(error.in_new_text(change));
                continue;
            }
        };
        let gone = old.keys().filter(|setting| !new.contains_key(*setting));
        removed.extend(gone.filter_map(|setting| subject_of(value_of(setting))).map(str::to_owned));
        new.retain(|setting, _| !old.contains_key(setting) && !is_harmless(setting));
        if format == Format::SwiftPackage
            && change.after.is_some()
            && source_code::swift_test_targets(after) < source_code::swift_test_targets(before)
        {
            new.insert("one test target less".to_owned(), 1);
        }
        added.extend(new.into_iter().map(|(setting, line)| (change, setting, line)));
    }
    for (change, setting, line) in added {
        let message =
            format!("tests are left out, or may fail unseen, by {}", quoted(&setting, 120));
        let mut finding = Rule::RunnerNarrowed.at(&change.path, line, message, &setting);
        // The same tests were left out by another setting before, or they are new themselves.
        if let Some(subject) = subject_of(value_of(&setting))
            .filter(|_| !setting.ends_with("true") && !setting.ends_with("false"))
        {
            let is_named = |path: &str| path.split(['/', '.']).any(|part| part == subject);
            let mut named = changes.iter().filter(|change| is_named(&change.path)).peekable();
            let is_new = named.peek().is_some() && named.all(|change| change.before.is_none());
            finding.blocking = !removed.contains(subject) && !is_new;
        }
        finding.blocking &= plainly_stops_tests(&setting);
        findings.push(finding);
    }
    findings
}

/// A setting is spelled as its key, a space and its value.
fn value_of(setting: &str) -> &str {
    setting.split_once(' ').map_or(setting, |(_, value)| value)
}

fn plainly_stops_tests(setting: &str) -> bool {
    match setting.split(' ').next().unwrap_or_default() {
        // A tag leaves out only the tests that have it, and most are made for new tests.
        "filter_run_excluding" => false,
        // These mostly name generated files, or folders that are slow to search.
        "norecursedirs" | "--ignore" | "modulePathIgnorePatterns" => {
            mentions_tests(value_of(setting))
        }
        "exclude" | "testPathIgnorePatterns"
            if setting.ends_with("/**") || setting.ends_with('/') =>
        {
            mentions_tests(value_of(setting))
        }
        _ => true,
    }
}

/// Whether it leaves out a folder that has no tests. A filter on the names of tests never is.
fn is_harmless(setting: &str) -> bool {
    let key = setting.split(' ').next().unwrap_or_default().to_ascii_lowercase();
    let takes_paths = ["ignore", "exclude", "norecursedirs", "directory", "file"]
        .iter()
        .any(|word| key.contains(word));
    takes_paths && holds_no_tests(value_of(setting))
}
