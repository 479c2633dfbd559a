//! Recognises the command line of a test runner, and the arguments that make it run fewer tests.

use std::collections::BTreeSet;

use crate::language::{Language, file_name};

/// Each runner with its options that select tests, or that let a run pass without any.
const RUNNERS: [(&str, &[&str]); 21] = [
    (
        "rspec",
        &[
            "-t",
            "--tag",
            "-e",
            "--example",
            "--exclude-pattern",
            "--dry-run",
            "--only-failures",
            "--failure-exit-code",
        ],
    ),
    (
        "ctest",
        &["-R", "--tests-regex", "-E", "--exclude-regex", "-L", "-LE", "--label-exclude", "-N"],
    ),
    ("dotnet", &["--filter", "--list-tests"]),
    ("bats", &["-f", "--filter", "--filter-tags"]),
    (
        "pytest",
        &[
            "-k",
            "-m",
            "--ignore",
            "--ignore-glob",
            "--deselect",
            "--co",
            "--collect-only",
            "--lf",
            "--last-failed",
        ],
    ),
    ("unittest", &["-k", "-p"]),
    (
        "jest",
        &[
            "-t",
            "--testNamePattern",
            "--testPathPattern",
            "--testPathPatterns",
            "--testPathIgnorePatterns",
            "--passWithNoTests",
            "-o",
            "--onlyChanged",
            "--listTests",
            "-u",
            "--updateSnapshot",
        ],
    ),
    (
        "vitest",
        &[
            "-t",
            "--testNamePattern",
            "--exclude",
            "--passWithNoTests",
            "--changed",
            "-u",
            "--update",
        ],
    ),
    (
        "mocha",
        &[
            "-g",
            "--grep",
            "-f",
            "--fgrep",
            "--ignore",
            "--exclude",
            "--dry-run",
            "--pass-on-failing-test-suite",
        ],
    ),
    ("ava", &["-m", "--match"]),
    ("node", &["--test-name-pattern", "--test-skip-pattern", "--test-only"]),
    (
        "phpunit",
        &[
            "--filter",
            "--exclude-filter",
            "--group",
            "--exclude-group",
            "--testsuite",
            "--exclude-testsuite",
        ],
    ),
    ("pest", &["--filter", "--group", "--exclude-group"]),
    ("go", &["-run", "-skip", "-short", "-list"]),
    (
        "cargo",
        &["--skip", "--no-run", "--lib", "--doc", "--test", "--bins", "--exclude", "-E", "--list"],
    ),
    (
        "mvn",
        &[
            "-Dtest",
            "-DskipTests",
            "-Dmaven.test.skip",
            "-Dmaven.test.failure.ignore",
            "-DtestFailureIgnore",
            "-fn",
            "--fail-never",
        ],
    ),
    ("gradle", &["-x", "--exclude-task", "--tests", "--dry-run"]),
    ("swift", &["--filter", "--skip"]),
    ("tox", &["-k", "--notest"]),
    ("make", &["-i", "-n", "--ignore-errors"]),
    ("script", &["-t", "--grep", "--filter", "--testNamePattern", "--passWithNoTests"]),
];

/// Of the options above, these never take the next word for their value.
const FILTER_FLAGS: [&str; 9] = [
    "--lib",
    "--doc",
    "--bins",
    "--no-run",
    "-short",
    "-DskipTests",
    "--passWithNoTests",
    "-i",
    "-n",
];
/// The word after one of these is an operand. After any other option, it is taken for a value.
const COMMON_FLAGS: [&str; 9] =
    ["--", "-v", "-q", "-x", "-race", "--test", "--locked", "--all-features", "--workspace"];
/// A command with one of these words only mentions a runner, as `pip install pytest` does.
const NOT_A_TEST_RUN: [&str; 14] = [
    "install",
    "add",
    "require",
    "echo",
    "printf",
    "rm",
    "mkdir",
    "cp",
    "mv",
    "cd",
    "which",
    "grep",
    "cat",
    "--version",
];

/// Whether these words start a known test runner, or a script or target with "test" in its name.
pub fn runs_tests(words: &[String]) -> bool {
    const LAUNCHERS: [&str; 11] =
        ["npm", "pnpm", "yarn", "bun", "make", "just", "sh", "bash", "node", "python", "python3"];
    let Some((program, arguments)) = words.split_first() else { return false };
    let names_tests = |word: &String| {
        let mut parts = file_name(word).split(|c: char| !c.is_ascii_alphanumeric());
        !word.contains(' ') && parts.any(|part| matches!(part, "test" | "tests"))
    };
    runner_of(words).is_some()
        || (program.contains('/') && file_name(program) != "test" && names_tests(program))
        || (LAUNCHERS.contains(&file_name(program)) && arguments.iter().take(2).any(names_tests))
}

