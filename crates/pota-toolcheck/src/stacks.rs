//! The table of stacks and their tools.

use serde::Serialize;

use crate::Project;
use crate::project::file_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stack {
    JavaScript,
    TypeScript,
    Python,
    Php,
    Java,
    Kotlin,
    Swift,
    Go,
    Rust,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) reason: &'static str,
    pub(crate) probe: &'static [&'static str],
    /// How a person can get it.
    pub(crate) source: &'static str,
    /// It is needed only where one of these is.
    only_with: &'static [&'static str],
    /// A script of the repository that stands in for it.
    wrapper: Option<&'static str>,
    /// Programs that do the same job, each with what shows that a project uses it: a file's name,
    /// or a section of `pyproject.toml`, `setup.cfg` or `tox.ini`.
    equivalents: &'static [(&'static str, &'static [&'static str])],
}

/// A tool that this project needs.
#[derive(Debug)]
pub(crate) struct Need {
    pub(crate) tool: Tool,
    pub(crate) wrapper: Option<String>,
    pub(crate) equivalents: Vec<&'static str>,
    /// The folder of the file that gave the stack away, where its local tools may be.
    pub(crate) folder: String,
}

const fn tool(name: &'static str, reason: &'static str, source: &'static str) -> Tool {
    Tool {
        name,
        reason,
        probe: &["--version"],
        source,
        only_with: &[],
        wrapper: None,
        equivalents: &[],
    }
}

pub(crate) const GRADLE_FILES: &[&str] =
    &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const LOCKFILES: [(&str, &str); 6] = [
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];
const MANAGERS: [Tool; 4] = [
    tool("npm", "JavaScript package manager", "brew install node"),
    tool("bun", "JavaScript package manager", "npm install --global bun"),
    tool("pnpm", "JavaScript package manager", "npm install --global pnpm"),
    tool("yarn", "JavaScript package manager", "npm install --global yarn"),
];
const JAVA: Tool = tool("java", "Java runtime", "sdk install java");
const JAVAC: Tool = tool("javac", "Java compiler", "sdk install java");
const GRADLE: Tool = Tool {
    only_with: GRADLE_FILES,
    wrapper: Some("gradlew"),
    ..tool("gradle", "Gradle build", "sdk install gradle")
};
const MAVEN: Tool = Tool {
    only_with: &["pom.xml"],
    wrapper: Some("mvnw"),
    ..tool("mvn", "Maven build", "sdk install maven")
};

const STACKS: [(Stack, &[&str], &[Tool]); 9] = [
    (
        Stack::JavaScript,
        &["package.json"],
        &[tool("node", "JavaScript runtime", "brew install node")],
    ),
    (
        Stack::TypeScript,
        &["tsconfig.json", "*.ts", "*.tsx"],
        &[
            tool(
                "typescript-language-server",
                "TypeScript language server",
                "npm install --global typescript-language-server",
            ),
            tool("tsc", "TypeScript type checker", "npm install --global typescript"),
        ],
    ),
    (
        Stack::Python,
        &["pyproject.toml", "*.py"],
        &[
            Tool {
                equivalents: &[
                    ("pyright", &["pyrightconfig.json", "[tool.pyright"]),
                    ("mypy", &["mypy.ini", ".mypy.ini", "[tool.mypy", "[mypy"]),
                    ("ty", &["ty.toml", "[tool.ty]", "[tool.ty."]),
                ],
                ..tool(
                    "basedpyright",
                    "Python language server and type checker",
                    "pipx install basedpyright",
                )
            },
            Tool {
                equivalents: &[
                    ("flake8", &[".flake8", "[flake8"]),
                    ("pylint", &[".pylintrc", "pylintrc", "[tool.pylint"]),
                ],
                ..tool("ruff", "Python linter", "pipx install ruff")
            },
        ],
    ),
    (
        Stack::Php,
        &["composer.json", "*.php"],
        &[
            tool("php", "PHP runtime", "brew install php"),
            Tool {
                only_with: &["composer.json"],
                ..tool("composer", "PHP package manager", "brew install composer")
            },
            tool("phpactor", "PHP language server", "phive install phpactor/phpactor"),
            Tool {
                equivalents: &[("psalm", &["psalm.xml", "psalm.xml.dist"])],
                ..tool("phpstan", "PHP static analysis", "composer global require phpstan/phpstan")
            },
            Tool {
                equivalents: &[
                    ("phpcs", &["phpcs.xml", "phpcs.xml.dist", ".phpcs.xml", ".phpcs.xml.dist"]),
                    ("pint", &["pint.json"]),
                ],
                ..tool(
                    "php-cs-fixer",
                    "PHP style checker",
                    "composer global require friendsofphp/php-cs-fixer",
                )
            },
        ],
    ),
    (
        Stack::Java,
        &["pom.xml", "build.gradle", "build.gradle.kts", "*.java"],
        &[
            JAVA,
            JAVAC,
            Tool {
                probe: &["--help"],
                ..tool("jdtls", "Java language server", "brew install jdtls")
            },
            GRADLE,
            MAVEN,
        ],
    ),
    (
        Stack::Kotlin,
        &["*.kt", "*.kts"],
        &[
            JAVA,
            JAVAC,
            Tool {
                probe: &["--help"],
                equivalents: &[("kotlin-lsp", &["*.kt"])],
                ..tool(
                    "kotlin-lsp.sh",
                    "Kotlin language server",
                    "brew install JetBrains/utils/kotlin-lsp",
                )
            },
            Tool {
                probe: &["-version"],
                ..tool("kotlinc", "Kotlin compiler", "sdk install kotlin")
            },
            GRADLE,
            MAVEN,
        ],
    ),
    (
        Stack::Swift,
        &["Package.swift", "*.swift", "*.xcodeproj", "*.xcworkspace"],
        &[
            tool("swift", "Swift toolchain", "swiftly install latest"),
            Tool {
                probe: &["--help"],
                ..tool("sourcekit-lsp", "Swift language server", "swiftly install latest")
            },
            Tool {
                probe: &["-version"],
                only_with: &["*.xcodeproj", "*.xcworkspace"],
                ..tool("xcodebuild", "Xcode build", "xcode-select --install")
            },
        ],
    ),
    (
        Stack::Go,
        &["go.mod", "*.go"],
        &[
            Tool {
                probe: &["version"],
                ..tool("gopls", "Go language server", "go install golang.org/x/tools/gopls@latest")
            },
            Tool {
                equivalents: &[("staticcheck", &["staticcheck.conf"])],
                ..tool("golangci-lint", "Go linter", "brew install golangci-lint")
            },
        ],
    ),
    (
        Stack::Rust,
        &["Cargo.toml", "*.rs"],
        &[
            tool("rust-analyzer", "Rust language server", "rustup component add rust-analyzer"),
            Tool {
                probe: &["clippy", "--version"],
                ..tool("cargo", "Rust build and Clippy", "rustup component add clippy")
            },
        ],
    ),
];

