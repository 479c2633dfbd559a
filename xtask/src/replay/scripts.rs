//! Finds the commands in a project's package scripts, Makefiles, workflows and shell scripts.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
struct Package {
    scripts: BTreeMap<String, String>,
}

/// A shell script is taken line by line, so its variables are unknown, as they would be to an agent.
pub(super) fn commands(path: &str, text: &str) -> Vec<String> {
    let name = path.rsplit('/').next().unwrap_or(path);
    // A backslash at the end of a line continues the command on the next one.
    let text = text.replace("\\\n", " ");
    let mut found: Vec<String> = match name {
        "package.json" | "composer.json" => match serde_json::from_str::<Package>(&text) {
            Ok(package) => package.scripts.into_values().collect(),
            // Many of these files have no scripts, and test fixtures are often invalid on purpose.
            Err(_) => Vec::new(),
        },
        "Makefile" => text
            .lines()
            .filter_map(|line| line.strip_prefix('\t'))
            .map(|line| line.trim_start_matches(['@', '-']).replace("$$", "$"))
            .collect(),
        _ if path.starts_with(".github/") && name.contains(".y") => workflow_commands(&text),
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

/// The values of a GitHub workflow's `run:` keys.
fn workflow_commands(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let mut commands = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(value) = line[indent(line)..].strip_prefix("run: ") else { continue };
        if value.starts_with(['|', '>']) {
            let block: Vec<_> = lines[index + 1..]
                .iter()
                .take_while(|next| next.is_empty() || indent(next) > indent(line))
                .map(|next| next.trim())
                .collect();
            commands.push(block.join("\n"));
        } else {
            let unquoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            commands.push(unquoted.unwrap_or(value).to_owned());
        }
    }
    commands
}
