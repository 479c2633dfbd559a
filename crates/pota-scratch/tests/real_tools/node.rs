//! Workspaces of npm and pnpm, and projects with build output.

use pota_config::SetupCommand;
use pota_scratch::Replacement;

use crate::common::{Project, file};
use crate::tools::{TOOLS, project};

fn source(word: &str) -> String {
    format!("module.exports = 'the {word} cart';\n")
}

fn old() -> [Replacement; 1] {
    [file("packages/cart/src/index.js", &source("old"))]
}

/// The package `app` uses `cart` as a library and as a program. `main` is the folder of `cart`'s code.
fn workspace(main: &str, version: &str) -> Project {
    let project = project("node_modules dist");
    project.write("package.json", r#"{"private": true, "workspaces": ["packages/*"]}"#);
    project.write("pnpm-workspace.yaml", "packages: ['packages/*']\n");
    project.write(
        "packages/cart/package.json",
        format!(
            r#"{{"name": "cart", "version": "1.0.0", "main": "{main}/index.js", "bin": "cli.js"}}"#
        ),
    );
    project.write("packages/cart/cli.js", "#!/usr/bin/env node\nconsole.log(require('.'));\n");
    project.write("packages/cart/src/index.js", source("new"));
    project.write(
        "packages/app/package.json",
        format!(
            r#"{{"name": "app", "dependencies": {{"cart": "{version}"}},
            "scripts": {{"test": "node -p \"require('cart')\" && cart"}}}}"#
        ),
    );
    project
}

#[track_caller]
fn assert_isolated(project: &Project, install: &str, test: &str) {
    project.sh(install);
    assert_eq!(project.sh(test).stdout, "the new cart\nthe new cart\n");
    project.assert_shown(&old(), test, "the old cart\nthe old cart");
    project.assert_shown(&old(), &format!("{install} >&2; {test}"), "the old cart\nthe old cart");
    assert_eq!(project.sh(test).stdout, "the new cart\nthe new cart\n");
}

#[test]
fn an_npm_workspace() {
    assert_isolated(&workspace("src", "*"), "npm install --no-audit", "npm test -s -w app");
}

#[test]
fn a_pnpm_workspace() {
    assert_isolated(&workspace("src", "workspace:*"), "pnpm install", "pnpm -s --filter app test");
}

#[test]
fn a_package_that_pnpm_has_copied_is_named() {
    let project = workspace("src", "workspace:*");
    project.write(".npmrc", "inject-workspace-packages=true\ndedupe-injected-deps=false\n");
    project.sh("pnpm install");
    project.assert_unknown(&old(), "pnpm -s --filter app test", "node_modules/.pnpm/cart@file");
}

#[test]
fn a_workspace_that_uses_build_output_needs_a_build() {
    let mut project = workspace("dist", "*");
    let build = "mkdir -p packages/cart/dist && cp packages/cart/src/* packages/cart/dist";
    project.sh(&format!("npm install --no-audit && {build}"));
    project.assert_unknown(&old(), "npm test -s -w app", "packages/cart/dist/index.js");
    project.assert_shown(
        &old(),
        &format!("{build}; npm test -s -w app"),
        "the old cart\nthe old cart",
    );
    project.settings.setup = Some(SetupCommand::script(build));
    project.assert_shown(&old(), "npm test -s -w app", "the old cart\nthe old cart");
}

#[test]
fn jests_index_of_build_output_is_no_use_of_it() {
    let project = project("node_modules dist");
    project.sh(&format!("cp -R {}/node_modules .", *TOOLS));
    project.write("package.json", "{}");
    for folder in ["src", "dist"] {
        project.write(format!("{folder}/index.js"), source("new"));
        let test = format!("test('cart', () => expect(require('../{folder}')).toMatch('cart'));");
        project.write(format!("tests/{folder}.test.js"), test);
    }
    let old = [file("src/index.js", &source("old"))];
    for _ in 0..2 {
        project.assert_shown(&old, "node_modules/.bin/jest src.test", "");
        project.assert_unknown(&old, "node_modules/.bin/jest dist.test", "dist/index.js");
    }
    project.assert_unknown(&old, "cp -R dist copy", "dist/index.js");
}
