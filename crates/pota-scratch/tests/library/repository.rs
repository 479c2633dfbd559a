//! Git in a scratch tree, and roots that are not the top of a repository.

use pota_testkit::Scratch;

use crate::common::{Project, file};

const WORK: &str = "git status -s; git commit -qam old; git tag v2; git log --format=%s; git describe --tags HEAD^";

#[test]
fn git_works_and_writes_nothing_in_the_checkout() {
    let project = Project::new(Scratch::repository());
    project.sh("git tag v1; git config shop.colour red; git config core.worktree \"$PWD\"");
    let old = [file("src/cart.txt", "old")];
    for _ in 0..2 {
        project.assert_shown(&old, WORK, "M src/cart.txt\nold\nstart\nv1");
    }
    let script = "git config shop.colour; test \"$(git rev-parse --show-toplevel)\" = \"$PWD\"";
    project.assert_shown(&old, script, "red");
}

#[test]
fn git_works_for_a_linked_worktree_of_a_packed_sha256_repository() {
    let mut project = Project::new(Scratch::folder());
    project.write("src/cart.txt", "one\n");
    project.sh("git init -q --object-format=sha256; git add -A; git commit -qm start; git tag v1");
    project.sh("git gc -q; git worktree add -q side");
    project.root = "side";
    let old = [file("src/cart.txt", "old")];
    project.assert_shown(&old, WORK, "M src/cart.txt\nold\nstart\nv1");
}

#[test]
fn a_folder_that_is_no_repository_works() {
    let project = Project::new(Scratch::folder());
    project.assert_shown(&[], "ls -A", "");
    project.write(".gitignore", ".env\n");
    project.write(".env", "secret ");
    project.write("a.txt", "new");
    project.sh("git init -q ~");
    let script = "git status 2> /dev/null && exit 1; cat .env a.txt";
    project.assert_shown(&[file("a.txt", "old")], script, "secret old");
}

#[test]
fn a_root_below_the_top_keeps_its_surroundings() {
    let mut project = Project::new(Scratch::folder());
    project.write(".gitignore", "node_modules\n");
    project.write("packages/app/index.js", "new\n");
    project.write("packages/lib/index.js", "lib\n");
    project.scratch = project.scratch.with_commit();
    project.sh("mkdir node_modules; ln -s ../packages/app ../packages/lib node_modules");
    project.root = "packages/app";
    let script = "cat ../../node_modules/app/index.js ../lib/index.js; git status -s";
    project.assert_shown(&[file("index.js", "old\n")], script, "old\nlib\n M index.js");
}

#[test]
fn a_submodule_comes_with_its_files() {
    let project = Project::new(Scratch::repository());
    project.add_submodule("library");
    project.assert_shown(
        &[file("library/lib.txt", "old")],
        "cat library/lib.txt; git status -s",
        "old",
    );
}

#[test]
fn a_worktree_inside_a_checkout_finds_the_packages_above_it() {
    let mut project = Project::new(Scratch::repository());
    project.write("node_modules/a/index.js", "a");
    project.sh("git worktree add -q agents/one");
    project.root = "agents/one";
    project.settings.copy = vec!["*".into()];
    project.assert_shown(&[], "test -d .git; cat ../node_modules/a/index.js", "a");
}
