//! Removes what the caller's environment says about which tests to run.
//!
//! A check has to mean the same whoever runs it. Only the options that select or skip tests are
//! removed, because the others in the same variable can be needed for the tests to start.

use std::collections::BTreeMap;
use std::process::Command;

/// Each of these selects or skips tests whatever its value. The first makes `node --test` run no
/// file.
const SELECTORS: [&str; 4] =
    ["NODE_TEST_CONTEXT", "GTEST_FILTER", "TESTBRIDGE_TEST_ONLY", "TOX_SKIP_ENV"];

struct Options {
    variables: &'static [&'static str],
    /// These stand alone, or have their value after `=`.
    switches: &'static str,
    /// These take the next word if they have no `=`.
    with_value: &'static str,
    /// Whether a word that is no option names tests.
    takes_paths: bool,
}

const OPTIONS: [Options; 7] = [
    Options {
        variables: &["PYTEST_ADDOPTS"],
        switches: "--lf --last-failed --sw --stepwise --sw-skip --stepwise-skip --co --collect-only \
                   --collectonly --setup-only --setup-plan --fixtures --testmon --picked --noconftest",
        with_value: "-k -m -c --config-file --deselect --ignore --ignore-glob --splits --group",
        takes_paths: true,
    },
    Options {
        variables: &["GOFLAGS"],
        switches: "-run -skip -short -list -exec -n -c -count=0 -test.run -test.skip -test.short \
                   -test.list --run --skip --short --list",
        with_value: "",
        takes_paths: false,
    },
    Options {
        variables: &["NODE_OPTIONS"],
        switches: "--test-only",
        with_value: "--test-name-pattern --test-skip-pattern --test-shard --test-rerun-failures",
        takes_paths: false,
    },
    Options {
        variables: &["MAVEN_ARGS", "MAVEN_OPTS", "GRADLE_OPTS", "JAVA_TOOL_OPTIONS"],
        switches: "-DskipTests -DskipITs -Dtest -Dit.test -Dgroups -DexcludedGroups \
                   -Dmaven.test.skip -Dmaven.test.skip.exec -Dmaven.test.failure.ignore \
                   -Dsurefire.excludes -Dsurefire.includes -Dsurefire.excludesFile \
                   -Dsurefire.includesFile -fn --fail-never -N --non-recursive",
        with_value: "-pl --projects -rf --resume-from",
        takes_paths: false,
    },
    Options {
        variables: &["SPEC_OPTS"],
        switches: "--only-failures --next-failure -n --dry-run",
        with_value: "-e --example -E --example-matches -t --tag -P --pattern --exclude-pattern \
                     --default-path --failure-exit-code",
        takes_paths: true,
    },
    Options {
        variables: &["TESTOPTS"],
        switches: "",
        with_value: "-n --name -e --exclude",
        takes_paths: false,
    },
    Options {
        variables: &["MOCHA_OPTIONS"],
        switches: "--invert -i --dry-run --pass-on-failing-test-suite",
        with_value: "-g --grep -f --fgrep --ignore --exclude --spec",
        takes_paths: false,
    },
];

/// The settings of pytest that `-o` can use to hide tests.
const PYTEST_SETTINGS: [&str; 4] = ["testpaths=", "python_", "norecursedirs=", "addopts="];

/// Cleans the variables that `command` inherits, and returns the names of those that it changed.
/// The check's `own` variables are part of its definition, so they stay.
pub fn remove_narrowing(command: &mut Command, own: &BTreeMap<String, String>) -> Vec<String> {
    let mut changes = Vec::new();
    for (name, value) in command.get_envs() {
        let (Some(name), Some(value)) = (name.to_str(), value) else { continue };
        if own.contains_key(name) || value.is_empty() {
            continue;
        }
        if SELECTORS.contains(&name) {
            changes.push((name.to_owned(), String::new()));
        } else if let Some(options) = OPTIONS.iter().find(|own| own.variables.contains(&name))
            && let Some(rest) = options.remove_from(&value.to_string_lossy())
        {
            changes.push((name.to_owned(), rest));
        }
    }
    for (name, rest) in &changes {
        if rest.is_empty() {
            command.env_remove(name);
        } else {
            command.env(name, rest);
        }
    }
    changes.into_iter().map(|(name, _)| name).collect()
}

impl Options {
    /// What is left of `value`, if it has any of these options.
    fn remove_from(&self, value: &str) -> Option<String> {
        let words = words(value);
        let is_in = |list: &str, word: &str| list.split_whitespace().any(|own| own == word);
        let mut kept: Vec<&str> = Vec::new();
        let mut may_be_a_value = false;
        let mut index = 0;
        while let Some(&raw) = words.get(index) {
            let word = raw.trim_matches(['"', '\'']);
            let name = word.split('=').next().unwrap_or(word);
            let next = words.get(index + 1).map_or("", |next| next.trim_matches(['"', '\'']));
            let setting = match word {
                "-o" | "--override-ini" => Some(next),
                _ => word.strip_prefix("--override-ini=").or(word.strip_prefix("-o")),
            };
            let hides_tests = setting
                .is_some_and(|setting| PYTEST_SETTINGS.iter().any(|own| setting.starts_with(own)));
            // A short option can have its value attached, as in `-kslow`.
            let has_attached_value = self.takes_paths
                && word.get(..2).is_some_and(|short| is_in(self.with_value, short));
            let is_path = self.takes_paths
                && !word.starts_with('-')
                && (!may_be_a_value || word.contains(".py::") || word.ends_with(".py"));
            let is_switched_off = word.ends_with("=false");
            index += 1;
            may_be_a_value = false;
            if is_in(self.with_value, word) || hides_tests && setting == Some(next) {
                index += 1;
            } else if !(is_in(self.switches, word)
                || is_in(self.switches, name) && !is_switched_off
                || is_in(self.with_value, name)
                || has_attached_value
                || hides_tests
                || is_path)
            {
                kept.push(raw);
                may_be_a_value = word.starts_with('-') && name == word && !is_bare_flag(word);
            }
        }
        (kept.len() < words.len()).then(|| kept.join(" "))
    }
}

/// The flags that commonly come before a path, such as `-q` and `-xvs`.
fn is_bare_flag(word: &str) -> bool {
    word[1..].chars().all(|letter| "qvxsl".contains(letter))
}

/// Splits at the spaces outside quotes, and keeps the quotes, which each tool reads in its own way.
fn words(text: &str) -> Vec<&str> {
    let mut quote = None;
    let is_separator = |c: char| {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            _ => {}
        }
        quote.is_none() && c.is_whitespace()
    };
    text.split(is_separator).filter(|word| !word.is_empty()).collect()
}
