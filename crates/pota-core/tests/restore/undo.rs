//! On generated trees, a restore and then its undo give back every byte and mode.

use pota_testkit::{Scratch, seeded};
use proptest::prelude::*;
use proptest::sample::select;

use crate::project::{PRUNE, checkpoint, picture, restore, settle};

/// `d` and `d/e` are files in some trees, and folders in others.
const PATHS: &[&str] = &["a.nb", "b.txt", ".env", "d", "d/e", "d/c.nb", "d/e/f.txt", "out/g.txt"];
const CONTENTS: &[&str] = &[
    "",
    r"one\n",
    r"one\r\ntwo\r\n",
    r"one\r\ntwo\n",
    r"one\noutput: 1\n",
    r"one\noutput: 2\n",
    r"\0\377",
];
const MODES: &[&str] = &["600", "640", "644", "664", "444", "700", "755"];
const RULE_FILES: &[&str] = &[".gitignore", ".gitignore", ".git/info/exclude"];
const RULES: &[&str] = &["", ".env", "out/", "*.txt", "d", r"*.nb\n!a.nb"];
/// An empty selection is the whole tree.
const SELECTIONS: &[&[&str]] = &[&[], &[], &[], &["d"], &[".env", "a.nb"], &[".gitignore"]];

/// A shell command that changes the tree, its ignore rules or its history.
fn step() -> impl Strategy<Value = String> {
    let make_room = |path: &str| {
        format!(
            "for up in d d/e; do case {path} in $up/*) [ -d $up ] && [ ! -L $up ] || rm -f $up;; esac; done
             rm -rf {path}; mkdir -p $(dirname {path})"
        )
    };
    let write = move |(path, content, mode)| {
        format!("{}; printf '{content}' > {path}; chmod {mode} {path}", make_room(path))
    };
    let link = move |(path, target)| format!("{}; ln -s {target} {path}", make_room(path));
    prop_oneof![
        8 => (select(PATHS), select(CONTENTS), select(MODES)).prop_map(write),
        2 => (select(PATHS), select(&["out", "b.txt", "nowhere"][..])).prop_map(link),
        2 => select(PATHS).prop_map(|path| format!("rm -rf {path} 2> /dev/null || true")),
        1 => Just("[ ! -d d ] || chmod 750 d".to_owned()),
        3 => (select(RULE_FILES), select(RULES))
            .prop_map(|(file, rules)| format!("mkdir -p .git/info; printf '{rules}' > {file}")),
        1 => Just("git add -Af".to_owned()),
        1 => Just("git read-tree --empty".to_owned()),
        2 => Just("git add -A; git commit -q --allow-empty --amend -m again".to_owned()),
    ]
}

/// Runs the steps, and then has git's index vouch for the files, as it does after a commit.
fn run(scratch: &Scratch, steps: &[String], is_staged: bool) {
    scratch.sh(&format!("set -e\n{}", steps.join("\n")));
    if is_staged {
        settle();
        scratch.sh("git add -A");
    }
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn a_restore_and_its_undo_give_back_every_byte_and_mode(
        autocrlf in select(&["false", "true", "input"][..]),
        first in prop::collection::vec(step(), 4..12),
        second in prop::collection::vec(step(), 4..12),
        is_staged in any::<[bool; 2]>(),
        paths in select(SELECTIONS),
    ) {
        let scratch = Scratch::repository();
        scratch.sh(&format!(
            "git config core.autocrlf {autocrlf} && git config filter.strip.clean \"sed /^output/d\" \
             && echo '*.nb filter=strip' > .gitattributes"
        ));
        run(&scratch, &first, is_staged[0]);
        let ignored = scratch.sh("git ls-files --others --ignored --exclude-standard").stdout;
        let id = checkpoint(&scratch);
        run(&scratch, &second, is_staged[1]);
        let before = picture(&scratch);

        let restored = restore(&scratch, id, paths);
        for path in ignored.lines() {
            prop_assert!(!restored.removed.iter().any(|removed| removed == path), "{path}");
        }
        let after = picture(&scratch);
        scratch.sh(&format!(
            "git read-tree --empty && git commit -q --allow-empty --amend -m nothing && {PRUNE}"
        ));
        let Some(undo) = restored.undo else {
            after.assert_same(&before);
            return Ok(());
        };
        let undone = restore(&scratch, undo, &[]);
        picture(&scratch).assert_same(&before);
        if let Some(redo) = undone.undo {
            restore(&scratch, redo, &[]);
            picture(&scratch).assert_same(&after);
        }
    }
}
