//! Runs real test runners as checks. It installs pinned versions below `target/` on its first run.
#![allow(clippy::unwrap_used)]

use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use camino::Utf8PathBuf;
use pota_check::{CheckResult, RunOptions};
use pota_config::CheckSpec;
use pota_exec::{CancelToken, Environment};
use pota_testkit::{Ran, Scratch};

const INSTALL: &str = "python3 -m venv venv \
    && venv/bin/pip install -q pytest==9.2.0 pytest-xdist==3.9.0 tox==4.71.1 \
    && npm install --prefix . --silent --no-audit --ignore-scripts jest@30.5.2 vitest@3.2.7";

static TOOLS: LazyLock<Utf8PathBuf> = LazyLock::new(|| {
    let folder = Utf8PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("runners");
    let stamp = folder.join("installed");
    if !std::fs::read_to_string(&stamp).is_ok_and(|script| script == INSTALL) {
        std::fs::create_dir_all(&folder).unwrap();
        Ran::of(Command::new("sh").args(["-c", INSTALL]).current_dir(&folder)).ok();
        std::fs::write(stamp, INSTALL).unwrap();
    }
    folder
});

const PYTHON_TESTS: &str = "
import os, subprocess, sys, unittest

class Cart(unittest.TestCase):
    def test_adds(self):
        if os.environ.get('INNER'):
            self.fail()
        inner = [sys.executable, '-m', 'unittest', 'test_cart.Cart.test_adds']
        ran = subprocess.run(inner, env=dict(os.environ, INNER='1'), capture_output=True)
        self.assertEqual(ran.returncode, 1)

    @unittest.skip('later')
    def test_later(self):
        pass

    def test_totals(self):
        self.assertEqual(1, 2)
";
const PYTHON_RESULTS: [&str; 3] = [
    "Failed test_cart.py::Cart::test_totals",
    "Passed test_cart.py::Cart::test_adds",
    "Skipped test_cart.py::Cart::test_later",
];

const NODE_TESTS: &str = "
describe('cart', () => {
  it('adds', () => { if (process.env.NODE_OPTIONS !== '--no-deprecation') throw new Error(); });
  it.skip('later', () => {});
  it('totals', () => { throw new Error('wrong'); });
});
";
const NODE_RESULTS: [&str; 3] = [
    "Failed cart.test.js > cart > totals",
    "Passed cart.test.js > cart > adds",
    "Skipped cart.test.js > cart > later",
];

fn project() -> Scratch {
    let mut scratch = Scratch::folder();
    scratch.borrow_program("node");
    scratch.borrow_program("npm");
    let (tools, base) = (&*TOOLS, scratch.base());
    scratch.set(
        "PATH",
        format!("{tools}/venv/bin:{tools}/node_modules/.bin:{base}/bin:/usr/bin:/bin"),
    );
    scratch.set("NODE_OPTIONS", "--no-deprecation");
    scratch.set("NO_COLOR", "1");
    scratch
}

