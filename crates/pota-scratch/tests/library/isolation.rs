//! What leads back to the checkout is either pointed at the scratch tree, or named.

use pota_config::{CheckSpec, SetupCommand};
use pota_scratch::{Error, Isolation, Replacement};
use pota_testkit::Scratch;

use crate::common::{Project, file, run};

fn project() -> Project {
    let project = Project::new(Scratch::repository());
    project.write(".gitignore", "node_modules\n.venv\ndist\n.env\ntarget\n");
    project.write("src/cart.js", "the new code of the cart");
    project
}

fn old() -> [Replacement; 1] {
    [file("src/cart.js", "old")]
}

#[test]
fn links_lead_to_the_scratch_tree() {
    let project = project();
    project.sh("mkdir node_modules; ln -s \"$PWD/src\" ../global; cd node_modules
        ln -s ../src relative; ln -s \"$OLDPWD/src\" absolute
        ln -s ../../shop/src around; ln -s ../../global global");
    project.assert_shown(&old(), "cat node_modules/*/cart.js", "oldoldoldold");
}

#[test]
fn paths_in_ignored_files_variables_and_commands_lead_to_the_scratch_tree() {
    let mut project = project();
    let (root, alias) = (project.root(), project.base().join("alias"));
    project.sh("ln -s shop ../alias");
    project.write(".env", format!("FROM_FILE={root}/src/cart.js\n"));
    project.script("node_modules/.bin/show", &format!("cat {root}/src/cart.js"));
    project.scratch.set("PATH", format!("{root}/node_modules/.bin:/usr/bin:/bin"));
    project.scratch.set("THROUGH_LINK", format!("{alias}/src/cart.js"));
    let script = format!("show; . ./.env; cat $FROM_FILE $THROUGH_LINK {root}/src/cart.js");
    project.assert_shown(&old(), &script, "oldoldoldold");
}

#[test]
fn a_check_gets_the_scratch_trees_own_target_folder() {
    let mut project = project();
    project.scratch.set("CARGO_TARGET_DIR", "/shared");
    let mut spec = CheckSpec::new("test", vec!["cargo".into()]);
    spec.settings.env.insert("CARGO_TARGET_DIR".into(), "/shared".into());
    let compare = |tree: &pota_scratch::ScratchTree| {
        let own = tree.environment().get("CARGO_TARGET_DIR").unwrap();
        assert!(own.starts_with(project.pota_home().as_str()));
        assert_eq!(tree.redirect(&spec).settings.env["CARGO_TARGET_DIR"], own);
    };
    project.try_with(&[], compare).unwrap();
}

#[test]
fn build_output_counts_only_if_a_run_reads_it_as_it_was() {
    let mut project = project();
    project.write("dist/bundle.js", "built from the new code");
    project.assert_shown(&old(), "cat src/cart.js", "old");
    project.assert_unknown(&old(), "cat dist/bundle.js", "dist/bundle.js");
    project.assert_shown(&old(), "cat src/cart.js", "old");
    let make = "test dist/bundle.js -nt src/cart.txt || cp src/cart.js dist/bundle.js";
    project.assert_shown(&old(), &format!("{make}; cat dist/bundle.js"), "old");
    // Nothing but a test is replaced, so the build is the right one.
    let old_test = [file("tests/bundle.test.js", "")];
    project.write("dist/bundle.test.js", "built from the new test");
    project.assert_unknown(&old_test, "cat dist/bundle.test.js", "dist/bundle.test.js");
    project.assert_shown(&old_test, "cat dist/bundle.js", "built from the new code");

    project.settings.link = vec!["dist".into()];
    project.assert_unknown(&old(), "cat dist/bundle.js", "dist/bundle.js");
    project.settings.setup = Some(SetupCommand::script("cp src/cart.js dist/bundle.js"));
    project.assert_shown(&old(), "cat dist/bundle.js", "old");
}

#[test]
fn an_installed_copy_of_a_replaced_file_is_noticed() {
    let project = project();
    project.write("node_modules/other/cart.js", "another package");
    project.sh("cp -r src node_modules/cart");
    project.assert_shown(&old(), "cat node_modules/other/cart.js", "another package");
    project.assert_unknown(&old(), "cat node_modules/cart/cart.js", "node_modules/cart/cart.js");
}

#[cfg(target_os = "linux")]
#[test]
fn any_other_way_into_the_checkout_is_noticed() {
    let project = project();
    project.script("show", &format!("cat {}/src/cart.js", project.root()));
    project.assert_unknown(&old(), "./show", "the checkout's src/cart.js was opened");
}

#[test]
fn a_caller_that_asks_only_before_the_run_gets_an_error() {
    let project = project();
    project.write("dist/bundle.js", "built from the new code");
    let result = project.try_with(&old(), |tree| {
        assert_eq!(tree.isolation(), &Isolation::Shown);
        run(tree, "cat dist/bundle.js").ok();
    });
    assert!(matches!(result, Err(Error::NotIsolated(_))), "{result:?}");
}

#[test]
fn other_versions_of_packages_are_a_cause_and_added_packages_are_not() {
    let project = project();
    project.write("node_modules/a/index.js", "");
    project.write("yarn.lock", "a@1:\r\n  version 1.2\r\nb@1:\r\n  version 1.0\r\n");
    project.assert_shown(&[file("yarn.lock", "a@1:\n  version 1.2\n")], "true", "");
    project.assert_unknown(&[file("yarn.lock", "a@1:\n  version 1.1\n")], "true", "other packages");
}

#[test]
fn folders_outside_the_checkout_are_a_cause() {
    let project = project();
    project.write("../shared/Cargo.toml", "");
    project.write("app/Cargo.toml", "cart = { path = \"../src\" }\n");
    project.write("Makefile", "test:\n\tCARGO_TARGET_DIR=target/test cargo test\n");
    project.assert_shown(&old(), "true", "");
    project.write("Makefile", "export CARGO_TARGET_DIR := $(HOME)/target\n");
    project.assert_unknown(&old(), "true", "Makefile gives cargo a target folder");
    project.write("Makefile", "");
    project.write("app/Cargo.toml", "shared = { path = \"../../shared\" }\n");
    project.assert_unknown(&old(), "true", "../../shared");
}

#[test]
fn a_check_that_reaches_beside_the_checkout_is_a_cause() {
    let project = project();
    project.write("../fixtures/a.json", "");
    project.assert_shown(&old(), "cd src; cat ../src/cart.js", "old");
    project.assert_unknown(&old(), "cat ../fixtures/a.json || true", "names ../fixtures/a.json");
}

#[test]
fn a_program_of_cargos_counts_only_if_it_was_built_in_this_use() {
    let project = project();
    project.write("Cargo.toml", "");
    project.script("target/debug/app", "echo new");
    let build = "rm $CARGO_TARGET_DIR/debug/app; echo built > $CARGO_TARGET_DIR/debug/app";
    project.assert_shown(&old(), &format!("{build}; cat target/debug/app"), "built");
    project.assert_unknown(&old(), "target/debug/app && exit 1; true", "read app");
    project.assert_shown(&old(), "git status -s target", "");
}

#[test]
fn a_home_inside_the_checkout_is_a_cause() {
    let mut project = Project::new(Scratch::folder());
    project.write("../.gitignore", "private\n");
    project.write("../home/private", "");
    project.root = "..";
    project.assert_unknown(&[], "test ! -e home/private", "holds your home folder");
    project.scratch.unset("HOME");
    project.assert_unknown(&[], "test ! -e home/.pota", "home lies inside the checkout");
}
