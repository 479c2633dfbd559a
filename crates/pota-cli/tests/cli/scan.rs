//! No pass is given for files that the fingerprint did not see.

use std::fs::File;

use pota_testkit::Scratch;

use crate::{Project, project, with_goal};

const START: &str = "pota goal start --goal G A -- test -s cart.txt";

fn checked_by(script: &str) -> Scratch {
    let scratch = project();
    scratch.fix();
    scratch.script("../check", script);
    scratch.start(r#"[{"title":"A","checks":{"unit":["../check"]}}]"#);
    scratch
}

#[test]
fn work_that_was_stashed_during_a_check_earns_no_pass() {
    let scratch = checked_by("git stash -q && grep -q one src/cart.txt && git stash pop -q");
    scratch.run("pota goal verify").refused("src/cart.txt");
}

#[test]
fn a_check_that_writes_the_same_bytes_again_passes() {
    let scratch = checked_by("cp src/cart.txt ../copy && cat ../copy > src/cart.txt && git status");
    scratch.sh("pota goal verify");
}

#[test]
fn a_file_too_large_to_hash_is_named_with_the_way_out() {
    let scratch = with_goal(1);
    let file = File::create(scratch.root().join("disk.img")).unwrap();
    file.set_len(200_000_000_000).unwrap();
    let workspace = pota_core::Workspace::at(
        pota_core::Context {
            environment: scratch.variables().collect(),
            clock: std::time::SystemTime::now,
            has_terminal: false,
        },
        &scratch.root(),
    );
    let timeout = std::time::Duration::from_secs(10);
    let error = workspace.unwrap().with_scan_timeout(timeout).scan().unwrap_err();
    assert_eq!(*error.code(), pota_core::ErrorCode::ScanTimedOut);
    assert_eq!(error.to_string(), "disk.img (200000 MB) is too large to hash in time");
    assert!(error.hint().unwrap().to_string().contains(".gitignore"));
}

#[test]
fn a_goal_cannot_start_in_a_folder_whose_files_the_repository_ignores() {
    for (rules, files) in [("*\n", "cart.txt"), ("*\n!*/\n", "cart.txt"), ("app\n", "-c none")] {
        let scratch = project();
        scratch.write(".gitignore", rules);
        scratch.sh(&format!("mkdir app && cd app && touch {files}"));
        scratch.run(&format!("cd app && {START}")).refused("git init");
        scratch.sh(&format!("cd app && git init -q && {START}"));
    }
}

#[test]
fn a_goal_can_start_in_a_new_folder_and_in_an_ignored_one_with_tracked_files() {
    let scratch = project();
    scratch.write(".gitignore", "src\n");
    scratch.sh(&format!("mkdir new && cd new && {START} && pota goal cancel"));
    scratch.sh(&format!("cd src && {START}"));
}
