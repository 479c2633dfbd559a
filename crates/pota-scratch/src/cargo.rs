//! Gives cargo a target folder of the scratch tree's own.
//!
//! Cargo knows a workspace's crates by relative paths and judges them by file times. In a shared
//! folder it would take the checkout's build for the scratch tree's, and the other way round.

use std::io::Write;
use std::path::PathBuf;

use camino::Utf8PathBuf;
use pota_fs::{FileKind, ScratchFolder};

use crate::file_writer::never_read;
use crate::layout::{CACHE, Layout};
use crate::paths::{as_bytes, entries, extension, split};

const FOLDER: &str = "cargo";
/// Each of these outranks every `config.toml`.
pub(crate) const VARIABLES: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];
const OPTION: &str = "--target-dir";
const PROFILES: [&str; 2] = ["debug", "release"];
const STAND_IN: &str = "#!/bin/sh\necho \"$0 was not built in the scratch tree\" >&2\nexit 127\n";

pub(crate) fn target(layout: &Layout) -> Utf8PathBuf {
    layout.cache(FOLDER)
}

/// Prepares the target folder for a run, and returns the paths of its stand-ins below the slot.
///
/// A check may run `target/debug/app` without building it. The last use's program is of other code,
/// so it goes; cargo puts it back from `deps` at no cost. Each program of the checkout's `targets`
/// gets a stand-in, which shows whether a run has relied on it.
pub(crate) fn prepare_target(
    slot: &ScratchFolder,
    targets: &[PathBuf],
) -> Result<Vec<Vec<u8>>, pota_fs::Error> {
    let target = slot.create_child(CACHE.as_bytes())?.create_child(FOLDER.as_bytes())?;
    let mut stand_ins = Vec::new();
    for profile in PROFILES {
        let mut programs: Vec<_> =
            targets.iter().flat_map(|folder| entries(&folder.join(profile))).collect();
        programs.retain(|path| path.is_file() && is_product(as_bytes(path)));
        if programs.is_empty() && target.stat(profile.as_bytes())?.is_none() {
            continue;
        }
        let folder = target.create_child(profile.as_bytes())?;
        for name in folder.names()?.iter().filter(|name| is_product(name)) {
            if folder.stat(name)?.is_some_and(|stat| stat.kind != FileKind::Directory) {
                folder.remove_all(name)?;
            }
        }
        for name in programs.iter().map(|path| split(as_bytes(path)).1) {
            if folder.stat(name)?.is_none() {
                let mut file = folder.create_file(name, 0o755)?;
                let written = file.write_all(STAND_IN.as_bytes());
                let written = written.and_then(|()| file.set_times(never_read()));
                written.map_err(|error| folder.error("write", name, error))?;
                stand_ins.push([format!("{CACHE}/{FOLDER}/{profile}/").as_bytes(), name].concat());
            }
        }
    }
    Ok(stand_ins)
}

/// Whether a file in a profile's folder is a program or a library.
fn is_product(path: &[u8]) -> bool {
    matches!(extension(path), "" | "a" | "dylib" | "so")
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
