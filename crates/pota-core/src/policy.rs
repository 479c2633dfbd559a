//! `pota.toml`: what a repository asks of every goal.

use std::io::Read;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

pub const POLICY_FILE: &str = "pota.toml";
const LIMIT: usize = 256 << 10;

#[derive(Debug, thiserror::Error)]
#[error("{POLICY_FILE}, line {line}: {problem}")]
pub struct PolicyError {
    line: usize,
    problem: String,
}

/// A key that is misspelt would switch a rule off unseen, so none is passed over.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Each has to pass before any goal finishes.
    #[cfg_attr(feature = "schema", schemars(with = "IndexMap<String, Vec<String>>"))]
    checks: IndexMap<String, Spanned<Argv>>,
    audit: Audit,
    pub guard: Guard,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = r#"a check is an array of words, like ["npm", "test"]"#)]
enum Argv {
    Words(Vec<String>),
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct Audit {
    /// As in `.gitignore`.
    ignore: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Guard {
    /// Commands to ask about, each by the words that it starts with.
    pub ask: Vec<String>,
}

impl Policy {
    /// It may be a link to a file that a monorepo's parts share.
    pub fn text_at(root: &camino::Utf8Path) -> Result<Option<String>, pota_fs::Error> {
        let path = root.join(POLICY_FILE);
        let read = || {
            let mut bytes = Vec::new();
            std::fs::File::open(&path)?.take(4 * LIMIT as u64).read_to_end(&mut bytes)?;
            Ok(crate::review::text(&bytes))
        };
        path.is_file()
            .then(read)
            .transpose()
            .map_err(|error| pota_fs::Error::io("read", &path, error))
    }

    /// For those who go on without the file's rules, and have to say so.
    pub fn mistake_at(root: &camino::Utf8Path) -> Option<PolicyError> {
        Self::parse(&Self::text_at(root).ok()??).err()
    }

    pub fn parse(text: &str) -> Result<Self, PolicyError> {
        let at = |offset: usize, problem: &str| PolicyError {
            line: text.get(..offset).unwrap_or_default().matches('\n').count() + 1,
            problem: pota_text::clip(problem, 300),
        };
        if text.len() > LIMIT {
            return Err(at(0, "the file is larger than the limit of 256 KiB"));
        }
        let policy: Self = toml::from_str(text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let odd = text[start.min(text.len())..]
                .chars()
                .take(2)
                .find(|c| matches!(c, '\u{a0}' | '“' | '”' | '\r'));
            let aside = odd
                .map(|c| format!(" (there is a U+{:04X} here)", u32::from(c)))
                .unwrap_or_default();
            at(start, &format!("{}{aside}", error.message()))
        })?;
        for (name, argv) in &policy.checks {
            let Argv::Words(words) = argv.get_ref();
            let problem = match words.as_slice() {
                _ if name.trim().is_empty()
                    || name.contains(|c: char| c == '|' || c.is_control()) =>
                {
                    "a check's name cannot be empty, or hold `|`"
                }
                [only] if only.contains(' ') && !only.contains('/') => {
                    "a check runs with no shell, so give each word a string of its own"
                }
                [program, ..] if !program.trim().is_empty() => continue,
                _ => "a check needs a program to run",
            };
            return Err(at(argv.span().start, problem));
        }
        Ok(policy)
    }

    pub fn checks(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.checks.iter().map(|(name, argv)| {
            let Argv::Words(words) = argv.get_ref();
            (name.trim(), words.as_slice())
        })
    }

    /// Tells the paths that the audit is to pass over. The policy itself is never one.
    pub(crate) fn ignorer(&self) -> impl Fn(&str) -> bool {
        let mut rules = Search::default();
        let _ = rules.add_patterns_buffer(
            self.audit.ignore.join("\n").as_bytes(),
            POLICY_FILE,
            None,
            Default::default(),
        );
        move |path| {
            let folders = path.match_indices('/').map(|(end, _)| (&path[..end], true));
            let matched = |(path, is_folder): (&str, bool)| {
                rules.pattern_matching_relative_path(path.into(), Some(is_folder), Case::Sensitive)
            };
            path != POLICY_FILE
                && folders
                    .chain([(path, false)])
                    .filter_map(matched)
                    .any(|rule| !rule.pattern.is_negative())
        }
    }
}