/// Returns the runner, which may be behind any wrapper, and the index of its first own argument.
pub(crate) fn runner_of<W: AsRef<str>>(words: &[W]) -> Option<(&'static str, usize)> {
    let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
    if words.iter().any(|word| NOT_A_TEST_RUN.contains(word)) {
        return None;
    }
    (0..words.len()).find_map(|at| {
        let (runner, skipped) = recognise(file_name(words[at]), &words[at + 1..])?;
        let (runner, _) = RUNNERS.iter().find(|(name, _)| *name == runner)?;
        Some((*runner, at + 1 + skipped))
    })
}

/// Returns the runner's name in [`RUNNERS`], and how many arguments its subcommand takes up.
fn recognise<'a>(program: &'a str, arguments: &[&str]) -> Option<(&'a str, usize)> {
    // A Gradle task may come after its project, as in `:app:test`.
    let find = |tasks: &[&str]| {
        arguments.iter().position(|word| tasks.contains(&word.rsplit(':').next().unwrap_or(word)))
    };
    let has = |tasks: &[&str]| find(tasks).is_some();
    Some(match program {
        "pytest" | "unittest" | "jest" | "vitest" | "mocha" | "ava" | "phpunit" | "pest"
        | "tox" | "rspec" | "ctest" | "bats" => (program, 0),
        "_mocha" => ("mocha", 0),
        "node" if has(&["--test"]) => ("node", 0),
        "go" | "swift" | "dotnet" => (program, find(&["test"]).filter(|&index| index <= 2)? + 1),
        "cargo" | "cross" => ("cargo", find(&["test", "nextest"]).filter(|&index| index <= 1)? + 1),
        "mvn" | "mvnw" if has(&["test", "verify", "package"]) => ("mvn", 0),
        "gradle" | "gradlew" if has(&["test", "check", "build", "allTests", "jvmTest"]) => {
            ("gradle", 0)
        }
        "make" | "just" if has(&["test", "tests"]) => ("make", 0),
        "npm" | "pnpm" | "yarn" | "bun" | "deno" | "composer" => {
            let is_test_script = |word: &&str| word.split([':', '-']).next() == Some("test");
            ("script", arguments.iter().position(is_test_script)? + 1)
        }
        _ => return None,
    })
}

/// Whether the operands name a few files, packages or tests, and no wider folder or pattern.
pub(crate) fn picks_tests_by_name(runner: &str, arguments: &[&str]) -> bool {
    let is_narrow = |word: &str| match runner {
        "go" => word.starts_with("./") && word != "./...",
        // These are dotted names, as in `tests.test_cart.CartTest`. A bare word may be a package.
        "unittest" if !word.ends_with(".py") => {
            !arguments.contains(&"discover")
                && (word.contains('.') && word != "." || word.starts_with("test_"))
        }
        "cargo" => word != "run" && word.chars().all(|c| c.is_alphanumeric() || "_:".contains(c)),
        _ => {
            !word.contains('*')
                && Language::of(word.split("::").next().unwrap_or(word))
                    .is_some_and(|language| language != Language::Shell)
        }
    };
    let mut has_narrow_operand = false;
    let mut expects_value = false;
    for &word in arguments {
        if !expects_value && !word.starts_with(['-', '$']) {
            if is_narrow(word) {
                has_narrow_operand = true;
            } else if word.contains(['/', '*']) {
                return false;
            }
        }
        expects_value =
            word.starts_with('-') && !word.contains('=') && !COMMON_FLAGS.contains(&word);
    }
    has_narrow_operand
}

/// Returns the arguments that are among the runner's options in [`RUNNERS`], each with its value.
pub(crate) fn filter_options(runner: &str, arguments: &[&str]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let Some((_, options)) = RUNNERS.iter().find(|(name, _)| *name == runner) else { return found };
    for (index, &word) in arguments.iter().enumerate() {
        let (option, value) = match (word.split_once('='), arguments.get(index + 1)) {
            (Some(option_and_value), _) => option_and_value,
            (None, Some(&next)) if !next.starts_with('-') && !FILTER_FLAGS.contains(&word) => {
                (word, next)
            }
            (None, _) => (word, ""),
        };
        let value = value.trim_matches(['"', '\'']);
        // Gradle's `-x` leaves out any task, and most tasks are not tests.
        let is_other_gradle_task = runner == "gradle"
            && option != "--tests"
            && !value.to_ascii_lowercase().contains("test")
            && value != "check";
        if options.contains(&option) && !is_other_gradle_task && value != "false" {
            found.insert(format!("{option} {value}").trim_end().to_owned());
        }
    }
    found
}
