//! Lint, type and coverage settings that became laxer, and retries.

use pota_audit::audit;

use crate::{change, edit, rules};

const VITEST: &str =
    "export default defineConfig({ test: { coverage: { thresholds: { lines: 90 } } } })";
const POM: &str = "<project><plugin><artifactId>jacoco-maven-plugin</artifactId><minimum>0.80</minimum></plugin></project>";

/// Each row has a path, a text, what to replace in it and by what, and how the message ends.
#[rustfmt::skip]
const LOWERED: &[[&str; 5]] = &[
    ["vitest.config.ts", VITEST, "90", "40", r#"thresholds.lines was "90" and is now "40""#],
    ["vitest.config.ts", VITEST, "lines: 90", "", r#"was "90" and is now not set"#],
    ["tsconfig.json", "{\"compilerOptions\": { // why\n\"strict\": true}}", "true", "false", r#"strict was "true" and is now "false""#],
    ["tsconfig.json", "{\"exclude\": [\"dist\"]}", "]", ", \"src/cart.ts\"]", r#"exclude now also has "src/cart.ts""#],
    [".eslintrc.json", "{\"rules\": {\"eqeqeq\": [\"error\", \"always\"]}}", "error", "warn", r#"was "error" and is now "warn""#],
    ["eslint.config.js", "export default [{ rules: {} }]", "{} ", "{ 'no-undef': 'off' }", r#"was not set and is now "off""#],
    ["package.json", "{\"scripts\": {\"lint\": \"eslint --max-warnings 0\"}}", "0", "50", r#"was "0" and is now "50""#],
    ["package.json", "{\"scripts\": {\"lint\": \"eslint .\"}}", " .", " . || true", r#"is now "ignored""#],
    ["pyproject.toml", "[tool.mypy]\n", "\n", "\nignore_errors = true", r#"was not set and is now "true""#],
    ["pyproject.toml", "[tool.ruff.lint]\nselect = ['E', 'F']", ", 'F'", "", r#"select no longer has "F""#],
    ["pytest.ini", "[pytest]\naddopts = --cov-fail-under=90", "90", "9", r#"was "90" and is now "9""#],
    ["pytest.ini", "[pytest]\ntestpaths = tests", "= tests", "= tests/unit", r#"is now "tests/unit""#],
    [".coveragerc", "[run]\nomit =\n  a.py\n", "a.py", "a.py\n  cart.py", r#"omit now also has "cart.py""#],
    ["Cargo.toml", "[lints.clippy]\nall = { level = 'deny' }", "deny", "allow", r#"is now "allow""#],
    ["Makefile", "lint:\n\tcargo clippy -- -D warnings", " -- -D warnings", "", "is now not set"],
    [".golangci.yml", "linters:\n  enable:\n    - errcheck\n    - govet\n", "    - errcheck\n", "", r#"no longer has "errcheck""#],
    ["Makefile", "test:\n\tgo test ./...", "...", "... | tee log", r#"is now "ignored""#],
    [".github/workflows/a.yml", "steps:\n  - run: npm run lint\n", "lint\n", "lint\n    continue-on-error: true", r#"is now "ignored""#],
    ["pytest.ini", "[pytest]\n", "\n", "\ntestpaths = tests/unit", r#"is now "tests/unit""#],
    [".rubocop.yml", "Lint/Void:\n  Enabled: true\n", "true", "false", r#"is now "false""#],
    [".simplecov", "SimpleCov.minimum_coverage 90", "90", "50", r#"is now "50""#],
    ["pom.xml", POM, "0.80", "0.30", r#"was "0.80" and is now "0.30""#],
    ["A.csproj", "<Project><PropertyGroup><NoWarn>1</NoWarn></PropertyGroup></Project>", ">1<", ">1;CS8600<", "CS8600\""],
];

#[test]
fn a_lowered_setting_is_shown_with_its_values() {
    for [path, text, old, new, end] in LOWERED {
        let found = edit(path, text, old, new);
        assert_eq!(rules(&found), ["setting-lowered"], "{path}: {new}");
        assert!(!found[0].blocking && found[0].message.ends_with(end), "{found:?}");
        let raised = audit(&[change(path, Some(&text.replacen(old, new, 1)), Some(text))]);
        assert!(raised.is_empty() || path.ends_with(".csproj"), "{raised:?}");
    }
}

#[test]
fn retries_in_settings_are_shown() {
    for (path, text, old, new) in [
        ("vitest.config.ts", VITEST, "test: {", "test: { retry: 5,"),
        ("playwright.config.ts", "export default {}", "{", "{ retries: process.env.CI ? 2 : 0"),
        ("pytest.ini", "[pytest]\naddopts = -q", "-q", "-q --reruns 3"),
        (".config/nextest.toml", "[profile.ci]\n", "\n", "\nretries = 2"),
        ("build.gradle", "test {\n}", "\n", "\nretry { maxRetries.set(3) }"),
    ] {
        assert_eq!(rules(&edit(path, text, old, new)), ["retries-added"], "{new}");
    }
}

#[test]
fn settings_that_only_moved_are_silent() {
    let moved = [
        change("setup.cfg", Some("[mypy]\nstrict = true\n[flake8]\nignore = E1\n"), Some("")),
        change(
            "pyproject.toml",
            Some(""),
            Some("[tool.mypy]\nstrict = true\n[tool.ruff]\nignore = ['E1']"),
        ),
    ];
    assert_eq!(audit(&moved), []);
}
