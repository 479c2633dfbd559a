//! The commands in a project's package scripts, Makefiles, workflows and shell scripts.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
struct Package {
    scripts: BTreeMap<String, String>,
}

/// A shell script is taken line by line, so its variables are unknown, as they would be to an agent.
pub(super) fn commands(path: &str, text: &str) -> Vec<String> {
    let (name, text) = (path.rsplit('/').next().unwrap_or(path), text.replace("\\\n", " "));
    let mut found: Vec<String> = match name {
        "package.json" | "composer.json" => serde_json::from_str::<Package>(&text)
            .map(|package| package.scripts.into_values().collect())
            .unwrap_or_default(),
        "Makefile" => text
            .lines()
            .filter_map(|line| line.strip_prefix('\t'))
            .map(|line| line.trim_start_matches(['@', '-']).replace("$$", "$"))
            .collect(),
        _ if path.starts_with(".github/") && name.contains(".y") => steps(&text),
        _ if name.ends_with(".sh") => text
            .lines()
            .map(|line| line.trim().to_owned())
            .filter(|line| line.contains(' '))
            .collect(),
        _ => Vec::new(),
    };
    found.retain(|command| {
        !command.trim().is_empty() && !command.starts_with('#') && !command.contains('\0')
    });
    found
}

fn steps(text: &str) -> Vec<String> {
    let (lines, depth): (Vec<_>, _) = (text.lines().collect(), |line: &str| {
        line.len() - line.trim_start_matches([' ', '-']).len()
    });
    let step = |at: usize| {
        let value = lines[at].trim_start_matches([' ', '-']).strip_prefix("run: ")?;
        let block = lines[at + 1..]
            .iter()
            .take_while(|line| line.is_empty() || depth(line) > depth(lines[at]))
            .map(|line| line.trim());
        let quoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        Some(if value.starts_with(['|', '>']) {
            block.collect::<Vec<_>>().join("\n")
        } else {
            quoted.unwrap_or(value).to_owned()
        })
    };
    (0..lines.len()).filter_map(step).collect()
}
