//! Gives cargo a target folder of the scratch tree's own.
//!
//! Cargo knows a workspace's crates by relative paths and judges them by file times. In a shared
//! folder it would take the checkout's build for the scratch tree's, and the other way round.

use camino::Utf8PathBuf;

use crate::layout::Layout;

pub(crate) const FOLDER: &str = "cargo";
/// Each of these outranks every `config.toml`.
pub(crate) const VARIABLES: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];
const OPTION: &str = "--target-dir";

pub(crate) fn target(layout: &Layout) -> Utf8PathBuf {
    layout.cache(FOLDER)
}

/// Makes a command, or the script in it, name `target` wherever it names a target folder that lies
/// outside the tree.
pub(crate) fn redirect_words(words: &mut [String], target: &str) {
    let mut follows_option = false;
    let mut is_script = false;
    for word in words {
        let is_option = word == OPTION;
        if follows_option && is_outside(word) {
            *word = target.to_owned();
        } else if let Some((name, value)) = word.split_once('=')
            && (name == OPTION || VARIABLES.contains(&name))
            && !is_script
            && is_outside(value)
        {
            *word = format!("{name}={target}");
        } else {
            for range in outside_targets(word).into_iter().rev() {
                word.replace_range(range, &pota_text::shell_quote(target));
            }
        }
        follows_option = is_option;
        is_script = word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
    }
}

/// The places at which a script names a target folder outside the tree.
pub(crate) fn outside_targets(script: &str) -> Vec<std::ops::Range<usize>> {
    let mut ranges = Vec::new();
    for name in VARIABLES.into_iter().chain([OPTION]) {
        for (start, _) in script.match_indices(name) {
            let after = &script[start + name.len()..];
            let value = after.trim_start_matches([' ', ':', '=']);
            let separator = &after[..after.len() - value.len()];
            let length = match value.chars().next() {
                Some(quote @ ('"' | '\'')) => value[1..].find(quote).map(|end| end + 2),
                _ => value.find(|c: char| c.is_whitespace() || ";&|".contains(c)),
            };
            let word = &value[..length.unwrap_or(value.len())];
            let is_set = separator.contains('=') || (name == OPTION && !separator.is_empty());
            if is_set && is_outside(word.trim_start_matches(['"', '\''])) {
                let start = script.len() - value.len();
                ranges.push(start..start + word.len());
            }
        }
    }
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| later.start < earlier.end);
    ranges
}

fn is_outside(folder: &str) -> bool {
    ["/", "~", "../", "$HOME", "${HOME", "$(HOME", "$TMPDIR", "${TMPDIR", "$XDG", "${XDG"]
        .iter()
        .any(|start| folder.starts_with(start))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_shared_target_folder_is_replaced_in_every_spelling() {
        for (given, expected) in [
            ("cargo|test|--target-dir|/shared", "cargo|test|--target-dir|/own"),
            ("cargo|test|--target-dir=/a b", "cargo|test|--target-dir=/own"),
            ("env|CARGO_TARGET_DIR=/shared|cargo", "env|CARGO_TARGET_DIR=/own|cargo"),
            ("sh|-c|CARGO_TARGET_DIR=~/t cargo test", "sh|-c|CARGO_TARGET_DIR=/own cargo test"),
            ("sh|-c|CARGO_TARGET_DIR=~/t make test", "sh|-c|CARGO_TARGET_DIR=/own make test"),
            ("sh|-c|cargo t --target-dir \"$HOME/a b\"; ls", "sh|-c|cargo t --target-dir /own; ls"),
            ("cargo|--target-dir|target/lint", "cargo|--target-dir|target/lint"),
        ] {
            let mut words: Vec<_> = given.split('|').map(String::from).collect();
            super::redirect_words(&mut words, "/own");
            assert_eq!(words.join("|"), expected);
        }
    }
}
