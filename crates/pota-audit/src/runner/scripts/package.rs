//! The test commands in the scripts of `package.json` and `composer.json`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::test_run::TestRun;
use crate::runner::syntax::SyntaxError;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Package {
    scripts: BTreeMap<String, Script>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Script {
    Command(String),
    Commands(Vec<String>),
    Other(serde::de::IgnoredAny),
}

pub(super) fn test_runs(text: &str) -> Result<Vec<TestRun>, SyntaxError> {
    let mut runs = Vec::new();
    for (name, command) in scripts(text)? {
        runs.extend(TestRun::find_all(&name, line_of(text, &name), &command));
    }
    Ok(runs)
}

/// Returns the command of each script, by the script's name.
pub(super) fn scripts(text: &str) -> Result<BTreeMap<String, String>, SyntaxError> {
    let package: Package =
        serde_json::from_str(text).map_err(|error| SyntaxError::new(error.line().max(1), error))?;
    let commands = package.scripts.into_iter().filter_map(|(name, script)| match script {
        Script::Command(command) => Some((name, command)),
        Script::Commands(commands) => Some((name, commands.join(" && "))),
        Script::Other(_) => None,
    });
    Ok(commands.collect())
}

/// Returns the first line that has the script's name in quotes, or 1 if there is none.
pub(super) fn line_of(text: &str, name: &str) -> usize {
    let key = format!("\"{name}\"");
    text.lines().position(|line| line.contains(&key)).map_or(1, |index| index + 1)
}
