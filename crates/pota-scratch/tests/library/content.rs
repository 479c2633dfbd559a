//! What a scratch tree holds, at its first use and at later ones.

use pota_config::SetupCommand;
use pota_fs::FileKind;
use pota_scratch::{Error, Replacement, remove_stored_tree, stored_trees};
use pota_testkit::Scratch;

use crate::common::{Project, file, run};

const LIST: &str = "echo $(find . -name .git -prune -o ! -type d -print | sort)";

fn project() -> Project {
    Project::new(Scratch::repository())
}

fn of_kind(path: &str, kind: FileKind, text: &str) -> Replacement {
    Replacement { path: path.into(), content: Some((kind, text.into())) }
}

fn removal(path: &str) -> Replacement {
    Replacement { path: path.into(), content: None }
}

#[test]
fn the_tree_is_the_checkout_with_the_replacements() {
    let project = project();
    project.write("added/new.txt", "");
    project.script("tool", "echo tool");
    let replacements = [
        file("src/cart.txt", "old"),
        removal("added/new.txt"),
        of_kind("bin/run", FileKind::Executable, "#!/bin/sh\necho run"),
        of_kind("link", FileKind::Link, "src/cart.txt"),
    ];
    project.assert_shown(&replacements, LIST, "./bin/run ./link ./src/cart.txt ./tool");
    project.assert_shown(
        &replacements,
        "test ! -e added; ./tool; bin/run; cat link",
        "tool\nrun\nold",
    );
    project.assert_shown(&[], LIST, "./added/new.txt ./src/cart.txt ./tool");
    project.assert_shown(&[], "cat src/cart.txt", "one");
}

#[test]
fn a_file_and_a_folder_can_take_each_others_place() {
    let project = project();
    project.write("notes", "");
    let swapped =
        [removal("src/cart.txt"), file("src", ""), removal("notes"), file("notes/first", "")];
    project.assert_shown(&[], LIST, "./notes ./src/cart.txt");
    project.assert_shown(&swapped, LIST, "./notes/first ./src");
    project.assert_shown(&[], LIST, "./notes ./src/cart.txt");
}

#[test]
fn a_replacement_cannot_leave_the_tree() {
    for path in ["../x", "/x", ".git/config", "a//b", ""] {
        let result = project().try_with(&[file(path, "")], |_| ());
        assert!(matches!(result, Err(Error::InvalidPath(_))), "{path}");
    }
}

#[test]
fn whatever_a_run_changed_or_left_is_put_right() {
    let project = project();
    project.write("docs/a/b.txt", "b\n");
    project.write("../outside/keep.txt", "keep");
    let outside = project.base().join("outside");
    for damage in [
        "echo two > src/cart.txt".to_owned(),
        "cp -p src/cart.txt ../was; echo two > src/cart.txt; touch -r ../was src/cart.txt"
            .to_owned(),
        "chmod +x src/cart.txt".to_owned(),
        "mkdir -p left/over; touch left/over/x; chmod 0 left/over; chmod 555 left src".to_owned(),
        "rm -rf docs .git; mkfifo docs".to_owned(),
        format!(
            "rm -r docs src/cart.txt; ln -s {outside} docs; ln -s {outside}/keep.txt src/cart.txt"
        ),
        format!("ln -s {outside} link; rm src/cart.txt; ln {outside}/keep.txt src/cart.txt"),
        format!(
            "cd ../..; rm -r tree cache record; for n in tree cache record; do ln -s {outside} $n; done"
        ),
        format!("slot=$(cd ../..; pwd); rm -r $slot; ln -s {outside} $slot"),
    ] {
        project.run_on(&[], &damage);
        project.assert_shown(&[], LIST, "./docs/a/b.txt ./src/cart.txt");
        let check = "test ! -x src/cart.txt; cat src/cart.txt docs/a/b.txt; git status -s";
        project.assert_shown(&[], check, "one\nb\n?? docs/");
        assert_eq!(
            project.sh("cd ../outside; ls; cat keep.txt").stdout,
            "keep.txt\nkeep",
            "{damage}"
        );
    }
}