fn node_project(import: &str, script: &str) -> Scratch {
    let scratch = project();
    scratch.write("package.json", format!(r#"{{"scripts": {{"test": "{script}"}}}}"#));
    scratch.write("cart.test.js", format!("{import}{NODE_TESTS}"));
    scratch
}

fn run(scratch: &Scratch, script: &str) -> (CheckResult, String) {
    let spec = CheckSpec::new("test", ["sh", "-c", script].map(String::from).into());
    let environment: Environment = scratch.variables().collect();
    let options = RunOptions {
        root: &scratch.root(),
        environment: &environment,
        timeout: Duration::from_secs(300),
        cancel: &CancelToken::default(),
    };
    let mut output = Vec::new();
    let result = pota_check::run(&spec, options, &mut |chunk| output.extend_from_slice(chunk));
    (result, String::from_utf8(output).unwrap())
}

/// Asserts that the check fails, and that these are all of its tests.
#[track_caller]
fn assert_results(scratch: &Scratch, script: &str, expected: &[&str]) -> CheckResult {
    let (result, output) = run(scratch, script);
    assert_eq!(result.exit.code(), Some(1), "{output}");
    let results = result.tests.as_ref().unwrap_or_else(|| panic!("{output}"));
    let mut tests: Vec<_> =
        results.tests.iter().map(|test| format!("{:?} {}", test.status, test.id)).collect();
    tests.sort();
    assert_eq!(tests, expected, "{script}\n{output}");
    assert!(results.is_complete && !result.has_other_failure, "{result:?}\n{output}");
    result
}

/// Asserts that the command prints the same without pota, apart from its times.
#[track_caller]
fn assert_same_output(scratch: &Scratch, script: &str) {
    let is_kept = |c: &char| !c.is_ascii_digit() && !matches!(c, '.' | '=');
    let without_numbers = |text: &str| text.chars().filter(is_kept).collect::<String>();
    let plain = scratch.run(&format!("{script} 2>&1")).stdout;
    assert_eq!(without_numbers(&run(scratch, script).1), without_numbers(&plain), "{script}");
}

#[test]
fn pytest_and_unittest_are_recorded_without_the_runs_that_their_tests_start() {
    let scratch = project();
    scratch.write("test_cart.py", PYTHON_TESTS);
    for script in ["pytest", "python -m pytest -qq -n 2", "python -m unittest -v"] {
        assert_results(&scratch, script, &PYTHON_RESULTS);
    }
    assert_same_output(&scratch, "pytest");
    assert_same_output(&scratch, "python -m unittest");
    let (masked, _) = run(&scratch, "pytest -q || true");
    assert!(masked.failure_summary.unwrap().starts_with("1 failed, 1 passed"));
}

#[test]
fn the_callers_variable_cannot_deselect_a_test() {
    let mut scratch = project();
    scratch.write("test_cart.py", PYTHON_TESTS);
    scratch.set("PYTEST_ADDOPTS", "-q --deselect test_cart.py::Cart::test_totals");
    let result = assert_results(&scratch, "pytest", &PYTHON_RESULTS);
    assert_eq!(result.narrowing_variables, ["PYTEST_ADDOPTS"]);
}

#[test]
fn a_projects_own_sitecustomize_still_runs() {
    let mut scratch = project();
    scratch.write("test_cart.py", PYTHON_TESTS);
    scratch.write("site/sitecustomize.py", "OWNER = 'shop'");
    scratch.write("conftest.py", "import sys\nassert sys.modules['sitecustomize'].OWNER == 'shop'");
    scratch.set("PYTHONPATH", scratch.root().join("site"));
    assert_results(&scratch, "pytest", &PYTHON_RESULTS);
    assert_same_output(&scratch, "python -c 'import sys; print(sys.path)'");
}

#[test]
fn a_command_that_drops_the_recorder_still_runs_and_is_incomplete() {
    let scratch = project();
    scratch.write("test_cart.py", PYTHON_TESTS);
    let tox = format!(
        "[testenv]\nskip_install = true\nallowlist_externals = *\ncommands = {}/venv/bin/pytest",
        *TOOLS
    );
    scratch.write("tox.ini", tox);
    for script in ["python -I -m pytest", "PYTHONPATH=. pytest", "tox"] {
        let (result, output) = run(&scratch, script);
        assert_eq!(result.failing_tests, ["test_cart.py::Cart::test_totals"], "{output}");
        assert!(!result.tests.unwrap().is_complete, "{script}");
    }
}

#[test]
fn nodes_runner_is_recorded_whatever_its_reporter() {
    let scratch = node_project("const { describe, it } = require('node:test');", "node --test");
    for script in
        ["npm test", "node --test --test-reporter=spec", "node --test --test-reporter=dot"]
    {
        assert_results(&scratch, script, &NODE_RESULTS);
    }
    assert_same_output(&scratch, "npm test");
}

#[test]
fn jest_is_recorded_and_keeps_the_projects_reporter() {
    let scratch = node_project("", "jest");
    scratch.write(
        "own.js",
        "module.exports = class { onRunComplete() { console.log('own reporter'); } };",
    );
    scratch.write("jest.config.js", "module.exports = { reporters: ['default', './own.js'] };");
    assert_results(&scratch, "npm test", &NODE_RESULTS);
    assert!(run(&scratch, "jest").1.contains("own reporter"));
    assert!(run(&scratch, "jest --listTests").0.no_tests_line.is_some());
}

#[test]
fn vitest_is_recorded_and_keeps_the_projects_reporter() {
    let scratch = node_project("", "vitest run");
    let config =
        "export default { test: { globals: true, reporters: ['junit'], outputFile: 'own.xml' } };";
    scratch.write("vitest.config.mjs", config);
    assert_results(&scratch, "npm test", &NODE_RESULTS);
    assert!(scratch.read("own.xml").contains("<failure"));
}

#[test]
fn a_test_file_that_exits_before_any_output_has_run_no_test() {
    let scratch =
        node_project("process.exit(0); const { describe, it } = require('node:test');", "");
    scratch.write("test_cart.py", format!("import os; os._exit(0){PYTHON_TESTS}"));
    for script in ["pytest -q", "python -m unittest", "node --test"] {
        let (result, output) = run(&scratch, script);
        assert!(result.no_tests_line.is_some(), "{script}: {result:?}\n{output}");
    }
}
