//! Single ways to lose a file.

use pota_core::restore::RestoreMode;
use pota_core::{ErrorCode, ops};
use pota_testkit::Scratch;

use crate::project::{PRUNE, checkpoint, picture, restore, settle, try_restore, workspace};

#[test]
fn a_checkpoint_brings_back_what_git_converted_or_pruned_with_its_mode() {
    let scratch = Scratch::repository();
    scratch.sh(r"git config filter.strip.clean 'sed /^output/d' && git config core.autocrlf input
        echo '*.nb filter=strip' > .gitattributes && printf 'cell\noutput\n' > a.nb
        printf 'one\r\ntwo\n' > mixed && mkdir -m 700 keys && echo key > keys/id && chmod 600 keys/id");
    settle();
    scratch.sh("git add -A && git commit -qm more && echo staged > staged");
    settle();
    scratch.sh("git add staged");
    let (id, before) = (checkpoint(&scratch), picture(&scratch));
    scratch.sh(&format!("git rm -qrf a.nb mixed staged keys && {PRUNE}"));
    assert!(restore(&scratch, id, &[]).skipped.is_empty());
    picture(&scratch).assert_same(&before);
}

#[test]
fn a_file_that_was_ignored_at_the_checkpoint_stays_whichever_rule_ignored_it() {
    let scratch = Scratch::repository();
    scratch.sh("echo .env > .gitignore && echo 'notes\nlarge' > .git/info/exclude && mkdir cache large empty
        echo '*' > cache/.gitignore && touch .env notes cache/a && cd large && touch $(seq 300)");
    let id = checkpoint(&scratch);
    scratch.sh("rm .gitignore .git/info/exclude cache/.gitignore && echo more > notes");
    let before = picture(&scratch);
    scratch.sh("touch new empty/new");
    let paths = [".env", "notes", "cache", "large", "new", "empty"];
    let preview = try_restore(&scratch, id, &paths, RestoreMode::Preview).unwrap();
    for result in [preview, restore(&scratch, id, &paths)] {
        assert_eq!(result.removed, ["empty/new", "new"]);
        assert_eq!(result.ignored.len(), 303);
    }
    picture(&scratch).assert_same(&before);
}

#[test]
fn a_checkpoint_with_no_details_goes_by_its_ignore_files() {
    let scratch = Scratch::repository();
    scratch.sh("echo 'data\n*.log' > .gitignore && echo '!b.log' > src/.gitignore && mkdir data && touch data/db src/a.log");
    let id = checkpoint(&scratch);
    scratch
        .sh("rm -r ~/.pota/projects/*/worktrees/*/snapshots/details .gitignore && touch src/b.log");
    let result = restore(&scratch, id, &["data", "src"]);
    assert_eq!(result.removed, ["src/b.log"]);
    assert_eq!(result.ignored, ["data/db", "src/a.log"]);
}

#[test]
fn a_damaged_copy_is_made_again_before_its_file_is_removed() {
    let scratch = Scratch::folder();
    let id = checkpoint(&scratch);
    scratch.write("draft", "only copy");
    checkpoint(&scratch);
    scratch
        .sh("for copy in ~/.pota/projects/*/worktrees/*/snapshots/objects/*; do : > $copy; done");
    let undo = restore(&scratch, id, &[]).undo.unwrap();
    restore(&scratch, undo, &[]);
    assert_eq!(scratch.read("draft"), "only copy");
}

#[test]
fn the_folders_of_other_version_control_systems_are_left_alone_in_and_outside_git() {
    for scratch in [Scratch::folder(), Scratch::repository()] {
        scratch.write(".hg/store/log", "first");
        let id = checkpoint(&scratch);
        scratch.write(".hg/store/log", "second");
        scratch.write("lib/.svn/wc.db", "new");
        assert!(restore(&scratch, id, &[]).undo.is_none());
    }
}

/// Two hard links stand in for a disk that ignores letter case, where git can list both spellings.
#[test]
fn a_second_spelling_of_an_old_file_is_not_removed() {
    let scratch = Scratch::repository();
    let id = checkpoint(&scratch);
    scratch.sh("ln src/cart.txt src/Cart.txt && ln src/cart.txt src/other.txt");
    assert_eq!(restore(&scratch, id, &[]).removed, ["src/other.txt"]);
}

#[test]
fn a_link_that_replaced_a_folder_is_not_followed() {
    let scratch = Scratch::repository();
    let (id, before) = (checkpoint(&scratch), picture(&scratch));
    scratch.sh("mv src ../elsewhere && ln -s ../elsewhere src");
    restore(&scratch, id, &[]);
    picture(&scratch).assert_same(&before);
    assert_eq!(scratch.read("../elsewhere/cart.txt"), "one\n");
}

#[test]
fn a_mode_that_an_undo_would_not_set_keeps_its_file() {
    let scratch = Scratch::folder();
    let id = checkpoint(&scratch);
    scratch.sh("touch tool && chmod 4755 tool");
    assert_eq!(restore(&scratch, id, &[]).skipped[0].path, "tool");
    assert!(scratch.root().join("tool").exists());
}

#[test]
fn a_path_that_cannot_be_parsed_selects_nothing_else() {
    let scratch = Scratch::repository();
    let id = checkpoint(&scratch);
    scratch.write("src/cart.txt", "two");
    for path in ["a:b.txt", " ", "", "src ", r"src\cart.txt"] {
        let error = try_restore(&scratch, id, &[path], RestoreMode::Apply).unwrap_err();
        assert_eq!(*error.code(), ErrorCode::Usage, "{path}");
    }
    assert_eq!(restore(&scratch, id, &["."]).written, ["src/cart.txt"]);
}

#[test]
fn restores_at_the_same_time_each_write_their_own_files() {
    let scratch = Scratch::folder();
    let names = |start: &str| Vec::from_iter((0..40).map(|number| format!("{start}{number}")));
    let all = [names("a"), names("b")];
    all.iter().flatten().for_each(|name| scratch.write(name, name));
    let (id, before) = (checkpoint(&scratch), picture(&scratch));
    all.iter().flatten().for_each(|name| scratch.write(name, "edited"));
    std::thread::scope(|scope| {
        for names in &all {
            let (scratch, paths) = (&scratch, Vec::from_iter(names.iter().map(String::as_str)));
            scope.spawn(move || restore(scratch, id, &paths));
        }
    });
    picture(&scratch).assert_same(&before);
}

#[test]
fn a_damaged_list_is_set_aside_and_its_checkpoints_keep_their_numbers() {
    for damage in [": > checkpoints.json", "echo , >> checkpoints.json && rm -r snapshots/details"]
    {
        let scratch = Scratch::folder();
        let id = checkpoint(&scratch);
        scratch.write("draft", "only copy");
        let undo = restore(&scratch, id, &[]).undo.unwrap();
        scratch.sh(&format!("cd ~/.pota/projects/*/worktrees/* && {damage}"));
        let listed = ops::checkpoint::list(&workspace(&scratch)).unwrap();
        assert!(listed.warnings[0].to_string().contains("checkpoints.json.corrupt"));
        assert_eq!(checkpoint(&scratch), undo + 1);
        restore(&scratch, undo, &[]);
        assert_eq!(scratch.read("draft"), "only copy");
    }
}

#[test]
fn with_a_git_that_cannot_list_staged_submodules_committed_files_are_not_copied() {
    let scratch = Scratch::repository();
    scratch.sh("mkdir ../real && mv ../bin/git ../real");
    let old_git = format!(
        "case \"$*\" in *--stage*--recurse-submodules*) exit 128;; esac; exec {}/real/git \"$@\"",
        scratch.base()
    );
    scratch.script("../bin/git", &old_git);
    checkpoint(&scratch);
    assert_eq!(scratch.sh("ls ~/.pota/projects/*/worktrees/*/snapshots/objects").stdout, "");
}

#[test]
fn another_users_repository_is_read_only_if_git_trusts_it() {
    let scratch = Scratch::repository();
    // Only root can give a folder away. Anyone else tests just that their own is read.
    if scratch.run("chown -R 65534 .").code == Some(0) {
        let error = ops::checkpoint::take(&workspace(&scratch), None).unwrap_err();
        assert!(error.to_string().contains("safe.directory"), "{error}");
        scratch.sh("git config --global safe.directory \"$PWD\"");
    }
    assert_eq!(checkpoint(&scratch), 1);
}
