//! A worktree's state stays with its folder.
#![allow(clippy::unwrap_used)]

mod common;

use common::{now, spec, task};
use pota_goal::{State, Store};
use pota_testkit::Scratch;

/// `path` is relative to the folder that holds the scratch project.
fn store(scratch: &Scratch, path: &str) -> Store {
    Store::find(&scratch.pota_home(), &scratch.base().join(path)).unwrap()
}

fn sh(scratch: &Scratch, script: &str) {
    scratch.sh(&format!("cd '{}' && {script}", scratch.base()));
}

fn start(scratch: &Scratch, path: &str, id: &str) {
    sh(scratch, &format!("mkdir -p {path}"));
    let mut spec = spec(vec![task("a")]);
    spec.id = id.parse().unwrap();
    let store = Store::at(&scratch.pota_home(), &scratch.base().join(path)).unwrap();
    store.start(State::start(spec, now()).unwrap()).unwrap();
    scratch.write(store.path().join("snapshots/one"), id);
}

/// The id of the goal that applies at `path`. Its other files have to be there too.
#[track_caller]
fn goal_at(scratch: &Scratch, path: &str) -> Option<String> {
    let store = store(scratch, path);
    let id = store.load().unwrap()?.goal().id.to_string();
    assert_eq!(scratch.read(store.path().join("snapshots/one")), id);
    Some(id)
}

#[test]
fn state_survives_git_init_renames_moves_and_the_removal_of_git() {
    let scratch = Scratch::folder();
    start(&scratch, "a", "g");
    for (change, path) in [
        ("mkdir a/src && mv a b", "b/src"),
        ("git init -q b", "b"),
        ("mkdir deep && mv b deep/c", "deep/c/src"),
        ("mv deep far && ln -s far deep", "far/c"),
        ("rm -rf far/c/.git", "far/c"),
        ("git init -q far", "far/c/src"),
    ] {
        sh(&scratch, change);
        assert_eq!(goal_at(&scratch, path).as_deref(), Some("g"), "{change}");
    }
    assert_eq!(Store::all_open(&scratch.pota_home()).unwrap().len(), 1);
}

#[test]
fn a_copy_takes_nothing_even_if_the_original_is_gone() {
    let scratch = Scratch::folder();
    start(&scratch, "a", "g");
    sh(&scratch, "cp -a a b");
    assert_eq!(goal_at(&scratch, "b"), None);
    sh(&scratch, "rm -r a");
    assert_eq!(goal_at(&scratch, "b"), None);
}

#[test]
fn new_folders_take_nothing_from_a_deleted_one_whose_inode_they_may_reuse() {
    let scratch = Scratch::folder();
    start(&scratch, "a", "g");
    sh(&scratch, "sleep 0.05 && rmdir a && mkdir b c d");
    for path in ["b", "c", "d"] {
        assert_eq!(goal_at(&scratch, path), None);
    }
}

#[test]
fn a_project_that_is_made_again_at_its_path_keeps_its_state() {
    let scratch = Scratch::folder();
    start(&scratch, "a", "g");
    sh(&scratch, "rmdir a && mkdir a");
    assert_eq!(goal_at(&scratch, "a").as_deref(), Some("g"));
    sh(&scratch, "mv a b");
    assert_eq!(goal_at(&scratch, "b").as_deref(), Some("g"));
}

#[test]
fn a_renamed_folder_keeps_its_state_when_another_takes_its_path() {
    let scratch = Scratch::folder();
    start(&scratch, "a", "g");
    sh(&scratch, "mv a old && cp -a old a");
    assert_eq!(goal_at(&scratch, "a"), None);
    assert_eq!(goal_at(&scratch, "old").as_deref(), Some("g"));

    sh(&scratch, "mkdir far && mv old far/old && mkdir old");
    store(&scratch, "old");
    assert_eq!(goal_at(&scratch, "far/old").as_deref(), Some("g"));
    assert_eq!(goal_at(&scratch, "old"), None);
}

#[test]
fn two_folders_that_swap_names_each_keep_their_state() {
    let scratch = Scratch::folder();
    start(&scratch, "a", "first");
    start(&scratch, "b", "second");
    sh(&scratch, "mv a t && mv b a && mv t b");
    assert_eq!(goal_at(&scratch, "a").as_deref(), Some("second"));
    assert_eq!(goal_at(&scratch, "b").as_deref(), Some("first"));
}

#[test]
fn state_from_an_earlier_version_follows_once_pota_has_seen_its_folder() {
    let scratch = Scratch::folder();
    start(&scratch, "a", "g");
    let state = store(&scratch, "a").path();
    sh(&scratch, &format!("rm -r '{state}'/folder-* '{}/projects/folders'", scratch.pota_home()));
    store(&scratch, "a");
    sh(&scratch, "mv a b");
    assert_eq!(goal_at(&scratch, "b").as_deref(), Some("g"));
}
