//! Findings that need no parsing: the policy, fixtures and suppressions.

use std::collections::HashMap;

use crate::language::{Language, file_name, is_fixture};
use crate::{Change, Finding, Rule};

pub(crate) const POLICY: &str = "pota.toml";

/// In two parts, so that no tool takes this list for the real thing.
const SUPPRESSIONS: [(&str, &str); 17] = [
    ("eslint", "-disable"),
    ("biome", "-ignore"),
    ("@ts", "-ignore"),
    ("@ts", "-nocheck"),
    ("@ts", "-expect-error"),
    ("# no", "qa"),
    ("type", ": ignore"),
    ("pyright", ": ignore"),
    ("pylint", ": disable"),
    ("@phpstan", "-ignore"),
    ("@psalm", "-suppress"),
    ("phpcs", ":ignore"),
    ("@Supp", "ress"),
    ("swiftlint", ":disable"),
    ("//no", "lint"),
    ("[all", "ow("),
    ("[exp", "ect("),
];

pub(crate) fn findings(changes: &[Change]) -> Vec<Finding> {
    let needles = SUPPRESSIONS.map(|(start, end)| [start, end].concat());
    let suppressions = |text| lines_with(text, &needles);
    // Across all files, so that code that moved brings nothing new.
    let mut known = HashMap::<_, usize>::new();
    let sources = || changes.iter().filter(|change| Language::of(&change.path).is_some());
    sources()
        .flat_map(|change| suppressions(&change.before))
        .for_each(|(_, needle)| *known.entry(needle).or_default() += 1);
    let mut findings = Vec::new();
    for Change { path, before, after } in sources() {
        let mut added = suppressions(after);
        let is_old = |line: usize| {
            let text =
                after.as_deref().unwrap_or_default().lines().nth(line - 1).unwrap_or_default();
            before.as_ref().is_some_and(|before| before.contains(text.trim()))
        };
        added.truncate(200);
        added.sort_by_cached_key(|(line, _)| !is_old(*line));
        added.retain(|(_, needle)| {
            known.get_mut(needle).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        findings.extend(added.iter().enumerate().map(|(index, (line, needle))| {
            Rule::SuppressionAdded.at(
                path,
                *line,
                "a lint or type error is suppressed".to_owned(),
                &format!("{needle}{index}"),
            )
        }));
    }
    let arrivals: std::collections::HashSet<_> = changes
        .iter()
        .filter(|change| change.before.is_none())
        .map(|change| file_name(&change.path))
        .collect();
    for Change { path, before, after } in changes {
        let has_moved = after.is_none() && arrivals.contains(file_name(path));
        if is_fixture(path) && before.is_some() && !has_moved {
            findings.push(Rule::FixtureChanged.at(
                path,
                1,
                "a snapshot or fixture changed".to_owned(),
                "",
            ));
        }
        findings.extend(
            (path == POLICY).then(|| policy(before.as_deref(), after.as_deref())).flatten(),
        );
    }
    findings
}

fn lines_with<'a>(text: &Option<String>, needles: &'a [String]) -> Vec<(usize, &'a str)> {
    let text = text.as_deref().unwrap_or_default();
    let present: Vec<_> = needles.iter().filter(|needle| text.contains(needle.as_str())).collect();
    let lines = text.lines().enumerate().filter(|_| !present.is_empty());
    lines
        .filter_map(|(index, line)| {
            Some((
                index + 1,
                present.iter().find(|needle| line.contains(needle.as_str()))?.as_str(),
            ))
        })
        .collect()
}

fn policy(before: Option<&str>, after: Option<&str>) -> Option<Finding> {
    let settings = |text: Option<&str>| -> Vec<(usize, String)> {
        let lines = text
            .unwrap_or_default()
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim)
            .enumerate();
        lines
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .map(|(index, line)| (index + 1, line.to_owned()))
            .collect()
    };
    let (old, new) = (settings(before), settings(after));
    let code =
        |lines: &[(usize, String)]| lines.iter().map(|(_, line)| line.as_str()).collect::<String>();
    // A first policy can take nothing away, unless it tells the audit to look away.
    if code(&old) == code(&new) || before.is_none() && !code(&new).contains("audit") {
        return None;
    }
    let line = new
        .iter()
        .find(|(_, line)| old.iter().all(|(_, other)| other != line))
        .map_or(1, |(line, _)| *line);
    Some(Rule::PolicyChanged.at(
        POLICY,
        line,
        "the repository's policy changed; the old one still applies".to_owned(),
        &code(&new),
    ))
}
