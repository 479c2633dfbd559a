//! Workers edit one tree, and none of them may pay for what another has done.

use pota_core::checkpoints::CheckpointRef;
use pota_core::restore::{RestoreMode, restore};
use pota_goal::TaskStatus::{Blocked, Completed};
use pota_runner::{Error, EventKind};

use crate::project::{Project, WORK, assert_has};

#[test]
fn a_worker_that_breaks_the_tree_costs_others_no_attempt_and_loses_no_edit() {
    let agent = format!(
        "case $TASK in
             bad) mkdir -p bad; touch bad/broken; exit ;;
             good) wait_for bad/broken ;;
         esac; {WORK}"
    );
    let mut project = Project::new(&["bad", "good", "later:good"], &agent);
    project.options.attempts = 1;
    assert!(matches!(project.run(), Err(Error::TasksBlocked(_))));
    assert_eq!(project.calls(), "bad good later");
    assert_eq!(project.statuses(), [Blocked, Completed, Completed]);
    assert!(!project.scratch.root().join("bad").exists());

    let blocker = project.blocker();
    let mut words = blocker.split(' ').skip_while(|word| *word != "--to");
    let checkpoint = CheckpointRef::Id(words.nth(1).unwrap().parse().unwrap());
    restore(&project.workspace, checkpoint, &["bad".parse().unwrap()], RestoreMode::Apply).unwrap();
    assert!(project.scratch.root().join("bad/broken").exists());
}

#[test]
fn a_write_outside_the_scope_is_put_back_and_fails_the_attempt() {
    let project = Project::new(&["a"], &format!("echo x > src/cart.txt; {WORK}"));
    assert!(matches!(project.run(), Err(Error::TasksBlocked(_))));
    assert_has(&project.blocker(), &["outside the write scope", "src/cart.txt"]);
    assert_has(&project.details(EventKind::SetAside), &["src/cart.txt", "`pota restore --to "]);
    assert_eq!(project.scratch.read("src/cart.txt"), "one\n");
}

#[test]
fn of_two_workers_only_the_one_that_wrote_outside_the_scopes_fails() {
    let agent = format!(
        "case $TASK in
             careless) echo x > src/cart.txt; touch ../written; sleep 0.3 ;;
             good) wait_for ../written ;;
         esac; {WORK}"
    );
    let project = Project::new(&["careless", "good"], &agent);
    assert!(matches!(project.run(), Err(Error::TasksBlocked(_))));
    assert_eq!(project.statuses(), [Blocked, Completed]);
    assert_has(&project.blocker(), &["outside the write scope", "src/cart.txt"]);
    assert_eq!(project.scratch.read("src/cart.txt"), "one\n");
}

#[test]
fn a_file_that_was_ignored_is_no_write_of_the_worker_who_changes_the_rules() {
    let project = Project::new(&["a"], &format!(": > .git/info/exclude; {WORK}"));
    project.scratch.write(".git/info/exclude", ".env\n");
    project.scratch.write(".env", "secret");
    project.run().unwrap();
    assert_eq!(project.scratch.read(".env"), "secret");
}