impl Stack {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Project<'_> {
    pub fn stacks(&self) -> Vec<Stack> {
        STACKS
            .iter()
            .filter(|(_, markers, _)| self.find(markers).is_some())
            .map(|row| row.0)
            .collect()
    }

    pub(crate) fn needs(&self) -> Vec<Need> {
        let mut needs: Vec<Need> = Vec::new();
        for (stack, markers, tools) in STACKS {
            let Some(marker) = self.find(&markers[..1]).or(self.find(markers)) else { continue };
            let folder = &marker[..marker.len() - file_name(marker).len()];
            let manager = MANAGERS.iter().filter(|tool| {
                stack == Stack::JavaScript && tool.name == self.package_manager(folder)
            });
            for &tool in tools.iter().chain(manager) {
                let wrapper = tool
                    .wrapper
                    .and_then(|name| self.find(&[name]))
                    .map(|path| format!("./{path}"));
                let is_needed = tool.only_with.is_empty()
                    || wrapper.is_some()
                    || self.find(tool.only_with).is_some();
                if is_needed && needs.iter().all(|need| need.tool.name != tool.name) {
                    let used = tool
                        .equivalents
                        .iter()
                        .filter(|(_, signs)| self.is_set_up_for(folder, signs));
                    let equivalents = used.map(|(name, _)| *name).collect();
                    needs.push(Need { tool, wrapper, equivalents, folder: folder.to_owned() });
                }
            }
        }
        needs
    }

    pub(crate) fn is_set_up_for(&self, folder: &str, signs: &[&str]) -> bool {
        let sections = || {
            ["pyproject.toml", "setup.cfg", "tox.ini"]
                .map(|file| self.text(&format!("{folder}{file}")))
                .concat()
        };
        self.find(signs).is_some()
            || signs.iter().any(|sign| sign.starts_with('[') && sections().contains(sign))
    }

    /// By what the package declares, or else by the nearest lock file.
    pub(crate) fn package_manager(&self, folder: &str) -> &'static str {
        let declared =
            self.package(&format!("{folder}package.json")).package_manager.unwrap_or_default();
        let named = MANAGERS
            .iter()
            .map(|tool| tool.name)
            .find(|name| declared.split('@').next() == Some(name));
        let beside = LOCKFILES.iter().find(|(file, _)| self.has(&format!("{folder}{file}")));
        let shallowest = self.find(&LOCKFILES.map(|(file, _)| file)).map(file_name);
        let locked =
            beside.or_else(|| LOCKFILES.iter().find(|(file, _)| Some(*file) == shallowest));
        named.or(locked.map(|(_, name)| *name)).unwrap_or("npm")
    }
}
