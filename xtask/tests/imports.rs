//! No source files of a crate import each other in a circle.
//!
//! File A imports file B when the code of A names an item that B defines, in a `use` declaration,
//! in a path or in the arguments of a macro. A circle is a chain of imports that leads back to the
//! file where it began. In detail:
//!
//! - A path is followed through re-exports to the file that defines the item, so `crate::Store`
//!   counts as an import of `store.rs`, not of `lib.rs`.
//! - A parent that only declares a child module and re-exports its items does not import it. A
//!   parent that uses those items does, and the child may then not use the parent's own items.
//! - Code under `#[cfg(test)]` and links in doc comments do not count.
//! - Method calls are not seen, because finding their definitions would take type inference.
//!
//! To break a circle, move what its files share into a file that imports none of them.
#![allow(clippy::unwrap_used)]

#[path = "imports/modules.rs"]
mod modules;

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use pota_testkit::{Scratch, workspace};

use modules::ModuleTree;

/// For each file, the files that it imports and the items that it takes from each of them.
type ImportGraph = BTreeMap<Utf8PathBuf, BTreeMap<Utf8PathBuf, BTreeSet<String>>>;

fn import_graph(crate_root: &Utf8Path) -> ImportGraph {
    let mut graph = ImportGraph::new();
    for import in ModuleTree::read(crate_root).imports() {
        graph.entry(import.from).or_default().entry(import.to).or_default().insert(import.item);
    }
    graph
}

/// The files that `start` imports, directly or through other files.
fn reachable<'a>(graph: &'a ImportGraph, start: &'a Utf8Path) -> BTreeSet<&'a Utf8Path> {
    let mut found = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(file) = pending.pop() {
        let Some(imports) = graph.get(file) else { continue };
        for imported in imports.keys() {
            if found.insert(imported.as_path()) {
                pending.push(imported);
            }
        }
    }
    found
}

/// Describes each group of files that can all reach each other, with a line for each import.
/// Circles that share a file are therefore reported as one.
fn circles(crate_root: &Utf8Path) -> Vec<String> {
    let graph = import_graph(crate_root);
    let mut groups = BTreeSet::new();
    for file in graph.keys() {
        let mut group = reachable(&graph, file);
        group.retain(|other| reachable(&graph, other).contains(file.as_path()));
        if !group.is_empty() {
            groups.insert(group);
        }
    }

    let mut descriptions = Vec::new();
    for group in groups {
        let mut description = String::new();
        for from in &group {
            for (to, items) in &graph[*from] {
                if group.contains(to.as_path()) {
                    let items: Vec<_> = items.iter().map(String::as_str).collect();
                    description += &format!("  {from} -> {to}: {}\n", items.join(", "));
                }
            }
        }
        descriptions.push(description);
    }
    descriptions
}

/// The root file of every library and program in the workspace.
fn crate_roots() -> Vec<Utf8PathBuf> {
    let mut packages = vec![workspace().join("xtask")];
    packages.extend(entries(&workspace().join("crates")));
    let mut roots = Vec::new();
    for package in packages {
        roots.push(package.join("src/lib.rs"));
        roots.push(package.join("src/main.rs"));
        let programs = package.join("src/bin");
        if programs.is_dir() {
            roots.extend(entries(&programs));
        }
    }
    roots.retain(|root| root.is_file());
    roots.sort();
    roots
}

fn entries(dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    dir.read_dir_utf8().unwrap().map(|entry| entry.unwrap().into_path()).collect()
}

#[test]
fn no_files_of_a_crate_import_each_other_in_a_circle() {
    let roots = crate_roots();
    assert!(roots.iter().any(|root| root.ends_with("pota-goal/src/lib.rs")), "{roots:?}");
    let mut report = String::new();
    for root in roots {
        let dir = root.parent().unwrap().strip_prefix(workspace()).unwrap();
        for circle in circles(&root) {
            report += &format!("\nThese files in {dir} import each other in a circle:\n{circle}");
        }
    }
    assert!(report.is_empty(), "{report}");
}

fn circles_among(files: &[(&str, &str)]) -> Vec<String> {
    let scratch = Scratch::folder();
    for (path, text) in files {
        scratch.write(path, text);
    }
    circles(&scratch.root().join("lib.rs"))
}

#[test]
fn a_circle_is_found_however_the_item_is_named() {
    let spellings = [
        "use crate::a::A;",
        "use crate::Renamed;",
        "use super::{a::{self as first}}; fn f(_: first::A) {}",
        "use crate::a::*; fn f(_: A) {}",
        "fn f() { assert!(crate::a::A::is_ready()); }",
        "mod inner { use super::super::a::A; }",
        "pub use crate::a::A;",
    ];
    for spelling in spellings {
        let found = circles_among(&[
            ("lib.rs", "mod a; mod b; pub use a::A as Renamed; pub use b::*;"),
            ("a.rs", "pub struct A(crate::B);"),
            ("b/mod.rs", &format!("pub struct B; {spelling}")),
        ]);
        assert_eq!(found, ["  a.rs -> b/mod.rs: B\n  b/mod.rs -> a.rs: A\n"], "{spelling}");
    }
}

#[test]
fn a_parent_imports_its_child_only_by_using_it() {
    let with_parent = |rest: &str| {
        circles_among(&[
            ("lib.rs", &format!("mod run; pub use run::run; pub struct Error; {rest}")),
            ("run.rs", "pub fn run() -> crate::Error {}"),
        ])
    };
    assert!(with_parent("").is_empty());
    assert!(with_parent("#[cfg(test)] mod tests { use crate::run; }").is_empty());
    assert_eq!(
        with_parent("fn main() { run(); }"),
        ["  lib.rs -> run.rs: run\n  run.rs -> lib.rs: Error\n"]
    );
}

#[test]
fn a_long_circle_is_reported_without_the_files_that_only_use_it() {
    let found = circles_among(&[
        ("lib.rs", "mod a; mod b; mod c; use a::A;"),
        ("a.rs", "pub struct A(crate::b::B);"),
        ("b.rs", "pub struct B(crate::c::C);"),
        ("c.rs", "define_type!(C); use crate::a::A;"),
    ]);
    assert_eq!(found, ["  a.rs -> b.rs: B\n  b.rs -> c.rs: C\n  c.rs -> a.rs: A\n"]);
}
