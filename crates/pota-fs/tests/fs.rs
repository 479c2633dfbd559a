use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use pota_fs::{Cause, Dir, Durability, Worktree};
use pota_testkit::Scratch;

#[test]
fn a_replaced_file_is_private_and_leaves_no_temporary() {
    let scratch = Scratch::folder();
    let dir = Dir::create(&scratch.pota_home(), "a/b".into()).unwrap();
    dir.replace("x", b"old", Durability::Cached).unwrap();
    dir.replace("x", b"new", Durability::Synced).unwrap();
    assert_eq!(dir.read("x", 3).unwrap().unwrap(), b"new");
    assert_eq!(dir.names().unwrap(), ["x"]);
    assert_eq!(dir.path().join("x").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(matches!(dir.read("x", 2).unwrap_err().cause, Cause::TooLarge { limit: 2 }));
}

#[test]
fn only_the_base_may_be_a_link() {
    let scratch = Scratch::folder();
    scratch.write("real/file", "secret");
    symlink(scratch.root(), scratch.pota_home()).unwrap();
    symlink("real", scratch.root().join("linked")).unwrap();
    symlink("file", scratch.root().join("real/alias")).unwrap();
    let real = Dir::open(&scratch.pota_home(), "real".into()).unwrap().unwrap();
    assert!(matches!(real.read("alias", 99).unwrap_err().cause, Cause::Link));
    assert!(matches!(
        Dir::open(&scratch.pota_home(), "linked".into()).unwrap_err().cause,
        Cause::Link
    ));
}

#[test]
fn a_fifo_is_refused_without_waiting() {
    let scratch = Scratch::folder();
    scratch.sh("mkfifo pipe");
    let dir = Dir::open(&scratch.root(), "".into()).unwrap().unwrap();
    assert!(matches!(dir.read("pipe", 99).unwrap_err().cause, Cause::NotRegular));
}

#[test]
fn a_held_lock_is_busy_and_then_free() {
    let scratch = Scratch::folder();
    let dir = Dir::create(&scratch.pota_home(), "".into()).unwrap();
    let inner = dir.with_lock("lock", Duration::ZERO, || {
        dir.with_lock("lock", Duration::from_millis(10), || ())
    });
    assert!(matches!(inner.unwrap().unwrap_err().cause, Cause::Busy));
    dir.with_lock("lock", Duration::from_secs(5), || ()).unwrap();
}

#[test]
fn linked_worktrees_share_a_project_and_only_submodules_have_a_parent() {
    let scratch = Scratch::repository();
    scratch.add_submodule("vendor/lib");
    scratch.sh("git worktree add -q side && git init -q unrelated && mkdir -p deep/.git");
    let around = |path| Worktree::around(&scratch.root().join(path)).unwrap();
    let main = around("deep");
    assert_eq!(main.root(), scratch.root());
    assert_eq!(around("side").project_path(), main.project_path());
    assert_ne!(around("side").id(), main.id());
    assert_eq!(around("vendor/lib").enclosing(), Some(main));
    assert_eq!(around("side").enclosing(), None);
    assert_eq!(around("unrelated").enclosing(), None);
}
