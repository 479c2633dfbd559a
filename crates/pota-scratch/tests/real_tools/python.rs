//! Editable and plain installs of a Python project.

use pota_scratch::Replacement;

use crate::common::{Project, file};
use crate::tools::{TOOLS, project};

const IMPORT: &str = "-c 'import cart; cart.main()'";
const SETUPTOOLS: &str = "requires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'";
const HATCHLING: &str = "requires = ['hatchling']\nbuild-backend = 'hatchling.build'";
/// With this layout, setuptools installs a finder module, and not a `.pth` file with a folder.
const WITH_FINDER: &str =
    "[tool.setuptools]\npackages = ['cart']\npackage-dir = { cart = 'src/cart' }";

fn source(word: &str) -> String {
    format!("def main():\n    print('{word}')\n")
}

fn old() -> [Replacement; 1] {
    [file("src/cart/__init__.py", &source("old"))]
}

fn python_project(backend: &str, more: &str) -> Project {
    let project = project(".venv __pycache__ *.egg-info build uv.lock");
    let metadata = "name = 'cart'\nversion = '1'\nscripts = { cart = 'cart:main' }";
    project.write(
        "pyproject.toml",
        format!("[build-system]\n{backend}\n[project]\n{metadata}\n{more}"),
    );
    project.write("src/cart/__init__.py", source("new"));
    project
}

/// Runs the script on the new code, on the old code twice over, and in the checkout again.
#[track_caller]
fn assert_isolated(project: &Project, script: &str) {
    assert_eq!(project.sh(script).stdout, "new\n");
    project.assert_shown(&old(), script, "old");
    // This has the same size, and is likely to be written in the same second.
    project.assert_shown(&[file("src/cart/__init__.py", &source("odd"))], script, "odd");
    assert_eq!(project.sh(script).stdout, "new\n");
}

fn pip(python: &str, arguments: &str) -> String {
    format!("{}/python/bin/pip --python {python} install -q {arguments}", *TOOLS)
}

#[test]
fn an_editable_install_by_pip_in_the_checkout() {
    for layout in ["", WITH_FINDER] {
        let mut project = python_project(SETUPTOOLS, layout);
        project.sh(&format!("python3 -m venv --without-pip .venv && {}", pip(".venv", "-e .")));
        let has_finder = project.run("ls .venv/lib/*/site-packages/*finder.py").code == Some(0);
        assert_eq!(has_finder, layout == WITH_FINDER);
        assert_isolated(&project, &format!(".venv/bin/python -I {IMPORT}"));
        assert_isolated(&project, ". .venv/bin/activate; cart");
        project.scratch.set("PATH", format!("{}/.venv/bin:/usr/bin:/bin", project.root()));
        assert_isolated(&project, "cart");
    }
}

#[test]
fn uv_runs_and_syncs_only_the_scratch_trees_environment() {
    let project = python_project(HATCHLING, "");
    assert_isolated(&project, "uv run -q cart");
    assert_isolated(&project, "uv sync -q --reinstall; .venv/bin/cart");
}

#[test]
fn an_active_environment_outside_the_checkout() {
    let mut project = python_project(SETUPTOOLS, WITH_FINDER);
    let outside = project.base().join("outside");
    project.sh(&format!("uv venv -q {outside}"));
    project.scratch.set("VIRTUAL_ENV", outside.as_str());
    project.scratch.set("PATH", format!("{outside}/bin:{}/bin:/usr/bin:/bin", project.base()));
    project.sh("uv pip install -qe .");
    assert_isolated(&project, "PYTHONPATH=. cart");
    project.assert_shown(&old(), "uv pip install -q --reinstall -e .; cart", "old");
    assert_eq!(project.sh("cart").stdout, "new\n");
}

#[test]
fn an_interpreter_that_no_variable_names() {
    for layout in ["", WITH_FINDER] {
        let project = python_project(SETUPTOOLS, layout);
        project.sh("uv venv -q ~/hidden && uv pip install -q --python ~/hidden -e .");
        // This is how a version manager's shim starts an interpreter.
        project.script("../bin/python", "exec ~/hidden/bin/python \"$@\"");
        assert_isolated(&project, &format!("python {IMPORT}"));
        // Pota's `sitecustomize` is not loaded here, so the new code runs.
        project.assert_unknown(&old(), &format!("PYTHONPATH=. python {IMPORT}"), "checkout");
        project.assert_unknown(&old(), &format!("python -I {IMPORT}"), "checkout");
    }
}

#[test]
fn an_environment_where_poetry_keeps_it_is_activated() {
    let project = python_project(HATCHLING, "");
    project.write("poetry.lock", "");
    project.sh("uv venv -q ~/.cache/pypoetry/virtualenvs/other");
    project.assert_unknown(&old(), "true", "Poetry");
    let own = "~/.cache/pypoetry/virtualenvs/cart";
    project.sh(&format!("uv venv -q {own} && uv pip install -q --python {own} -e ."));
    project.assert_shown(&old(), "$VIRTUAL_ENV/bin/cart", "old");
}

#[test]
fn an_installed_copy_of_the_new_code_is_named() {
    for environment in [".venv", "~/hidden"] {
        let project = python_project(SETUPTOOLS, "");
        project
            .sh(&format!("uv venv -q {environment} && uv pip install -q --python {environment} ."));
        // The copy is now neither the old code nor the present one.
        project.write("src/cart/__init__.py", source("newer"));
        for _ in 0..2 {
            project.assert_unknown(&old(), &format!("{environment}/bin/cart"), "cart/__init__.py");
        }
        project.assert_shown(&old(), &format!("PYTHONPATH=src {environment}/bin/cart"), "old");
    }
}

#[test]
fn a_project_that_is_not_installed() {
    assert_isolated(&python_project(SETUPTOOLS, ""), &format!("PYTHONPATH=src python3 {IMPORT}"));
}