#[test]
fn only_a_changed_file_gets_a_new_time() {
    let project = project();
    project.write("same.txt", "");
    let times = |text| {
        let read = |tree: &pota_scratch::ScratchTree| {
            ["same.txt", "a.rs", "a.py"].map(|path| {
                let time = tree.root().join(path).metadata().unwrap().modified().unwrap();
                time.duration_since(std::time::UNIX_EPOCH).unwrap()
            })
        };
        project.try_with(&[file("a.rs", text), file("a.py", text)], read).unwrap()
    };
    let (first, second) = (times("1"), times("2"));
    assert_eq!(first[0], second[0]);
    assert!(first[1] < second[1]);
    assert!(first[2].as_secs() < second[2].as_secs());
    assert_eq!(second, times("2"));
}

#[test]
fn ignored_files_are_copied_and_caches_are_not() {
    let project = project();
    project.write(".gitignore", "*\n");
    for path in [
        ".env",
        "web/node_modules/a/index.js",
        "web/node_modules/.vite/x",
        "src/__pycache__/x.pyc",
        ".mypy_cache/x",
        "tsconfig.tsbuildinfo",
    ] {
        project.write(path, "first");
    }
    project.sh("git worktree add -q agents/one");
    let copied = "./.env ./.gitignore ./src/cart.txt ./web/node_modules/a/index.js";
    project.assert_shown(&[], LIST, copied);
    project.run_on(&[], "echo x >> .env; echo x > web/node_modules/a/index.js");
    project.write(".env", "later");
    project.assert_shown(&[], "cat .env web/node_modules/a/index.js", "laterfirst");
}

#[test]
fn the_settings_link_copy_and_set_up() {
    let mut project = project();
    project.write(".gitignore", "data\n.cache\nnode_modules\n");
    project.sh("mkdir data .cache node_modules; touch data/a .cache/b node_modules/c");
    project.settings.link = vec!["data/".into(), "node_modules".into()];
    project.settings.copy = vec![".cache".into()];
    project.settings.setup = Some(SetupCommand::script("cp src/cart.txt built"));
    let script =
        "test -L data; test -f data/a; test ! -L node_modules; test -f .cache/b; cat built";
    project.assert_shown(&[file("src/cart.txt", "old")], script, "old");
    project.settings.setup = Some(SetupCommand::script("echo no compiler; exit 3"));
    project.assert_unknown(&[], "true", "exited with 3 (no compiler)");
}

#[test]
fn ignored_files_past_the_limit_are_named() {
    let mut project = project();
    project.write(".gitignore", "data\n");
    project.write("data/big", "");
    let big = std::fs::File::options().write(true).open(project.root().join("data/big")).unwrap();
    big.set_len(pota_scratch::DISK_CAP).unwrap();
    project.assert_unknown(&[], "test ! -e data", "data is missing");
    project.settings.link = vec!["data".into()];
    project.assert_shown(&[], "ls data", "big");
}

#[cfg(target_os = "linux")]
#[test]
fn names_need_not_be_utf8() {
    let project = project();
    project.sh(r"mkdir $(printf '\377'); echo x > $(printf '\377/\376')");
    project.assert_shown(&[], r"cat $(printf '\377/\376'); touch $(printf '\375')", "x");
    project.assert_shown(&[], "ls | wc -l", "2");
}

#[test]
fn a_tree_in_use_is_neither_shared_nor_removed() {
    let project = project();
    let home = project.pota_home();
    let first = project.try_with(&[], |tree| tree.root().to_owned()).unwrap();
    let stored = stored_trees(&home).unwrap().remove(0);
    let outer = |outer: &pota_scratch::ScratchTree| {
        assert_eq!(outer.root(), first);
        project.try_with(&[], |inner| assert_ne!(inner.root(), first)).unwrap();
        assert!(!remove_stored_tree(&home, &stored).unwrap());
        run(outer, "cat src/cart.txt; head -c 3000000 /dev/urandom > src/left").ok().stdout
    };
    assert_eq!(project.try_with(&[file("src/cart.txt", "old")], outer).unwrap(), "old");

    let trees = stored_trees(&home).unwrap();
    let largest = trees.iter().map(|tree| tree.bytes).max().unwrap();
    assert!((3_000_000..4_000_000).contains(&largest), "{trees:?}");
    for tree in &trees {
        assert!(remove_stored_tree(&home, tree).unwrap());
    }
    assert_eq!((trees.len(), stored_trees(&home).unwrap().len()), (2, 0));
}
