//! A target folder that cargo shares between projects.

use camino::Utf8Path;
use pota_testkit::Scratch;

use crate::common::{Project, file};

fn source(word: &str) -> String {
    format!("fn main() {{ println!(\"{word}\"); }}\n")
}

fn rust_project() -> Project {
    let scratch = Scratch::folder();
    // Rustup's proxies would look for a toolchain in the throw-away home.
    for program in ["cargo", "rustc"] {
        scratch.link_program(program, Utf8Path::new(env!("CARGO")).with_file_name(program));
    }
    scratch.write("Cargo.toml", "[package]\nname = 'cart'\nedition = '2024'\n");
    scratch.write(".gitignore", "target/\n");
    scratch.write("src/main.rs", source("new"));
    Project::new(scratch.with_commit())
}

#[track_caller]
fn assert_isolated(project: &Project, script: &str) {
    assert_eq!(project.sh(script).stdout, "new\n");
    for word in ["old", "odd"] {
        project.assert_shown(&[file("src/main.rs", &source(word))], script, word);
    }
    assert_eq!(project.sh(script).stdout, "new\n");
}

#[test]
fn a_target_folder_from_a_variable() {
    let mut project = rust_project();
    project.scratch.set("CARGO_TARGET_DIR", project.base().join("shared"));
    assert_isolated(&project, "cargo run -q");
}

#[test]
fn target_and_build_folders_from_a_config_file() {
    let project = rust_project();
    let shared = project.base().join("shared");
    let config = format!("[build]\ntarget-dir = '{shared}'\nbuild-dir = '{shared}/build'\n");
    project.write(".cargo/config.toml", config);
    assert_isolated(&project, "cargo run -q");
}

#[test]
fn a_target_folder_from_the_command() {
    assert_isolated(&rust_project(), "cargo run -q --target-dir ~/shared");
}

#[test]
fn the_default_target_folder_is_reused_and_found_by_its_path() {
    let project = rust_project();
    assert_isolated(&project, "cargo build -q; target/debug/cart");
    let same = [file("src/main.rs", &source("odd"))];
    project.assert_shown(&same, "cargo build -v 2>&1 | grep -c Fresh; target/debug/cart", "1\nodd");
    project.assert_unknown(&same, "target/debug/cart || true", "read cart");
}
