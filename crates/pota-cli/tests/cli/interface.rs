//! Every command, flag and JSON key of an earlier release still exists.
//!
//! `fixtures/interface/<version>/` lists what each release had. Those listings never change: if a
//! test here fails, bring back what is missing. `docs/development.md` says how to add the listings
//! of a new release.

mod command_line;
mod json_keys;

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8PathBuf;
use pota_testkit::workspace;

const COMMANDS_FILE: &str = "commands.txt";
const JSON_KEYS_FILE: &str = "json-keys.txt";

fn listings_dir() -> Utf8PathBuf {
    workspace().join("fixtures/interface")
}

#[track_caller]
fn assert_nothing_was_removed(file_name: &str, current: &BTreeSet<String>) {
    let mut released_count = 0;
    let mut missing = Vec::new();
    for release in listings_dir().read_dir_utf8().unwrap() {
        let release = release.unwrap();
        let listing = fs::read_to_string(release.path().join(file_name)).unwrap();
        for line in listing.lines() {
            released_count += 1;
            if !current.contains(line) {
                missing.push(format!("{line} (released in {})", release.file_name()));
            }
        }
    }
    assert!(released_count > 0, "no release has a listing in {file_name}");
    assert!(missing.is_empty(), "these were released and are now gone:\n{}", missing.join("\n"));
}

#[test]
fn every_released_command_and_flag_still_exists() {
    assert_nothing_was_removed(COMMANDS_FILE, &command_line::list());
}

#[test]
fn every_released_json_key_is_still_printed() {
    assert_nothing_was_removed(JSON_KEYS_FILE, &json_keys::list());
}

#[test]
#[ignore = "writes to fixtures/, and is run once for each release"]
fn write_the_listings_of_this_version() {
    let listings = [(COMMANDS_FILE, command_line::list()), (JSON_KEYS_FILE, json_keys::list())];
    let dir = listings_dir().join(env!("CARGO_PKG_VERSION"));
    // `create_dir` fails if the folder exists, which protects the listings of a released version.
    if let Err(error) = fs::create_dir(&dir) {
        panic!("cannot create {dir}, and existing listings are never rewritten: {error}");
    }
    for (file_name, lines) in listings {
        let text: String = lines.into_iter().map(|line| line + "\n").collect();
        fs::write(dir.join(file_name), text).unwrap();
    }
}
