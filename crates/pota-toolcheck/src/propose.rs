//! How a project is tested, linted and type-checked, as far as its files tell. None of it is run.
//!
//! A lint that the project does not keep to would block every goal, so one is proposed only where
//! the project has a script, a configuration or a CI step for it.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::Project;
use crate::stacks::GRADLE_FILES;

/// With more projects side by side than this, they are examples or packages of something else.
const MAX_PROJECTS: usize = 4;
const ASIDES: [&str; 10] = [
    "doc",
    "docs",
    "website",
    "site",
    "example",
    "examples",
    "sample",
    "samples",
    "bench",
    "benchmarks",
];
const SCRIPTS: [(&str, &[&str]); 3] = [
    ("test", &["test", "tests", "test:unit", "phpunit"]),
    ("lint", &["lint:check", "lint", "cs-check", "phpcs", "sniffer"]),
    (
        "types",
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "test:types",
            "types",
            "phpstan",
            "analyse",
            "analyze",
            "stan",
            "mypy",
        ],
    ),
];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proposal {
    pub name: String,
    pub argv: Vec<String>,
    /// The file that suggests it.
    pub source: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Package {
    scripts: BTreeMap<String, Script>,
    pub(crate) package_manager: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Script {
    Line(String),
    Lines(Vec<String>),
    Other(IgnoredAny),
}

/// A role and a command line, whose words are split at spaces. `{}` stands for the project's folder.
type Found = Vec<(&'static str, String)>;
type Finder = fn(&Project, &str, &str) -> Found;

const FINDERS: [(&str, &[&str], Finder); 8] = [
    ("js", &["package.json"], javascript),
    (
        "python",
        &["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements.txt"],
        python,
    ),
    ("php", &["composer.json"], php),
    ("maven", &["pom.xml"], |project, folder, _| {
        wrapped(project, folder, "mvnw", "mvn", "--batch-mode verify", "--file")
    }),
    ("gradle", GRADLE_FILES, |project, folder, _| {
        wrapped(project, folder, "gradlew", "gradle", "check", "--project-dir")
    }),
    ("swift", &["Package.swift"], |_, folder, _| {
        vec![("test", format!("swift test{}", option("--package-path", folder)))]
    }),
    ("go", &["go.mod"], go),
    ("rust", &["Cargo.toml"], rust),
];

impl Project<'_> {
    pub fn proposals(&self) -> Vec<Proposal> {
        let (automation, mut proposals) = (self.automation(), Vec::<Proposal>::new());
        let mut add = |role: &str, label: &str, line: &str, folder: &str, source: String| {
            let is_taken = |name: &str| proposals.iter().any(|other| other.name == name);
            let slug = folder.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let names =
                [role.to_owned(), format!("{role}-{label}"), format!("{role}-{slug}{label}")];
            let argv = line
                .split(' ')
                .map(|word| word.replace("{}", folder.trim_end_matches('/')))
                .collect();
            let name = names.into_iter().find(|name| !is_taken(name));
            proposals.extend(name.map(|name| Proposal { name, argv, source }));
        };
        // A target that CI runs is the project's own word on how that is done.
        let (runner, file, targets) = self.targets();
        let is_in_ci = |target: &str| automation.contains(&format!("{runner} {target}"));
        let mut covered: Vec<_> =
            targets.iter().filter(|(_, target)| is_in_ci(target)).map(|found| found.0).collect();
        let mut native = Vec::new();
        for (label, markers, finder) in FINDERS {
            let mut folders = self.homes(markers);
            folders.retain(|folder| {
                folder.matches('/').count() <= 2
                    && !folder
                        .split('/')
                        .any(|part| ASIDES.contains(&part) || part.starts_with(['.', '-']))
            });
            for folder in folders.iter().filter(|_| folders.len() <= MAX_PROJECTS) {
                let source = markers
                    .iter()
                    .map(|name| format!("{folder}{name}"))
                    .find(|path| self.has(path))
                    .unwrap_or_default();
                let found = finder(self, folder, &automation)
                    .into_iter()
                    .filter(|(role, _)| !covered.contains(role));
                native
                    .extend(found.map(|(role, line)| (role, label, line, *folder, source.clone())));
            }
        }
        // Beside a project at the root, those below it are its helpers.
        if native.iter().any(|found| found.3.is_empty() && found.0 == "test") {
            native.retain(|found| {
                found.3.is_empty() || automation.contains(found.3.trim_end_matches('/'))
            });
        }
        covered.extend(
            targets
                .iter()
                .map(|found| found.0)
                .filter(|role| native.iter().all(|found| found.0 != *role)),
        );
        for (role, target) in targets.iter().filter(|(role, _)| covered.contains(role)) {
            add(role, runner, &format!("{runner} {target}"), "", file.to_owned());
        }
        native.into_iter().for_each(|(role, label, line, folder, source)| {
            add(role, label, &line, folder, source)
        });
        proposals
    }

    pub(crate) fn package(&self, path: &str) -> Package {
        serde_json::from_str(&self.text(path)).unwrap_or_default()
    }

    /// The task runner, its file, and its target for each role.
    fn targets(&self) -> (&'static str, &'static str, Vec<(&'static str, &'static str)>) {
        let files = [
            ("just", "justfile"),
            ("just", "Justfile"),
            ("make", "GNUmakefile"),
            ("make", "Makefile"),
            ("make", "makefile"),
        ];
        let (runner, file) = files.into_iter().find(|(_, file)| self.has(file)).unwrap_or_default();
        let text = self.text(file);
        let is_target = |name: &&&str| {
            let rests =
                text.lines().filter_map(|line| line.trim_start_matches('@').strip_prefix(**name));
            rests.map(str::trim_start).any(|rest| {
                rest.starts_with(':') && !rest.starts_with(":=")
                    || runner == "just" && rest.starts_with('*')
            })
        };
        (
            runner,
            file,
            SCRIPTS
                .iter()
                .filter_map(|(role, names)| Some((*role, *names.iter().find(is_target)?)))
                .collect(),
        )
    }
}

impl Package {
    /// A script that never ends, changes files or always fails is no check.
    fn scripts(&self, run: &str) -> Found {
        let is_fit = |name: &&&str| {
            let text = match self.scripts.get(**name) {
                Some(Script::Line(line)) => line.clone(),
                Some(Script::Lines(lines)) => lines.join(" "),
                Some(Script::Other(_)) | None => return false,
            };
            !text.contains("no test specified")
                && !text
                    .split(' ')
                    .any(|word| ["--fix", "--write", "--watch", "--watchAll"].contains(&word))
        };
        SCRIPTS
            .iter()
            .filter_map(|(role, names)| {
                Some((*role, format!("{run} {}", names.iter().find(is_fit)?)))
            })
            .collect()
    }
}

fn option(flag: &str, folder: &str) -> String {
    if folder.is_empty() { String::new() } else { format!(" {flag} {{}}") }
}

fn javascript(project: &Project, folder: &str, _: &str) -> Found {
    let manager = project.package_manager(folder);
    let flag = match manager {
        "npm" => "--prefix",
        "pnpm" => "--dir",
        _ => "--cwd",
    };
    let run = if manager == "bun" {
        format!("bun run{}", option(flag, folder))
    } else {
        format!("{manager}{} run", option(flag, folder))
    };
    project.package(&format!("{folder}package.json")).scripts(&run)
}

fn php(project: &Project, folder: &str, _: &str) -> Found {
    let mut found = project
        .package(&format!("{folder}composer.json"))
        .scripts(&format!("composer{} run-script", option("--working-dir", folder)));
    let tools = [
        ("test", "phpunit.xml", "vendor/bin/phpunit"),
        ("types", "phpstan.neon", "vendor/bin/phpstan analyse"),
        ("lint", "phpcs.xml", "vendor/bin/phpcs"),
    ];
    for (role, file, line) in tools {
        let is_set_up =
            folder.is_empty() && (project.has(file) || project.has(&format!("{file}.dist")));
        found.extend(
            (is_set_up && found.iter().all(|known| known.0 != role))
                .then(|| (role, line.to_owned())),
        );
    }
    found
}

fn python(project: &Project, folder: &str, automation: &str) -> Found {
    let runners = [
        ("uv.lock", "uv run", "--directory"),
        ("poetry.lock", "poetry run", "--directory"),
        ("pdm.lock", "pdm run", "--project"),
    ];
    let runner = runners.into_iter().find(|(lock, ..)| project.has(&format!("{folder}{lock}")));
    let (run, target) = match runner {
        Some((_, run, flag)) => (format!("{run}{}", option(flag, folder)), ""),
        None => ("python3 -m".to_owned(), if folder.is_empty() { "" } else { " {}" }),
    };
    let uses = |signs: &[&str]| project.is_set_up_for(folder, signs);
    let is_run = |tool: &str| {
        automation.is_empty() || automation.contains(tool) || automation.contains("make ")
    };
    let mut found = Found::new();
    if uses(&["pytest.ini", "conftest.py", "[tool.pytest", "[tool:pytest", "[pytest"])
        || automation.contains("pytest")
    {
        found.push(("test", format!("{run} pytest{target}")));
    } else if folder.is_empty()
        && ["tests", "test"].iter().any(|name| project.has(&format!("{name}/__init__.py")))
    {
        found.push((
            "test",
            format!(
                "{} -m unittest",
                runner.map_or("python3".to_owned(), |_| format!("{run} python"))
            ),
        ));
    }
    let place = if target.is_empty() { " ." } else { target };
    let lints = [
        ("ruff check", &["ruff.toml", ".ruff.toml", "[tool.ruff"][..]),
        ("flake8", &[".flake8", "[flake8"]),
    ];
    let checkers = [
        ("mypy", &["mypy.ini", ".mypy.ini", "[tool.mypy", "[mypy"][..]),
        ("pyright", &["pyrightconfig.json", "[tool.pyright"]),
    ];
    for (role, tools) in [("lint", lints), ("types", checkers)] {
        let used = tools
            .into_iter()
            .find(|(tool, signs)| uses(signs) && is_run(tool.split(' ').next().unwrap_or(tool)));
        // A type checker's settings may say which files it is for.
        let has_files = role == "types"
            && project.text(&format!("{folder}pyproject.toml")).contains("\nfiles =");
        found.extend(used.map(|(tool, _)| {
            (role, format!("{run} {tool}{}", if has_files { target } else { place }))
        }));
    }
    found
}

fn wrapped(
    project: &Project,
    folder: &str,
    wrapper: &str,
    program: &str,
    goal: &str,
    flag: &str,
) -> Found {
    let own = if folder.is_empty() { format!("./{wrapper}") } else { format!("./{{}}/{wrapper}") };
    let program = if project.has(&format!("{folder}{wrapper}")) { &own } else { program };
    vec![("test", format!("{program}{} {goal}", option(flag, folder)))]
}

fn go(project: &Project, folder: &str, _: &str) -> Found {
    let go = format!("go{}", option("-C", folder));
    let is_linted = folder.is_empty()
        && [".golangci.yml", ".golangci.yaml", ".golangci.toml"]
            .iter()
            .any(|file| project.has(file));
    let lint = if is_linted { "golangci-lint run".to_owned() } else { format!("{go} vet ./...") };
    vec![("test", format!("{go} test ./...")), ("lint", lint)]
}

fn rust(project: &Project, folder: &str, automation: &str) -> Found {
    let manifest = if folder.is_empty() { "" } else { " --manifest-path {}/Cargo.toml" };
    let all = if project.text(&format!("{folder}Cargo.toml")).contains("[workspace") {
        " --workspace"
    } else {
        ""
    };
    let mut found = vec![("test", format!("cargo test{manifest}{all}"))];
    if automation.contains("clippy") || project.has("clippy.toml") {
        found.push(("lint", format!("cargo clippy{manifest}{all} -- -D warnings")));
    }
    if automation.contains("cargo fmt") {
        found.push(("format", format!("cargo fmt{manifest} --all --check")));
    }
    found
}
