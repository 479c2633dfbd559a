//! The commands with which each stack's own build tool tests, lints and type-checks a package.

use crate::package::{Package, package_manager};
use crate::project::Project;
use crate::role::Role;
use crate::stacks::GRADLE_FILES;

pub(crate) struct BuildTool {
    /// The label tells checks with the same role apart, as in `test-js`.
    pub(crate) label: &'static str,
    /// A folder that holds one of these files is a package of this tool.
    pub(crate) build_files: &'static [&'static str],
    pub(crate) checks: fn(&PackageDir) -> Vec<(Role, Argv)>,
}

pub(crate) const BUILD_TOOLS: [BuildTool; 8] = [
    BuildTool { label: "js", build_files: &["package.json"], checks: javascript },
    BuildTool {
        label: "python",
        build_files: &["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements.txt"],
        checks: python,
    },
    BuildTool { label: "php", build_files: &["composer.json"], checks: php },
    BuildTool { label: "maven", build_files: &["pom.xml"], checks: maven },
    BuildTool { label: "gradle", build_files: GRADLE_FILES, checks: gradle },
    BuildTool { label: "swift", build_files: &["Package.swift"], checks: swift },
    BuildTool { label: "go", build_files: &["go.mod"], checks: go },
    BuildTool { label: "rust", build_files: &["Cargo.toml"], checks: rust },
];

/// A folder that holds a build file. Its checks run from the root of the repository.
pub(crate) struct PackageDir<'a> {
    pub(crate) project: &'a Project<'a>,
    pub(crate) folder: &'a str,
    pub(crate) ci_text: &'a str,
}

impl PackageDir<'_> {
    pub(crate) fn path(&self, file: &str) -> String {
        format!("{}{file}", self.folder)
    }

    pub(crate) fn has(&self, file: &str) -> bool {
        self.project.exists(&self.path(file))
    }

    fn is_root(&self) -> bool {
        self.folder.is_empty()
    }
}

/// Builds the arguments of a command.
#[derive(Clone)]
pub(crate) struct Argv(pub(crate) Vec<String>);

impl Argv {
    fn new(words: &str) -> Self {
        Self(Vec::new()).words(words)
    }

    /// Adds arguments that are separated by spaces. It is not for paths, which may contain spaces.
    fn words(mut self, words: &str) -> Self {
        self.0.extend(words.split(' ').map(String::from));
        self
    }

    /// Adds the package's folder as one argument, unless the package is at the root.
    fn folder(mut self, package: &PackageDir) -> Self {
        if !package.is_root() {
            self.0.push(package.folder.trim_end_matches('/').to_owned());
        }
        self
    }

    /// Adds `flag` and the package's folder, unless the package is at the root.
    fn folder_option(self, flag: &str, package: &PackageDir) -> Self {
        if package.is_root() { self } else { self.words(flag).folder(package) }
    }
}

/// Returns a check for each suitable script in `file`. `run` is the command that runs a script.
fn scripts(package: &PackageDir, file: &str, run: &Argv) -> Vec<(Role, Argv)> {
    let scripts = Package::read(package.project, &package.path(file)).check_scripts();
    scripts.into_iter().map(|(role, name)| (role, run.clone().words(name))).collect()
}

fn javascript(package: &PackageDir) -> Vec<(Role, Argv)> {
    let run = match package_manager(package.project, package.folder) {
        "bun" => Argv::new("bun run").folder_option("--cwd", package),
        "pnpm" => Argv::new("pnpm").folder_option("--dir", package).words("run"),
        "yarn" => Argv::new("yarn").folder_option("--cwd", package).words("run"),
        _ => Argv::new("npm").folder_option("--prefix", package).words("run"),
    };
    scripts(package, "package.json", &run)
}

fn php(package: &PackageDir) -> Vec<(Role, Argv)> {
    let run = Argv::new("composer").folder_option("--working-dir", package).words("run-script");
    let mut checks = scripts(package, "composer.json", &run);
    let tools = [
        (Role::Test, "phpunit.xml", "vendor/bin/phpunit"),
        (Role::Types, "phpstan.neon", "vendor/bin/phpstan analyse"),
        (Role::Lint, "phpcs.xml", "vendor/bin/phpcs"),
    ];
    for (role, settings, command) in tools {
        let is_configured = package.has(settings) || package.has(&format!("{settings}.dist"));
        let has_script = checks.iter().any(|(other, _)| *other == role);
        if package.is_root() && is_configured && !has_script {
            checks.push((role, Argv::new(command)));
        }
    }
    checks
}

