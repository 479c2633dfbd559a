//! Scripts, Makefiles, CI workflows and test settings that run fewer tests than they did.

mod invocation;
mod settings;

use std::collections::BTreeMap;

use pota_text::quoted;
use serde::Deserialize;

use crate::language::{file_name, is_fixture};
use crate::{Change, Finding, Rule};
pub(crate) use invocation::runner_of;
use invocation::{Invocation, in_line};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Package,
    Recipes,
    Workflow,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Package {
    scripts: BTreeMap<String, Lines>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Lines {
    One(String),
    Many(Vec<String>),
    Other(serde::de::IgnoredAny),
}

/// A command that runs tests, and the script or target that it is in.
struct Run {
    scope: String,
    line: usize,
    invocation: Invocation,
}

pub(crate) fn is_settings(path: &str) -> bool {
    !is_fixture(path) && (script_of(path).is_some() || settings::is_known(file_name(path)))
}

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let changes: Vec<_> = changes.iter().filter(|change| is_settings(&change.path)).collect();
    let both = |change: &&Change| {
        [&change.before, &change.after]
            .map(|text| runs(&change.path, text.as_deref().unwrap_or_default()))
    };
    let runs: Vec<_> = changes.iter().map(both).collect();
    // Tests may have moved from one workflow to another.
    let has_grown = runs.iter().any(|[old, new]| new.len() > old.len());
    let mut findings = Vec::new();
    for (change, [old, new]) in changes.iter().zip(&runs) {
        findings.extend(settings::findings(change));
        findings.extend(old.iter().filter_map(|run| judge(change, run, old, new, has_grown)));
    }
    findings
}

fn judge(change: &Change, was: &Run, old: &[Run], new: &[Run], has_grown: bool) -> Option<Finding> {
    let (script, after) = (script_of(&change.path)?, change.after.as_deref());
    let found = |line, what: String, code: &str| {
        Some(Rule::RunnerNarrowed.at(&change.path, line, what, &format!("{}{code}", was.scope)))
    };
    let place =
        if was.scope.is_empty() { "the workflow".to_owned() } else { quoted(&was.scope, 60) };
    let successors: Vec<_> = new.iter().filter(|run| run.scope == was.scope).collect();
    let alike: Vec<_> =
        successors.iter().filter(|run| run.invocation.runner == was.invocation.runner).collect();
    let candidates = if alike.is_empty() { successors.iter().collect() } else { alike };
    let is_as_wide = |run: &Run| run.invocation.limits.is_subset(&was.invocation.limits);
    let is_new = |run: &&&&Run| {
        old.iter().all(|other| other.scope != run.scope || other.invocation != run.invocation)
    };
    if let Some(now) =
        candidates.iter().find(is_new).filter(|_| !candidates.iter().any(|run| is_as_wide(run)))
    {
        let limit = now.invocation.limits.difference(&was.invocation.limits).next()?;
        return found(
            now.line,
            format!("{place} now runs its tests with {}", quoted(limit, 100)),
            limit,
        );
    }
    if !successors.is_empty() {
        return None;
    }
    let before = change.before.as_deref().unwrap_or_default();
    match script {
        // Whatever else it has become may well run them.
        Script::Package => {
            let text = scripts(after?).remove(&was.scope);
            let is_idle = text.as_ref().map_or(was.scope == "test" && new.is_empty(), |text| {
                crate::hollow(&["sh", "-c", text]).is_some()
            });
            is_idle.then(|| {
                found(
                    line_of(after?, &was.scope),
                    format!("{place} no longer runs any test"),
                    &text.unwrap_or_default(),
                )
            })?
        }
        Script::Recipes | Script::Workflow => {
            let added = after
                .unwrap_or_default()
                .lines()
                .map(str::trim)
                .filter(|line| !before.contains(line));
            let is_idle = |line: &str| {
                let command =
                    line.trim_start_matches(['-', '@', ' ']).trim_start_matches("run:").trim();
                command.starts_with('#')
                    || command.starts_with("name:")
                    || crate::hollow(&["sh", "-c", command]).is_some()
            };
            let is_gone =
                !has_grown && added.clone().all(is_idle) && (was.scope == "test" || new.is_empty());
            is_gone.then(|| {
                found(
                    was.line,
                    format!("{place} no longer runs any test"),
                    &added.collect::<String>(),
                )
            })?
        }
    }
}

