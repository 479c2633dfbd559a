//! `pota.toml`: what a repository asks of every piece of work.

use std::io::Read;

use camino::Utf8Path;
use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use crate::check_spec::CheckSpec;
use crate::patterns::Patterns;

pub const POLICY_FILE: &str = "pota.toml";
const SIZE_LIMIT: usize = 256 << 10;

#[derive(Debug, thiserror::Error)]
#[error("{POLICY_FILE}, line {line}: {problem}")]
pub struct PolicyError {
    line: usize,
    problem: String,
}

/// A `pota.toml` that has been validated.
#[derive(Debug, Default)]
pub struct Policy {
    /// The checks, in the order of the file.
    pub checks: Vec<CheckSpec>,
    /// The guard asks about commands that start with these words.
    pub guarded_commands: Vec<String>,
    audit_ignore: Patterns,
}

/// A repository's `pota.toml`. A misspelt key would switch a rule off unseen, so it is an error.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Policy"))]
#[serde(default, deny_unknown_fields)]
struct PolicyFile {
    /// Each check has to pass before any goal finishes.
    #[cfg_attr(feature = "schema", schemars(with = "IndexMap<String, Vec<String>>"))]
    checks: IndexMap<String, Spanned<Argv>>,
    audit: AuditTable,
    guard: GuardTable,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = r#"a check is an array of words, like ["npm", "test"]"#)]
enum Argv {
    Words(Vec<String>),
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct AuditTable {
    /// The audit does not read these paths. The patterns are those of `.gitignore`.
    ignore: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct GuardTable {
    /// The guard asks about commands that start with these words.
    ask: Vec<String>,
}

impl Policy {
    /// The text of the `pota.toml` in `root`. It may be a link to a file that a monorepo shares.
    pub fn read_text(root: &Utf8Path) -> Result<Option<String>, pota_fs::Error> {
        let path = root.join(POLICY_FILE);
        if !path.is_file() {
            log::debug!("there is no {path}");
            return Ok(None);
        }
        let mut bytes = Vec::new();
        // UTF-16 takes up to four bytes for a character that counts as one against the limit.
        std::fs::File::open(&path)
            .and_then(|file| file.take(4 * SIZE_LIMIT as u64).read_to_end(&mut bytes))
            .map_err(|error| pota_fs::Error::io("read", &path, error))?;
        log::debug!("read {path}");
        Ok(Some(pota_text::decode(&bytes).into_owned()))
    }

    /// What is wrong with the `pota.toml` in `root`, for callers that go on without its rules.
    pub fn problem_at(root: &Utf8Path) -> Option<String> {
        match Self::read_text(root) {
            Ok(text) => Self::parse(&text?).err().map(|error| error.to_string()),
            Err(error) => Some(error.to_string()),
        }
    }

    pub fn parse(text: &str) -> Result<Self, PolicyError> {
        if text.len() > SIZE_LIMIT {
            return Err(error_at(text, 0, "the file is larger than the limit of 256 KiB"));
        }
        let file: PolicyFile = toml::from_str(text).map_err(|error| syntax_error(text, &error))?;
        let mut checks = Vec::new();
        for (name, argv) in file.checks {
            let offset = argv.span().start;
            let Argv::Words(argv) = argv.into_inner();
            if let Some(problem) = check_problem(&name, &argv) {
                return Err(error_at(text, offset, problem));
            }
            checks.push(CheckSpec::new(name.trim(), argv));
        }
        Ok(Self {
            checks,
            guarded_commands: file.guard.ask,
            audit_ignore: Patterns::new(&file.audit.ignore),
        })
    }

    /// Whether the audit skips this path. It never skips the policy itself.
    pub fn audit_ignores(&self, path: &str) -> bool {
        path != POLICY_FILE && self.audit_ignore.matches(path)
    }
}

fn check_problem(name: &str, argv: &[String]) -> Option<&'static str> {
    if name.trim().is_empty() || name.contains(|c: char| c == '|' || c.is_control()) {
        return Some("a check's name cannot be empty, or hold `|`");
    }
    match argv {
        [only] if only.contains(' ') && !only.contains('/') => {
            Some("a check runs with no shell, so give each word a string of its own")
        }
        [program, ..] if !program.trim().is_empty() => None,
        _ => Some("a check needs a program to run"),
    }
}

/// Names a character that looks harmless in an editor, if that is what the parser stopped at.
fn syntax_error(text: &str, error: &toml::de::Error) -> PolicyError {
    let offset = error.span().map_or(0, |span| span.start);
    let mut next_characters = text[offset.min(text.len())..].chars().take(2);
    let problem = match next_characters.find(|c| matches!(c, '\u{a0}' | '“' | '”' | '\r')) {
        Some(c) => format!("{} (there is a U+{:04X} here)", error.message(), u32::from(c)),
        None => error.message().to_owned(),
    };
    error_at(text, offset, &problem)
}

fn error_at(text: &str, offset: usize, problem: &str) -> PolicyError {
    let before = &text[..text.floor_char_boundary(offset)];
    PolicyError { line: before.matches('\n').count() + 1, problem: pota_text::clip(problem, 300) }
}

#[cfg(all(test, feature = "schema"))]
mod tests {
    #[test]
    fn the_schemas_are_current() {
        pota_testkit::assert_schema::<super::PolicyFile>("policy", pota_testkit::Form::Read);
        pota_testkit::assert_schema::<crate::Settings>("config", pota_testkit::Form::Read);
    }
}