fn python(package: &PackageDir) -> Vec<(Role, Argv)> {
    let PackageDir { project, folder, ci_text } = *package;
    let managers = [
        ("uv.lock", "uv run", "--directory"),
        ("poetry.lock", "poetry run", "--directory"),
        ("pdm.lock", "pdm run", "--project"),
    ];
    let manager = managers.into_iter().find(|(lock_file, ..)| package.has(lock_file));
    // A manager is told the package's folder. Without one, the tool gets it as an argument.
    let run = |tool: &str| match manager {
        Some((_, run, flag)) => Argv::new(run).folder_option(flag, package).words(tool),
        None => python_of(package).words("-m").words(tool).folder(package),
    };
    let run_on_all_files = |tool: &str| {
        if manager.is_none() && !package.is_root() { run(tool) } else { run(tool).words(".") }
    };
    // A tool that is configured, but that the project's CI does not run, may well be failing.
    let is_in_use = |tool: &str, markers: &[&str]| {
        let may_run_in_ci =
            ci_text.is_empty() || ci_text.contains(tool) || ci_text.contains("make ");
        may_run_in_ci && project.is_configured(folder, markers)
    };

    let mut checks = Vec::new();
    let pytest_markers = ["pytest.ini", "conftest.py", "[tool.pytest", "[tool:pytest", "[pytest"];
    let has_test_package = package.has("tests/__init__.py") || package.has("test/__init__.py");
    if project.is_configured(folder, &pytest_markers) || ci_text.contains("pytest") {
        checks.push((Role::Test, run("pytest")));
    } else if package.is_root() && has_test_package {
        let unittest = if manager.is_some() { "python -m unittest" } else { "unittest" };
        checks.push((Role::Test, run(unittest)));
    }

    if is_in_use("ruff", &["ruff.toml", ".ruff.toml", "[tool.ruff"]) {
        checks.push((Role::Lint, run_on_all_files("ruff check")));
    } else if is_in_use("flake8", &[".flake8", "[flake8"]) {
        checks.push((Role::Lint, run_on_all_files("flake8")));
    }

    let type_checker = if is_in_use("mypy", &["mypy.ini", ".mypy.ini", "[tool.mypy", "[mypy"]) {
        "mypy"
    } else if is_in_use("pyright", &["pyrightconfig.json", "[tool.pyright"]) {
        "pyright"
    } else {
        return checks;
    };
    // A path on the command line would override the files that the settings select.
    if project.read(&package.path("pyproject.toml")).contains("\nfiles =") {
        checks.push((Role::Types, run(type_checker)));
    } else {
        checks.push((Role::Types, run_on_all_files(type_checker)));
    }
    checks
}

/// The interpreter of the package's virtual environment, or else of the root's, or else the system's.
/// A project's tools are usually installed only in its environment.
fn python_of(package: &PackageDir) -> Argv {
    for folder in [package.folder, ""] {
        for environment in [".venv", "venv"] {
            let python = format!("{folder}{environment}/bin/python");
            if package.project.exists(&python) {
                return Argv(vec![python]);
            }
        }
    }
    Argv::new("python3")
}

fn maven(package: &PackageDir) -> Vec<(Role, Argv)> {
    let maven = wrapper_or(package, "mvnw", "mvn").folder_option("--file", package);
    vec![(Role::Test, maven.words("--batch-mode verify"))]
}

fn gradle(package: &PackageDir) -> Vec<(Role, Argv)> {
    let gradle = wrapper_or(package, "gradlew", "gradle").folder_option("--project-dir", package);
    vec![(Role::Test, gradle.words("check"))]
}

/// Returns the package's `wrapper` script if it has one, and otherwise `program`.
fn wrapper_or(package: &PackageDir, wrapper: &str, program: &str) -> Argv {
    if package.has(wrapper) {
        Argv(vec![format!("./{}", package.path(wrapper))])
    } else {
        Argv::new(program)
    }
}

fn swift(package: &PackageDir) -> Vec<(Role, Argv)> {
    vec![(Role::Test, Argv::new("swift test").folder_option("--package-path", package))]
}

fn go(package: &PackageDir) -> Vec<(Role, Argv)> {
    let go = |arguments| Argv::new("go").folder_option("-C", package).words(arguments);
    let linter_settings = [".golangci.yml", ".golangci.yaml", ".golangci.toml"];
    let lint = if package.is_root() && linter_settings.iter().any(|file| package.has(file)) {
        Argv::new("golangci-lint run")
    } else {
        go("vet ./...")
    };
    vec![(Role::Test, go("test ./...")), (Role::Lint, lint)]
}

fn rust(package: &PackageDir) -> Vec<(Role, Argv)> {
    let manifest = package.path("Cargo.toml");
    let is_workspace = package.project.read(&manifest).contains("[workspace");
    let cargo = |subcommand| {
        let mut argv = Argv::new("cargo").words(subcommand);
        if !package.is_root() {
            argv.0.extend(["--manifest-path".to_owned(), manifest.clone()]);
        }
        argv
    };
    let on_all_crates = |argv: Argv| if is_workspace { argv.words("--workspace") } else { argv };

    let mut checks = vec![(Role::Test, on_all_crates(cargo("test")))];
    if package.ci_text.contains("clippy") || package.project.exists("clippy.toml") {
        checks.push((Role::Lint, on_all_crates(cargo("clippy")).words("-- -D warnings")));
    }
    if package.ci_text.contains("cargo fmt") {
        checks.push((Role::Format, cargo("fmt").words("--all --check")));
    }
    checks
}