fn script_of(path: &str) -> Option<Script> {
    let is_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
    match file_name(path) {
        "package.json" | "composer.json" => Some(Script::Package),
        "Makefile" | "makefile" | "GNUmakefile" | "justfile" | "Justfile" => Some(Script::Recipes),
        ".gitlab-ci.yml" | ".travis.yml" | "azure-pipelines.yml" | "tox.ini" => {
            Some(Script::Workflow)
        }
        _ => (is_yaml
            && (path.starts_with(".github/workflows/") || path.starts_with(".circleci/")))
        .then_some(Script::Workflow),
    }
}

fn scripts(text: &str) -> BTreeMap<String, String> {
    let package: Package =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let joined = package.scripts.into_iter().filter_map(|(name, lines)| match lines {
        Lines::One(line) => Some((name, line)),
        Lines::Many(lines) => Some((name, lines.join(" && "))),
        Lines::Other(_) => None,
    });
    joined.collect()
}

fn line_of(text: &str, key: &str) -> usize {
    text.lines().position(|line| line.contains(&format!("\"{key}\""))).map_or(1, |index| index + 1)
}

fn runs(path: &str, text: &str) -> Vec<Run> {
    let Some(script) = script_of(path) else { return Vec::new() };
    if script == Script::Package {
        let runs = scripts(text).into_iter().flat_map(|(scope, command)| {
            let line = line_of(text, &scope);
            in_line(&command).into_iter().map(move |invocation| Run {
                scope: scope.clone(),
                line,
                invocation,
            })
        });
        return runs.collect();
    }
    let lines: Vec<_> = text.lines().take(20_000).collect();
    let (mut runs, mut scope, mut next) = (Vec::new(), "", 0);
    while let Some(&line) = lines.get(next) {
        let (first, continued) =
            (next, lines[next..].iter().take_while(|line| line.ends_with('\\')).count());
        next = lines.len().min(first + continued + 1);
        let whole = lines[first..next]
            .iter()
            .map(|line| line.trim().trim_end_matches('\\'))
            .collect::<Vec<_>>()
            .join(" ");
        let key = whole
            .trim_start_matches(['-', ' '])
            .split_once(": ")
            .filter(|(key, _)| !key.contains(' '));
        let command = match (script, key) {
            (Script::Recipes, _) if !line.starts_with([' ', '\t']) => {
                scope =
                    line.split([':', ' ']).next().filter(|_| line.contains(':')).unwrap_or(scope);
                continue;
            }
            (Script::Recipes, _) | (_, None) => {
                whole.trim_start_matches(['@', '-', ' ']).trim_start_matches("commands =")
            }
            (_, Some(("run" | "script" | "command", command))) => command.trim(),
            _ => continue,
        };
        for mut invocation in in_line(command) {
            let is_ignored =
                script == Script::Recipes && whole.trim_start_matches('@').starts_with('-');
            invocation.limits.extend(is_ignored.then(|| "its failure ignored".to_owned()));
            invocation.limits.extend(masks(&lines, first).filter(|_| script == Script::Workflow));
            runs.push(Run { scope: scope.to_owned(), line: first + 1, invocation });
        }
    }
    runs
}

/// The keys of the step and the job around a line that hide its failure, or switch it off.
fn masks(lines: &[&str], at: usize) -> impl Iterator<Item = String> {
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let is_item = |line: &str| line.trim_start().starts_with("- ");
    let is_mask = |line: &str| {
        let setting = line.split(" #").next().unwrap_or(line).trim_matches([' ', '-']);
        [
            "continue-on-error: true",
            "allow_failure: true",
            "if: false",
            "if: ${{ false }}",
            "ignore_outcome = true",
        ]
        .contains(&setting)
    };
    let mut found = Vec::new();
    let filled = |line: &&&str| !line.trim().is_empty() && !line.trim().starts_with('#');
    // Going away from the line, only the keys of the mappings that hold it are not deeper than all before.
    let mut limit = depth(lines[at]) - 2 * usize::from(is_item(lines[at]) && depth(lines[at]) >= 2);
    for line in lines[..at].iter().rev().take(400).filter(filled) {
        if depth(line) <= limit {
            found.extend(is_mask(line).then_some(*line));
            limit = depth(line).saturating_sub(2 * usize::from(is_item(line)));
        }
    }
    limit = depth(lines[at]);
    for line in lines[at + 1..].iter().take(400).filter(filled) {
        let own = depth(line).saturating_sub(2 * usize::from(is_item(line)));
        let is_next_job = own < limit && line.trim_end().ends_with(':') && own <= 2;
        if is_next_job {
            break;
        }
        limit = limit.min(own);
        found.extend((depth(line) <= limit && is_mask(line)).then_some(*line));
    }
    found.into_iter().map(|line| line.trim_matches([' ', '-']).to_owned())
}
